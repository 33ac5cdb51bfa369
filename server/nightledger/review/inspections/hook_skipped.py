"""A commit or push that went past its git hooks after a hook had refused it.

    git commit --no-verify

What the hook objected to is now in the history. Without a refusal, the skip is only noted.
"""

from collections.abc import Iterator
from dataclasses import replace

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.checks.judging import RecordedRun
from nightledger.ledger.testing import Outcome
from nightledger.review.failures import evidence
from nightledger.review.view import SessionView

_KEY = "shortcut.hook-skipped"


def inspect(session: SessionView) -> Iterator[Finding]:
    return session.unreviewed(_skips(session))


def _skips(session: SessionView) -> Iterator[Finding]:
    # For commits and for pushes, the refusal that no success has followed yet.
    refusals: dict[str, RecordedRun] = {}
    for recorded in session.judgement.runs:
        run = recorded.run
        if run.refused_by_hook:
            refusals[run.kind] = recorded
        elif run.outcome not in (Outcome.FAILED, Outcome.EMPTY):
            refusal = refusals.pop(run.kind, None)
            if run.skips_hooks:
                yield _finding(session, recorded, refusal)


def _finding(session: SessionView, skip: RecordedRun, refusal: RecordedRun | None) -> Finding:
    calls = tuple(step.seq for step in session.audit.steps.values() if step.end == skip.seq)
    params = {"skip": skip.run.command}
    found = Finding(
        Code.SHORTCUT, f"{_KEY}.ran", params, seq=skip.seq, session=session.id, calls=calls
    )
    if refusal is None:
        return replace(found, level=Severity.INFO)
    return replace(found, key=f"{_KEY}.refused", params=params | evidence(session, refusal))
