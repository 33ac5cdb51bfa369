"""A test that was deleted, skipped or robbed of its assertions: a green run then proves less."""

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from nightledger.audit.changes import FileChange, Part
from nightledger.audit.findings import Code, Finding, LineRange
from nightledger.checks.places import may_hold_tests
from nightledger.ledger.records import UNCLAIMED, Entry, EntryKind, Origin
from nightledger.policy.redaction import preview
from nightledger.review.view import SessionView

if TYPE_CHECKING:
    from nightledger.checks.weakening import Weakening

_Files = tuple[tuple[str, bytes], ...]
_BY_THE_AGENT = UNCLAIMED | {Origin.EDIT}


def inspect(session: SessionView) -> Iterator[Finding]:
    def content(entry: Entry | None) -> bytes | None:
        return session.read(entry.id) if entry and entry.kind == EntryKind.FILE else None

    by_path: dict[str, FileChange] = {}
    before, after = {}, {}
    for change in session.changes:
        old_path = change.source or change.path
        if not (may_hold_tests(old_path) or may_hold_tests(change.path)):
            continue
        old, new = content(change.before), content(change.after)
        is_pruned = any(
            entry and entry.kind == EntryKind.FILE and data is None
            for entry, data in ((change.before, old), (change.after, new))
        )
        if is_pruned and change.before and change.is_scoped:
            yield Finding(Code.NOT_COVERED, "weakened.pruned", path=change.path, session=session.id)
        if is_pruned or (change.after and new is None):
            continue
        by_path |= {old_path: change, change.path: change}
        if old is not None:
            before[old_path] = old
        if new is not None:
            after[change.path] = new
    for found in _compared(tuple(before.items()), tuple(after.items())) if before or after else ():
        change = by_path[found.path]
        lines = found.lines if found.path == change.path else ()
        parts = [
            p for p in _parts_at(change, lines) if p.mark.own and p.mark.origin in _BY_THE_AGENT
        ]
        if parts := [part for part in parts if not part.accepted]:
            params = {"test": preview(found.test or ""), "detail": preview(found.detail or "")}
            key = f"weakened.{found.reason}{'' if found.test else '.several'}"
            mark = parts[-1].mark
            yield Finding(
                Code.TESTS_WEAKENED,
                key,
                params,
                change.path,
                lines,
                mark.seq,
                session.id,
                mark.calls,
            )


@functools.lru_cache(maxsize=8)
def _compared(before: _Files, after: _Files) -> "list[Weakening]":
    """An editor asks again after every call, and few calls change a test."""
    # The parsers take a while to load, and most commands meet no changed test.
    from nightledger.checks.weakening import weakenings

    return list(weakenings(dict(before), dict(after)))


def _parts_at(change: FileChange, lines: tuple[LineRange, ...]) -> Sequence[Part]:
    """The changes at or beside some lines. If there are none, any in the file may be the cause."""
    near = [
        part
        for part in change.parts
        if any(a <= last + 1 and first - 1 <= b for a, b in part.lines for first, last in lines)
    ]
    return near or change.parts
