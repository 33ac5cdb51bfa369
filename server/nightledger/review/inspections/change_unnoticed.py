"""A change without which the tests still pass: that they are green says nothing about it."""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding
from nightledger.ledger.own_runs import ProofResult
from nightledger.review.proof import by_file
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    if session.audit.own_runs.proof:
        seq, proof = session.audit.own_runs.proof
        params = {"command": proof.command}
        yield from session.unreviewed(
            Finding(Code.CHANGE_UNNOTICED, "unnoticed", params, it.path, it.lines, seq, session.id)
            for it in by_file(proof.changes)
            if it.result == ProofResult.UNNOTICED
        )
