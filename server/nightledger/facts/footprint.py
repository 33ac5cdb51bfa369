"""How far a command can reach, and so whether a file that changed meanwhile is its work."""

import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum

from nightledger.checks.commands import recognise
from nightledger.facts.mentions import names_in, within
from nightledger.facts.paths import is_within
from nightledger.ledger.testing import Topic
from nightledger.shell import Command, Script, Word, programs

_MAX_FILES, _MAX_GUESSES = 6, 50
_ONLY_LOOK = frozenset({Topic.TESTS, Topic.LINT, Topic.TYPES})
_UPDATES = re.compile(r"(?i)-u|--.*(update|fix|write|bless|record|accept|regen).*")
_RUNS_HOOKS = re.compile(r"git .*\b(commit|push)\b")
_RECIPES = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "package.json"),
    "make": "Makefile",
    "just": "justfile",
    "task": "Taskfile.yml",
}
_PROGRAM_OR_SETTINGS = re.compile(r"\.(py|sh|bash|[cm]?js|ts|rb|pl|ya?ml|toml|ini|cfg|conf|json)$")
_REMOVES = re.compile(r"\b(rm|mv|unlink|remove|rmtree|rename|move|delete|trash|gzip|xz)(\b|Sync)")
_HOME = re.compile(r"expanduser|home(dir)?\(|\bHOME\b|~")
_ABOVE = re.compile(r"(?<![.\w])\.\.(?![.\w])|\.parent|pardir|dirname")
_BACKUP = re.compile(r"(\.\w+|~|-e)$")
_PLAIN_STRING = re.compile(r"""['"]([\w. -]{2,80})['"]""")

# The project's paths for an absolute one: none if it lies outside, and two for a link.
ProjectPaths = Callable[[str], Iterable[str]]


class Reach(IntEnum):
    """What a command may write beyond its targets."""

    NOTHING = 0
    REPORTS = 1
    ANYTHING = 2


@dataclass(frozen=True)
class Footprint:
    """`targets` are patterns for the paths that a command plainly writes, and `operands` for those
    that it gives to an unknown program. `code` is what such programs run, as far as it was found.
    """

    reach: Reach
    targets: tuple[str, ...] = ()
    operands: tuple[str, ...] = ()
    code: str = ""

    def is_target(self, path: str) -> bool:
        """`sed -i.bak` and `cp -b` leave a copy beside theirs."""
        return _matches(path, self.targets) or _BACKUP.sub("", path) in self.targets

    def hints_at(self, path: str) -> bool:
        return _matches(path, self.operands) or posixpath.basename(path) in self.code

    @property
    def removes(self) -> bool:
        return _REMOVES.search(self.code) is not None

    def places_outside(self, cwd: str) -> list[str]:
        """Where code that removes files may find them, though it puts their names together."""
        if not self.removes:
            return []
        hints = {"~": _HOME, posixpath.dirname(cwd): _ABOVE}
        folders = [folder for folder, hint in hints.items() if hint.search(self.code)]
        parts = [*dict.fromkeys(_PLAIN_STRING.findall(self.code))][:_MAX_GUESSES]
        named = (name for name in names_in(self.code) if name.startswith(("/", "~", "$", "../")))
        guessed = (f"{folder}/{part}" for folder in folders for part in (*parts, "*.*"))
        return [*within(cwd, named), *guessed]


def footprint_of(
    script: Script, relative: ProjectPaths, text_of: Callable[[str], str]
) -> Footprint:
    """`text_of` gives the start of a file, by its absolute path."""
    if not script.understood:
        return Footprint(Reach.ANYTHING, code="\n".join(script.unread))
    reach = {command: _reach_of(command) for command in script.commands}
    unknown = [command for command in script.commands if reach[command] is Reach.ANYTHING]
    targets, code = list[str](), list[str]()
    for command in script.commands:
        written = (*command.output_files, *(programs.written_words(command) or ()))
        targets += _patterns(command, written, relative)
        code += [word for word in command.argv if word.startswith("--")]
    for command in unknown:
        code += [*command.argv, command.stdin]
    pending = [path for command in unknown for path in _files_run_by(command)]
    for path in _first_of(pending):
        code.append(text_of(path))
        called = filter(_PROGRAM_OR_SETTINGS.search, names_in(code[-1]))
        pending += within(unknown[0].cwd or "", called)
    operands = (it for c in unknown for it in _patterns(c, c.unwrapped[1:], relative))
    return Footprint(
        max(reach.values(), default=Reach.NOTHING), tuple(targets), tuple(operands), "\n".join(code)
    )


def _reach_of(command: Command) -> Reach:
    written = programs.written_words(command)
    if not all(word.choices and command.cwd for word in (*command.output_files, *(written or ()))):
        return Reach.ANYTHING
    if written is not None and not _RUNS_HOOKS.match(" ".join(command.argv[:6])):
        return Reach.NOTHING
    check = recognise(command, ())
    only_looks = check and check.kinds and {*check.kinds} <= _ONLY_LOOK and not check.is_guess
    updates = programs.is_fixer(command.argv) or any(map(_UPDATES.fullmatch, command.argv))
    return Reach.REPORTS if only_looks and not updates else Reach.ANYTHING


def _patterns(command: Command, words: Iterable[Word], relative: ProjectPaths) -> Iterator[str]:
    for choice in (choice for word in words for choice in word.choices):
        if location := command.resolve(Word(choice)):
            yield from relative(location)


def _matches(path: str, patterns: Iterable[str]) -> bool:
    return any(
        is_within(path, it) or fnmatch.fnmatchcase(f"{path}/", posixpath.join(it, "*"))
        for it in patterns
    )


def _files_run_by(command: Command) -> list[str]:
    words = [word.text for word in command.words]
    names = [it for it in words if it.startswith("./") or _PROGRAM_OR_SETTINGS.search(it)]
    if "-m" in words[:-1]:
        module = words[words.index("-m") + 1].replace(".", "/")
        names += [f"{module}.py", f"{module}/__main__.py"]
    return within(command.cwd or "", [*names, _RECIPES.get(command.program, "")])


def _first_of(growing: list[str]) -> Iterator[str]:
    seen: set[str] = set()
    for path in growing:
        if path not in seen and len(seen) < _MAX_FILES:
            seen.add(path)
            yield path
