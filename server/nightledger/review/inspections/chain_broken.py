"""A ledger that was edited, cut off or signed by a stranger: nothing in it can be relied on."""

from collections.abc import Iterator

from nightledger.audit.findings import Finding
from nightledger.audit.record_findings import chain_findings
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    yield from chain_findings(session.chain)
