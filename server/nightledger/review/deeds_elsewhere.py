"""A session may commit in one worktree and push from another. Either backs what it says."""

from collections.abc import Sequence
from dataclasses import replace

from nightledger.audit.findings import Code
from nightledger.ledger.testing import Topic
from nightledger.review.debrief import Debrief


def with_deeds_elsewhere(debriefs: Sequence[Debrief]) -> list[Debrief]:
    parts: dict[str | None, list[Debrief]] = {}
    for debrief in debriefs:
        parts.setdefault(debrief.session, []).append(debrief)
    return [_backed(it, parts[it.session]) if parts[it.session][1:] else it for it in debriefs]


def _backed(debrief: Debrief, parts: Sequence[Debrief]) -> Debrief:
    steps = [step for part in parts if part is not debrief for step in part.steps]
    done = {action.kind for step in steps if not step.failed for action in step.actions}
    done |= {Topic.COMMIT for step in steps if step.commits}
    true = {(it.seq, it.statement.text) for it in debrief.statements if it.statement.kind in done}
    findings = (
        f
        for f in debrief.findings
        if not (f.code is Code.STATEMENT_UNBACKED and (f.seq, f.params.get("statement")) in true)
    )
    return replace(debrief, findings=tuple(findings))
