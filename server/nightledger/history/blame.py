"""Each changed line of a file, with its origin, session, call and time."""

from collections.abc import Sequence
from dataclasses import dataclass

from nightledger.errors import NightledgerError
from nightledger.facts.lines import split
from nightledger.history.authors import Authorship, authors
from nightledger.history.steps import CallSummary, call_line, calls_at, calls_json
from nightledger.ledger.records import UNCLAIMED, Record
from nightledger.report.as_json import Json, time_json
from nightledger.report.catalogue import date_and_time
from nightledger.report.document import Document, Heading, Item, Paragraph, Span, Table, span
from nightledger.store.store import Store

_IN_PLACE_OF_TEXT = {
    "removal": "(lines were removed here)",
    "content": "(the whole file)",
    "move": "(moved here)",
    "deletion": "(deleted)",
    "mode": "(its mode)",
}


@dataclass(frozen=True)
class Blamed:
    by: Authorship
    calls: tuple[CallSummary, ...]
    text: str | None


def blame(store: Store, path: str, prefix: str | None = None) -> list[Blamed]:
    """Over all sessions in the ledger, or only what the named one changed."""
    location = store.project.root / path
    if location.is_dir() and not location.is_symlink():
        raise NightledgerError(f"{path or '.'} is a folder. Name one file.")
    session = store.find_session(prefix) if prefix else None
    names, records = _history(store, path)
    if not records and not (location.exists() or location.is_symlink()):
        raise NightledgerError(
            f"There is no file {path}, now or in the ledger. `nightledger debrief` lists the files."
        )
    entry, found = authors(path, names, records)
    found = [each for each in found if session is None or session in each.cause.sessions]
    lines = split(store.contents.find(entry.id) or b"") if entry and entry.stored else []
    calls = calls_at(store, {seq for each in found for seq in each.cause.calls})

    def text(each: Authorship) -> str | None:
        if each.what != "line" or each.line is None or each.line > len(lines):
            return None
        return lines[each.line - 1].rstrip(b"\r\n").decode(errors="replace")

    return [
        Blamed(each, tuple(calls[seq] for seq in each.cause.calls if seq in calls), text(each))
        for each in found
    ]


def _history(store: Store, path: str) -> tuple[set[str], list[Record]]:
    """The names that the file has had, and the records with one of them. No other is parsed."""
    names, wanted = set[str](), {path}
    records: list[Record] = []
    while wanted - names:
        names |= wanted
        records = list(store.changing(names))
        changes = (change for record in records for change in record.facts.changes)
        wanted = {change.source for change in changes if change.source and change.path in names}
    return names, records[::-1]


def blame_json(path: str, found: Sequence[Blamed]) -> Json:
    return {
        "path": path,
        "lines": [
            {
                "line": each.by.line,
                "what": each.by.what,
                "text": each.text,
                "origin": each.by.cause.origin,
                "session": next(iter(each.by.cause.sessions), None),
                "seq": each.by.seq,
                "time": time_json(each.by.time),
                "calls": calls_json(each.calls),
            }
            for each in found
        ],
    }


def blame_document(path: str, found: Sequence[Blamed]) -> Document:
    if not found:
        return [Paragraph(span(f"No recorded change shows in {path}."))]
    rows = [
        [
            span(each.by.line or "", "strong"),
            span(each.by.cause.origin, "warning" if each.by.cause.origin in UNCLAIMED else ""),
            span(",".join(session[:8] for session in each.by.cause.sessions)),
            span(f"#{each.by.seq}"),
            span(date_and_time(each.by.time), "dim"),
            span(_IN_PLACE_OF_TEXT.get(each.by.what, ""), "dim")
            if each.text is None
            else span(each.text),
        ]
        for each in found
    ]
    calls = sorted({(each.by.seq, call) for each in found for call in each.calls})
    return [
        Table(rows, ("Line", "Origin", "Session", "Record", "Time", path)),
        *([Heading("Calls")] if calls else []),
        *(Item([Span(f"#{seq}  ", "dim"), *call_line(call)]) for seq, call in calls),
    ]
