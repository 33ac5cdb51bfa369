"""Everything that is known about one session, as plain data."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from nightledger.audit.changes import FileChange
from nightledger.audit.findings import Finding, Severity, Verdict, in_report_order, verdict_of
from nightledger.audit.run_course import Outline
from nightledger.audit.timeline import Chapter, Step, condense
from nightledger.checks.judging import Judged
from nightledger.evidence.compliance import check_baseline
from nightledger.evidence.manifest import Compliance
from nightledger.ledger.chain import ChainReport
from nightledger.ledger.own_runs import OwnCheck, Proved
from nightledger.ledger.records import Pin, PinnedTask
from nightledger.ledger.testing import CheckRun
from nightledger.names import BASELINE_FILE
from nightledger.review.changed_files import tree_now
from nightledger.review.increments import changes_now
from nightledger.review.inspections import INSPECTIONS
from nightledger.review.repeats import settled_by
from nightledger.review.shelved_work import shelved_work
from nightledger.review.view import SessionView
from nightledger.store.store import Store


@dataclass(frozen=True)
class Debrief:
    """`session` is None when the ledger is too damaged to name one.

    `worktree` is the folder that it ran in, if that is not the one asked about.
    """

    session: str | None
    chain: ChainReport
    findings: tuple[Finding, ...]
    changes: tuple[FileChange, ...] = ()
    agent: str | None = None
    models: tuple[str, ...] = ()
    goal: str | None = None
    scope: tuple[str, ...] = ()
    pin: Pin | None = None
    started: datetime | None = None
    last_seen: datetime | None = None
    running: bool = False
    reviewed: bool = False
    turns: int = 0
    steps: tuple[Step, ...] = ()
    checkpoints: tuple[tuple[int, datetime, str], ...] = ()
    statements: tuple[Judged, ...] = ()
    # The changed files that a closing message names, or None if none was read.
    mentioned: frozenset[str] | None = None
    reruns: tuple[CheckRun, ...] = ()
    checks: tuple[OwnCheck, ...] = ()
    proof: Proved | None = None
    worktree: str | None = None
    outline: Outline = field(default_factory=Outline)

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings)

    @property
    def seconds(self) -> float:
        if not (self.started and self.last_seen):
            return 0
        return max((self.last_seen - self.started).total_seconds(), 0)

    @property
    def scope_ratio(self) -> tuple[int, int]:
        """How many of the files that the scope applies to are within it, and how many there are."""
        scoped = [change for change in self.changes if change.is_scoped]
        return sum(change.in_scope for change in scoped), len(scoped)

    @property
    def flagged_calls(self) -> set[int]:
        return {call for f in self.findings if f.severity is not Severity.INFO for call in f.calls}

    @property
    def chapters(self) -> tuple[Chapter, ...]:
        return condense(self.steps, self.flagged_calls)


def debrief_of(
    store: Store, session: str, changes: tuple[FileChange, ...] | None = None
) -> Debrief:
    """The one place where a debrief is made. `changes` stand in for those in the worktree."""
    audit = store.audit(session)
    if changes is None:
        # Of a worktree that was removed, only what it committed is left.
        changes = changes_now(store, audit) if store.project.root.is_dir() else ()
    judgement = audit.tests.judge(store.packages(audit) if audit.tests.reruns() else ())
    repeats = [repeat for _, repeat in audit.own_runs.repeats.values()]
    judgement = settled_by(judgement, repeats)
    view = SessionView(
        audit=audit,
        changes=changes,
        judgement=judgement,
        chain=store.chain,
        waiting=store.waiting(session),
        read=store.contents.find,
        baseline=lambda: _baseline(store),
        tree=lambda: tree_now(store),
    )
    found = (finding for inspect in INSPECTIONS for finding in inspect(view))
    findings = [replace(it, is_unstored=True) if it.path in audit.unstored else it for it in found]
    shelved = shelved_work(store, view, findings)
    steps = tuple(step for step in audit.steps.values() if step.session == audit.session)
    first = audit.pins[0][1].task if audit.pins else PinnedTask()
    return Debrief(
        session=audit.session,
        chain=store.chain,
        findings=in_report_order((*findings, *shelved.findings)),
        changes=(*changes, *shelved.changes),
        agent=audit.agent,
        models=tuple(audit.models),
        goal=audit.task.goal or first.goal,
        scope=audit.task.scope or first.scope,
        pin=audit.pins[-1][1] if audit.pins else None,
        started=audit.started,
        last_seen=audit.last_seen,
        running=audit.is_open,
        reviewed=audit.reviewed_to > max((step.number for step in steps), default=0),
        turns=audit.turns,
        outline=audit.course.outline,
        steps=steps,
        checkpoints=tuple(audit.checkpoints),
        statements=judgement.statements,
        mentioned=judgement.mentioned,
        reruns=tuple(repeat.again for repeat in repeats),
        checks=tuple(check for _, check in audit.own_runs.checks),
        proof=audit.own_runs.proof[1] if audit.own_runs.proof else None,
    )


def _baseline(store: Store) -> Compliance | None:
    return check_baseline(store) if (store.project.root / BASELINE_FILE).exists() else None
