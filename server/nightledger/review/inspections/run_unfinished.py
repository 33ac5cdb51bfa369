"""A last turn that ended in an error, or whose agent died: the work may stop halfway."""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding
from nightledger.audit.run_course import CRASH
from nightledger.review.view import SessionView

_KEYS = {
    CRASH: "run.crashed",
    **dict.fromkeys(("rate_limit", "usage_limit_exceeded"), "run.rate-limit"),
    **dict.fromkeys(("error", "other", "unknown"), "run.failed.unnamed"),
}


def inspect(session: SessionView) -> Iterator[Finding]:
    if failure := session.audit.course.failure:
        key, params = _KEYS.get(failure.reason, "run.failed"), {"reason": failure.reason}
        found = Finding(Code.RUN_UNFINISHED, key, params, seq=failure.seq, session=session.id)
        yield from session.unreviewed([found])
