"""Restate a PowerShell line in the POSIX shell's words, so that one parser serves both.

The result is only ever read, never run. `Remove-Item -Recurse a` becomes `rm -r a`. A command
that is not listed here keeps its name, and so may write anything. Where the line is not fully
understood, the result is not valid shell either, and so earns no claim.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field

from nightledger.shell.powershell_syntax import Argument, PowerShellReader, Stage, Variable

MAX_CHARS = 200_000
_NOT_UNDERSTOOD = "\n)"
_MAX_NESTING = 3


@dataclass(frozen=True)
class _Cmdlet:
    """`operands` are its parameters by position. Each of the `options` has its POSIX spelling.

    A name that ends in `=` takes a value. A cmdlet with no `operands` writes nothing, so any
    parameter will do.
    """

    program: str
    operands: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)


_FORCE = {"force": "-f", "passthru": ""}
_CONTENT = {"encoding=": "", "nonewline": "", "force": "", "passthru": ""}
_SAVING = _CONTENT | {"append": "-a", "inputobject=": "", "width=": ""}
_WEB = {"method=": "-X", "body=": "-d", "infile=": "-T", "outfile=": "-o", "headers=": "-H"}
_WEB |= {"contenttype=": "", "usebasicparsing": "", "timeoutsec=": ""}
_COMMON = {"erroraction=": "", "ea=": "", "verbose": "", "confirm": ""}
_SAME = {"literalpath": "path", "filepath": "path", "lp": "path"}
_CMDLETS = {
    name: cmdlet
    for names, cmdlet in {
        "remove-item rm ri del erase rd rmdir": _Cmdlet(
            "rm", ("path",), _FORCE | {"recurse": "-r"}
        ),
        "move-item mv mi move": _Cmdlet("mv", ("path", "destination"), _FORCE),
        "rename-item ren rni": _Cmdlet("mv", ("path", "newname"), _FORCE),
        "copy-item cp cpi copy": _Cmdlet("cp", ("path", "destination"), _FORCE | {"recurse": "-r"}),
        "set-content sc clear-content clc": _Cmdlet("tee", ("path", "value"), _CONTENT),
        "add-content ac": _Cmdlet("tee -a", ("path", "value"), _CONTENT),
        "out-file tee-object tee": _Cmdlet("tee", ("path",), _SAVING),
        "new-item ni": _Cmdlet("tee", ("path", "value"), _CONTENT | {"itemtype=": "", "type=": ""}),
        "mkdir md": _Cmdlet("mkdir", ("path",), {"force": "-p"}),
        "set-location cd sl chdir": _Cmdlet("cd", ("path",)),
        "push-location pushd": _Cmdlet("pushd", ("path",)),
        "invoke-webrequest iwr invoke-restmethod irm": _Cmdlet("curl", ("uri",), _WEB),
        "pop-location popd": _Cmdlet("popd"),
        "get-location gl pwd": _Cmdlet("pwd"),
        "get-content gc cat type out-string out-host out-default": _Cmdlet("cat"),
        "select-string sls findstr": _Cmdlet("grep"),
        "get-childitem gci ls dir get-item gi resolve-path get-filehash": _Cmdlet("ls"),
        "test-path": _Cmdlet("test"),
        "write-output write echo write-host write-error write-warning": _Cmdlet("echo"),
        "start-sleep sleep": _Cmdlet("sleep"),
        "get-command gcm get-process gps get-date join-path split-path": _Cmdlet("which"),
        "select-object select where-object where ? foreach-object % sort-object sort out-null "
        "measure-object measure format-table ft format-list fl convertfrom-json convertto-json": (
            _Cmdlet("cut")
        ),
        "if elseif else foreach for while do switch try catch finally": _Cmdlet(":"),
    }.items()
    for name in names.split()
}
_VARIABLES = {"lastexitcode": "$?", "pwd": "$PWD", "home": "$HOME", "env:userprofile": "$HOME"}
_ENDS = {"-last": "tail", "-tail": "tail", "-first": "head", "-totalcount": "head"}
_FOR_EACH = ("foreach-object", "%")
_PROGRAM_SUFFIX = re.compile(r"\.(exe|cmd|bat)\Z", re.IGNORECASE)


def in_posix_words(text: str) -> str:
    if len(text) > MAX_CHARS:
        return text + _NOT_UNDERSTOOD
    restater = _Restater()
    restated = restater.script(text, 0)
    return restated if restater.understood else restated + _NOT_UNDERSTOOD


class _Restater:
    def __init__(self) -> None:
        self.understood = True
        self._nesting = 0
        self._enclosures = 0

    def script(self, text: str, nesting: int) -> str:
        reader, outer, self._nesting = PowerShellReader(text), self._nesting, nesting
        restated = self._stages(reader.stages())
        self.understood &= reader.understood
        self._nesting = outer
        return restated

    def _stages(self, stages: list[Stage]) -> str:
        parts = (f"{self._command(s)}{self._redirects(s)} {s.then}" for s in stages)
        return " ".join(parts).removesuffix(" ;")

    def _redirects(self, stage: Stage) -> str:
        restated = ""
        for operator, target in stage.redirects:
            is_null = target and target.parts == [Variable("null")]
            name = "/dev/null" if is_null else self._word(target) if target else ""
            restated += f" {operator.replace('*', '&')}{name}"
        return restated

    def _command(self, stage: Stage) -> str:
        first, *rest = stage.words
        if not stage.is_called and (first.is_quoted or first.text is None):
            return self._expression(stage)
        name = (first.text or "").lower()
        if name in _CMDLETS:
            return self._cmdlet(name, rest)
        program = _PROGRAM_SUFFIX.sub("", first.text or "").replace("\\", "/")
        if program.lower() in ("pwsh", "powershell") and (inner := _inline_script(rest)):
            self.understood &= self._nesting < _MAX_NESTING
            return f"( {self.script(inner, self._nesting + 1)} )" if self.understood else ":"
        if name.endswith("activate.ps1") or (name == "." and _activates(rest)):
            return "source activate"
        named = shlex.quote(program if "/" in program else program.lower())
        return " ".join((named if program else self._word(first), *map(self._word, rest)))

    def _expression(self, stage: Stage) -> str:
        """It prints its value. A method or a setting may do anything."""
        first, *rest = stage.words
        head = first.parts[0]
        if isinstance(head, Variable) and (value := _assigned(stage)):
            if head.name.lower().startswith("env:") and len(value) == 1 and value[0].is_quoted:
                return f"export {head.name[4:]}={self._word(value[0])}"
            return f": {self._word(Argument([[Stage(value, is_called=stage.is_called)]]))}"
        if isinstance(head, str) and not first.is_quoted and head.lower() in _CMDLETS:
            return self._cmdlet(head.lower(), [Argument(first.parts[1:]), *rest])
        calls_a_method = any(
            isinstance(before, str) and isinstance(part, list) and re.search(r"[.:]\w+\Z", before)
            for word in stage.words
            for before, part in zip(word.parts, word.parts[1:], strict=False)
        )
        is_value = first.is_quoted or not isinstance(head, str)
        program = "echo" if is_value and not calls_a_method else "invoke-expression"
        return " ".join((program, *(self._word(word, is_path=False) for word in stage.words)))

    def _cmdlet(self, name: str, words: list[Argument]) -> str:
        cmdlet = _CMDLETS[name]
        if cmdlet.program in ("cd", "pushd", "popd") and self._enclosures:
            # PowerShell stays in that folder after the block, and a substitution does not.
            self.understood = False
        if name in _FOR_EACH and not all(isinstance(word.parts[0], list) for word in words):
            # It calls the method of that name.
            self.understood = False
        if not cmdlet.operands:
            return self._reading(cmdlet.program, words)
        given, options = self._bound(cmdlet, words)
        # With no path, what comes through the pipe names the files.
        sources = given.get(cmdlet.operands[0]) or [Argument([Variable("input")])]
        paths = list(map(self._word, sources))
        others = [word for name in cmdlet.operands[1:] for word in given.get(name, [])]
        kind = given.get("itemtype") or given.get("type")
        if kind and (kind[0].text or "").lower() != "file":
            is_folder = (kind[0].text or "").lower() == "directory"
            return " ".join(("mkdir" if is_folder else "ln", *paths))
        if "value" in given:
            values = " ".join(self._word(word, is_path=False) for word in others)
            return " ".join(("echo", values, "|", cmdlet.program, *paths))
        targets = list(map(self._word, others))
        if "newname" in given and "/" in (old := (sources[0].text or "").replace("\\", "/")):
            targets = [f"{shlex.quote(old.rpartition('/')[0])}/{name}" for name in targets]
        if "destination" in cmdlet.operands and not targets:
            targets = ["."]
        return " ".join((cmdlet.program, *options, *paths, *targets))

    def _reading(self, program: str, words: list[Argument]) -> str:
        """Its parameters are dropped, but for one that keeps the start or the end of the input."""
        kept: list[str] = []
        remaining = iter(words)
        for word in remaining:
            if not _is_parameter(word):
                kept.append(self._word(word, is_path=program != "echo"))
            elif end := _ENDS.get((word.text or "").lower()):
                program = f"{end} -n {self._word(next(remaining, Argument(['1'])))}"
            elif (word.text or "").lower() == "-notmatch":
                kept.append("-v")
        return " ".join((program, *kept))

    def _bound(
        self, cmdlet: _Cmdlet, words: list[Argument]
    ) -> tuple[dict[str, list[Argument]], list[str]]:
        """The values by their parameter's name, and the options in POSIX spelling."""
        known = cmdlet.options | _COMMON | {f"{n}=": "" for n in (*cmdlet.operands, *_SAME)}
        given: dict[str, list[Argument]] = {}
        options, positional, groups = [], [], _lists(words)
        for group in groups:
            if not _is_parameter(group[0]):
                positional.append(group)
                continue
            typed, _, attached = (group[0].text or "")[1:].partition(":")
            fitting = [name for name in known if name.startswith(typed.lower())]
            if not fitting:
                self.understood = False
                options.append(self._word(group[0]))
                continue
            # PowerShell refuses a short form that fits several, so the shortest name will do.
            name = min(fitting, key=len)
            options += filter(None, [known[name]])
            if name.endswith("="):
                values = [Argument([attached])] if attached else next(groups, [])
                given[_SAME.get(name[:-1], name[:-1])] = values
                options += map(self._word, values if known[name] else ())
        free = [name for name in cmdlet.operands if name not in given]
        if len(positional) > len(free):
            self.understood = False
            given.setdefault(cmdlet.operands[0], []).extend(w for g in positional for w in g)
            return given, options
        return given | dict(zip(free, positional, strict=False)), options

    def _word(self, word: Argument, *, is_path: bool = True) -> str:
        restated = ""
        for part in word.parts:
            if isinstance(part, Variable):
                name = re.sub(r"\W", "_", part.name, flags=re.ASCII)
                restated += f'"{_VARIABLES.get(part.name.lower(), f"${{_{name}}}")}"'
            elif isinstance(part, list):
                self._enclosures += 1
                restated += f'"$( {self._stages(part) or ":"} )"'
                self._enclosures -= 1
            elif is_path:
                # A cmdlet expands wildcards and `~` in quoted paths too.
                pieces = re.split(r"([*?]|^~/)", part.replace("\\", "/"))
                quoted = (p if n % 2 else shlex.quote(p) for n, p in enumerate(pieces) if p)
                restated += "".join(quoted)
            else:
                restated += shlex.quote(part)
        return restated or "''"


def _is_parameter(word: Argument) -> bool:
    return not word.is_quoted and re.match(r"-[A-Za-z]", word.text or "") is not None


def _lists(words: list[Argument]) -> Iterator[list[Argument]]:
    """Words that are joined by commas are one value."""
    groups: list[list[Argument]] = []
    for word in words:
        if word.listed and groups:
            groups[-1].append(word)
        else:
            groups.append([word])
    return iter(groups)


def _assigned(stage: Stage) -> list[Argument]:
    """The right side of `$name = …` or `$name=…`."""
    first, *rest = stage.words
    if len(first.parts) == 1 and rest and rest[0].text in ("=", "+="):
        return rest[1:]
    if first.parts[1:2] == ["="]:
        return [Argument(first.parts[2:], is_quoted=True), *rest] if first.parts[2:] else rest
    return []


def _inline_script(words: list[Argument]) -> str | None:
    texts = [word.text or "" for word in words]
    return texts[-1] if [text.lower() for text in texts[-2:-1]] in (["-c"], ["-command"]) else None


def _activates(words: list[Argument]) -> bool:
    return len(words) == 1 and (words[0].text or "").lower().endswith("activate.ps1")
