"""Who last changed each line of a file, over all sessions."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from nightledger.audit import line_history
from nightledger.audit.attribution import Attribution, FileState
from nightledger.audit.line_history import Mark
from nightledger.ledger.records import Cause, Entry, Origin, Record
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


class _AllSessions(Attribution):
    """Every agent's work is its own, and each mark can be traced back to its cause."""

    def __init__(self) -> None:
        super().__init__("")
        self.causes: dict[Mark, Cause] = {}

    def mark(self, seq: int, path: str, cause: Cause) -> Mark:
        own = bool(cause.sessions) and cause.origin != Origin.ROLLBACK
        mark = Mark(seq, path, cause.origin, cause.calls, own)
        self.causes[mark] = cause
        return mark


def authors(
    path: str, names: Collection[str], records: Iterable[Record]
) -> tuple[Entry | None, list[Authorship]]:
    """The file as the records leave it, and its changes. `names` has its earlier names too."""
    attribution, times = _AllSessions(), {}
    for record in records:
        times[record.seq] = parse_time(record.ts)
        attribution.apply(record.seq, [c for c in record.facts.changes if c.path in names])
    if path not in attribution.files:
        return None, []
    state = attribution.files[path].now
    return state.entry, [
        Authorship(what, line, mark.seq, times[mark.seq], attribution.causes[mark])
        for what, line, mark in _marks(state)
    ]


def _marks(state: FileState) -> Iterator[tuple[What, int | None, Mark]]:
    if state.placed:
        yield "move" if state.entry else "deletion", None, state.placed
    if state.mode:
        yield "mode", None, state.mode
    if state.whole:
        yield "content", None, state.whole
    lines = state.lines or ()
    for mark, line in dict.fromkeys(line_history.surviving(lines)):
        yield "line" if lines[line - 1].mark == mark else "removal", line, mark
