"""The `runs` detector: what a command does, however it is spelt."""

import functools
import os
import posixpath
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import chain

from nightledger.policy.patterns import occurs
from nightledger.policy.rules import Rule, Runs
from nightledger.policy.subject import ShellLine, well_formed
from nightledger.shell import Usage, Word, salvage, usage_of
from nightledger.shell.usage import is_one_of
from nightledger.system.shell_paths import for_shell, native, usual_name

_ALL_IN_A_FOLDER = ("*", "**", ".*", "*.*")


class Ways:
    """The `runs` of some rules, looked up by the program."""

    def __init__(self, rules: Iterable[Rule]) -> None:
        ways = [(way.command.split()[0], way, rule) for rule in rules for way in rule.detect.runs]
        self._programs = {name for names, _, _ in ways for name in names.split("|")}
        self._of = functools.lru_cache(maxsize=1024)(
            lambda program: [(way, rule) for names, way, rule in ways if is_one_of(program, names)]
        )

    def hit_by(self, line: ShellLine) -> Iterator[list[Rule]]:
        """For each command. Of a line that is no valid shell, the pieces count."""
        pieces = (salvage(it, line.cwd, line.home, self._programs) for it in line.script.unread)
        for usage in map(usage_of, chain(line.script.all_commands, *pieces)):
            yield [rule for way, rule in self._of(usage.program) if _matches(way, usage, line)]


def _matches(way: Runs, usage: Usage, line: ShellLine) -> bool:
    used = usage.runs(way.command)
    if used is None or usage.is_rehearsal:
        return False
    command = used.command
    texts = (
        (way.operand, used.texts),
        (way.input, [" ".join((*command.argv[1:], command.stdin))] if way.input else []),
        (way.output, [word.text for word in command.redirects]),
    )
    places = ((way.path, used.operands), (way.target, used.operands[-1:]))
    return (
        all(used.has(*names.split("|")) for names in way.options)
        and not any(used.has(*names.split("|")) for names in way.without)
        and all(any(occurs(regex, text) for text in among) for regex, among in texts if regex)
        and all(_reaches_any(words, command.cwd, paths, line) for paths, words in places if paths)
    )


def _reaches_any(
    operands: Iterable[Word], cwd: str | None, paths: tuple[str, ...], line: ShellLine
) -> bool:
    places = [_place(path, line).rstrip("/").split("/") for path in paths]
    for name in {name for word in operands for name in word.choices if name}:
        if cwd is None and not name.startswith("/"):
            # Wherever it is, `.git` is what the rule spells. The same is not true of `.`.
            if posixpath.normpath(name) in {*paths} - {"."}:
                return True
            continue
        targets = _targets(posixpath.join(cwd or "", name))
        if any(_reaches(target.split("/"), place) for target in targets for place in places):
            return True
    return False


def _place(path: str, line: ShellLine) -> str:
    start, slash, rest = path.partition("/")
    if folder := {"~": line.home, ".git": line.git_folder}.get(start):
        path = folder + slash + rest
    return posixpath.normpath(posixpath.join(line.root, path))


def _targets(path: str) -> set[str]:
    """As written, and through the links on the way. A link at the very end is not followed."""
    folder, name = posixpath.split(well_formed(path).replace("\0", "?"))
    real = posixpath.join(for_shell(os.path.realpath(native(folder))), name)
    return {
        posixpath.normpath("/" + it.lstrip("/")).rstrip("/")
        for it in (path, real, usual_name(real))
    }


def _reaches(target: list[str], place: list[str]) -> bool:
    """Whether the target is the place, a folder above it, or all that is in it."""
    if place[-1] == "**":
        place, target = place[:-1], target[: len(place) - 1]
    elif len(target) == len(place) + 1 and target[-1] in _ALL_IN_A_FOLDER:
        target = target[:-1]
    return len(target) <= len(place) and all(map(_same_name, target, place))


def _same_name(given: str, wanted: str) -> bool:
    is_hidden = wanted.startswith(".") and not given.startswith((".", "**"))
    return (
        given == wanted
        or fnmatchcase(given, wanted)
        or (not is_hidden and fnmatchcase(wanted, given))
    )
