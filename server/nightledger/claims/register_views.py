"""The register's entries, for people and as JSON."""

from collections.abc import Iterable, Sequence

from nightledger.claims.capture import Capture
from nightledger.claims.check_views import measured_text, receipt_document
from nightledger.claims.checking import Stored
from nightledger.claims.entries import Claim, Claimant, EntryStatus, RegisterObservation
from nightledger.claims.register import RegisterContents, RegisterEntry
from nightledger.claims.settling import Resolved
from nightledger.report.as_json import Json, chain_json
from nightledger.report.document import Document, Heading, Item, Line, Paragraph, Span, Style, span

_STYLES: dict[str, Style] = {
    EntryStatus.HELD: "good",
    EntryStatus.FAILED: "error",
    EntryStatus.DISMISSED: "dim",
}


def entry_json(contents: RegisterContents, entry: RegisterEntry) -> Json:
    fields = entry.model_dump(mode="json", exclude={"content", "words"})
    if isinstance(entry, Claim):
        fields["predicate"] = entry.predicate and entry.predicate.model_dump(exclude_none=True)
    resolution = contents.resolutions.get(entry.id)
    return fields | {
        "status": contents.status_of(entry),
        "time": contents.times[entry.id],
        **({"unchecked": True} if entry.id in contents.unchecked else {}),
        "resolution": resolution
        and {"by": resolution.by, **resolution.model_dump(include={"receipt", "note"})},
    }


def list_json(contents: RegisterContents, entries: Sequence[RegisterEntry]) -> Json:
    return {
        "chain": chain_json(contents.chain),
        "claims": [entry_json(contents, it) for it in entries if isinstance(it, Claim)],
        "findings": [
            entry_json(contents, it) for it in entries if isinstance(it, RegisterObservation)
        ],
    }


def list_document(contents: RegisterContents, entries: Sequence[RegisterEntry]) -> Document:
    blocks: Document = []
    for title, kind in (("Claims", Claim), ("Stored findings", RegisterObservation)):
        if alike := [entry for entry in entries if isinstance(entry, kind)]:
            blocks += [Heading(title), *items(contents, alike)]
    nothing = "No entry to list. `nightledger claims capture` stages a day's claims."
    return blocks or [Paragraph(span(nothing))]


def entry_document(contents: RegisterContents, entry: RegisterEntry) -> Document:
    """With the receipt in full."""
    resolution = contents.resolutions.get(entry.id)
    receipt = (
        entry.receipt
        if isinstance(entry, RegisterObservation)
        else resolution and resolution.receipt
    )
    return [*items(contents, [entry]), *(receipt_document(receipt, Stored()) if receipt else ())]


def items(contents: RegisterContents, entries: Iterable[RegisterEntry]) -> Document:
    blocks: Document = []
    for entry in entries:
        status, resolution = contents.status_of(entry), contents.resolutions.get(entry.id)
        title = [Span(entry.id, "strong"), Span("  "), Span(status, _STYLES.get(status, "warning"))]
        title += span(f" by {resolution.by}") if resolution else []
        title += span(", unchecked", "warning") if entry.id in contents.unchecked else []
        about, details = _of_claim(entry) if isinstance(entry, Claim) else _of_finding(entry)
        details += [span(f"Note: {resolution.note}")] if resolution and resolution.note else []
        blocks.append(Item([*title, Span(f"  {about}", "dim")], details))
    return blocks


def resolved_json(done: Resolved) -> Json:
    refuted = {"receipt": done.refuted.model_dump()} if done.refuted else {}
    return entry_json(done.contents, done.entry) | refuted


def resolved_document(done: Resolved) -> Document:
    if done.refuted is None:
        return entry_document(done.contents, done.entry)
    command = f"nightledger claims resolve {done.entry.id} --outcome failed"
    advice = [Span("The claim stays staged. A person can settle it: "), Span(command, "code")]
    return [*receipt_document(done.refuted, Stored()), Paragraph(advice)]


def capture_line(done: Capture) -> str:
    counts = f"staged={len(done.staged)} direct={len(done.direct)} duplicates={done.duplicates}"
    return f"LEDGER_CAPTURE PASS {counts} sources={','.join(done.sources)}"


def capture_json(done: Capture) -> Json:
    return {
        "date": done.day.isoformat(),
        "staged": len(done.staged),
        "direct": len(done.direct),
        "duplicates": done.duplicates,
        "sources": done.sources,
        "claims": [entry_json(done.contents, claim) for claim in (*done.staged, *done.direct)],
        "warnings": done.warnings,
        "summary": capture_line(done),
    }


def _of_claim(claim: Claim) -> tuple[str, list[Line]]:
    details: list[Line] = [span(claim.claim)]
    if predicate := claim.predicate:
        parts = filter(None, (predicate.type, predicate.subject, predicate.expected))
        details.append([Span("Predicate: ", "dim"), Span(" ".join(parts), "code")])
    details.append(span(" · ".join((_who(claim.claimant), *claim.source_refs)), "dim"))
    return f"{claim.category}, {claim.evidence_class}", details


def _of_finding(finding: RegisterObservation) -> tuple[str, list[Line]]:
    receipt = finding.receipt
    return f"by {finding.producer}", [
        span(f"{receipt.state} {receipt.type} {receipt.subject}"),
        span(f"Expected {receipt.expected}, measured {measured_text(receipt)}", "dim"),
    ]


def _who(claimant: Claimant) -> str:
    return f"{claimant.name} ({claimant.model})" if claimant.model else claimant.name
