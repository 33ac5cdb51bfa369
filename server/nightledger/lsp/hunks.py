"""The hunks of a file where the editor has them, what can be done with each, and their JSON."""

from collections.abc import Iterator

from lsprotocol import types

from nightledger.audit.changes import ChangeStatus, FileChange
from nightledger.ledger.records import Entry
from nightledger.lsp.core import DocumentPlace, LedgerServer
from nightledger.lsp.diagnostics import MAX_RANGES
from nightledger.lsp.folder import Folder
from nightledger.lsp.positions import LineMap
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import plain
from nightledger.report.findings import advice, message
from nightledger.review.hunks import ReviewHunk


def placed_hunks(
    server: LedgerServer, place: DocumentPlace, uri: str
) -> Iterator[tuple[ReviewHunk, types.Range]]:
    """One that is about the whole file is on its first line."""
    if hunks := place.folder.hunks_at(place.path):
        lines, codec = LineMap.of(place, server.text_of(uri)), server.workspace.position_codec
        for hunk in hunks[: 10 * MAX_RANGES]:
            spots = lines.ranges(hunk.lines or (1, 1), codec)
            yield hunk, types.Range(spots[0].start, spots[-1].end)


def is_deletion(hunk: ReviewHunk) -> bool:
    change = hunk.change
    if not (change and change.before) or hunk.lines:
        return False
    return change.status is ChangeStatus.DELETED or hunk.first.params.get("what") == "deleted"


def hunk_command(place: DocumentPlace, title: str, name: str, hunk: ReviewHunk) -> types.Command:
    return place.command(title, name, path=None, hunk=hunk.id)


def hunk_json(folder: Folder, hunk: ReviewHunk, words: Catalogue) -> Json:
    first = hunk.first
    return {
        "id": hunk.id,
        "folder": str(folder.path),
        "session": first.session,
        "path": hunk.path,
        "lines": hunk.lines,
        "severity": first.severity,
        "codes": list(dict.fromkeys(finding.code for finding in hunk.findings)),
        "messages": [plain(message(finding, words)) for finding in hunk.findings],
        "advice": plain(advice(first, words)),
        "canAccept": hunk.can_accept,
        "canRevert": hunk.can_revert,
        "isDeletion": is_deletion(hunk),
        "change": hunk.change and change_json(hunk.change, first.worktree),
    }


def change_json(change: FileChange, worktree: str | None) -> Json:
    def side(entry: Entry | None) -> Json | None:
        if entry is None:
            return None
        return {"blob": entry.id if entry.stored else None, "executable": entry.executable}

    return {
        "path": change.path,
        "status": change.status,
        "from": change.source,
        "branch": change.branch,
        "worktree": worktree,
        "before": side(change.before),
        "after": side(change.after),
    }
