"""The fold over the records that tells what one session did."""

from collections.abc import Iterator
from datetime import datetime
from sys import intern

from nightledger.audit.attribution import Attribution
from nightledger.audit.findings import Finding
from nightledger.audit.guards import GuardState
from nightledger.audit.line_history import Mark
from nightledger.audit.own_runs import OwnRuns
from nightledger.audit.policy_hits import hit_findings
from nightledger.audit.reviews import Reviews, covers
from nightledger.audit.run_course import RunCourse
from nightledger.audit.timeline import Step
from nightledger.checks.judging import TestEvidence
from nightledger.facts.paths import is_named
from nightledger.ledger.records import (
    PERSONAL,
    UNCLAIMED,
    Change,
    EntryKind,
    Gap,
    Kind,
    Origin,
    Pin,
    Record,
    Review,
    Task,
)
from nightledger.ledger.times import parse_time


class SessionAudit:
    """Feed it the records from the start of the session's first file to the end of the chain.

    What comes after the session still counts: a person may put a file back, or accept it.
    """

    def __init__(self, session: str) -> None:
        self.session = session
        self.attribution = Attribution(session)
        self.tests = TestEvidence()
        self.own_runs = OwnRuns()
        self.course = RunCourse()
        self.snapshot: str | None = None
        self.opened_at = 0
        self.thinned: dict[str, int] = {}
        self.agent: str | None = None
        self.models: dict[str, None] = {}
        self.task = Task()
        # The settings at the start, and each later pin up to the next session's file.
        self.pins: list[tuple[int, Pin]] = []
        self.started: datetime | None = None
        self.last_seen: datetime | None = None
        self.is_open = False
        self.turns = 0
        self.first_seq = self.last_seq = -1
        self.turn_ends: dict[int, int] = {}
        self.steps: dict[int, Step] = {}
        self.times: dict[int, datetime] = {}
        self.checkpoints: list[tuple[int, datetime, str]] = []
        self.guards: dict[str, GuardState] = {}
        self.gaps: dict[int, Gap] = {}
        self.hits: list[Finding] = []
        self.uncovered: dict[str, tuple[str, int | None]] = {}
        # Files with a version that is not stored, each with the last one that was, if any.
        self.unstored: dict[str, str | None] = {}
        self.outside: dict[str, int] = {}
        self.reviews = Reviews(self.attribution)
        self.accepted_seqs: set[int] = set()
        self.accepted_codes: set[tuple[int | None, str]] = set()
        # A person has marked the whole session as reviewed, up to this record.
        self.reviewed_to = -1
        # The records that fell within the session, so that people's changes in them are listed.
        self.during: set[int] = set()
        self._in_its_file = True

    def feed(self, record: Record) -> None:
        facts, self.last_seq = record.facts, record.seq
        if record.session == self.session and record.agent:
            self._follow(record)
            self.hits += hit_findings(record)
        if facts.opening and self.started:
            self._in_its_file = self.is_open = False
        if facts.opening and not self.started:
            self.snapshot, self.opened_at = facts.opening.snapshot, record.seq
            self.uncovered = {path: (kind, None) for path, kind in facts.opening.uncovered.items()}
        if facts.pin and self._in_its_file:
            self.pins = [*(self.pins if self.started else ()), (record.seq, facts.pin)]
        if facts.thinned and self.started and self._in_its_file:
            self.thinned |= dict.fromkeys(facts.thinned.paths, record.seq)
        if facts.gap and self.session in facts.gap.sessions:
            self.gaps[record.seq] = facts.gap
        self._note_steps(record)
        if self.is_open or not self.started:
            self._note_coverage(record)
        if self.started:
            self._note_changes(record)
            self.own_runs.feed(record, self.session)
            self.course.feed(record, self.session)
        if facts.review and self.started:
            self._review(record.seq, facts.review)
        if record.kind == Kind.SESSION_END and record.session == self.session:
            self.is_open = False

    def scopes_since(self, seq: int) -> Iterator[tuple[str, ...]]:
        """The scope in force at a record, and the last one: widening it clears a finding."""
        if self.task.scope is not None:
            yield self.task.scope
            return
        then = [pin for at, pin in self.pins if at < seq][-1:]
        for pin in (*then, *(pin for _, pin in self.pins[-1:])):
            yield pin.task.scope

    def is_listed(self, mark: Mark) -> bool:
        return mark.own or (mark.origin in PERSONAL and mark.seq in self.during)

    def _follow(self, record: Record) -> None:
        time = parse_time(record.ts)
        if not self.started:
            self.first_seq, self.turn_ends[0] = record.seq, record.seq
        self.agent, self.started = record.agent, self.started or time
        self.is_open = self._in_its_file = True
        if not (record.kind == Kind.SESSION_END and record.facts.synthetic):
            self.last_seen = time
        if record.model:
            self.models[record.model] = None
        self.task = record.facts.task or self.task
        if record.facts.interrupted:
            self.turn_ends[self.turns] = record.seq
        self.turns += record.kind == Kind.TURN_START and not record.facts.synthetic
        if record.facts.summary:
            self.tests.summed_up(record.facts.summary)
        if record.kind == Kind.TURN_END:
            self.turn_ends[self.turns] = record.seq
            self.tests.said(record.seq, record.facts.statements)

    def _note_steps(self, record: Record) -> None:
        """Other sessions' calls are kept too, as a finding may have to name one."""
        facts = record.facts
        if facts.call and record.session and (self.is_open or not self.started):
            # A long night repeats these texts thousands of times.
            self.steps[record.seq] = Step(
                record.seq,
                parse_time(record.ts),
                intern(record.session),
                intern(facts.call.tool),
                intern(record.action or ""),
                intern(record.preview or ""),
                self.turns,
                is_command=facts.call.shell,
                outside=facts.call.outside,
            )
        for step in filter(None, map(self.steps.get, facts.abandoned)):
            step.abandoned = True
        if facts.result and facts.result.call in self.steps:
            step = self.steps[facts.result.call]
            step.end, step.failed, step.tests = record.seq, facts.result.failed, facts.tests
            step.commits, step.actions = len(facts.commits), facts.actions
            if step.session == self.session and not step.failed:
                self.outside |= dict.fromkeys(step.outside, record.seq)
        if facts.checkpoint and self.is_open and record.session in (None, self.session):
            self.checkpoints.append((record.seq, parse_time(record.ts), facts.checkpoint))

    def _note_coverage(self, record: Record) -> None:
        for change in record.facts.changes:
            after, own = change.after, self.session in change.cause.sessions
            self.uncovered.pop(change.path, None)
            if change.reveals or (after and after.kind == EntryKind.IGNORED):
                if own and change.cause.origin != Origin.ROLLBACK:
                    self.uncovered[change.path] = (
                        "revealed" if change.reveals else "ignored",
                        record.seq,
                    )
            elif after and not after.restorable:
                self.uncovered[change.path] = (after.kind, record.seq if own else None)

    def _note_changes(self, record: Record) -> None:
        facts, seq = record.facts, record.seq
        if facts.changes or facts.guards:
            self.times[seq] = parse_time(record.ts)
            if self.is_open:
                self.during.add(seq)
        # After the session, only the files that it or its jobs touched are of interest.
        files = self.attribution.files
        changes = [
            c
            for c in facts.changes
            if self.is_open
            or c.path in files
            or c.source in files
            or self.session in c.cause.sessions
        ]
        self.attribution.apply(seq, changes, committed=bool(facts.commits))
        for guard in facts.guards:
            state = self.guards.setdefault(guard.path, GuardState(guard.before, guard.before))
            state.apply(guard, self.attribution.mark(seq, guard.path, guard.cause))
        runs = (*facts.tests, *facts.checks) if record.session == self.session else ()
        self.tests.ran(seq, (run for run in runs if run.writes_after))
        for change in changes:
            self._note_change(change)
        self.tests.ran(seq, (run for run in runs if not run.writes_after))
        if facts.commits and self.is_open and record.session in (None, self.session):
            self.tests.committed(seq, (commit.id for commit in facts.commits))

    def _note_change(self, change: Change) -> None:
        self._note_storage(change)
        before, after = (e.id if e and e.tracked else None for e in (change.before, change.after))
        if before == after or change.reveals:
            return
        for step in filter(None, map(self.steps.get, change.cause.calls)):
            step.paths.append(intern(change.path))
        if self.is_open and not change.rewords:
            cause = change.cause
            own = self.session in cause.sessions and cause.origin in (*UNCLAIMED, Origin.EDIT)
            self.tests.changed(change.path, before, after, by_agent=own)

    def _note_storage(self, change: Change) -> None:
        path, before, after = change.path, change.before, change.after
        if after and after.stored and self.unstored.get(path) == after.id:
            del self.unstored[path]
        elif any(side and not side.restorable for side in (before, after)):
            self.unstored.setdefault(path, before.id if before and before.stored else None)

    def _review(self, seq: int, review: Review) -> None:
        calls = {s.seq for s in self.steps.values() if s.seq in review.seqs or s.end in review.seqs}
        self.reviews.add(review, calls)
        if not (review.accepted and self.reviews.concerns(review)):
            return
        # Nobody can accept a record before it is written.
        earlier = {at for at in review.seqs if at < seq}
        self.accepted_codes |= {(at, code) for at in earlier for code in review.codes}
        self.accepted_seqs |= set() if review.paths or review.codes else earlier
        self.reviewed_to = seq if self.session in review.sessions else self.reviewed_to
        for path, guard in self.guards.items():
            if guard.mark and covers(review, guard.mark, calls, named=is_named(path, review.paths)):
                guard.settle()
