"""Hover on a changed line: what was there before, which call changed it, and why."""

import asyncio

from lsprotocol import types

from nightledger.agents.registry import ADAPTERS
from nightledger.audit.changes import FileChange, Part
from nightledger.audit.findings import LineRange
from nightledger.ledger.records import UNCLAIMED
from nightledger.lsp.core import LedgerServer
from nightledger.lsp.positions import LineMap
from nightledger.names import short_name
from nightledger.policy.redaction import redact
from nightledger.report.catalogue import Catalogue, date_and_time
from nightledger.report.document import Diff, Document, Line, Paragraph, Span, span
from nightledger.report.layout import rows_of
from nightledger.report.markdown import to_markdown
from nightledger.review.debrief import Debrief
from nightledger.review.hunk_text import replacement_at
from nightledger.review.live import Picture
from nightledger.store.store import Store

_MAX_OLD_LINES = 20


def register(server: LedgerServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        uri = params.text_document.uri
        place = server.place_of(uri)
        if not (place and (changes := place.folder.picture.changes_at(place.path))):
            return None
        folder, picture = place.folder, place.folder.picture
        line = LineMap.of(place, server.text_of(uri)).recorded(params.position.line)
        # A person's change is listed by every session that was open at the time.
        parts = {
            part.mark[:4]: (debrief, change, part, lines)
            for debrief, change in sorted(changes, key=lambda it: it[1].is_scoped)
            for part in change.parts
            for lines in part.lines
            if line and lines[0] <= line <= lines[1]
        }
        if not parts:
            return None
        is_open = await asyncio.to_thread(server.vault.unlock, folder.project)

        def document(store: Store) -> Document:
            blocks: Document = []
            for debrief, change, part, lines in parts.values():
                blocks += _as_it_was(store, change, part, lines)
                blocks += map(Paragraph, _told(picture, debrief, part))
                if is_open and part.mark.own and debrief.session:
                    said = server.vault.around(store, debrief.session, part.mark.seq, change.path)
                    blocks += [
                        Paragraph([Span(label, "strong"), Span(f" “{text}”")])
                        for label, text in zip(("Asked:", "The agent said:"), said, strict=True)
                        if text
                    ]
            return blocks

        return types.Hover(contents=_content(server, await folder.work(document)))


def _as_it_was(store: Store, change: FileChange, part: Part, lines: LineRange) -> Document:
    seq = part.mark.seq if part.mark.origin in UNCLAIMED else None
    if not (found := replacement_at(store, change, lines, seq)):
        return []
    if not (old := found.removed):
        return [Paragraph(span("These lines are new."))]
    rest = [f" … and {len(old) - _MAX_OLD_LINES} more"] if old[_MAX_OLD_LINES:] else []
    return [Diff([*(f"-{redact(line)}" for line in old[:_MAX_OLD_LINES]), *rest])]


def _told(picture: Picture, debrief: Debrief, part: Part) -> list[Line]:
    mark, time = part.mark, picture.times.get(part.mark.seq)
    agent = ADAPTERS[debrief.agent].title if debrief.agent in ADAPTERS else debrief.agent
    facts = [
        f"{agent}, session {short_name(debrief.session)}" if mark.own else None,
        date_and_time(time) if time else None,
        f"record {mark.seq}",
        "accepted" if part.accepted else f"declared: {part.review.why}" if part.review else None,
    ]
    return [
        [Span("Nightledger", "strong"), Span(f": {Catalogue().word('origin', mark.origin)}")],
        *(
            [Span(f"{step.tool} "), Span(step.preview, "code")]
            for step in debrief.steps
            if step.seq in mark.calls
        ),
        span(" · ".join(filter(None, facts))),
    ]


def _content(server: LedgerServer, document: Document) -> types.MarkupContent:
    documents = server.client_capabilities.text_document
    formats = documents.hover.content_format if documents and documents.hover else None
    if types.MarkupKind.Markdown not in (formats or ()):
        return types.MarkupContent(
            types.MarkupKind.PlainText, "\n".join(map(str, rows_of(document)))
        )
    _title, _, body = to_markdown(document, "").partition("\n\n")
    return types.MarkupContent(types.MarkupKind.Markdown, body)
