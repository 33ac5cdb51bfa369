"""Which changes a rollback takes back."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from nightledger.audit.changes import net_changes
from nightledger.audit.session import SessionAudit
from nightledger.audit.writers import Writers
from nightledger.facts.paths import is_within
from nightledger.history.reversal import Choice, Chooser
from nightledger.ledger.records import PERSONAL, UNCLAIMED, Cause, Change, Origin, Record


@dataclass(frozen=True)
class Selection:
    """`only` is the record at which a call began, or one with changes outside any call."""

    paths: Sequence[str] = ()
    only: int | None = None
    unclaimed: bool = False


def chooser(audit: SessionAudit, selection: Selection, records: Sequence[Record]) -> Chooser:
    writers = Writers(records)
    names = with_other_names(selection.paths, records)
    unclaimed = _Unclaimed(audit) if selection.unclaimed else None
    last_event = max((r.seq for r in records if r.agent and r.session == audit.session), default=-1)
    is_pointed_at = selection.unclaimed or selection.only is not None

    def choose(seq: int, change: Change, cause: Cause) -> Choice:
        sessions = writers.sessions(cause, change.path)
        if audit.session not in sessions or cause.origin in PERSONAL:
            return Choice.KEEP
        # An interrupted turn has no closing event. What came after its last one may be a person's.
        is_late = seq > last_event and not cause.calls and cause.origin != Origin.ROLLBACK
        if is_late and not is_pointed_at:
            return Choice.KEEP
        if not (is_chosen(change.path, names) or _is_folder_around(change, names)):
            return Choice.KEEP
        if selection.only is not None and selection.only not in (seq, *cause.calls):
            return Choice.KEEP
        choice = unclaimed.choose(seq, change, cause) if unclaimed else Choice.REVERSE
        is_disputed = len(sessions) > 1 and cause.calls and not _makes_or_drops_folder(change)
        return Choice.DISPUTED if choice is Choice.REVERSE and is_disputed else choice

    return choose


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


def others_at_work(session: str, records: Iterable[Record]) -> tuple[str, ...]:
    causes = (change.cause for record in records for change in record.facts.changes)
    named = (name for c in causes if c.origin != Origin.ROLLBACK for name in c.sessions)
    return tuple(name for name in dict.fromkeys(named) if name != session)


class _Unclaimed:
    """The changes behind the session's `unclaimed-change` findings."""

    def __init__(self, audit: SessionAudit) -> None:
        parts = (part for change in net_changes(audit) for part in change.parts)
        marks = [part.mark for part in parts if part.mark.origin in UNCLAIMED and not part.review]
        self._flagged = {(mark.seq, mark.path) for mark in marks}
        self._paths = {mark.path for mark in marks}
        self._reviewed = {(mark.seq, mark.path) for mark in audit.reviews}

    def choose(self, seq: int, change: Change, cause: Cause) -> Choice:
        if cause.origin not in UNCLAIMED or (seq, change.path) in self._reviewed:
            return Choice.KEEP
        if (seq, change.path) in self._flagged:
            return Choice.REVERSE
        is_related = change.path in self._paths or _is_folder_around(change, self._paths)
        return Choice.REVERSE_REST if is_related else Choice.KEEP


def _is_folder_around(change: Change, paths: Iterable[str]) -> bool:
    """A folder that came or went with a file goes or comes with it, if nothing else is in it."""
    return _makes_or_drops_folder(change) and any(is_within(path, change.path) for path in paths)


def _makes_or_drops_folder(change: Change) -> bool:
    entries = [entry for entry in (change.before, change.after) if entry]
    return len(entries) == 1 and entries[0].is_folder
