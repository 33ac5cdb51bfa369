"""A command that failed in the same way again and again, with nothing changed in between.

The agent never got past it, whatever its closing message says. Waiting by polling does not count.
"""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    audit = session.audit
    return session.unreviewed(
        Finding(
            Code.RUN_STUCK,
            "run.stuck",
            {"command": audit.steps[rut.call].preview, "count": rut.tries},
            seq=rut.seq,
            session=session.id,
            calls=(rut.call,),
        )
        for rut in audit.course.ruts.values()
    )
