"""Parse a shell command line into the simple commands that it would run."""

import posixpath
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from ast_grep_py import SgNode, SgRoot

MAX_COMMAND_CHARS = 200_000
MAX_DEPTH = 200
MAX_EXPORTS = 100
# Commands, redirects and assignments.
MAX_STEPS = 2000
# Of all words, once variables are filled in: each `A=$A$A` doubles one.
MAX_EXPANDED_CHARS = 1_000_000
# The grammar's time grows with the square of their number, where they do not pair up.
MAX_MARKS = 10_000
_MARKS = "()<|$"
_MAX_WRAPPERS = 16
_MAX_PATH_CHARS = 4096

# Gives the top of the repository that a folder is in.
TopOf = Callable[[str], str | None]

_SHELLS = frozenset({"sh", "bash", "zsh", "dash"})
_WRITING_REDIRECTS = frozenset({">", ">>", "&>", "&>>", ">|", ">&"})
_CONNECTORS = frozenset({"&&", "||", "|", "|&", ";", "&"})
_WORD_PARTS = frozenset({"word", "number", "raw_string", "string_content"})
_SUBSHELLS = frozenset({"subshell", "command_substitution", "process_substitution"})
_ENCLOSURES = frozenset(
    {
        "case_statement",
        "c_style_for_statement",
        "command_substitution",
        "for_statement",
        "function_definition",
        "if_statement",
        "negated_command",
        "process_substitution",
        "while_statement",
    }
)
_UNQUOTED_PATTERN = re.compile(r"(?<!\\)[*?\[{]|^~")

# Programs that run another command: their leading words, and their options that take a value.
_WRAPPERS: dict[tuple[str, ...], frozenset[str]] = {
    tuple(words.split()): frozenset(options.split())
    for words, options in {
        "command": "",
        "exec": "",
        "time": "",
        "nohup": "",
        "setsid": "",
        "nice": "-n",
        "env": "-u --unset",
        "sudo": "-u -g",
        "timeout": "-s -k --signal --kill-after",
        "uv run": "--with --python -p --extra --group --package --project --env-file"
        " --directory --with-requirements --with-editable",
        "uv tool run": "--with --from --python -p",
        "uvx": "--with --from --python -p",
        "pipx run": "--spec",
        "poetry run": "",
        "pipenv run": "",
        "pdm run": "",
        "hatch run": "",
        "conda run": "-n --name -p --prefix",
        "coverage run": "--source --rcfile --include --omit --data-file",
        "xvfb-run": "-s -n",
        "stdbuf": "",
        "cross-env": "",
        "c8": "-r --reporter",
        "nyc": "-r --reporter",
        "npx": "-p --package",
        "bunx": "",
        "npm exec": "",
        "pnpm exec": "",
        "pnpm dlx": "",
        "yarn exec": "",
        "yarn dlx": "",
        "bundle exec": "",
        "corepack": "",
    }.items()
}


@dataclass(frozen=True)
class Word:
    """One argument. It is literal when the shell passes exactly `text`.

    `expanded` says that part of it came from a variable that the same line had set.
    """

    text: str
    literal: bool = True
    expanded: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Command:
    """A simple command. `cwd` is None after a `cd` to a folder that cannot be worked out.

    `env` has the variables that the line sets for it. The fields after `redirects` are for `Flow`:
    the operator that follows, the redirect that takes the standard output, the shell's options,
    and whether it is in a branch, loop, function, negation or substitution.
    """

    words: tuple[Word, ...]
    cwd: str | None
    env: tuple[tuple[str, Word], ...] = ()
    redirects: tuple[Word, ...] = ()
    then: str = ""
    stdout: Word | None = None
    errexit: bool = False
    pipefail: bool = False
    enclosed: bool = False

    @cached_property
    def argv(self) -> tuple[str, ...]:
        """The program's bare name and its arguments, without wrappers such as `uv run`."""
        return tuple(word.text for word in self.unwrapped)

    @cached_property
    def unwrapped(self) -> tuple[Word, ...]:
        return _unwrap(self.words)

    @property
    def program(self) -> str:
        return self.argv[0] if self.argv else ""

    @property
    def output_files(self) -> list[Word]:
        return [word for word in self.redirects if not word.text.startswith("/dev/")]

    @property
    def detaches(self) -> bool:
        return self.then == "&" or any(w.text in ("nohup", "setsid") for w in self.words[:1])

    def resolve(self, word: Word) -> str | None:
        """The absolute path that a word names, if it is known."""
        if not word.literal or not word.text:
            return None
        path = posixpath.join(self.cwd or "", word.text)
        is_known = path.startswith("/") and len(path) <= _MAX_PATH_CHARS
        return posixpath.normpath(path) if is_known else None


@dataclass(frozen=True)
class Script:
    """`understood` is False when the line is over a limit, or not valid shell."""

    commands: tuple[Command, ...] = ()
    understood: bool = False


def parse(text: str, cwd: str | None, top_of: TopOf = lambda _: None) -> Script:
    if len(text) > MAX_COMMAND_CHARS:
        return Script()
    reader = _Reader(top_of)
    try:
        reader.read(text, _Shell(cwd), 0)
    except _OverLimitError:
        return Script()
    return Script(tuple(reader.commands), reader.understood)


class _OverLimitError(Exception):
    pass


@dataclass
class _Allowance:
    left: int

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise _OverLimitError


@dataclass
class _Shell:
    cwd: str | None
    variables: dict[str, Word] = field(default_factory=dict)
    exported: tuple[tuple[str, Word], ...] = ()
    errexit: bool = False
    pipefail: bool = False
    previous: str | None = None
    pushed: tuple[str | None, ...] = ()

    def child(self) -> "_Shell":
        return replace(self, variables=dict(self.variables))

    def change_folder(self, command: Command) -> None:
        operands = [word for word in command.unwrapped[1:] if not word.text.startswith("-")]
        target = command.resolve(operands[0]) if operands else None
        if command.argv == ("cd", "-"):
            target = self.previous
        elif command.argv == ("popd",) and self.pushed:
            target, self.pushed = self.pushed[-1], self.pushed[:-1]
        elif command.argv[0] == "pushd":
            self.pushed = (*self.pushed, self.cwd)
        self.previous, self.cwd = self.cwd, target

    def export(self, name: str, value: Word) -> None:
        others = (pair for pair in self.exported if pair[0] != name)
        self.exported = (*others, (name, value))[-MAX_EXPORTS:]

    def set_options(self, arguments: tuple[str, ...]) -> None:
        on = False
        for argument in arguments:
            letters = re.fullmatch(r"[-+][a-zA-Z]+", argument)
            if letters:
                on = argument[0] == "-"
            if argument == "errexit" or (letters and "e" in argument):
                self.errexit = on
            elif argument == "pipefail":
                self.pipefail = on


class _Reader:
    def __init__(self, top_of: TopOf) -> None:
        self.commands: list[Command] = []
        self.understood = True
        self._top_of = top_of
        self._enclosures = 0
        self._steps, self._marks = _Allowance(MAX_STEPS), _Allowance(MAX_MARKS)
        self._characters = _Allowance(MAX_EXPANDED_CHARS)

    def read(self, text: str, shell: _Shell, depth: int) -> None:
        self._marks.spend(sum(map(text.count, _MARKS)))
        root = SgRoot(text.encode(errors="replace").decode(), "bash").root()
        if root.kind() == "ERROR" or root.find(kind="ERROR"):
            self.understood = False
        self._visit(root, shell, depth)

    def _visit(self, node: SgNode, shell: _Shell, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise _OverLimitError
        kind = node.kind()
        self._steps.spend(kind in ("command", "file_redirect", "variable_assignment"))
        if kind == "command":
            self._command(node, shell, depth)
        elif kind == "file_redirect":
            self._redirect(node, shell, depth)
        elif kind in _CONNECTORS:
            if self.commands:
                self.commands[-1] = replace(self.commands[-1], then=kind)
        elif kind == "variable_assignment":
            name, value = self._assignment(node, shell, depth)
            shell.variables[name] = value
            if (
                (parent := node.parent())
                and (first := parent.child(0))
                and first.kind() == "export"
            ):
                shell.export(name, value)
        else:
            if kind == "for_statement" and (variable := node.field("variable")):
                shell.variables.pop(variable.text(), None)
            if kind in _SUBSHELLS:
                shell = shell.child()
            self._enclosures += kind in _ENCLOSURES
            for child in node.children():
                self._visit(child, shell, depth + 1)
            self._enclosures -= kind in _ENCLOSURES

    def _command(self, node: SgNode, shell: _Shell, depth: int) -> None:
        words: list[Word] = []
        env: list[tuple[str, Word]] = []
        redirects: list[SgNode] = []
        for child in node.children():
            if child.kind() == "variable_assignment":
                env.append(self._assignment(child, shell, depth))
            elif child.kind().endswith("_redirect"):
                redirects.append(child)
            else:
                words.append(self._word(child, shell, depth + 1))
        command = Command(
            tuple(words),
            shell.cwd,
            (*shell.exported, *env),
            errexit=shell.errexit,
            pipefail=shell.pipefail,
            enclosed=self._enclosures > 0,
        )
        if inner := _inline_script(command):
            child_shell = replace(shell.child(), errexit=False, pipefail=False)
            child_shell.set_options(command.argv[1:2])
            for name, value in env:
                child_shell.export(name, value)
            self.read(inner, child_shell, depth + 1)
        else:
            self.commands.append(command)
        for redirect in redirects:
            self._visit(redirect, shell, depth + 1)
        if command.program in ("cd", "pushd", "popd"):
            shell.change_folder(command)
        elif command.program == "set":
            shell.set_options(command.argv[1:])

    def _redirect(self, node: SgNode, shell: _Shell, depth: int) -> None:
        """A redirect belongs to the command before it, and so do any words after its target."""
        children = [child for child in node.children() if child.kind() != "file_descriptor"]
        if not self.commands:
            self.commands.append(Command((), shell.cwd))
        owner = len(self.commands) - 1
        words = [self._word(child, shell, depth + 1) for child in children[1:]]
        operator = children[0].kind()
        duplicates = operator == ">&" and bool(words) and words[0].text.strip("0123456789-") == ""
        targets = words[:1] if operator in _WRITING_REDIRECTS and not duplicates else []
        command = self.commands[owner]
        takes_stdout = targets and node.text().startswith((">", "&>", "1>"))
        self.commands[owner] = replace(
            command,
            words=(*command.words, *words[1:]),
            redirects=(*command.redirects, *targets),
            stdout=targets[0] if takes_stdout else command.stdout,
        )

    def _assignment(self, node: SgNode, shell: _Shell, depth: int) -> tuple[str, Word]:
        name, value = node.field("name"), node.field("value")
        word = self._word(value, shell, depth + 1) if value else Word("")
        return (name.text() if name else ""), word

    def _word(self, node: SgNode, shell: _Shell, depth: int) -> Word:
        word = self._expanded(node, shell, depth)
        self._characters.spend(len(word.text))
        return word

    def _expanded(self, node: SgNode, shell: _Shell, depth: int) -> Word:
        kind, text = node.kind(), node.text()
        if kind in _WORD_PARTS:
            return _plain_word(kind, text)
        if kind in ("command_name", "concatenation", "string"):
            parts = (child for child in node.children() if child.kind() != '"')
            return _joined(self._word(part, shell, depth + 1) for part in parts)
        if kind in ("simple_expansion", "expansion"):
            name = text.strip("${}")
            if name in shell.variables:
                return replace(shell.variables[name], expanded=True)
            if name == "PWD" and shell.cwd:
                return Word(shell.cwd)
        earlier = len(self.commands)
        self._visit(node, shell, depth + 1)
        if kind == "command_substitution" and (folder := self._printed(self.commands[earlier:])):
            return Word(folder)
        return Word(text, literal=False)

    def _printed(self, commands: list[Command]) -> str | None:
        """The folder that the commands of a substitution print, where that is certain."""
        if len(commands) != 1 or (only := commands[0]).stdout or not only.cwd:
            return None
        if only.argv == ("git", "rev-parse", "--show-toplevel"):
            return None if any("GIT_" in name for name, _ in only.env) else self._top_of(only.cwd)
        return only.cwd if only.argv == ("pwd",) else None


def _plain_word(kind: str, text: str) -> Word:
    if kind == "raw_string":
        return Word(text[1:-1])
    if kind == "string_content":
        return Word(re.sub(r'\\([$`"\\])', r"\1", text))
    return Word(re.sub(r"\\(.)", r"\1", text), literal=not _UNQUOTED_PATTERN.search(text))


def _joined(parts: Iterable[Word]) -> Word:
    words = list(parts)
    text = "".join(word.text for word in words)
    return Word(text, all(word.literal for word in words), any(word.expanded for word in words))


def _inline_script(command: Command) -> str | None:
    """The text that `bash -c TEXT` runs."""
    words = command.unwrapped
    if len(words) == 3 and words[0].text in _SHELLS and re.fullmatch(r"-\w*c", words[1].text):
        return words[2].text if words[2].literal else None
    return None


def _unwrap(words: tuple[Word, ...]) -> tuple[Word, ...]:
    for _ in range(_MAX_WRAPPERS if words else 0):
        program = posixpath.basename(words[0].text)
        words = (replace(words[0], text=program), *words[1:])
        inner = _wrapped(tuple(word.text for word in words))
        if not 0 < inner < len(words):
            break
        words = words[inner:]
    return words


def _wrapped(argv: tuple[str, ...]) -> int:
    """Where the wrapped command starts, or 0 if this is no wrapper."""
    if re.fullmatch(r"python[\d.]*|py", argv[0]):
        at = 1
        while at < len(argv) and argv[at].startswith("-") and argv[at] not in ("-m", "-c"):
            at += 2 if argv[at] in ("-X", "-W") else 1
        return at + 1 if argv[at : at + 1] == ("-m",) else 0
    if argv[:2] == ("command", "-v"):
        return 0
    at = next((length for length in (3, 2, 1) if argv[:length] in _WRAPPERS), 0)
    if at == 0 or at > len(argv):
        return 0
    takes_value = _WRAPPERS[argv[:at]]
    while at < len(argv) and re.match(r"-|\w+=", argv[at]):
        at += 2 if argv[at] in takes_value else 1
    return at + 1 if argv[0] == "timeout" else at
