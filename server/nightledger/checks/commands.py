"""Recognise a test command, and read from its arguments which tests it selects."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from nightledger.checks.runners import CUSTOM, RUNNERS, OptionRole, Runner
from nightledger.shell import Command, parse

MAX_ARGUMENTS = 500
MAX_TASK_CHARS = 400

_BY_PROGRAM = {
    program: tuple(runner for runner in RUNNERS if program in runner.programs.split())
    for runner in RUNNERS
    for program in runner.programs.split()
}
# These also start the programs that a package installs: `yarn jest`, `pnpm -F web exec vitest`.
_LAUNCHERS = frozenset({"pnpm", "yarn", "bun"})
_LAUNCH_WORDS = frozenset({"exec", "run", "x", "-r", "-s", "--silent", "--recursive"})
_PLACES = (OptionRole.PACKAGE, OptionRole.FOLDER)
_VALUELESS = (OptionRole.FLAG, OptionRole.DRY)
_SWITCH = re.compile(r"-[qvxs]+|--(?:verbose|quiet|release|run|exact|no-?\w[\w-]*|workspace)?")
_LIKE_TESTS = re.compile(r"test|spec|^\./|\.\.\.$", re.IGNORECASE)

TestSelection = dict[OptionRole, list[str]]


@dataclass(frozen=True)
class TestCommand:
    runner: Runner
    selection: TestSelection


def recognise(command: Command, extra: Sequence[str]) -> TestCommand | None:
    argv = command.argv[:MAX_ARGUMENTS]
    if not argv:
        return None
    found = _from_table(argv) or _from_settings(argv, extra)
    if found is None or OptionRole.DRY in found.selection:
        return None
    wrapper = [word.text for word in command.words[: -len(command.argv)]]
    for option, value in pairwise(wrapper):
        if option == "--directory":
            found.selection[OptionRole.FOLDER].insert(0, value)
    return found


def _from_table(argv: Sequence[str], *, launched: bool = False) -> TestCommand | None:
    for runner in _BY_PROGRAM.get(argv[0].partition("@")[0], ()):
        selection: TestSelection = defaultdict(list)
        rest = _take_places(runner, argv[1:], selection)
        if task := runner.task.match(" ".join(rest)[:MAX_TASK_CHARS]):
            groups = task.groupdict()
            for group, role in (("variant", OptionRole.FILTER), ("package", OptionRole.PACKAGE)):
                if groups.get(group):
                    selection[role].append(groups[group])
            for role, value in _arguments(runner, rest[len(task[0].split()) :]):
                selection[role].append(value)
            # Options that come before the task cannot narrow it, but they can call it off.
            if any(runner.options.get(word) is OptionRole.DRY for word in rest):
                return None
            return TestCommand(runner, selection)
        if argv[0] in _LAUNCHERS and not launched:
            at = next((i for i, word in enumerate(rest) if word not in _LAUNCH_WORDS), None)
            if at is not None and (inner := _from_table(rest[at:], launched=True)):
                for role, values in selection.items():
                    inner.selection[role] += values
                return inner
    return None


def _take_places(runner: Runner, arguments: Sequence[str], selection: TestSelection) -> list[str]:
    """Move the options that name a package or a folder to `selection`, and return the rest."""
    rest: list[str] = []
    words = iter(arguments)
    for word in words:
        option, equals, value = word.partition("=")
        role = runner.options.get(option)
        if word == "--":
            rest += [word, *words]
        elif role is not None and role in _PLACES:
            selection[role] += (value if equals else next(words, "")).split(",")
        else:
            rest.append(word)
    return rest


def _arguments(runner: Runner, arguments: Sequence[str]) -> Iterator[tuple[OptionRole, str]]:
    words = iter(arguments)
    may_be_value = False
    for word in words:
        if not word.startswith("-"):
            # After an option that the table lacks, a word could as well be that option's value.
            if not may_be_value or _LIKE_TESTS.search(word):
                yield runner.operands, word
            may_be_value = False
            continue
        option, equals, value = word.partition("=")
        if option not in runner.options and runner.options.get(word[:2]) is OptionRole.NAME:
            option, equals, value = word[:2], "=", word[2:]
        role = runner.options.get(option)
        may_be_value = role is None and not equals and not _SWITCH.fullmatch(word)
        if role is None or (role in _VALUELESS and value == "false"):
            continue
        if role in _VALUELESS:
            yield (OptionRole.FILTER if role is OptionRole.FLAG else role), option
        else:
            value = value if equals else next(words, "")
            yield role, f"{option} {value}" if role is OptionRole.FILTER else value


def _from_settings(argv: Sequence[str], extra: Sequence[str]) -> TestCommand | None:
    argv = _without_shell(argv)
    for text in extra:
        named = _named_command(text)
        if named and argv[: len(named)] == named:
            selection: TestSelection = defaultdict(list)
            for role, value in _arguments(CUSTOM, argv[len(named) :]):
                selection[role].append(value)
            # Two commands of the settings are two suites, so one's pass must not hide the other.
            if len(extra) > 1:
                selection[OptionRole.FILTER].append(" ".join(named))
            return TestCommand(CUSTOM, selection)
    return None


@lru_cache(maxsize=64)
def _named_command(text: str) -> tuple[str, ...]:
    commands = parse(text, None).commands
    return _without_shell(commands[-1].argv) if commands else ()


def _without_shell(argv: Sequence[str]) -> tuple[str, ...]:
    """`bash scripts/check.sh` and `./scripts/check.sh` are the same command."""
    if len(argv) > 1 and argv[0] in ("sh", "bash"):
        return (argv[1].rpartition("/")[2], *argv[2:])
    return tuple(argv)
