"""Find the paths that a prompt or a command names, and where they really lead."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from nightledger.policy.subject import Location, well_formed
from nightledger.shell import Script, Word
from nightledger.shell.arguments import opened_words, path_words
from nightledger.system.files import is_there
from nightledger.system.shell_paths import for_shell, native, usual_name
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


class Locator:
    def __init__(self, root: str, home: str, git_folder: str | None = None) -> None:
        self.root, self.home, self.git_folder = os.path.join(root, ""), home, git_folder
        self._ignores_case = ignores_case(root)

    def named(self, names: Iterable[str], cwd: str) -> Iterator[Location]:
        """Each path as it is written and, if a symlink is on the way, as it resolves."""
        cwd, seen = native(_usable(cwd)), set()
        cwd = cwd if os.path.join(cwd, "") == self.root else os.path.realpath(cwd)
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
                found = [self._at(path, os.path.isdir(real)) for path in {written, real}]
            else:
                found = [self._at(written, False)]
            yield from {*found, *(it._replace(absolute=usual_name(it.absolute)) for it in found)}

    def in_prose(self, text: str, cwd: str) -> Iterator[Location]:
        """A word counts if it looks like a path. It may start at the project's top, too."""
        for folder in {cwd, self.root.rstrip("/") or "/"}:
            yield from self.named(_mentions(text), folder)

    def in_command(self, text: str, script: Script, cwd: str) -> Iterator[Location]:
        names: dict[str, list[str]] = {cwd: []}
        for command in script.commands:
            folder, words = command.cwd or cwd, path_words(command)
            names.setdefault(folder, []).extend(n for w in words for n in self._names(w, folder))
        has_code = any(_INTERPRETERS.fullmatch(c.program) for c in script.commands)
        unparsed = [name.strip("'\"") for name in _INPUT.findall(text)]
        unparsed += [name for listed in _LOOP.findall(text) for name in _TOKEN.findall(listed)]
        for folder, found in names.items():
            yield from self.named((*found, *unparsed), folder)
            if has_code or not script.understood:
                yield from self.named(_mentions(text), folder)

    def opened_by(self, script: Script, cwd: str) -> Iterator[Location]:
        """Without the paths that a command line only names, lists or talks about."""
        names: dict[str, list[str]] = {cwd: [n for text in script.unread for n in _mentions(text)]}
        for command, words in opened_words(script):
            folder = command.cwd or cwd
            names.setdefault(folder, []).extend(n for w in words for n in self._names(w, folder))
        for folder, found in names.items():
            yield from self.named(found, folder)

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
        for choice in word.choices or [text]:
            yield choice
            pattern = _HOME.sub(lambda _: glob.escape(self.home), _usable(choice))
            # Each further level of wildcards multiplies the folders to be listed.
            if 0 < sum(map(glob.has_magic, pattern.split("/"))) <= 3:
                found = glob.iglob(pattern, root_dir=native(_usable(cwd)))
                yield from islice(found, _MAX_EXPANSIONS)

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
