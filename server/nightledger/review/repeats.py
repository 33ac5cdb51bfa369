"""What running the recorded tests again means for what the agent said."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from nightledger.checks.judging import Judged, Judgement, Standing
from nightledger.ledger.own_runs import Repeat
from nightledger.ledger.testing import CheckRun, Outcome

# Doubts about a pass. That a run failed, or was never made, is a fact that no re-run changes.
_DOUBTS = (Standing.STALE, Standing.UNKNOWN)


class NoResult(StrEnum):
    """In place of an outcome: why a command was not repeated, or not to its end."""

    UNTRUSTED = "not-run-untrusted"
    INEXACT = "not-run-inexact"
    NO_FOLDER = "not-run-no-folder"
    NO_PROGRAM = "not-run-no-program"
    TIMED_OUT = "timed-out"


def without_result(run: CheckRun, reason: NoResult) -> CheckRun:
    return run.model_copy(update={"outcome": reason.value, "counts": None, "failures": ()})


def settled_by(judgement: Judgement, repeats: Sequence[Repeat]) -> Judgement:
    """A run that passes again lifts the doubts about a statement, unless another now fails."""
    if not repeats or any(map(has_gone_wrong, repeats)):
        return judgement
    passed = {
        (it.again.folder, it.again.command) for it in repeats if it.again.outcome == Outcome.PASSED
    }

    def is_settled(judged: Judged) -> bool:
        run = judged.evidence.run if judged.evidence else None
        if run is None or run.outcome == Outcome.FAILED:
            return False
        return judged.standing in _DOUBTS and (run.folder, run.command) in passed

    settled = {(j.seq, j.statement.text) for j in judgement.statements if is_settled(j)}
    return replace(
        judgement,
        statements=tuple(
            replace(j, settled=j.settled or is_settled(j)) for j in judgement.statements
        ),
        problems=tuple(
            p for p in judgement.problems if (p.seq, p.params.get("statement")) not in settled
        ),
    )


def has_gone_wrong(repeat: Repeat) -> bool:
    was, now = repeat.recorded.outcome, repeat.again.outcome
    if now == NoResult.TIMED_OUT:
        return was == Outcome.PASSED
    return now == Outcome.FAILED and was != Outcome.FAILED
