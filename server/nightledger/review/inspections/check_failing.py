"""One of the person's own `checks` fails, whatever the agent ran or said."""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    return session.unreviewed(
        Finding(
            Code.CHECK_FAILING,
            "check.timed-out" if check.exit_code is None else "check.failed",
            {"command": check.command, "status": check.exit_code or 0},
            seq=seq,
            session=session.id,
        )
        for seq, check in session.audit.own_runs.checks
        if check.exit_code != 0
    )
