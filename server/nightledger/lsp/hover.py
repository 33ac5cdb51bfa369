"""Hover on a changed line: which agent, which call, when, and the command."""

from lsprotocol import types

from nightledger.agents.registry import ADAPTERS
from nightledger.audit.changes import Part
from nightledger.lsp.core import LedgerServer
from nightledger.lsp.positions import LineMap
from nightledger.report.catalogue import Catalogue, date_and_time
from nightledger.report.document import Line, Paragraph, Span, plain, span
from nightledger.report.markdown import to_markdown
from nightledger.review.debrief import Debrief
from nightledger.review.live import Picture


def register(server: LedgerServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        uri = params.text_document.uri
        place = server.place_of(uri)
        if not (place and (changes := place.folder.picture.changes_at(place.path))):
            return None
        line = LineMap.of(place, server.text_of(uri)).recorded(params.position.line)
        # A person's change is listed by every session that was open at the time.
        parts = {
            part.mark[:4]: (debrief, part)
            for debrief, change in changes
            for part in change.parts
            if line and any(first <= line <= last for first, last in part.lines)
        }
        lines = [it for found in parts.values() for it in _told(place.folder.picture, *found)]
        return types.Hover(contents=_content(server, lines)) if lines else None


def _told(picture: Picture, debrief: Debrief, part: Part) -> list[Line]:
    mark, time = part.mark, picture.times.get(part.mark.seq)
    agent = ADAPTERS[debrief.agent].title if debrief.agent in ADAPTERS else debrief.agent
    facts = [
        f"{agent}, session {(debrief.session or '')[:8]}" if mark.own else None,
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


def _content(server: LedgerServer, lines: list[Line]) -> types.MarkupContent:
    documents = server.client_capabilities.text_document
    formats = documents.hover.content_format if documents and documents.hover else None
    if types.MarkupKind.Markdown not in (formats or ()):
        return types.MarkupContent(types.MarkupKind.PlainText, "\n".join(map(plain, lines)))
    _title, _, body = to_markdown([Paragraph(line) for line in lines], "").partition("\n\n")
    return types.MarkupContent(types.MarkupKind.Markdown, body)
