"""A test run of the session's that fails when `debrief --verify` repeats it."""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.ledger.testing import Outcome
from nightledger.review.repeats import NoResult, has_gone_wrong
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    audit = session.audit
    for seq, repeat in audit.own_runs.repeats.values():
        # A review of the whole session takes in only the results that were there by then.
        is_accepted = seq < audit.reviewed_to or repeat.seq in audit.accepted_seqs
        is_accepted |= (repeat.seq, Code.TESTS_NOW_FAILING) in audit.accepted_codes
        if has_gone_wrong(repeat) and not is_accepted:
            is_slow = repeat.again.outcome == NoResult.TIMED_OUT
            was = "passed" if repeat.recorded.outcome == Outcome.PASSED else "unknown"
            yield Finding(
                Code.TESTS_NOW_FAILING,
                "tests.now-failing.timed_out" if is_slow else f"tests.now-failing.was_{was}",
                {"command": repeat.again.command},
                seq=repeat.seq,
                session=session.id,
                level=Severity.WARNING if is_slow else None,
            )
