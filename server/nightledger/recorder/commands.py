"""Carry out what the command line and editors ask of the recorder."""

from typing import cast

from nightledger.errors import RefusedError
from nightledger.facts.intent import Intent
from nightledger.facts.window import OpenCall, cause_of
from nightledger.ledger.records import Cause, Origin
from nightledger.names import SETTINGS_FILE
from nightledger.recorder import file_actions, saves, sessions
from nightledger.recorder.journal import Journal
from nightledger.recorder.new_record import NewFacts
from nightledger.recorder.pins import review_covers
from nightledger.recorder.requests import Answer, RecorderCommand
from nightledger.system import processes
from nightledger.system.files import rewrite


def carry_out(journal: Journal, command: RecorderCommand, pid: int) -> Answer:
    if command.saving:
        saves.prepare(journal, command.saving)
    elif command.saved and not _calling_agent(journal, pid):
        saves.record(journal, command.saved)
    elif command.files and not _calling_agent(journal, pid):
        file_actions.record(journal, command.files)
    if command.saving or command.saved or command.files:
        return Answer(seq=journal.writer.head.seq)
    sessions.reap(journal)
    caller = _calling_agent(journal, pid)
    if caller and command.needs_person:
        raise RefusedError(
            f"`nightledger {command.needs_person}` needs a person, and this was run by an agent's "
            "tool call. Run it yourself, in your own terminal."
        )
    known = {} if caller else dict.fromkeys(command.wrote, Cause(origin=Origin.HUMAN))
    for path in command.reports:
        known[path] = (caller or Cause(origin="")).model_copy(update={"origin": Origin.GENERATED})
    if command.id not in journal.state.events:
        journal.observe(journal.window(known=known), wait_for_edits=True)
        _append(journal, command)
    turns = tuple(name for name, session in journal.state.running().items() if session.in_turn)
    return Answer(seq=journal.writer.head.seq, turns=turns, caller=caller)


def _append(journal: Journal, command: RecorderCommand) -> None:
    if command.settings:
        _rewrite_settings(journal, *map(bytes.fromhex, command.settings))
    for message in command.messages:
        journal.add_message(message, command.id)
    if draft := command.draft:
        facts = cast(NewFacts, dict(draft.facts))
        review = draft.facts.review
        changed_at = journal.state.settings_changed_at
        if review and review.accepted and review_covers(review, SETTINGS_FILE, changed_at):
            digest = journal.state.guards.get(SETTINGS_FILE)
            facts["pin"] = journal.finder.repin(
                journal.state, digest, by_person=True, accepted=True
            )
        journal.append(
            draft.kind, facts, session=draft.session, preview=draft.preview, event=command.id
        )


def _rewrite_settings(journal: Journal, old: bytes, new: bytes) -> None:
    """The recorder writes the file itself, so that no hook can see the change first."""
    if journal.finder.read_settings() not in (old, new):
        raise RefusedError(f"{SETTINGS_FILE} has just changed. Look at it, then try again.")
    rewrite(journal.project.settings_file, new)
    known = {SETTINGS_FILE: Cause(origin=Origin.HUMAN)}
    journal.observe(journal.window(known=known), thorough=True, wait_for_edits=True)


def _calling_agent(journal: Journal, pid: int) -> Cause | None:
    """The calls that the process may belong to: it descends from their agent, or from their job."""
    at_work = {n: s for n, s in journal.state.sessions.items() if s.calls or s.jobs}
    lineage = processes.ancestors(pid) if at_work else set()
    calls = []
    for name, session in at_work.items():
        seqs = [
            seq for seq, job in session.jobs.items() if any(p.pid in lineage for p in job.processes)
        ]
        if session.process and session.process.pid in lineage:
            seqs += [
                seq for seq, call in session.calls.items() if call.can_write and not call.edits
            ]
        calls += [OpenCall(seq, name, Intent()) for seq in seqs]
    return cause_of(Origin.SHELL, calls) if calls else None
