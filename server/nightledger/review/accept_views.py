"""What an acceptance or a declaration did."""

from collections.abc import Sequence

from nightledger.audit.findings import Finding
from nightledger.report.as_json import Json, finding_json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Item, Paragraph, span
from nightledger.report.findings import MAX_SHOWN_PER_CODE, place


def review_json(cleared: Sequence[Finding], words: Catalogue) -> Json:
    return {"cleared": [finding_json(finding, words) for finding in cleared]}


def review_document(cleared: Sequence[Finding], *, accepted: bool) -> Document:
    verb = "Accepted" if accepted else "Declared"
    if not cleared:
        return [Paragraph(span(f"{verb}. There was no finding that this settles."))]
    blocks: Document = [Paragraph(span(f"{verb}. A later change will be flagged anew."))]
    blocks += [
        Item(span(f"{f.code}  {place(f.path, f.lines)}".strip()))
        for f in cleared[:MAX_SHOWN_PER_CODE]
    ]
    if len(cleared) > MAX_SHOWN_PER_CODE:
        blocks.append(Item(span(f"and {len(cleared) - MAX_SHOWN_PER_CODE} more")))
    return blocks
