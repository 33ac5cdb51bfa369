"""Record the course of sessions: their starts and ends, their turns and their background jobs."""

import time
from collections.abc import Collection, Iterable

from nightledger.audit.run_course import CRASH
from nightledger.ledger.records import Amendment, Cause, Job, Kind, Origin, Process, Task
from nightledger.names import SETTINGS_FILE
from nightledger.recorder import pins
from nightledger.recorder.itinerary import is_host
from nightledger.recorder.journal import Journal
from nightledger.recorder.new_record import NewFacts, NewFields
from nightledger.recorder.state import OpenSession
from nightledger.system import processes
from nightledger.worktree.earlier_work import earlier_work

# A session that says nothing for this long no longer keeps its ledger file open.
_STALE_SECONDS = 12 * 3600


def start(
    journal: Journal, name: str, task: Task | None, fields: NewFields, facts: NewFacts
) -> None:
    """Record a session's start. If no other is running, it gets a new file."""
    state = journal.state
    busy = [s for s in state.running().values() if time.time() - s.last_seen < _STALE_SECONDS]
    if name not in state.sessions and state.file_has_session and not busy:
        journal.open_file()
        state.sessions = {}
    facts = facts | {"task": task, "checkpoint": "session start"}
    if name not in state.sessions:
        facts["earlier"] = earlier_work(journal.project)
    journal.append(Kind.SESSION_START, facts, **fields)


def settle(journal: Journal, name: str) -> NewFacts:
    """Look at the worktree where a new turn or the end finds a session, and close its last turn.

    A turn that is still open here was interrupted. It ended with its last call, so what has
    happened since was no part of it, and the records that said so are amended.
    """
    session = journal.state.sessions[name]
    amendments = [
        Amendment(seq=seq, was=cause, now=_without(cause, name)) for seq, cause in session.tail
    ]
    changed_at = journal.state.settings_changed_at
    journal.observe(journal.window(over=name), thorough=True)
    if not session.in_turn:
        return abandon(session, ())
    facts: NewFacts = abandon(session, session.calls) | {"interrupted": True}
    facts["amendments"] = (*facts["amendments"], *amendments)
    state, idle = journal.state, {a.seq for a in amendments if a.now.origin == Origin.IDLE}
    if changed_at in idle and (edits := idle & state.pins_before.keys()):
        # Only the person's edit takes effect, not what an agent had put into the file before.
        facts["pin"] = pins.next_pin(
            state.pins_before[min(edits)],
            journal.finder.read_settings(),
            state.guards.get(SETTINGS_FILE),
            by_person=True,
        )
    return facts


def abandon(session: OpenSession, calls: Iterable[int]) -> NewFacts:
    """Close calls that never ran to an end. What they were credited with goes to their rivals."""
    seqs = tuple(calls)
    amendments = [
        Amendment(seq=seq, was=was, now=now)
        for call in seqs
        for seq, was, now in session.provisional.get(call, ())
    ]
    return {"abandoned": seqs, "amendments": amendments}


def end(journal: Journal, name: str, fields: NewFields, facts: NewFacts) -> None:
    session = journal.state.sessions[name]
    facts = facts | settle(journal, name)
    facts |= {"abandoned": tuple(session.calls), "jobs_ended": finished_jobs(session, None, ())}
    journal.append(Kind.SESSION_END, facts, **fields)


def finished_jobs(
    session: OpenSession, named: Collection[str] | None, running: Collection[str] | None
) -> list[int]:
    """The ended jobs that the agent is done with, by naming them or by not listing them."""
    return [
        seq
        for seq, job in session.jobs.items()
        if (
            job.id is None
            or job.id in (named or ())
            or (running is not None and not _listed(job, running))
        )
        and not any(map(_is_alive, job.processes))
    ]


def reap(journal: Journal) -> None:
    """Record what has ended without an event: jobs, and sessions whose agent has died."""
    for name, session in journal.state.running().items():
        if has_died(session):
            failure = CRASH if session.in_turn and is_host(journal.project, name) else None
            facts: NewFacts = {"synthetic": True, "failure": failure}
            end(journal, name, {"session": name, "agent": session.agent}, facts)
    jobs = [seq for s in journal.state.sessions.values() for seq in ended_jobs(s)]
    if jobs:
        journal.append(Kind.OBSERVED, journal.look(journal.window()) | {"jobs_ended": jobs})


def ended_jobs(session: OpenSession) -> list[int]:
    """The jobs whose processes are known and all gone."""
    return [
        seq
        for seq, job in session.jobs.items()
        if job.processes and not any(map(_is_alive, job.processes))
    ]


def has_died(session: OpenSession) -> bool:
    # A process that was seen only once may have been a wrapper that lives for one hook.
    process = session.process if session.steady and not session.ended else None
    return process is not None and not _is_alive(process)


def _listed(job: Job, running: Collection[str]) -> bool:
    # An entry whose id could not be read may be any job.
    return job.id in running or "" in running


def _is_alive(process: Process) -> bool:
    return processes.is_alive((process.pid, process.started))


def _without(cause: Cause, name: str) -> Cause:
    others = tuple(session for session in cause.sessions if session != name)
    return Cause(origin=cause.origin if others else Origin.IDLE, sessions=others)
