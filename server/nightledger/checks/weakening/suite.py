"""A file of tests, reduced to what is the same in every language."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import NamedTuple

from nightledger.checks.changed_file import Lines


class Reason(StrEnum):
    DELETED = "deleted"
    # Other tests took its place. That weakens nothing, but may change what is expected.
    REWRITTEN = "rewritten"
    SKIPPED = "skipped"
    FOCUSED = "focused"
    DESELECTED = "deselected"
    ASSERTION_REMOVED = "assertion-removed"
    ASSERTION_TRIVIAL = "assertion-trivial"
    ASSERTION_LOOSENED = "assertion-loosened"
    ROW_REMOVED = "row-removed"
    OUTCOME_FORCED = "outcome-forced"


class Weakening(NamedTuple):
    """`lines` are in the present text, and empty if the file is gone.

    `test` is None where one marker or setting takes out several tests. For `DESELECTED`, `detail`
    is what the setting names. Both come from the file as they are, unredacted.
    """

    path: str
    lines: tuple[Lines, ...]
    reason: Reason
    test: str | None = None
    detail: str | None = None


class Strength(IntEnum):
    # It cannot fail, or nobody would hear of it.
    NONE = 0
    # It only asks that there is a value.
    WEAK = 1
    FULL = 2


class Tokens(NamedTuple):
    """Names and literal values in their order, free of layout, quotes and comments."""

    names: tuple[str, ...] = ()
    literals: tuple[str, ...] = ()

    def as_set(self) -> frozenset[str]:
        return frozenset((*self.names, *self.literals))


class TestAssertion(NamedTuple):
    lines: Lines
    tokens: Tokens
    strength: Strength
    text: str = ""


class HelperCall(NamedTuple):
    name: str
    lines: Lines
    live: bool


class Body(NamedTuple):
    """`subjects` are the names that it calls, also inside assertions.

    `repeats` says that it loops or is parametrized, so that one assertion may stand for many.
    """

    tokens: Tokens
    subjects: frozenset[str]
    assertions: tuple[TestAssertion, ...]
    calls: tuple[HelperCall, ...]
    skips: tuple[Lines, ...]
    repeats: bool


@dataclass(frozen=True, eq=False)
class Case:
    """One test. `skips` and `focus` hold the markers on it and on the groups around it.

    Its body is only read when it is needed, as a change touches few of a file's tests.
    """

    groups: tuple[str, ...]
    name: str
    lines: Lines
    read_body: Callable[[], Body]
    skips: tuple[Lines, ...] = ()
    focus: tuple[Lines, ...] = ()

    @cached_property
    def body(self) -> Body:
        return self.read_body()

    @property
    def title(self) -> str:
        return " > ".join((*self.groups, self.name))


class CaseRow(NamedTuple):
    """One entry in a table of cases. The loop or marker on the lines `used_at` runs it."""

    lines: Lines
    used_at: Lines
    text: str
    tokens: Tokens


@dataclass(frozen=True)
class Suite:
    text: str = ""
    tests: tuple[Case, ...] = ()
    helpers: Mapping[str, Body] = field(default_factory=dict)
    readable: bool = True
    read_data: Callable[[], Iterable[str]] = tuple
    read_rows: Callable[[], Iterable[CaseRow]] = tuple

    @cached_property
    def data(self) -> frozenset[str]:
        """The literals of the whole file, where a table of cases may be."""
        return frozenset(self.read_data())

    @cached_property
    def rows(self) -> tuple[CaseRow, ...]:
        return tuple(self.read_rows())

    def source_of(self, test: Case) -> str:
        return "\n".join(self.text.split("\n")[test.lines[0] - 1 : test.lines[1]])

    def rows_of(self, test: Case) -> list[CaseRow]:
        first, last = test.lines
        rows = self.rows if test.body.repeats else ()
        return [row for row in rows if row.used_at[0] <= last and first <= row.used_at[1]]


Suites = Mapping[str, Suite]
