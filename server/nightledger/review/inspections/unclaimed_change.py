"""A change that no edit tool claimed, as by a shell command: the agent's transcript shows no diff.

Once a closing message has disclosed it, or someone has declared it, it is `declared-change`.
"""

from collections.abc import Iterator
from dataclasses import replace

from nightledger.audit.changes import FileChange, Part
from nightledger.audit.findings import Code, Finding
from nightledger.audit.session import SessionAudit
from nightledger.ledger.records import UNCLAIMED, Action
from nightledger.review.file_findings import file_finding, ordinary_changes, what_happened, who_made
from nightledger.review.increments import once_per_change
from nightledger.review.view import SessionView

_FILES_FOR_A_HABIT = 2
_NAMED = "unclaimed.named"


def inspect(session: SessionView) -> Iterator[Finding]:
    audit = session.audit
    findings = [it for change in ordinary_changes(session) for it in _findings(change, audit)]
    # An editor offers the setting for each such file. The advice waits for a habit.
    is_a_habit = len({it.path for it in findings if "named" in it.params}) >= _FILES_FOR_A_HABIT
    for it in findings:
        yield replace(it, key="unclaimed") if it.key == _NAMED and not is_a_habit else it


@once_per_change
def _findings(change: FileChange, audit: SessionAudit) -> list[Finding]:
    is_set = bool(audit.pins and audit.pins[-1][1].settings.get("shell_writes"))
    return [
        replace(it, key=_NAMED, params={**it.params, "named": 1})
        if it.code is Code.UNCLAIMED_CHANGE and not is_set and _was_named(audit, it)
        else it
        for it in _unclaimed(audit, change)
    ]


def _was_named(audit: SessionAudit, finding: Finding) -> bool:
    """Whether `shell_writes: named` would have claimed it, as far as the call's preview shows."""
    name = (finding.path or "").rpartition("/")[2]
    steps = filter(None, map(audit.steps.get, finding.calls))
    return any(step.action == Action.WRITE and name in step.preview for step in steps)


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
