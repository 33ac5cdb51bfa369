"""Code lenses: Accept, Revert, Diff and the reason above each hunk, and a summary on each file."""

from collections import Counter
from collections.abc import Iterator

from lsprotocol import types

from nightledger.audit.changes import FileChange
from nightledger.ledger.records import UNCLAIMED, Origin
from nightledger.lsp.core import FOLDER_CHANGED, DocumentPlace, LedgerServer
from nightledger.lsp.hunks import hunk_command, is_deletion, placed_hunks
from nightledger.lsp.positions import TOP
from nightledger.lsp.wording import EditorWords, shortened
from nightledger.report.catalogue import count_of
from nightledger.report.document import plain
from nightledger.report.findings import message
from nightledger.review.hunks import ReviewHunk

_REASON_CHARS = 140
_LABELS: dict[str, str] = {Origin.EDIT: "claimed", Origin.VCS: "from git"}


def register(server: LedgerServer) -> None:
    served: dict[str, list[types.CodeLens]] = {}

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
        uri = params.text_document.uri
        served[uri] = _lenses(server, uri)
        return served[uri]

    def refresh(_: object) -> None:
        workspace = server.client_capabilities.workspace
        stale = [uri for uri, lenses in served.items() if lenses != _lenses(server, uri)]
        for uri in stale:
            del served[uri]
        if stale and workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            server.workspace_code_lens_refresh(None)

    def forget(params: types.DidCloseTextDocumentParams) -> None:
        served.pop(params.text_document.uri, None)

    server.listen(FOLDER_CHANGED, refresh)
    server.listen(types.TEXT_DOCUMENT_DID_CLOSE, forget)


def _lenses(server: LedgerServer, uri: str) -> list[types.CodeLens]:
    if not (place := server.place_of(uri)):
        return []
    lenses = [
        types.CodeLens(range=types.Range(spot.start, spot.start), command=command)
        for hunk, spot in placed_hunks(server, place, uri)
        for command in _of_hunk(place, hunk, spot.start.line + 1)
    ]
    # The summary is for the latest session whose agent changed the file.
    for debrief, change in place.folder.picture.changes_at(place.path):
        if any(part.mark.own for part in change.parts):
            command = place.command(_title(change), "showDiff", session=debrief.session)
            return [*lenses, types.CodeLens(range=TOP, command=command)]
    return lenses


def _of_hunk(place: DocumentPlace, hunk: ReviewHunk, line: int) -> Iterator[types.Command]:
    """Without lines of its own, a hunk shares the first with others, and must say what it is."""
    what = "" if hunk.lines else f" ({hunk.first.params.get('what', hunk.first.code)})"
    if hunk.can_accept:
        yield hunk_command(place, f"Accept{what}", "acceptHunk", hunk)
    if hunk.can_revert:
        title = "Revert (restore the file)" if is_deletion(hunk) else "Revert"
        yield hunk_command(place, title, "revertHunk", hunk)
    if hunk.change:
        yield place.command("Diff", "showDiff", session=hunk.first.session, line=line)
    # A person who goes by keyboard sees no hover, and must know what the decision is about.
    reasons = " ".join(plain(message(finding, EditorWords())) for finding in hunk.findings)
    yield place.command(shortened(reasons, _REASON_CHARS), "debrief", path=None)


def _title(change: FileChange) -> str:
    counts: Counter[str] = Counter()
    for part in (part for part in change.parts if part.mark.own):
        origin = part.mark.origin
        label = "unclaimed" if origin in UNCLAIMED else _LABELS.get(origin, origin)
        if part.review and origin in UNCLAIMED:
            label = "accepted" if part.accepted else "declared"
        counts[label] += sum(last - first + 1 for first, last in part.lines)
    told = (
        f"{count_of(count, 'line')} {label}" if count else label
        for label, count in sorted(counts.items(), key=lambda item: item[0] != "unclaimed")
    )
    return f"Nightledger: {change.status} by the agent, {', '.join(told)}"
