"""What an entry in the table of tools says. Its patterns are compiled when they are first used."""

from dataclasses import dataclass
from enum import Enum, auto

from nightledger.ledger.testing import Topic

NUMBER = r"\d{1,9}"
# In a `task` pattern: the options, or any words, that may come before the verb.
OPTIONS = r"(?:[-+]\S+ (?:\d+ )?)*"
ANYWHERE = r"(?:\S+ )*?"
JS_NAMES = "-t --testNamePattern --test-name-pattern -g --grep"
JS_OTHERS = "-c --config --reporter --reporters --require --import --outputFile --rootDir --timeout"


class OptionRole(Enum):
    """What an argument does to the set of things that are checked."""

    PATH = auto()
    PACKAGE = auto()
    NAME = auto()
    FILTER = auto()
    # An option without a value that leaves tests out.
    FLAG = auto()
    FOLDER = auto()
    # An option whose value could be mistaken for a path.
    OTHER = auto()
    # An option under which nothing is checked.
    DRY = auto()


@dataclass(frozen=True)
class Format:
    """The lines in which a tool sums up. Each pattern must match a line's start, less its indent.

    `hint` lists strings of which a line must hold one to be worth matching. A `summary` line ends
    a suite. Its numbers are read from named groups, or else from the words beside them. A `sequel`
    line adds its numbers to the summary before it. `ok`, `bad` and `none` say without numbers that
    the check passed, failed or found nothing to check. `failure` names a failing test by `path`
    and `name`, or the `unit` that holds those before it. `progress` is a line of marks that counts
    only where there is no other: its group `bad` is a failure.

    `slip`, anywhere in the output, says that the command was wrong, whatever else is printed.
    `whole` formats sum up a run in one line, which is then right whatever else was cut.
    """

    hint: tuple[str, ...]
    summary: str = ""
    sequel: str = ""
    ok: str = ""
    bad: str = ""
    none: str = ""
    failure: str = ""
    progress: str = ""
    slip: str = ""
    whole: bool = False


@dataclass(frozen=True, eq=False)
class Tool:
    """`task` must match at the start of the arguments for the command to be this tool's.

    It is matched against them joined by spaces, less the options that select a package or a
    folder. Its group `variant` names a part of the suite, `package` a package, and `tasks` the
    project's own tasks, which then decide the `kinds`. What follows the match is read by
    `options`, and `operands` is the role of the rest. `no_tests` is the exit status that says that
    no test ran. A tool that `delegates` starts others, whose output is read in place of its own.
    """

    name: str
    programs: tuple[str, ...]
    language: str | None
    kinds: tuple[Topic, ...]
    options: dict[str, OptionRole]
    task: str
    operands: OptionRole
    output: Format | None
    delegates: bool
    no_tests: tuple[int, ...]


def tool(
    name: str,
    language: str | None,
    *kinds: Topic,
    programs: str = "",
    task: str = "",
    operands: OptionRole = OptionRole.PATH,
    output: Format | None = None,
    delegates: bool = False,
    no_tests: tuple[int, ...] = (),
    **options: str,
) -> Tool:
    """Each further keyword names an `OptionRole`, and lists the options that have it."""
    roles = dict.fromkeys(("--help", "-h", "--version", "--watch", "--watchAll"), OptionRole.DRY)
    for role, spellings in options.items():
        roles |= dict.fromkeys(spellings.split(), OptionRole[role.removesuffix("s").upper()])
    names, pattern = tuple((programs or name).split()), rf"(?:{task})(?:(?= |$)|^)"
    return Tool(name, names, language, kinds, roles, pattern, operands, output, delegates, no_tests)
