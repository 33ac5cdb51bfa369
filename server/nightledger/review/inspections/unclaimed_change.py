"""A change that no edit tool claimed, as by a shell command: the agent's transcript shows no diff.

Once someone has given a reason for it, it is `declared-change`.
"""

from collections.abc import Iterator

from nightledger.audit.changes import FileChange, Part
from nightledger.audit.findings import Code, Finding
from nightledger.audit.session import SessionAudit
from nightledger.ledger.records import UNCLAIMED
from nightledger.review.file_findings import file_finding, ordinary_changes, what_happened, who_made
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    for change in ordinary_changes(session):
        yield from _unclaimed(session.audit, change)


def _unclaimed(audit: SessionAudit, change: FileChange) -> Iterator[Finding]:
    groups: dict[object, list[Part]] = {}
    for part in change.parts:
        if part.mark.own and part.mark.origin in UNCLAIMED and not part.accepted:
            why = part.review and part.review.why
            groups.setdefault((part.mark.origin, part.mark.calls, why), []).append(part)
    for parts in groups.values():
        last = parts[-1]
        params = {
            "what": what_happened(change, parts),
            "source": change.source or "",
            **who_made(audit, last.mark),
        }
        if last.review:
            params["why"] = last.review.why or ""
            yield file_finding(audit, Code.DECLARED_CHANGE, "declared", params, change.path, parts)
        else:
            yield file_finding(
                audit, Code.UNCLAIMED_CHANGE, "unclaimed", params, change.path, parts
            )
