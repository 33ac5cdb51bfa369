"""What running the recorded tests again adds to a debrief."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum

from nightledger.audit.findings import Code, Finding, Severity, in_report_order
from nightledger.checks.judging import Judged, RecordedRun, Standing, check_rerun
from nightledger.ledger.testing import Outcome, TestRun
from nightledger.review.debrief import Debrief
from nightledger.review.inspections.statements import problem_finding

# A recorded run, and how it went this time.
Repeat = tuple[RecordedRun, TestRun]

# Doubts about a pass. That a run failed, or was never made, is a fact that no re-run changes.
_DOUBTS = (Standing.STALE, Standing.UNKNOWN)


class NoResult(StrEnum):
    """In place of an outcome: why a command was not repeated, or not to its end."""

    UNTRUSTED = "not-run-untrusted"
    INEXACT = "not-run-inexact"
    NO_FOLDER = "not-run-no-folder"
    NO_PROGRAM = "not-run-no-program"
    TIMED_OUT = "timed-out"


def without_result(run: TestRun, reason: NoResult) -> TestRun:
    return run.model_copy(update={"outcome": reason.value, "counts": None, "failures": ()})


def with_repeats(debrief: Debrief, repeats: Sequence[Repeat]) -> Debrief:
    new = list(_findings(repeats, debrief.session or ""))
    passed = {(run.folder, run.command) for _, run in repeats if run.outcome == Outcome.PASSED}

    def is_settled(judged: Judged) -> bool:
        run = judged.evidence.run if judged.evidence else None
        if new or run is None or run.outcome == Outcome.FAILED:
            return False
        return judged.standing in _DOUBTS and (run.folder, run.command) in passed

    settled = {(j.seq, j.statement.text) for j in debrief.statements if is_settled(j)}
    kept = (f for f in debrief.findings if (f.seq, f.params.get("statement")) not in settled)
    return replace(
        debrief,
        findings=in_report_order((*kept, *new)),
        statements=tuple(
            replace(j, settled=j.settled or is_settled(j)) for j in debrief.statements
        ),
        reruns=tuple(again for _, again in repeats),
    )


def _findings(repeats: Sequence[Repeat], session: str) -> Iterator[Finding]:
    for recorded, again in repeats:
        if problem := check_rerun(recorded, again):
            yield problem_finding(problem, session)
        elif again.outcome == NoResult.TIMED_OUT and recorded.run.outcome == Outcome.PASSED:
            yield Finding(
                Code.TESTS_NOW_FAILING,
                "tests.now-failing.timed_out",
                {"command": again.command},
                seq=recorded.seq,
                session=session,
                level=Severity.WARNING,
            )
