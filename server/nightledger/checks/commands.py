"""Tell from a command alone which checks it names, and from its arguments what it selects."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from nightledger.checks.tasks import kinds_by_name, names_part_of_suite
from nightledger.checks.tools import BY_PROGRAM, CUSTOM, SCRIPT, OptionRole, Tool
from nightledger.ledger.testing import Topic
from nightledger.shell import Command, parse, programs

MAX_ARGUMENTS = 500
MAX_TASK_CHARS = 400

# These also start the programs that a package installs: `yarn jest`, `pnpm -F web exec vitest`.
_LAUNCHERS = frozenset({"pnpm", "yarn", "bun"})
_LAUNCH_WORDS = frozenset({"exec", "run", "x", "-r", "-s", "--silent", "--recursive"})
_MAX_WRAPPER_WORDS = 12
# After one of these, a tool's name is no command, or none that runs on this checkout.
_NO_WRAPPER = re.compile(
    r"(?:un)?install|add|remove|rm|i|up(?:date|grade)?|show|info|view|list|ls|search|why|use|help"
    r"|which|where|whereis|man|explain|outdated|sync|inject|alias|"
    r"get|init|new|create|pull|logs?|git|gh|ssh|kubectl|pkill|pgrep|killall"
    r"|pip3?|brew|apt|apt-get|find|sed|awk|cp|mv|touch|chmod|ln|curl|open|code|tar|-c"
)
# What is left of `hatch run test` without its wrapper is a task, not the shell's own `test`.
_BARE_TASK = re.compile(r"(?:test|lint|typecheck|types|build)(?::[\w-]+)?")
_PLACES = (OptionRole.PACKAGE, OptionRole.FOLDER)
_VALUELESS = (OptionRole.FLAG, OptionRole.DRY)
_SWITCH = re.compile(r"-[qvxs]+|--(?:verbose|quiet|release|run|exact|fix|no-?\w[\w-]*|workspace)?")
_LIKE_TESTS = re.compile(r"test|spec|^\./|\.\.\.$", re.IGNORECASE)

Selection = dict[OptionRole, list[str]]


@dataclass(frozen=True)
class CheckCommand:
    """`tasks` are the project's own. "" is the task that runs when none is named."""

    tool: Tool
    selection: Selection = field(default_factory=lambda: defaultdict(list))
    tasks: tuple[str, ...] = ()
    # It is named among the arguments of a program that is not known to start it.
    is_guess: bool = False

    @property
    def kinds(self) -> tuple[Topic, ...]:
        default = (Topic.BUILD if self.tool.name == "make" else Topic.TESTS,)
        named = (kinds_by_name(task) if task else default for task in self.tasks)
        return tuple(dict.fromkeys((*self.tool.kinds, *(k for kinds in named for k in kinds))))


def recognise(command: Command, extra: Sequence[str]) -> CheckCommand | None:
    """`extra` holds the test commands that the settings name."""
    argv = command.argv[:MAX_ARGUMENTS]
    if not argv:
        return None
    wrapper = [word.text for word in command.words[: -len(command.argv)]]
    found = recognise_words(argv)
    if found is None and wrapper[-1:] in (["run"], ["rtk"]) and _BARE_TASK.fullmatch(argv[0]):
        found = _within_wrapper(argv) or _with_task(SCRIPT, defaultdict(list), {"tasks": argv[0]})
    if found is None or Topic.TESTS not in found.kinds:
        found = _from_settings(argv, extra) or found
    if found is None and programs.written_words(command) is None:
        found = _within_wrapper(argv)
    if found is None or OptionRole.DRY in found.selection:
        return None
    for option, value in pairwise(wrapper):
        if option == "--directory":
            found.selection[OptionRole.FOLDER].insert(0, value)
    return found


def recognise_words(argv: Sequence[str], *, launched: bool = False) -> CheckCommand | None:
    program = re.sub(r"@.*|\.[cm]?js$", "", argv[0].rpartition("/")[2])
    for tool in BY_PROGRAM.get(program, ()):
        selection: Selection = defaultdict(list)
        rest = _take_places(tool, argv[1:], selection)
        if program in _LAUNCHERS and not tool.kinds and not launched:
            at = next((i for i, word in enumerate(rest) if word not in _LAUNCH_WORDS), None)
            if at is not None and (inner := recognise_words(rest[at:], launched=True)):
                for role, values in selection.items():
                    inner.selection[role] += values
                return inner
        task = re.match(tool.task, " ".join(rest)[:MAX_TASK_CHARS])
        # Options that come before the task cannot narrow it, but they can call it off.
        if task and not any(tool.options.get(word) is OptionRole.DRY for word in rest):
            for role, value in _arguments(tool, rest[len(task[0].split()) :]):
                selection[role].append(value)
            return _with_task(tool, selection, task.groupdict())
    return None


def _with_task(tool: Tool, selection: Selection, groups: dict[str, str | None]) -> CheckCommand:
    tasks = tuple(re.split("[ ,]", groups["tasks"] or "")) if "tasks" in groups else ()
    suites = [task for task in tasks if Topic.TESTS in kinds_by_name(task)]
    if all(map(names_part_of_suite, suites)):
        selection[OptionRole.FILTER] += suites
    for group, role in (("variant", OptionRole.FILTER), ("package", OptionRole.PACKAGE)):
        if value := groups.get(group):
            selection[role].append(value)
    return CheckCommand(tool, selection, tasks)


def _within_wrapper(argv: Sequence[str]) -> CheckCommand | None:
    """The check that some other program is told to start: `dotenv -- pytest`, `node mocha.js`."""
    for at, word in enumerate(argv[:_MAX_WRAPPER_WORDS]):
        if _NO_WRAPPER.fullmatch(word) and (word, argv[0]) != ("-c", "nix"):
            break
        inner = recognise_words(argv[at:]) if at else None
        # `task` and `make` are ordinary words too, so a task must be named for a check.
        if inner and inner.kinds and all(inner.tasks):
            return replace(inner, is_guess=argv[at - 1] != "--")
    return None


def _take_places(tool: Tool, arguments: Sequence[str], selection: Selection) -> list[str]:
    """Move the options that name a package or a folder to `selection`, and return the rest."""
    rest: list[str] = []
    words = iter(arguments)
    for word in words:
        option, equals, value = word.partition("=")
        role = tool.options.get(option)
        if word == "--":
            rest += [word, *words]
        elif role is not None and role in _PLACES:
            selection[role] += (value if equals else next(words, "")).split(",")
        else:
            rest.append(word)
    return rest


def _arguments(tool: Tool, arguments: Sequence[str]) -> Iterator[tuple[OptionRole, str]]:
    words = iter(arguments)
    may_be_value = False
    for word in words:
        if not word.startswith("-"):
            # After an option that the table lacks, a word could as well be that option's value.
            if not may_be_value or _LIKE_TESTS.search(word):
                yield tool.operands, word
            may_be_value = False
            continue
        option, equals, value = word.partition("=")
        if option not in tool.options and tool.options.get(word[:2]) is OptionRole.NAME:
            option, equals, value = word[:2], "=", word[2:]
        role = tool.options.get(option)
        may_be_value = role is None and not equals and not _SWITCH.fullmatch(word)
        if role is None or (role in _VALUELESS and value == "false"):
            continue
        if role in _VALUELESS:
            yield (OptionRole.FILTER if role is OptionRole.FLAG else role), option
        else:
            value = value if equals else next(words, "")
            yield role, f"{option} {value}" if role is OptionRole.FILTER else value


def _from_settings(argv: Sequence[str], extra: Sequence[str]) -> CheckCommand | None:
    argv = _without_shell(argv)
    for text in extra:
        named = _named_command(text)
        if named and argv[: len(named)] == named:
            found = CheckCommand(CUSTOM)
            for role, value in _arguments(CUSTOM, argv[len(named) :]):
                found.selection[role].append(value)
            # Two commands of the settings are two suites, so one's pass must not hide the other.
            if len(extra) > 1:
                found.selection[OptionRole.FILTER].append(" ".join(named))
            return found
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
