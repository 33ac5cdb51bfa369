"""What the recorder must know to go on. It is a fold over the records, so a restart loses none."""

from collections import deque
from dataclasses import dataclass, field

from nightledger.ledger.actions import EarlierWork
from nightledger.ledger.records import (
    UNCLAIMED,
    AssumedReformat,
    Cause,
    Commit,
    Hit,
    Job,
    Kind,
    Origin,
    Pin,
    Process,
    Record,
    Restore,
    Task,
    ToolCall,
    Tree,
)
from nightledger.ledger.testing import Statement
from nightledger.ledger.times import parse_time
from nightledger.names import SETTINGS_FILE

_RECENT_EVENTS = 256
_CALL_KINDS = (Kind.CALL_START, Kind.CALL_END)


@dataclass
class OpenSession:
    """`tail` has the background causes since the last call: idle, if the turn was interrupted.

    `provisional` has, for a call that is still open, the causes that credit it for a change that
    another call may have made, each with that other cause.

    `start_is_due` while the agent's own word of the start may still come. `began` has the time of
    each call of this turn, and `statements` those of a reply that came before the turn's end.
    """

    agent: str | None
    last_seen: float = 0
    model: str | None = None
    task: Task | None = None
    earlier: EarlierWork | None = None
    process: Process | None = None
    steady: bool = False
    in_turn: bool = False
    nudged: bool = False
    ended: bool = False
    start_is_due: bool = False
    statements: tuple[Statement, ...] = ()
    subagents: set[str] = field(default_factory=set)
    began: dict[int, float] = field(default_factory=dict)
    calls: dict[int, ToolCall] = field(default_factory=dict)
    jobs: dict[int, Job] = field(default_factory=dict)
    edited: set[str] = field(default_factory=set)
    claimed: set[str] = field(default_factory=set)
    # Of those, the files that it created, and those with a shell change that has no reason yet.
    created: set[str] = field(default_factory=set)
    undisclosed: set[str] = field(default_factory=set)
    commits: list[Commit] = field(default_factory=list)
    tail: list[tuple[int, Cause]] = field(default_factory=list)
    provisional: dict[int, list[tuple[int, Cause, Cause]]] = field(default_factory=dict)


@dataclass
class RecorderState:
    tree: Tree = field(default_factory=dict)
    guards: dict[str, str] = field(default_factory=dict)
    pin: Pin | None = None
    agents: tuple[str, ...] = ()
    reflog: str | None = None
    sessions: dict[str, OpenSession] = field(default_factory=dict)
    file_has_session: bool = False
    last_time: float = 0
    events: deque[str] = field(default_factory=lambda: deque(maxlen=_RECENT_EVENTS))
    # A rollback that has been announced, with the files that it has not been seen to write yet.
    restoring: dict[str, tuple[Restore, Cause]] = field(default_factory=dict)
    settings_changed_at: int | None = None
    unjudged: list[AssumedReformat] = field(default_factory=list)
    # For each record that changed the settings, the pin before it, in case its cause is amended.
    pins_before: dict[int, Pin] = field(default_factory=dict)
    # For each file of rules, the record of its last change, and its pin before that.
    rule_file_changes: dict[str, tuple[int, Pin | None]] = field(default_factory=dict)
    # The latest events that ran into a rule, which must get the same answer if they come again.
    hits: deque[tuple[str, tuple[Hit, ...]]] = field(
        default_factory=lambda: deque(maxlen=_RECENT_EVENTS)
    )
    # For each topic of the latest events, the route by which it last came, and when.
    routes: dict[str, tuple[str | None, float]] = field(default_factory=dict)

    def running(self) -> dict[str, OpenSession]:
        return {name: session for name, session in self.sessions.items() if not session.ended}

    def apply(self, record: Record) -> None:
        facts = record.facts
        self.last_time = parse_time(record.ts).timestamp()
        if record.event:
            self.events.append(record.event)
        for topic in filter(None, map(record.digests.get, ("topic", "new_topic"))):
            self.routes.pop(topic, None)
            self.routes[topic] = (facts.route, self.last_time)
            if len(self.routes) > _RECENT_EVENTS:
                del self.routes[next(iter(self.routes))]
        if facts.opening:
            self.guards, self.file_has_session = dict(facts.opening.guards), False
        if record.event and facts.hits:
            self.hits.append((record.event, facts.hits))
        if self.pin and any(guard.path == SETTINGS_FILE for guard in facts.guards):
            self.pins_before[record.seq] = self.pin
        if facts.pin:
            before = self.pin.included if self.pin else {}
            for name in {guard.path for guard in facts.guards} & {*before, *facts.pin.included}:
                self.rule_file_changes[name] = (record.seq, before.get(name))
            self.pin = facts.pin
        self.reflog = facts.reflog or self.reflog
        if facts.opening or facts.judged:
            self.unjudged = []
        self.unjudged += (
            it.model_copy(update={"seq": it.seq or record.seq}) for it in facts.unjudged
        )
        if facts.agents is not None:
            self.agents = facts.agents
        if record.session and record.agent:
            self._apply_to_session(record, record.session, record.agent)
        self._apply_changes(record)
        # Events that were lost may have been calls, so the turn went on until here at least.
        for name in facts.gap.sessions if facts.gap else ():
            if name in self.sessions:
                self.sessions[name].tail = []
        for session in self.sessions.values():
            for seq in (*facts.abandoned, *([facts.result.call] if facts.result else ())):
                session.calls.pop(seq, None)
                session.provisional.pop(seq, None)
            for seq in facts.jobs_ended:
                session.jobs.pop(seq, None)
            if facts.review and not (facts.review.accepted or facts.review.seqs):
                session.undisclosed.difference_update(facts.review.paths)
        if facts.rollback:
            cause = facts.rollback.cause
            self.restoring = {restore.path: (restore, cause) for restore in facts.rollback.restores}
        elif record.kind == Kind.TURN_START:
            self.restoring = {}

    def _apply_to_session(self, record: Record, name: str, agent: str) -> None:
        facts = record.facts
        session = self.sessions.setdefault(name, OpenSession(agent))
        self.file_has_session = True
        session.last_seen, session.model = self.last_time, record.model or session.model
        session.ended = record.kind == Kind.SESSION_END
        session.task = facts.task or session.task
        session.earlier = session.earlier or facts.earlier
        if facts.process:
            session.steady, session.process = facts.process == session.process, facts.process
        if record.kind in (Kind.TURN_END, Kind.SESSION_END):
            session.in_turn = session.nudged = facts.nudged
            session.start_is_due, session.statements, session.began = False, (), {}
        elif record.kind == Kind.TURN_START or (record.kind in _CALL_KINDS and not record.subagent):
            session.in_turn = True
        elif facts.interrupted:
            session.in_turn = False
        # Compacting, and the helpers that run between turns, do not show that a turn went on.
        if record.kind not in (Kind.OBSERVED, Kind.SUBAGENT_START, Kind.SUBAGENT_END):
            session.tail = []
        if record.kind == Kind.SESSION_START:
            session.start_is_due = facts.synthetic
        elif record.kind in (Kind.REPLY, Kind.TURN_START):
            session.statements = facts.statements
        if record.subagent:
            session.subagents.add(record.subagent)
        if facts.call:
            session.calls[record.seq], session.began[record.seq] = facts.call, self.last_time
            session.claimed.update(facts.call.writes or () if facts.call.edits else ())
        if facts.job:
            session.jobs[facts.job.call] = facts.job

    def _apply_changes(self, record: Record) -> None:
        causes: dict[tuple[str, tuple[int, ...], tuple[str, ...]], Cause] = {}
        for change in record.facts.changes:
            if change.after is None:
                self.tree.pop(change.path, None)
            else:
                self.tree[change.path] = change.after
            self.restoring.pop(change.path, None)
            for cause in (change.cause, *(hunk.cause for hunk in change.hunks if hunk.cause)):
                causes[cause.origin, cause.calls, cause.sessions] = cause
                if cause.origin != Origin.VCS:
                    for session in self._named(cause):
                        session.edited.add(change.path)
                        if change.before is None and change.source is None:
                            session.created.add(change.path)
                        if cause.origin in UNCLAIMED:
                            session.undisclosed.add(change.path)
        for guard in record.facts.guards:
            if guard.after is None:
                self.guards.pop(guard.path, None)
            else:
                self.guards[guard.path] = guard.after
            if guard.path == SETTINGS_FILE:
                self.settings_changed_at = record.seq
            causes[guard.cause.origin, guard.cause.calls, guard.cause.sessions] = guard.cause
        for cause in causes.values():
            self._note_cause(record, cause)
        for session in self.sessions.values() if record.facts.commits else ():
            if session.calls or session.in_turn or session.jobs:
                session.commits += record.facts.commits

    def _note_cause(self, record: Record, cause: Cause) -> None:
        closing = record.facts.result.call if record.facts.result else None
        for session in self._named(cause):
            if not cause.calls and cause.origin != Origin.ROLLBACK:
                session.tail.append((record.seq, cause))
            elif (
                closing
                and cause.calls
                and closing not in cause.calls
                and cause.origin not in UNCLAIMED
            ):
                rival = Cause(
                    origin=Origin.SHELL, calls=(closing,), sessions=(record.session or "",)
                )
                session.provisional.setdefault(cause.calls[0], []).append(
                    (record.seq, cause, rival)
                )

    def _named(self, cause: Cause) -> list[OpenSession]:
        return [self.sessions[name] for name in cause.sessions if name in self.sessions]
