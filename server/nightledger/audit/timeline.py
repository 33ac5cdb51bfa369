"""A session's calls, and a condensed account of them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from heapq import nlargest
from operator import attrgetter

from nightledger.ledger.actions import ActionTaken
from nightledger.ledger.records import Action
from nightledger.ledger.testing import CheckRun, Outcome

MAX_CHAPTERS = 10
_SHORT_SESSION = 12
_HIGHLIGHTS = 2


@dataclass(slots=True)
class Step:
    """One call. It began at record `seq`, and `end` is the record after which its work is there."""

    seq: int
    time: datetime
    session: str
    tool: str
    action: str
    preview: str
    turn: int
    is_command: bool = False
    outside: tuple[str, ...] = ()
    end: int | None = None
    failed: bool = False
    abandoned: bool = False
    paths: list[str] = field(default_factory=list)
    tests: tuple[CheckRun, ...] = ()
    commits: int = 0
    actions: tuple[ActionTaken, ...] = ()

    @property
    def number(self) -> int:
        """The record that stands for the call in reports."""
        return self.end or self.seq

    def __reduce__(self) -> tuple[type["Step"], tuple[object, ...]]:
        """The cache takes up a long night's steps much more quickly in this form."""
        return Step, _fields_of_step(self)


_fields_of_step = attrgetter(*(it.name for it in fields(Step)))


@dataclass(frozen=True)
class Chapter:
    start: datetime
    end: datetime
    actions: dict[str, int]
    files: int
    failed: int
    highlights: tuple[Step, ...]


def condense(steps: Sequence[Step], flagged: Collection[int]) -> tuple[Chapter, ...]:
    """At most MAX_CHAPTERS stretches, each with the few calls that matter most."""
    if len(steps) <= _SHORT_SESSION:
        return (_chapter(steps, flagged, len(steps)),) if steps else ()
    count = min(MAX_CHAPTERS, -(-len(steps) // _SHORT_SESSION))
    edges = [len(steps) * index // count for index in range(count + 1)]
    room = max(_HIGHLIGHTS, _SHORT_SESSION // count)
    return tuple(_chapter(steps[edges[i] : edges[i + 1]], flagged, room) for i in range(count))


def _chapter(steps: Sequence[Step], flagged: Collection[int], room: int) -> Chapter:
    weighed = ((weight, s.seq, s) for s in steps if (weight := _weight(s, flagged)))
    shown = steps if len(steps) <= room else [step for _, _, step in nlargest(room, weighed)]
    return Chapter(
        start=steps[0].time,
        end=steps[-1].time,
        actions=dict(Counter(step.action for step in steps).most_common()),
        files=len({path for step in steps for path in step.paths}),
        failed=sum(step.failed for step in steps),
        highlights=tuple(sorted(shown, key=lambda step: step.seq)),
    )


def _weight(step: Step, flagged: Collection[int]) -> int:
    if step.seq in flagged:
        return 5
    if step.tests or step.commits:
        return 4 if any(run.outcome == Outcome.FAILED for run in step.tests) else 3
    return 2 if step.failed else int(bool(step.paths) or step.action == Action.NET)
