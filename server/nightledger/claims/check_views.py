"""Receipts and the baseline's verdict, for people and as JSON."""

from nightledger.claims.checking import Stored
from nightledger.evidence.manifest import (
    BaselineDifference,
    BaselineVerdict,
    Compliance,
    baseline_findings,
)
from nightledger.evidence.predicates import PredicateReceipt, PredicateState
from nightledger.report.as_json import Json, finding_json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Item, Paragraph, Span, Style, Table, span

_PIN = "nightledger baseline pin PATH"
_STYLES: dict[str, Style] = {
    PredicateState.PASS: "good",
    PredicateState.FAIL: "error",
    BaselineVerdict.COMPLIANT: "good",
    BaselineVerdict.NONCOMPLIANT: "error",
}


def receipt_json(receipt: PredicateReceipt, stored: Stored) -> Json:
    return receipt.model_dump() | _stored_json(stored)


def receipt_document(receipt: PredicateReceipt, stored: Stored) -> Document:
    rows = {
        "time": receipt.time,
        "expected": receipt.expected,
        "measured": measured_text(receipt),
        "exit status": receipt.exit_status,
        "hash": receipt.hash,
    }
    return [
        Paragraph([_verdict(receipt.state), Span(f" {receipt.type} {receipt.subject}")]),
        Table([[span(name, "dim"), span(value)] for name, value in rows.items()]),
        *_stored_blocks(stored),
    ]


def measured_text(receipt: PredicateReceipt) -> str:
    return f"nothing: {receipt.reason}" if receipt.measured is None else receipt.measured


def compliance_json(compliance: Compliance, stored: Stored) -> Json:
    return {
        "verdict": compliance.verdict,
        "problem": compliance.problem and str(compliance.problem),
        "pinned": compliance.pinned,
        "differences": list(map(_difference_json, compliance.differences)),
        "findings": [finding_json(it, Catalogue()) for it in baseline_findings(compliance)],
    } | _stored_json(stored)


def compliance_document(compliance: Compliance, stored: Stored) -> Document:
    blocks: Document = [Paragraph([_verdict(compliance.verdict)])]
    if compliance.problem:
        blocks.append(Item(span(compliance.problem)))
    blocks += [
        Item([Span(it.path, "strong"), Span(f": {_said(it)}")]) for it in compliance.differences
    ]
    if compliance.verdict is BaselineVerdict.NONCOMPLIANT:
        advice = "Put each file back, or pin it again with "
        blocks.append(Item([Span("→ ", "dim"), Span(advice), Span(_PIN, "code"), Span(".")]))
    return [*blocks, *_stored_blocks(stored)]


def _verdict(word: str) -> Span:
    return Span(word, _STYLES.get(word, "warning"))


def _said(difference: BaselineDifference) -> str:
    review = difference.review
    notes = {
        "optional" if difference.pinned.optional else "required": True,
        "accepted": review and review.accepted,
        f"declared: “{review and review.why}”": review and not review.accepted,
    }
    what = difference.found.reason or "changed"
    return f"{what} ({', '.join(note for note, applies in notes.items() if applies)})"


def _difference_json(difference: BaselineDifference) -> Json:
    return {
        "path": difference.path,
        "optional": difference.pinned.optional,
        "expected": difference.pinned.sha256,
        "measured": difference.found.value,
        "reason": difference.found.reason,
        "declared": difference.review is not None,
        "why": difference.review and difference.review.why,
    }


def _stored_json(stored: Stored) -> Json:
    listed = [{"id": finding.id, "new": is_new} for finding, is_new in stored.findings]
    return {"stored": listed, "store_problem": stored.problem} if listed or stored.problem else {}


def _stored_blocks(stored: Stored) -> Document:
    return [
        Paragraph(span(f"{'Stored' if is_new else 'Already stored'} as {finding.id}."))
        for finding, is_new in stored.findings
    ]
