"""What an acceptance or a declaration did."""

from collections.abc import Sequence

from nightledger.audit.findings import Finding
from nightledger.names import short_name
from nightledger.report.as_json import Json, finding_json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Item, Paragraph, span
from nightledger.report.findings import MAX_SHOWN_PER_CODE, place


def review_json(cleared: Sequence[Finding], words: Catalogue) -> Json:
    return {"cleared": [finding_json(finding, words) for finding in cleared]}


def undo_json(back: Sequence[Finding], words: Catalogue) -> Json:
    return {"reopened": [finding_json(finding, words) for finding in back]}


def review_document(
    cleared: Sequence[Finding], *, accepted: bool, session: str | None = None
) -> Document:
    """`session` is the one that was accepted as a whole."""
    verb = (
        f"Accepted session {short_name(session)}"
        if session
        else "Accepted"
        if accepted
        else "Declared"
    )
    if not cleared:
        return [Paragraph(span(f"{verb}. There was no finding that this settles."))]
    undo = " `nightledger accept --undo` takes this back." if accepted else ""
    opening = f"{verb}. A later change will be flagged anew.{undo}"
    return [Paragraph(span(opening)), *_listed(cleared)]


def undo_document(back: Sequence[Finding]) -> Document:
    if not back:
        return [Paragraph(span("The accept is undone. No finding is open because of that."))]
    return [Paragraph(span("The accept is undone. These are open again:")), *_listed(back)]


def _listed(findings: Sequence[Finding]) -> Document:
    """Each session's own, so that a long list never hides that another session was touched."""
    by_session: dict[str | None, list[Finding]] = {}
    for finding in findings:
        by_session.setdefault(finding.session, []).append(finding)
    blocks: Document = []
    for session, found in by_session.items():
        of = f"  (session {short_name(session)})" if session and len(by_session) > 1 else ""
        shown, more = found[:MAX_SHOWN_PER_CODE], len(found) - MAX_SHOWN_PER_CODE
        blocks += [Item(span(f"{f.code}  {place(f.path, f.lines)}".strip() + of)) for f in shown]
        if more > 0:
            blocks.append(Item(span(f"and {more} more{of}")))
    return blocks
