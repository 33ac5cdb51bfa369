"""Bring a session's changes up to date by looking again only at the files that were touched.

Working them all out takes time for every changed line, too much to spend on each call.
"""

from collections.abc import Sequence, Set

from nightledger.audit.changes import FileChange, net_changes
from nightledger.audit.session import SessionAudit
from nightledger.ledger.records import Kind, Record

_ROUTINE = frozenset({Kind.CALL_START, Kind.CALL_END, Kind.OBSERVED})


def paths_touched(record: Record) -> set[str] | None:
    """None if the record may alter what is said of other files, too."""
    facts = record.facts
    if record.kind not in _ROUTINE or facts.pin or facts.task or facts.guards or facts.gap:
        return None
    if facts.verified or facts.proved:
        return None
    if any(change.source or change.after is None for change in facts.changes):
        return None
    return {change.path for change in facts.changes}


def updated_changes(
    earlier: Sequence[FileChange], audit: SessionAudit, touched: Set[str]
) -> tuple[FileChange, ...]:
    # Both ends of a move are worked out together.
    paths = {*touched, *(end for c in earlier if c.source for end in (c.path, c.source))}
    for path, history in audit.attribution.files.items():
        if history.now.home != path:
            paths |= {path, history.now.home}
    changes = (*(c for c in earlier if c.path not in paths), *net_changes(audit, only=paths))
    return tuple(sorted(changes, key=lambda change: change.path))
