"""Which changes a rollback takes back."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from nightledger.audit.changes import FileChange, net_changes
from nightledger.audit.findings import LineRange
from nightledger.audit.session import SessionAudit
from nightledger.audit.writers import Writers
from nightledger.errors import NightledgerError
from nightledger.facts.paths import is_within
from nightledger.history.reversal import Choice, Chooser
from nightledger.ledger.records import PERSONAL, UNCLAIMED, Cause, Change, Kind, Origin, Record
from nightledger.system.files import folders_above


@dataclass(frozen=True)
class Picked:
    """Calls, by the records at which they began, and records with changes outside any call."""

    calls: frozenset[int] = frozenset()
    records: frozenset[int] = frozenset()

    def __or__(self, other: "Picked") -> "Picked":
        return Picked(self.calls | other.calls, self.records | other.records)

    def has(self, seq: int, cause: Cause) -> bool:
        return seq in self.calls or bool(
            self.calls & {*cause.calls} if cause.calls else seq in self.records
        )


@dataclass(frozen=True)
class Selection:
    paths: Sequence[str] = ()
    only: Picked | None = None
    unclaimed: bool = False
    forced: bool = False

    @property
    def is_pointed(self) -> bool:
        """Whether someone has looked at what they take back."""
        return self.unclaimed or self.only is not None or bool(self.forced and self.paths)


def chooser(
    audits: Sequence[SessionAudit],
    selection: Selection,
    records: Sequence[Record],
    rewinds: Collection[int],
) -> Chooser:
    """`rewinds` has the records in which a reset took commits off the branch."""
    writers, chosen = Writers(records), {audit.session for audit in audits}
    names = with_other_names(selection.paths, records)
    unclaimed = _Unclaimed(audits, names) if selection.unclaimed else None
    is_late = lateness(records, chosen)
    pulled = brought_in(records, rewinds)
    pulled_folders = {(seq, folder) for seq, path in pulled for folder in folders_above(path)}

    def choose(seq: int, change: Change, cause: Cause) -> Choice:
        if not (is_chosen(change.path, names) or _is_folder_around(change, names)):
            return Choice.KEEP
        sessions = {*writers.sessions(cause, change.path)}
        if not sessions & chosen or cause.origin in PERSONAL:
            return Choice.KEEP
        if cause.origin == Origin.VCS and (seq, change.path) in pulled:
            return Choice.KEEP
        if _makes_or_drops_folder(change) and (seq, change.path) in pulled_folders:
            return Choice.KEEP
        if is_late(seq, cause) and not selection.is_pointed:
            return Choice.KEEP
        if selection.only and not selection.only.has(seq, cause):
            return Choice.KEEP
        choice = unclaimed.choose(seq, change, cause) if unclaimed else Choice.REVERSE
        is_disputed = sessions - chosen and cause.calls and not _makes_or_drops_folder(change)
        return Choice.DISPUTED if choice is Choice.REVERSE and is_disputed else choice

    return choose


def lateness(records: Iterable[Record], sessions: Collection[str]) -> Callable[[int, Cause], bool]:
    """An interrupted turn has no closing event. What came after its last one may be a person's."""
    last_events = {record.session: record.seq for record in records if record.agent}

    def is_late(seq: int, cause: Cause) -> bool:
        if cause.calls or cause.origin == Origin.ROLLBACK:
            return False
        ends = [last_events.get(name, -1) for name in cause.sessions if name in sessions]
        return bool(ends) and seq > max(ends)

    return is_late


def brought_in(records: Iterable[Record], rewinds: Collection[int]) -> set[tuple[int, str]]:
    """The record and path of each change that other people's commits made.

    What a reset threw away is none, unless it only takes back what had come in before.
    """
    found, paths = set(), set[str]()
    for record in records:
        for change in record.facts.changes:
            is_thrown_away = record.seq in rewinds and change.path not in paths
            if change.cause.origin == Origin.VCS and not is_thrown_away:
                found.add((record.seq, change.path))
                paths.add(change.path)
    return found


def picked_record(audit: SessionAudit, seq: int, records: Sequence[Record]) -> Picked:
    """A call goes by the record of its start or its end. Any other change by its own record."""
    for step in audit.steps.values():
        if seq in (step.seq, step.end) and step.session == audit.session:
            return Picked(calls=frozenset({step.seq}))
    if not any(record.seq == seq and record.facts.changes for record in records):
        raise NightledgerError(
            f"Record {seq} is no call of this session. `nightledger log` lists them."
        )
    return Picked(calls=frozenset({seq}))


def picked_turn(audit: SessionAudit, turn: int, records: Sequence[Record]) -> Picked:
    if not 1 <= turn <= audit.turns:
        raise NightledgerError(
            f"The session has no turn {turn}. `nightledger checkpoints` lists its turns."
        )
    own = (step for step in audit.steps.values() if step.session == audit.session)
    starts = [
        record.seq
        for record in records
        if record.session == audit.session and record.kind == Kind.TURN_START
    ]
    after, last = audit.turn_ends.get(turn - 1, -1), audit.turn_ends.get(turn, audit.last_seq)
    first = next((seq for seq in starts if after <= seq <= last), after)
    return Picked(
        frozenset(step.seq for step in own if step.turn == turn),
        frozenset(range(first + 1, last + 1)),
    )


def is_chosen(path: str, names: Collection[str]) -> bool:
    """No names at all, or the empty one, stand for the whole project."""
    while names and path and path not in names:
        path = path.rpartition("/")[0]
    return not names or path in names


def with_other_names(paths: Iterable[str], records: Sequence[Record]) -> set[str]:
    """The paths, and every name that their files had before or after a move."""
    names = set(paths)
    moves = [{c.path, c.source} for r in records for c in r.facts.changes if c.source]
    while names and (
        partly := [move for move in moves if len({is_chosen(path, names) for path in move}) > 1]
    ):
        names.update(*partly)
    return names


def sessions_at_work(records: Iterable[Record]) -> tuple[str, ...]:
    """Those that changed a file, in the order in which they first did."""
    causes = (change.cause for record in records for change in record.facts.changes)
    named = (name for c in causes if c.origin != Origin.ROLLBACK for name in c.sessions)
    return tuple(dict.fromkeys(named))


def open_lines(
    audits: Sequence[SessionAudit], names: Collection[str]
) -> dict[str, list[LineRange]]:
    """For each file in which a change was accepted in part, the lines that are still unclaimed."""
    found: dict[str, list[LineRange]] = {}
    for change in _net_changes(audits, names):
        flagged = [it for it in change.parts if it.mark.origin in UNCLAIMED and not it.review]
        if {it.mark for it in flagged} & {it.mark for it in change.parts if it.review}:
            found.setdefault(change.path, []).extend(span for it in flagged for span in it.lines)
    return found


class _Unclaimed:
    """The changes behind the sessions' `unclaimed-change` findings."""

    def __init__(self, audits: Sequence[SessionAudit], names: Collection[str]) -> None:
        parts = (part for change in _net_changes(audits, names) for part in change.parts)
        marks = [part.mark for part in parts if part.mark.origin in UNCLAIMED and not part.review]
        self._flagged = {(mark.seq, mark.path) for mark in marks}
        self._paths = {mark.path for mark in marks}
        self._reviewed = {(mark.seq, mark.path) for audit in audits for mark in audit.reviews}

    def choose(self, seq: int, change: Change, cause: Cause) -> Choice:
        if cause.origin not in UNCLAIMED or (seq, change.path) in self._reviewed:
            return Choice.KEEP
        if (seq, change.path) in self._flagged:
            return Choice.REVERSE
        is_related = change.path in self._paths or _is_folder_around(change, self._paths)
        return Choice.REVERSE_REST if is_related else Choice.KEEP


def _net_changes(audits: Sequence[SessionAudit], names: Collection[str]) -> Iterator[FileChange]:
    for audit in audits:
        yield from net_changes(
            audit, only={p for p in audit.attribution.files if is_chosen(p, names)}
        )


def _is_folder_around(change: Change, paths: Iterable[str]) -> bool:
    """A folder that came or went with a file goes or comes with it, if nothing else is in it."""
    return _makes_or_drops_folder(change) and any(is_within(path, change.path) for path in paths)


def _makes_or_drops_folder(change: Change) -> bool:
    entries = [entry for entry in (change.before, change.after) if entry]
    return len(entries) == 1 and entries[0].is_folder
