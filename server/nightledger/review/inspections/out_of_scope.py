"""A change to a file that the scope does not allow the agent to touch."""

from collections.abc import Iterator

from nightledger.audit.findings import Code, Finding
from nightledger.review.file_findings import file_finding, ordinary_changes, what_happened, who_made
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    audit = session.audit
    for change in ordinary_changes(session):
        if parts := [part for part in change.parts if not (part.in_scope or part.accepted)]:
            scope = ", ".join(next(audit.scopes_since(parts[-1].mark.seq), ()))
            params = {
                "what": what_happened(change, parts),
                "source": change.source or "",
                "scope": scope,
            }
            params |= who_made(audit, parts[-1].mark)
            yield file_finding(audit, Code.OUT_OF_SCOPE, "out-of-scope", params, change.path, parts)
