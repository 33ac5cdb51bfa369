"""A session on a time axis. Events share slots, so ten hours draw as small as ten minutes."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from nightledger.audit.findings import Severity
from nightledger.ledger.records import Action
from nightledger.ledger.testing import Outcome
from nightledger.report.catalogue import Catalogue, clock
from nightledger.report.document import plain
from nightledger.report.findings import headline
from nightledger.review.debrief import Debrief
from nightledger.review.step_views import run_line, step_line

_SLOTS = 96
_MAX_TICKS = 7
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_TICK_SECONDS = (
    *(n * unit for unit in (1, _MINUTE) for n in (1, 2, 5, 10, 15, 30)),
    *(n * _HOUR for n in (1, 2, 3, 6, 12)),
)
# Where events share a slot, the tone that comes first here stands for them.
_TONES = ("error", "warning", "good", "")


class _Event(NamedTuple):
    time: datetime
    text: str
    tone: str = ""


class Tick(NamedTuple):
    """`x`, here and below, is in percent of the axis."""

    x: float
    label: str


class AxisMark(NamedTuple):
    """`weight` is the slot's share of the busiest slot's events."""

    x: float
    weight: float
    tone: str
    title: str


@dataclass(frozen=True)
class Lane:
    """`kind` is a class of calls, drawn as bars, or else names a lane of points."""

    kind: str
    label: str
    count: int
    marks: list[AxisMark]


@dataclass(frozen=True)
class Axis:
    ticks: list[Tick]
    calls: list[Lane]
    points: list[Lane]
    slot_width: float = 100 / _SLOTS


@dataclass(frozen=True)
class _Scale:
    start: datetime
    seconds: float

    def share(self, time: datetime) -> float:
        return min(max((time - self.start).total_seconds() / self.seconds, 0), 1)

    def slot(self, time: datetime) -> int:
        return min(int(self.share(time) * _SLOTS), _SLOTS - 1)


def time_axis(debrief: Debrief, words: Catalogue) -> Axis | None:
    if not (debrief.started and debrief.steps):
        return None
    scale = _Scale(debrief.started, max(debrief.seconds, 1))
    calls: dict[str, list[_Event]] = {action: [] for action in Action}
    for step in debrief.steps:
        text = f"#{step.number} {plain(step_line(step, words))}"
        calls.setdefault(step.action, []).append(_Event(step.time, text))
    points = {
        "tests": list(_test_runs(debrief, words)),
        "checkpoints": [_Event(time, f"#{seq} {name}") for seq, time, name in debrief.checkpoints],
        "findings": list(_findings(debrief, words)),
    }
    return Axis(list(_ticks(scale)), _lanes(calls, scale, words), _lanes(points, scale, words))


def _test_runs(debrief: Debrief, words: Catalogue) -> Iterator[_Event]:
    tones: dict[str, str] = {Outcome.PASSED: "good", Outcome.FAILED: "error"}
    for step in debrief.steps:
        for run in step.tests:
            yield _Event(step.time, plain(run_line(run, words)), tones.get(run.outcome, ""))


def _findings(debrief: Debrief, words: Catalogue) -> Iterator[_Event]:
    """Each at its call, or else at the last call before its record."""
    steps = sorted(debrief.steps, key=lambda step: step.seq)
    for finding in debrief.findings:
        seq = finding.calls[0] if finding.calls else finding.seq
        if seq is not None and finding.severity is not Severity.INFO:
            step = steps[max(bisect_right(steps, seq, key=lambda step: step.seq) - 1, 0)]
            yield _Event(step.time, headline(finding, words), finding.severity)


def _lanes(events: dict[str, list[_Event]], scale: _Scale, words: Catalogue) -> list[Lane]:
    slotted = {kind: _by_slot(listed, scale) for kind, listed in events.items() if listed}
    busiest = max((len(slot) for slots in slotted.values() for slot in slots.values()), default=1)
    return [
        Lane(
            kind,
            words.word("page.lane", kind),
            len(events[kind]),
            [_mark(number, slot, busiest, words) for number, slot in sorted(slots.items())],
        )
        for kind, slots in slotted.items()
    ]


def _by_slot(events: Iterable[_Event], scale: _Scale) -> dict[int, list[_Event]]:
    slots: dict[int, list[_Event]] = {}
    for event in events:
        slots.setdefault(scale.slot(event.time), []).append(event)
    return slots


def _mark(slot: int, events: list[_Event], busiest: int, words: Catalogue) -> AxisMark:
    first = min(events, key=lambda event: _TONES.index(event.tone))
    title = f"{clock(first.time, seconds=True)} {first.text}"
    if len(events) > 1:
        title += words.text("comma") + words.text("more", count=len(events) - 1)
    return AxisMark((slot + 0.5) * 100 / _SLOTS, len(events) / busiest, first.tone, title)


def _ticks(scale: _Scale) -> Iterator[Tick]:
    """At round times of the reader's day."""
    least = scale.seconds / _MAX_TICKS
    step = next((n for n in _TICK_SECONDS if n >= least), _DAY * (least // _DAY + 1))
    start = scale.start.astimezone()
    since_midnight = start - start.replace(hour=0, minute=0, second=0, microsecond=0)
    offset = -since_midnight.total_seconds() % min(step, _DAY)
    while offset <= scale.seconds:
        time = (start + timedelta(seconds=offset)).astimezone()
        label = f"{time:%m-%d}" if step >= _DAY else clock(time, seconds=step < _MINUTE)
        yield Tick(100 * scale.share(time), label)
        offset += step
