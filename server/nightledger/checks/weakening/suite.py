"""A file of tests, reduced to what is the same in every language."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

LineRanges = tuple[int, int]


class Reason(StrEnum):
    DELETED = "deleted"
    SKIPPED = "skipped"
    FOCUSED = "focused"
    DESELECTED = "deselected"
    ASSERTION_REMOVED = "assertion-removed"
    ASSERTION_TRIVIAL = "assertion-trivial"
    ASSERTION_LOOSENED = "assertion-loosened"
    ROW_REMOVED = "row-removed"
    OUTCOME_FORCED = "outcome-forced"


@dataclass(frozen=True)
class Weakening:
    """`lines` are in the present text, and empty if the file is gone.

    `test` is None where one marker or setting takes out several tests. For `DESELECTED`, `detail`
    is what the setting names. Both come from the file as they are, unredacted.
    """

    path: str
    lines: tuple[LineRanges, ...]
    reason: Reason
    test: str | None = None
    detail: str | None = None


class Strength(IntEnum):
    # It cannot fail, or nobody would hear of it.
    NONE = 0
    # It only asks that there is a value.
    WEAK = 1
    FULL = 2


@dataclass(frozen=True)
class Tokens:
    """Names and literal values in their order, free of layout, quotes and comments."""

    names: tuple[str, ...] = ()
    literals: tuple[str, ...] = ()

    def as_set(self) -> frozenset[str]:
        return frozenset((*self.names, *self.literals))


@dataclass(frozen=True)
class TestAssertion:
    lines: LineRanges
    tokens: Tokens
    strength: Strength
    text: str = ""


@dataclass(frozen=True)
class HelperCall:
    name: str
    lines: LineRanges
    live: bool


@dataclass(frozen=True)
class Body:
    """`subjects` are the names that it calls, also inside assertions.

    `repeats` says that it loops or is parametrized, so that one assertion may stand for many.
    """

    tokens: Tokens
    subjects: frozenset[str]
    assertions: tuple[TestAssertion, ...]
    calls: tuple[HelperCall, ...]
    skips: tuple[LineRanges, ...]
    repeats: bool


@dataclass(frozen=True, eq=False)
class Case:
    """One test. `skips` and `focus` hold the markers on it and on the groups around it."""

    groups: tuple[str, ...]
    name: str
    lines: LineRanges
    body: Body
    skips: tuple[LineRanges, ...] = ()
    focus: tuple[LineRanges, ...] = ()

    @property
    def title(self) -> str:
        return " > ".join((*self.groups, self.name))


@dataclass(frozen=True)
class CaseRow:
    """One entry in a table of cases. The loop or marker on the lines `used_at` runs it."""

    lines: LineRanges
    used_at: LineRanges
    text: str
    tokens: Tokens


@dataclass(frozen=True)
class Suite:
    """`data` holds the literals of the whole file, where a table of cases may be."""

    text: str = ""
    tests: tuple[Case, ...] = ()
    helpers: Mapping[str, Body] = field(default_factory=dict)
    data: frozenset[str] = frozenset()
    readable: bool = True
    rows: tuple[CaseRow, ...] = ()

    def rows_of(self, test: Case) -> list[CaseRow]:
        first, last = test.lines
        return [row for row in self.rows if row.used_at[0] <= last and first <= row.used_at[1]]
