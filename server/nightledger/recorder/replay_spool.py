"""Bring the spool's events into the ledger."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from nightledger.agents.events import Moment
from nightledger.ledger.records import Hit, Kind, ToolCall
from nightledger.recorder import sessions
from nightledger.recorder.apply_rules import is_refusal
from nightledger.recorder.journal import Journal
from nightledger.recorder.new_record import NewFacts
from nightledger.recorder.spool import Spilled, gap_for
from nightledger.recorder.spool_entries import hits_of
from nightledger.recorder.state import OpenSession


def fold_spool(journal: Journal, spilled: list[Spilled]) -> None:
    """Record events that arrive late. What changed meanwhile cannot be tied to a call."""
    gap = gap_for(spilled, list(journal.state.running()))
    last = {event.session: event for event in spilled if event.session}
    for name, event in last.items():
        if name not in journal.state.running():
            task = next((e.task for e in spilled if e.session == name and e.task), None)
            sessions.start(
                journal,
                name,
                task,
                {"session": name, "agent": event.agent},
                {"synthetic": True},
            )
    window = journal.window()
    window = replace(window, turns=tuple(dict.fromkeys((*window.turns, *gap.sessions))))
    late: NewFacts = {"gap": gap, "abandoned": _calls_over(spilled, journal.state.sessions)}
    journal.append(Kind.GAP, journal.look(window, thorough=True) | late)
    for event in spilled:
        if hits := hits_of(event):
            _record_hits(journal, event, hits)
        if event.message:
            journal.add_message(event.message)
    for name, event in last.items():
        kinds = {Moment.TURN_END.name: Kind.TURN_END, Moment.SESSION_END.name: Kind.SESSION_END}
        session = journal.state.sessions[name]
        if kind := kinds.get(event.moment or ""):
            facts: NewFacts = {"synthetic": True, "abandoned": tuple(session.calls)}
            journal.append(kind, facts, session=name, agent=event.agent)
        elif not session.in_turn and _shows_a_turn(event):
            journal.append(Kind.TURN_START, {"synthetic": True}, session=name, agent=event.agent)


def _record_hits(journal: Journal, event: Spilled, hits: tuple[Hit, ...]) -> None:
    facts: NewFacts = {"hits": hits, "synthetic": True}
    kind, shown = Kind.OBSERVED, None
    if event.moment == Moment.BEFORE_CALL.name:
        tool, _, shown = (event.preview or "").partition(": ")
        kind, facts["call"] = Kind.CALL_START, ToolCall(id=event.event or "", tool=tool)
        facts["abandoned"] = (journal.writer.head.seq + 1,)
    journal.append(
        kind, facts, session=event.session, agent=event.agent, preview=shown, event=event.event
    )


def _shows_a_turn(event: Spilled) -> bool:
    was_refused = event.moment == Moment.PROMPT.name and is_refusal(hits_of(event))
    return event.moment != Moment.SESSION_START.name and not was_refused


def _calls_over(events: Sequence[Spilled], sessions: Mapping[str, OpenSession]) -> list[int]:
    """The open calls that these events closed. One that stayed open would hide its file."""
    closed = {(event.session, call) for event in events for call in event.closes}
    may_be_any = any(event.session is None for event in events)
    return [
        seq
        for name, session in sessions.items()
        for seq, call in session.calls.items()
        if (name, call.id) in closed or (may_be_any and call.edits)
    ]
