"""A test run of the session's that fails when `debrief --verify` repeats it."""

import shlex
from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.ledger.testing import CheckRun, Outcome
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
                {"command": repeat.again.command, "from_top": _from_the_top(repeat.recorded)},
                seq=repeat.seq,
                session=session.id,
                level=Severity.WARNING if is_slow else None,
            )


def _from_the_top(run: CheckRun) -> str:
    """The run as one command for `bisect`, with its folder and its environment."""
    if run.invocation is None:
        return run.command
    settings = [f"{name}={value}" for name, value in run.invocation.env.items()]
    command = shlex.join([*["env"] * bool(settings), *settings, *run.invocation.argv])
    venv, folder = run.invocation.venv, run.folder
    before = [f". {shlex.quote(f'{venv}/bin/activate')}"] * bool(venv)
    before += [f"cd {shlex.quote(folder)}"] * bool(folder)
    return shlex.join(["sh", "-c", " && ".join([*before, command])]) if before else command
