"""The files that the session changed, by where each change came from."""

from itertools import groupby

from nightledger.audit.changes import FileChange
from nightledger.audit.line_history import origin_rank
from nightledger.ledger.records import UNCLAIMED
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Item, Line, Span
from nightledger.report.entries import whereabouts
from nightledger.review.debrief import Debrief

RANK = 50


def blocks(debrief: Debrief, words: Catalogue) -> Document:
    items: Document = []
    ordered = sorted(debrief.changes, key=lambda change: origin_rank(change.origin))
    for origin, run in groupby(ordered, key=lambda change: change.origin):
        lines = [_file(change, words) for change in run]
        title = Span(origin, "warning" if origin in UNCLAIMED else "strong")
        meaning = Span(f"  {words.word('origin', origin)} ({len(lines)})", "dim")
        items.append(Item([title, meaning], lines))
    return items


def fields(debrief: Debrief, words: Catalogue) -> Json:
    return {"changes": [change_json(change, debrief.worktree) for change in debrief.changes]}


def change_json(change: FileChange, worktree: str | None = None) -> Json:
    known = {"path": change.path, "status": change.status, "origin": change.origin}
    optional = {"from": change.source, "branch": change.branch, "worktree": worktree}
    return known | {name: value for name, value in optional.items() if value}


def _file(change: FileChange, words: Catalogue) -> Line:
    path = f"{change.source} → {change.path}" if change.source else change.path
    notes = [] if change.in_scope else [words.text("file.outside")]
    if change.branch:
        notes.append(whereabouts(change.branch, None, words))
    if all(part.accepted for part in change.parts):
        notes.append(words.text("file.accepted"))
    noted = f"  ({words.text('comma').join(notes)})" if notes else ""
    return [Span(f"{words.word('status', change.status)} ", "dim"), Span(path), Span(noted, "dim")]
