"""Publish findings as diagnostics, for open and unopened files alike."""

import functools
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.workspace import PositionCodec

import nightledger
from nightledger.audit.findings import Code, Finding, Severity
from nightledger.lsp.core import FOLDER_CHANGED, DocumentPlace, LedgerServer
from nightledger.lsp.folder import Folder
from nightledger.lsp.positions import TOP, LineMap, recorded_blob
from nightledger.lsp.wording import EditorWords
from nightledger.names import SETTINGS_FILE
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import plain
from nightledger.report.findings import message

SOURCE = "nightledger"
MAX_FILES_PER_CALL = 50
MAX_FILES = 500
MAX_RANGES = 100

_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Information,
}
_HINTS = {Code.DECISION_DUE: types.DiagnosticSeverity.Hint}
# A finding with the text that it is shown with, if that is not its own message.
PlacedFinding = tuple[Finding, str | None]


def register(server: LedgerServer) -> None:
    publisher = _Publisher(server)
    server.listen(FOLDER_CHANGED, publisher.publish)
    server.listen(types.TEXT_DOCUMENT_DID_CHANGE, publisher.on_change)
    server.listen(types.TEXT_DOCUMENT_DID_OPEN, publisher.on_open_or_close)
    server.listen(types.TEXT_DOCUMENT_DID_CLOSE, publisher.on_open_or_close)


def diagnostics_of(
    finding: Finding, lines: LineMap, codec: PositionCodec, text: str | None = None
) -> list[types.Diagnostic]:
    """One for each stretch of lines. A finding about a whole file goes on its first line."""
    spots = [spot for span in finding.lines[:MAX_RANGES] for spot in lines.ranges(span, codec)]
    text = text or plain(message(finding, EditorWords()))
    if len(finding.lines) > MAX_RANGES:
        text += f" Only the first {MAX_RANGES} of {len(finding.lines)} places are marked."
    return [
        types.Diagnostic(
            range=spot,
            message=text,
            severity=_HINTS.get(finding.code) or _SEVERITIES[finding.severity],
            code=finding.code.value,
            code_description=types.CodeDescription(href=f"{_manual().as_uri()}#{finding.code}"),
            source=SOURCE,
            data={"session": finding.session, "seq": finding.seq},
        )
        for spot in spots or (lines.ranges((1, 1), codec) if finding.path else [TOP])
    ]


class _Publisher:
    def __init__(self, server: LedgerServer) -> None:
        self._server = server
        # For each folder and URI, all that the diagnostics there were made from.
        self._published: dict[Folder, dict[str, object]] = {}

    def on_change(self, params: types.DidChangeTextDocumentParams) -> None:
        place = self._server.place_of(params.text_document.uri)
        if place and params.text_document.uri in self._published.get(place.folder, ()):
            self.publish(place.folder)

    def on_open_or_close(self, params: Any) -> None:
        """Neovim drops a file's diagnostics with its buffer, so they are sent again."""
        if place := self._server.place_of(params.text_document.uri):
            published = self._published.get(place.folder, {})
            for uri in {params.text_document.uri, place.folder.uri_of(place.path)} & {*published}:
                published[uri] = None
            self.publish(place.folder)

    def publish(self, folder: Folder) -> None:
        server, before = self._server, self._published.pop(folder, {})
        open_uris = {
            place.path: document.uri
            for document in server.workspace.text_documents.values()
            if (place := server.place_of(document.uri)) and place.folder is folder
        }
        findings = folder.picture.drawn if folder in server.folders else ()
        now: dict[str, object] = {}
        changed: dict[str, list[types.Diagnostic]] = {}
        for path, entries in _listed(findings, open_uris).items():
            place, uri = DocumentPlace(folder, path), open_uris.get(path) or folder.uri_of(path)
            buffer = server.text_of(uri) if path in open_uris else None
            now[uri] = (entries, recorded_blob(place), buffer)
            if now[uri] != before.get(uri):
                lines, codec = LineMap.of(place, buffer), server.workspace.position_codec
                changed[uri] = [
                    d for found, text in entries for d in diagnostics_of(found, lines, codec, text)
                ]
        # Clearing comes first: an editor may know one file under two spellings of its URI.
        for uri in [*(uri for uri in before if uri not in now), *changed]:
            server.publish("findings", uri, changed.get(uri, []))
        if now:
            self._published[folder] = now


def _listed(
    findings: Sequence[Finding], open_paths: Collection[str]
) -> dict[str, list[PlacedFinding]]:
    """The findings by file. Beyond the caps only open files get theirs, and a summary is added."""
    listed: dict[str, list[PlacedFinding]] = {}
    by_call: dict[object, list[Finding]] = {}
    for finding in findings:
        if finding.path:
            by_call.setdefault((finding.code, finding.calls or finding.seq), []).append(finding)
        else:
            listed.setdefault(SETTINGS_FILE, []).append((finding, None))
    summaries: list[PlacedFinding] = []
    left_out: list[Finding] = []
    # The latest first, so that a run that is going on is what shows.
    for alike in sorted(by_call.values(), key=lambda alike: -(alike[0].seq or 0)):
        for index, finding in enumerate(alike):
            path = finding.path or SETTINGS_FILE
            has_room = path in listed or len(listed) < MAX_FILES
            if path in open_paths or (index < MAX_FILES_PER_CALL and has_room):
                listed.setdefault(path, []).append((finding, None))
            elif len(alike) <= MAX_FILES_PER_CALL:
                left_out.append(finding)
        if len(alike) > MAX_FILES_PER_CALL:
            said = plain(message(alike[0], Catalogue()))
            summaries.append(_summary(alike[0], f"{len(alike)} files, not all listed: {said}"))
    first = {finding.code: finding for finding in reversed(left_out)}
    for code, count in Counter(finding.code for finding in left_out).items():
        said = f"{count} more findings are not listed. “Review the Night” goes through them all."
        summaries.append(_summary(replace(first[code], seq=None), said))
    if summaries:
        listed.setdefault(SETTINGS_FILE, []).extend(summaries)
    return listed


def _summary(example: Finding, text: str) -> PlacedFinding:
    return replace(example, path=None, lines=()), text


@functools.cache
def _manual() -> Path:
    """A wheel has the page in the package. A checkout has it among the docs."""
    package = Path(nightledger.__file__).resolve().parent
    shipped = package / "findings.md"
    return shipped if shipped.exists() else package.parents[1] / "docs" / "findings.md"
