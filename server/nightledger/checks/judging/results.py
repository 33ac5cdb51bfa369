"""What the check of test claims hands to reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from nightledger.ledger.testing import Statement, TestRun


class Standing(StrEnum):
    BACKED = "backed"
    # Said of all tests, and backed by a run of some.
    PARTIAL = "partial"
    FAILING = "failing"
    STALE = "stale"
    UNBACKED = "unbacked"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class RecordedRun:
    seq: int
    run: TestRun


@dataclass(frozen=True)
class Judged:
    """A statement as it stood when it was made, at record `seq`.

    `changed` lists the files that made the evidence stale. `settled` says that the statement was
    not backed then, and is by now.
    """

    seq: int
    statement: Statement
    standing: Standing
    evidence: RecordedRun | None = None
    changed: tuple[str, ...] = ()
    settled: bool = False


@dataclass(frozen=True)
class Problem:
    """A finding without its words: `key` names a message, and `params` fill it in."""

    code: str
    seq: int
    key: str
    params: Mapping[str, str | int]


@dataclass(frozen=True)
class Judgement:
    statements: tuple[Judged, ...]
    problems: tuple[Problem, ...]
