"""Lists drawn from the ledger: its sessions, and the records of one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from nightledger.ledger.records import Kind, any_tracked
from nightledger.ledger.times import parse_time
from nightledger.report.as_json import Json, time_json
from nightledger.report.catalogue import Catalogue, date_and_time
from nightledger.report.document import Document, Paragraph, Table, span
from nightledger.store.store import Store


@dataclass
class SessionSummary:
    """`paths` has every file that it changed at some time, even if that was put back."""

    id: str
    agent: str
    started: datetime
    last_seen: datetime
    model: str | None = None
    goal: str | None = None
    calls: int = 0
    ended: bool = False
    paths: set[str] = field(default_factory=set)


def list_sessions(store: Store) -> list[SessionSummary]:
    found: dict[str, SessionSummary] = {}
    goal = None
    for record in store.records():
        facts = record.facts
        goal = facts.pin.task.goal if facts.pin else goal
        if record.session and record.agent:
            time = parse_time(record.ts)
            summary = found.setdefault(
                record.session, SessionSummary(record.session, record.agent, time, time, goal=goal)
            )
            summary.ended = record.kind == Kind.SESSION_END
            summary.last_seen = summary.last_seen if facts.synthetic and summary.ended else time
            summary.model = record.model or summary.model
            summary.goal = (facts.task and facts.task.goal) or summary.goal
            summary.calls += record.kind == Kind.CALL_START
        for change in facts.changes:
            if any_tracked(change.before, change.after):
                for name in found.keys() & change.cause.sessions:
                    found[name].paths.add(change.path)
    return list(found.values())


def sessions_json(sessions: Sequence[SessionSummary]) -> Json:
    return {
        "sessions": [
            {
                "session": summary.id,
                "agent": summary.agent,
                "model": summary.model,
                "goal": summary.goal,
                "started": time_json(summary.started),
                "last_seen": time_json(summary.last_seen),
                "running": not summary.ended,
                "calls": summary.calls,
                "files": len(summary.paths),
            }
            for summary in sessions
        ]
    }


def sessions_document(sessions: Sequence[SessionSummary]) -> Document:
    if not sessions:
        return [Paragraph(span("No session has been recorded here yet."))]
    ids = [summary.id for summary in sessions]
    length = next(n for n in range(8, 101) if len({name[:n] for name in ids}) == len(ids))
    rows = [
        (
            summary.id[:length],
            date_and_time(summary.started),
            Catalogue().duration((summary.last_seen - summary.started).total_seconds())
            + ("" if summary.ended else ", not ended"),
            summary.agent,
            summary.calls,
            len(summary.paths),
            summary.goal or "",
        )
        for summary in sessions
    ]
    header = ("Session", "Started", "Duration", "Agent", "Calls", "Files", "Goal")
    return [Table([[span(cell) for cell in row] for row in rows], header)]
