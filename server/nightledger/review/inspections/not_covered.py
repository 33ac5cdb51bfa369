"""What the record says nothing about, so that nobody takes silence for "unchanged"."""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding
from nightledger.ledger.records import EntryKind
from nightledger.review.view import SessionView

_MAX_UNCOVERED = 100


def inspect(session: SessionView) -> Iterator[Finding]:
    """A folder is one entry, and what the session itself left out comes first."""
    audit = session.audit
    uncovered = audit.uncovered
    tops = [path for path in uncovered if path.rpartition("/")[0] not in uncovered]
    tops.sort(key=lambda path: (uncovered[path][1] is None, path))
    known = {*EntryKind, "revealed"}
    for path in tops[:_MAX_UNCOVERED]:
        kind, seq = uncovered[path]
        key = f"uncovered.{kind if kind in known else EntryKind.SPECIAL}"
        yield Finding(Code.NOT_COVERED, key, {"path": path}, path, seq=seq, session=audit.session)
    if len(tops) > _MAX_UNCOVERED:
        params = {"count": len(tops) - _MAX_UNCOVERED}
        yield Finding(Code.NOT_COVERED, "uncovered.more", params, session=audit.session)
    for path, seq in audit.outside.items():
        yield Finding(
            Code.NOT_COVERED, "uncovered.outside", {"path": path}, seq=seq, session=audit.session
        )
