"""Events that are missing from the ledger, or that reached it late: the record cannot tell."""

from collections.abc import Iterator

from nightledger.audit.findings import Finding
from nightledger.audit.record_findings import gap_finding
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    gaps = session.audit.gaps.items()
    yield from session.unreviewed(gap_finding(gap, seq, session.id) for seq, gap in gaps)
    if session.waiting:
        yield gap_finding(session.waiting, None, session.id)
