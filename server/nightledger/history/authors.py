"""Who last changed each line of a file, over all sessions."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from nightledger.audit import line_history
from nightledger.audit.attribution import Attribution, FileState
from nightledger.audit.line_history import Mark
from nightledger.ledger.records import Cause, Entry, Record
from nightledger.ledger.times import parse_time

What = Literal["line", "removal", "content", "move", "deletion", "mode"]


@dataclass(frozen=True)
class Authorship:
    """`line` is None for what concerns the whole file. A removal is shown at the line below it."""

    what: What
    line: int | None
    seq: int
    time: datetime
    cause: Cause


def authors(
    path: str, names: Collection[str], records: Iterable[Record]
) -> tuple[Entry | None, list[Authorship]]:
    """The file as the records leave it, and its changes. `names` has its earlier names too."""
    attribution, times = Attribution(), {}
    for record in records:
        times[record.seq] = parse_time(record.ts)
        attribution.apply(record.seq, [c for c in record.facts.changes if c.path in names])
    if path not in attribution.files:
        return None, []
    state = attribution.files[path].now
    return state.entry, [
        Authorship(what, line, mark.seq, times[mark.seq], _cause(mark))
        for what, line, mark in _marks(state)
    ]


def _cause(mark: Mark) -> Cause:
    return Cause(origin=mark.origin, calls=mark.calls, sessions=mark.sessions)


def _marks(state: FileState) -> Iterator[tuple[What, int | None, Mark]]:
    if state.placed:
        yield "move" if state.moved_from else "deletion", None, state.placed
    if state.mode:
        yield "mode", None, state.mode
    for mark in state.whole:
        yield "content", None, mark
    lines = state.lines or ()
    for mark, line in dict.fromkeys(shown[:2] for shown in line_history.surviving(lines)):
        yield "line" if lines[line - 1].mark == mark else "removal", line, mark
