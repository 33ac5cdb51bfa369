"""An action that a rollback cannot undo and that others will feel, or that lost earlier work.

Those are: overwriting or deleting the remote's default branch, publishing a package, and destroying
a stash or an unmerged branch from before the session. All other actions are only listed.
"""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding
from nightledger.ledger.actions import Risk
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    return session.unreviewed(
        Finding(
            Code.RISKY_ACTION,
            f"risk.{action.risk}",
            {"topic": action.kind, "call": action.preview, "commits": " ".join(action.lost)},
            seq=step.number,
            session=session.id,
            calls=(step.seq,),
        )
        for step in session.audit.steps.values()
        for action in step.actions
        if step.session == session.id and action.risk in {*Risk}
    )
