"""A session's changes, kept up to date by looking again only at the files that were touched.

Working them all out takes time for every changed line, too much to spend on each call. A change
that still stands is the same object as before, so what was found in it can stay with it.
"""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar, TypeVarTuple, cast
from weakref import WeakKeyDictionary

from nightledger.audit.changes import FileChange, net_changes
from nightledger.audit.session import SessionAudit
from nightledger.facts.paths import is_named
from nightledger.ledger.records import Kind, Record
from nightledger.store.store import Store

_Found = TypeVar("_Found")
_Given = TypeVarTuple("_Given")

_ROUTINE = frozenset({Kind.CALL_START, Kind.CALL_END, Kind.OBSERVED, Kind.ROLLBACK, Kind.REVIEW})
# Reading more records than this takes longer than starting afresh.
_MAX_NEWS = 500
_KNOWN: WeakKeyDictionary[SessionAudit, tuple[int, tuple[FileChange, ...]]] = WeakKeyDictionary()


def changes_now(store: Store, audit: SessionAudit) -> tuple[FileChange, ...]:
    """The same as `net_changes`."""
    seen, earlier = _KNOWN.get(audit, (-1, ()))
    is_near = bool(earlier) and audit.last_seq - seen <= _MAX_NEWS
    news = list(store.records(seen + 1)) if is_near else []
    if is_near and all(map(is_routine, news)):
        changes = _updated(earlier, audit, _touched(news, audit))
    else:
        changes = net_changes(audit)
    _KNOWN[audit] = audit.last_seq, changes
    return changes


def is_routine(record: Record) -> bool:
    """Whether it leaves all that is said of the files that it does not name."""
    facts, review = record.facts, record.facts.review
    return not (
        record.kind not in _ROUTINE
        or any((facts.pin, facts.task, facts.guards, facts.gap, facts.verified, facts.proved))
        or any(change.source or change.after is None for change in facts.changes)
        or (review and (review.sessions or not (review.paths or review.codes)))
    )


def once_per_change(
    find: Callable[[FileChange, *_Given], _Found],
) -> Callable[[FileChange, *_Given], _Found]:
    """The answer is kept with the change, as a cached property's is, and goes with it.

    The other arguments must be the same whenever one change is asked about.
    """
    name = f"{find.__module__}.{find.__name__}"

    @functools.wraps(find)
    def remembered(change: FileChange, *given: *_Given) -> _Found:
        if name not in (known := vars(change)):
            known[name] = find(change, *given)
        return cast(_Found, known[name])

    return remembered


def _touched(records: Iterable[Record], audit: SessionAudit) -> set[str]:
    paths: set[str] = set()
    for facts in (record.facts for record in records):
        paths.update(change.path for change in facts.changes)
        if facts.review:
            paths.update(it for it in audit.attribution.files if is_named(it, facts.review.paths))
    return paths


def _updated(
    earlier: Sequence[FileChange], audit: SessionAudit, touched: set[str]
) -> tuple[FileChange, ...]:
    # Both ends of a move are worked out together.
    paths = touched | {end for c in earlier if c.source for end in (c.path, c.source)}
    for path, history in audit.attribution.files.items():
        if history.now.home != path:
            paths |= {path, history.now.home}
    changes = (*(c for c in earlier if c.path not in paths), *net_changes(audit, only=paths))
    return tuple(sorted(changes, key=lambda change: change.path))
