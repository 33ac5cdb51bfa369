"""A session may commit in one worktree and push from another. Either backs what it says."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nightledger.audit.findings import Code
from nightledger.checks.judging import RecordedRun, Standing
from nightledger.ledger.testing import CheckRun, Outcome, Topic
from nightledger.review.debrief import Debrief


def with_deeds_elsewhere(debriefs: Sequence[Debrief]) -> list[Debrief]:
    parts: dict[str | None, list[Debrief]] = {}
    for debrief in debriefs:
        parts.setdefault(debrief.session, []).append(debrief)
    return [_backed(it, parts[it.session]) if parts[it.session][1:] else it for it in debriefs]


def _backed(debrief: Debrief, parts: Sequence[Debrief]) -> Debrief:
    deeds = {it.run.kind: it for part in parts if part is not debrief for it in _deeds(part)}
    statements = tuple(
        replace(it, standing=Standing.BACKED, evidence=deeds[it.statement.kind])
        if it.statement.kind in deeds and it.standing in (Standing.UNBACKED, Standing.STALE)
        else it
        for it in debrief.statements
    )
    findings = (
        f
        for f in debrief.findings
        if not (f.code is Code.STATEMENT_UNBACKED and f.params.get("topic") in deeds)
    )
    return replace(debrief, statements=statements, findings=tuple(findings))


def _deeds(debrief: Debrief) -> Iterator[RecordedRun]:
    for step in debrief.steps:
        kinds = [it.kind for it in step.actions if not step.failed]
        for kind in [*kinds, *[Topic.COMMIT] * bool(step.commits)]:
            run = CheckRun(
                kind=kind,
                runner="git",
                command=step.preview,
                outcome=Outcome.PASSED,
                elsewhere=True,
            )
            yield RecordedRun(step.number, run)
