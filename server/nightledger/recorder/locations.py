"""Find the paths that a prompt or a command names, and where they really lead."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from nightledger.policy.subject import Location, well_formed
from nightledger.shell import Command, Script, Word, programs
from nightledger.system.files import is_there
from nightledger.system.shell_paths import for_shell, native
from nightledger.system.spelling import folded, ignores_case

_MAX_PATH_CHARS = 4096
_MAX_EXPANSIONS = 1000
_TOKEN = re.compile(r"""[^\s"'`“”‘’()<>\[\]{},;|&=:#，。：；（）「」、！？]+""")
_QUOTED = re.compile(r"""(["'`])([^"'`\n]{1,300})\1""")
_INPUT = re.compile(r"""(?<!<)<[ \t]*("[^"\n]*"|'[^'\n]*'|[^\s<(;&|)]+)""")
_LOOP = re.compile(r"\bfor \w+ in ([^;\n]*)")
_HOME = re.compile(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)")
# Programs whose arguments or input are code, in which a path may stand anywhere.
_INTERPRETERS = re.compile(r"python[\d.]*|node|deno|bun|perl|ruby|php|(ba|z|da)?sh|eval|xargs")
_SEARCHERS = frozenset({"grep", "egrep", "rg", "ag"})
_TAKES_PROSE = re.compile(r"-a?m|--(message|title|body|exclude(-dir)?|ignore(-pattern)?)")


class Locator:
    def __init__(self, root: str, home: str, git_folder: str | None = None) -> None:
        self.root, self.home, self.git_folder = os.path.join(root, ""), home, git_folder
        self._ignores_case = ignores_case(root)

    def named(self, names: Iterable[str], cwd: str) -> Iterator[Location]:
        """Each path as it is written and, if a symlink is on the way, as it resolves."""
        cwd, seen = os.path.realpath(native(_usable(cwd))), set()
        for name in names:
            if not 0 < len(name) <= _MAX_PATH_CHARS or name in seen:
                continue
            seen.add(name)
            name = _HOME.sub(lambda _: self.home, _usable(name).removeprefix("file://"))
            whole = os.path.join(cwd, native(name))
            written = os.path.normpath(whole)
            # Most words are no file's name, and one look tells that.
            if ".." in name or is_there(f"{cwd}/{name.partition('/')[0]}"):
                real = os.path.realpath(whole)
                yield from (self._at(path, os.path.isdir(real)) for path in {written, real})
            else:
                yield self._at(written, False)

    def in_prose(self, text: str, cwd: str) -> Iterator[Location]:
        """A word counts if it looks like a path. It may start at the project's top, too."""
        for folder in {cwd, self.root.rstrip("/") or "/"}:
            yield from self.named(_mentions(text), folder)

    def in_command(self, text: str, script: Script, cwd: str) -> Iterator[Location]:
        names: dict[str, list[str]] = {cwd: []}
        for command in script.commands:
            folder = command.cwd or cwd
            words = (*_arguments(command), *command.redirects, *(word for _, word in command.env))
            names.setdefault(folder, []).extend(n for w in words for n in self._names(w, folder))
        has_code = any(_INTERPRETERS.fullmatch(c.program) for c in script.commands)
        # The parser keeps no input redirect and no list of a loop.
        unparsed = [name.strip("'\"") for name in _INPUT.findall(text)]
        unparsed += [name for listed in _LOOP.findall(text) for name in _TOKEN.findall(listed)]
        for folder, found in names.items():
            yield from self.named((*found, *unparsed), folder)
            if has_code or not script.understood:
                yield from self.named(_mentions(text), folder)

    def _names(self, word: Word, cwd: str) -> Iterator[str]:
        text = word.text
        if len(text) > _MAX_PATH_CHARS:
            return
        yield text
        # As in --file=a, -d @a and HEAD:a.
        if "://" not in text and " " not in text:
            yield from re.split("[=@:]", text)[1:]
        if word.literal:
            return
        if braces := re.fullmatch(r"([^{]*)\{([^{}]*)\}(.*)", text):
            yield from (braces[1] + part + braces[3] for part in braces[2].split(","))
        pattern = _HOME.sub(lambda _: glob.escape(self.home), _usable(text))
        # Each further level of wildcards multiplies the folders to be listed.
        if 0 < sum(map(glob.has_magic, pattern.split("/"))) <= 3:
            yield from islice(glob.iglob(pattern, root_dir=native(_usable(cwd))), _MAX_EXPANSIONS)

    def _at(self, path: str, is_folder: bool) -> Location:
        start = (path + os.sep)[: len(self.root)]
        is_inside = start == self.root or (
            self._ignores_case and folded(start) == folded(self.root)
        )
        inside = path[len(self.root) :].replace(os.sep, "/") if is_inside else None
        return Location(for_shell(path), inside, is_folder, self._ignores_case)


def _usable(path: str) -> str:
    return well_formed(path).replace("\0", "?")


def _mentions(text: str) -> Iterator[str]:
    for word in set(_TOKEN.findall(text)):
        token = word.rstrip(".!?*").lstrip("*")
        if ("/" in token or "." in token or token[:1] == "@") and not token.startswith("//"):
            yield token.removeprefix("@")
    yield from (quoted for _, quoted in _QUOTED.findall(text) if "/" in quoted)


def _arguments(command: Command) -> Iterator[Word]:
    """A command's words, but for those that are only text to it, such as a commit's message."""
    program = command.program
    if program in ("echo", "printf") and not command.enclosed:
        return
    if command.argv[:2] == ("git", "check-ignore"):
        return
    text = None
    if program in _SEARCHERS and "-f" not in command.argv:
        text = next(iter(programs.operands(command.unwrapped[1:])), None)
    is_prose = False
    for index, word in enumerate(command.words):
        option, has_value, _ = word.text.partition("=")
        takes_prose = bool(_TAKES_PROSE.fullmatch(option)) and (option != "-m" or program == "git")
        is_program = index == 0 and "/" not in word.text
        if not (is_prose or takes_prose or is_program or word is text):
            yield word
        is_prose = takes_prose and not has_value
