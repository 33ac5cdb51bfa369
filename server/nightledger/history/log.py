"""Records as the lines of a log."""

from collections.abc import Iterable, Iterator

from nightledger.ledger.records import UNCLAIMED, Change, Kind, Record, any_tracked
from nightledger.ledger.times import parse_time
from nightledger.report.as_json import Json
from nightledger.report.catalogue import clock
from nightledger.report.document import Document, Item, Line, Span, span

_MAX_CHANGES = 10


def log_json(records: Iterable[Record]) -> list[Json]:
    return [
        {
            "seq": record.seq,
            "time": record.ts,
            "kind": record.kind,
            "action": record.action,
            "tool": record.facts.call and record.facts.call.tool,
            "call": record.facts.result and record.facts.result.call,
            "preview": record.preview,
            "checkpoint": record.facts.checkpoint,
            "changes": [
                {"path": change.path, "status": _status(change), "origins": _origins(change)}
                for change in _file_changes(record)
            ],
        }
        for record in records
    ]


def log_document(records: Iterable[Record]) -> Document:
    """A call is one entry, under the number of its closing record."""
    listed = list(records)
    starts = {record.seq: record for record in listed if record.facts.call}
    closed = {record.facts.result.call for record in listed if record.facts.result}
    blocks: Document = []
    for record in listed:
        details = list(_details(record))
        if (
            record.seq in closed
            or record.facts.chat
            or (record.kind == Kind.OBSERVED and not details)
        ):
            continue
        start = starts.get(record.facts.result.call, record) if record.facts.result else record
        when = clock(parse_time(start.ts), seconds=True)
        blocks.append(
            Item([Span(f"#{record.seq:<4} {when}  ", "dim"), *_title(record, start)], details)
        )
    return blocks


def _title(record: Record, start: Record) -> Line:
    facts, call = record.facts, start.facts.call
    if call:
        subject = Span(start.preview or "", "code" if call.shell else "")
        failed = facts.result and facts.result.failed
        note = "  (failed)" if failed else "" if facts.result else "  (not closed)"
        return [Span(f"{call.tool} ", "strong"), subject, Span(note, "warning")]
    title = record.kind.replace("_", " ")
    if facts.review:
        review = facts.review
        what = ", ".join((*review.paths, *(f"#{seq}" for seq in review.seqs), *review.sessions))
        what += ":{}-{}".format(*review.lines) if review.lines else ""
        title = f"accepted {what}" if review.accepted else f"declared {what}: {review.why}"
    elif record.kind == Kind.REVIEW:
        title = record.preview or "accepted, and undone later"
    elif facts.gap:
        title = f"gap: {facts.gap.reason}"
    elif facts.rollback and facts.rollback.undoes is not None:
        title = f"undo of #{facts.rollback.undoes}"
    elif record.kind == Kind.CHECKPOINT:
        title = f"checkpoint: {facts.checkpoint}"
    return span(title, "strong")


def _details(record: Record) -> Iterator[Line]:
    changes = _file_changes(record)
    for change in changes[:_MAX_CHANGES]:
        origins = _origins(change)
        path = f"{change.source} → {change.path}" if change.source else change.path
        yield [
            Span(f"{_status(change)} {path}  "),
            Span(", ".join(origins), "warning" if UNCLAIMED & {*origins} else "dim"),
        ]
    if len(changes) > _MAX_CHANGES:
        yield span(f"and {len(changes) - _MAX_CHANGES} more")
    for guard in record.facts.guards:
        yield [
            Span(f"guard file {guard.path}  "),
            Span("put back" if guard.restored else guard.cause.origin, "dim"),
        ]
    for late in record.facts.gap.previews if record.facts.gap else ():
        yield span(f"late: {late}")


def _file_changes(record: Record) -> list[Change]:
    moved = {change.source for change in record.facts.changes}
    return [
        change
        for change in record.facts.changes
        if change.path not in moved and any_tracked(change.before, change.after)
    ]


def _status(change: Change) -> str:
    if change.source:
        return "renamed"
    if change.after is None or change.after.is_folder:
        return "deleted"
    if change.reveals or not change.after.tracked:
        return "revealed" if change.reveals else "hidden"
    return "added" if change.before is None or change.before.is_folder else "modified"


def _origins(change: Change) -> list[str]:
    causes = (change.cause, *(hunk.cause for hunk in change.hunks if hunk.cause))
    return list(dict.fromkeys(cause.origin for cause in causes))
