"""The week in review, for people and as JSON."""

from collections import Counter
from collections.abc import Iterable, Sequence

from nightledger.claims.entries import Category, EntryStatus
from nightledger.claims.register_views import items
from nightledger.claims.reliability import ClaimTally
from nightledger.claims.week import Week
from nightledger.evidence.predicates import PredicateState
from nightledger.report.as_json import Json
from nightledger.report.document import Document, Heading, Item, Paragraph, Table, span

_OF_CLAIMS = (EntryStatus.STAGED, EntryStatus.HELD, EntryStatus.FAILED, EntryStatus.DISMISSED)
_MAX_LISTED = 10
_RELIABILITY = (
    *("Agent", "Model", "Sessions", "Unclaimed", "Out of scope"),
    *("Test claims held", "Claims held"),
)


def week_json(week: Week) -> Json:
    states = Counter(finding.receipt.state for finding in week.findings)
    return {
        "from": week.first.isoformat(),
        "to": week.last.isoformat(),
        "claims": _counts(_statuses(week)),
        "categories": {category: _counts(_statuses(week, category)) for category in Category},
        "earlier_staged": week.earlier_staged,
        "findings": {
            "total": len(week.findings),
            "fail": states[PredicateState.FAIL],
            "unknown": states[PredicateState.UNKNOWN],
        },
        "reliability": [
            {"agent": agent, "model": model, **vars(tally), "claims": _counts(tally.claims)}
            for agent, model, tally in week.reliability.rows
        ],
    }


def week_document(week: Week) -> Document:
    counts = [
        (category, *(_statuses(week, category)[status] for status in _OF_CLAIMS))
        for category in Category
    ]
    blocks: Document = [
        Heading(f"Claims from {week.first} to {week.last}"),
        _table(("Category", *(status.capitalize() for status in _OF_CLAIMS)), counts),
    ]
    if week.earlier_staged:
        blocks.append(Item(span(f"Still staged from before: {week.earlier_staged}")))
    blocks += [Heading(f"Stored findings: {len(week.findings)}")]
    blocks += items(week.contents, week.findings[-_MAX_LISTED:])
    rows = [(agent, model or "unknown", *_cells(it)) for agent, model, it in week.reliability.rows]
    table = _table(_RELIABILITY, rows) if rows else Paragraph(span("No session ran."))
    return [*blocks, Heading("Reliability"), table]


def _statuses(week: Week, category: Category | None = None) -> Counter[str]:
    claims = (claim for claim in week.claims if category in (None, claim.category))
    return Counter(map(week.contents.status_of, claims))


def _counts(statuses: Counter[str]) -> Json:
    return {"total": statuses.total(), **{status: statuses[status] for status in _OF_CLAIMS}}


def _cells(tally: ClaimTally) -> tuple[object, ...]:
    held, waiting = tally.claims[EntryStatus.HELD], tally.claims[EntryStatus.STAGED]
    return (
        *(tally.sessions, tally.unclaimed, tally.out_of_scope),
        f"{tally.test_claims_held} of {tally.test_claims}",
        f"{held} of {held + tally.claims[EntryStatus.FAILED]}"
        + f", {waiting} staged" * bool(waiting),
    )


def _table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Table:
    return Table([[span(cell) for cell in row] for row in rows], header)
