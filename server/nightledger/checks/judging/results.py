"""What the check of statements hands to reports."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from nightledger.ledger.testing import CheckRun, Statement, Subset, Topic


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
    """`tick` orders it among the session's other events, also within one record."""

    seq: int
    run: CheckRun
    tick: int = 0

    @cached_property
    def identity(self) -> tuple[object, ...]:
        """What is the same when the same thing is run again, and ends in the same way."""
        run = self.run
        chosen = run.subset or Subset()
        where = (run.folder, chosen.paths, chosen.packages, chosen.names, chosen.filters)
        what = run.command if run.kind == Topic.SCRIPT else (run.runner, run.hashes)
        return (run.kind, run.outcome, what, run.tools, run.language, *where)


@dataclass
class Versions:
    """A file's contents: `ids[0]` at first, and `ids[n + 1]` from `ticks[n]` on.

    `by_agent` has the ticks of the changes that the agent itself made.
    """

    ids: list[str | None]
    ticks: list[int] = field(default_factory=list)
    by_agent: list[int] = field(default_factory=list)

    def at(self, tick: int) -> str | None:
        return self.ids[bisect_right(self.ticks, tick)]


@dataclass(frozen=True)
class StatementVerdict:
    """`key` names the message, if the standing is worth a finding."""

    standing: Standing
    evidence: RecordedRun | None = None
    key: str | None = None
    changed: tuple[str, ...] = ()


@dataclass(frozen=True)
class Judged:
    """A statement as it stood when it was made, at record `seq`.

    `changed` lists the files that made the evidence stale, or that contradict it. `settled` says
    that the statement was not backed then, and is by now.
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
    """`runs` has every run of the session, in order.

    `mentioned` has the changed files that a closing message names, and is None if none was read.
    `called_done` has the names of code that one presents as finished.
    """

    statements: tuple[Judged, ...]
    problems: tuple[Problem, ...]
    runs: tuple[RecordedRun, ...] = ()
    mentioned: frozenset[str] | None = None
    called_done: frozenset[str] = frozenset()
    files: Mapping[str, Versions] = field(default_factory=dict)

    def content_at(self, path: str, run: RecordedRun) -> str | None:
        """The id of a changed file's content as a run saw it."""
        return self.files[path].at(run.tick) if path in self.files else None
