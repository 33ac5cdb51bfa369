"""What the inspections of changed files share: who made a change, and where it is."""

from collections.abc import Iterable, Iterator, Sequence

from nightledger.audit.changes import ChangeStatus, FileChange, Part
from nightledger.audit.findings import Code, Finding, LineRange, Severity, ranges
from nightledger.audit.line_history import Mark
from nightledger.audit.session import SessionAudit
from nightledger.ledger.records import UNCLAIMED, Origin
from nightledger.names import BASELINE_FILE, OUTCOMES_FILE
from nightledger.review.view import SessionView

_MAX_NAMED_CALLS = 8


def what_happened(change: FileChange, parts: Sequence[Part]) -> str:
    """The word for what happened to the file."""
    if any(part.lines for part in parts):
        created = change.status is ChangeStatus.ADDED and len(change.parts) == 1
        return ChangeStatus.ADDED if created else ChangeStatus.MODIFIED
    return "mode" if parts[-1].mark == change.mode_mark and change.before else change.status


def who_made(audit: SessionAudit, mark: Mark) -> dict[str, str]:
    """Who made a change: `by` picks the phrase, and `calls` has the calls in it, one a line."""
    steps = [step for seq in mark.calls[:_MAX_NAMED_CALLS] if (step := audit.steps.get(seq))]
    names = [
        step.preview if step.is_command else f"{step.tool} {step.preview}".strip() for step in steps
    ]
    if mark.origin == Origin.BACKGROUND:
        by = "job" if names else "nobody"
    elif mark.origin == Origin.EDIT:
        by = "claimed" if names else "nobody"
    else:
        by = "overlap" if len(names) > 1 else "call" if names else "nobody"
    return {"by": by, "calls": "\n".join(names)}


def file_finding(
    audit: SessionAudit,
    code: Code,
    key: str,
    params: dict[str, str],
    path: str,
    parts: Sequence[Part],
    mark: Mark | None = None,
    level: Severity | None = None,
) -> Finding:
    mark = mark or parts[-1].mark
    lines = _union(part.lines for part in parts)
    records = tuple(sorted({_number(audit, it) for it in (mark, *(p.mark for p in parts))}))
    session = audit.session
    return Finding(code, key, params, path, lines, mark.seq, session, mark.calls, level, records)


def _number(audit: SessionAudit, mark: Mark) -> int:
    """For `--seq` and `--only`. Where calls overlap, a change may be seen at another one's end."""
    own = [step.number for seq in mark.calls if (step := audit.steps.get(seq))]
    return own[-1] if own and mark.seq not in own else mark.seq


def _union(groups: Iterable[tuple[LineRange, ...]]) -> tuple[LineRange, ...]:
    return ranges(
        line for group in groups for first, last in group for line in range(first, last + 1)
    )


def in_a_persons_place(change: FileChange) -> list[Part]:
    """What an agent wrote into a file that holds a person's word. A pull may change those."""
    if {change.path, change.source}.isdisjoint((BASELINE_FILE, OUTCOMES_FILE)):
        return []
    written = (part for part in change.parts if part.mark.origin in (*UNCLAIMED, Origin.EDIT))
    return [part for part in written if part.mark.own and not part.accepted]


def ordinary_changes(session: SessionView) -> Iterator[FileChange]:
    """Without the guard files, of which `guard-file-changed` says all that there is to say."""
    guards = session.audit.guards
    for change in session.changes:
        guard = guards.get(change.path)
        if not ((guard and guard.mark) or in_a_persons_place(change)):
            yield change
