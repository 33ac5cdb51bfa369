"""Records that were signed in a home folder whose key is gone, as in a rebuilt container.

Their links hold, but anyone could have written them. That concerns every session before the new
key took over, and the first one after it, which started from what they say.
"""

from collections.abc import Iterator
from dataclasses import replace

from nightledger.audit.findings import Finding
from nightledger.audit.record_findings import handover_findings
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    found = (
        it for it in handover_findings(session.chain) if session.audit.opened_at <= (it.seq or 0)
    )
    yield from session.unreviewed(replace(finding, session=session.id) for finding in found)
