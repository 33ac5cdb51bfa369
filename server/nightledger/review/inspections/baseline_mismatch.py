"""A file that a person pinned, and that the session has left different."""

from collections.abc import Iterator
from dataclasses import replace

from nightledger.audit.findings import Finding
from nightledger.evidence.manifest import baseline_findings
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    own = (it for it in session.changes if any(part.mark.own for part in it.parts))
    changed = {path for change in own for path in (change.path, change.source)}
    if changed and (baseline := session.baseline()):
        for finding in baseline_findings(baseline):
            if finding.path in changed:
                yield replace(finding, session=session.id)
