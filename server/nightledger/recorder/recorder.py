"""The one writer of a project's ledger. It works the same in a resident process and in a hook's."""

import contextlib
import functools
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pydantic_core import from_json

from nightledger.agents.events import Event, MalformedEventError, Moment, Reply
from nightledger.agents.registry import delivered
from nightledger.errors import NightledgerError, RefusedError, describe
from nightledger.ledger.files import ledger_files
from nightledger.ledger.keys import load_keys, signing_path
from nightledger.ledger.writer import is_written_elsewhere
from nightledger.policy.redaction import preview
from nightledger.recorder import client, sessions
from nightledger.recorder.apply_rules import RuleChecker
from nightledger.recorder.checkouts import NEW_CHAIN, begin_anew, is_new_checkout
from nightledger.recorder.chores import Judge, SizeKeeper
from nightledger.recorder.commands import carry_out
from nightledger.recorder.intake import Intake, Nudge, session_name, task_of
from nightledger.recorder.journal import Journal, Remembered
from nightledger.recorder.log import log_failure
from nightledger.recorder.new_worktree import Inheritance
from nightledger.recorder.replay_spool import fold_spool
from nightledger.recorder.requests import Answer, RecorderCommand
from nightledger.recorder.rule_files import RuleFiles
from nightledger.recorder.spool import Spilled, Spool
from nightledger.recorder.spool_entries import with_details
from nightledger.recorder.visits import Visits
from nightledger.recorder.wire import Request
from nightledger.system.files import signature_of
from nightledger.system.locks import BusyError, locked
from nightledger.system.project_root import tip_path
from nightledger.worktree import garbage
from nightledger.worktree.git import GitError
from nightledger.worktree.project import Project

PROBE_REPLY = "Nightledger received the probe"
_HOOK_LOCK_SECONDS = 4
_COMMAND_LOCK_SECONDS = 60
_LOCK_ROUNDS = 3
# For so long at a time, work that can wait keeps a hook from being heard.
_IDLE_SLICE_SECONDS, _COMMAND_SLICE_SECONDS = 0.01, 0.1


class Recorder:
    def __init__(self, root: Path, *, watch: bool = False, nudge: Nudge | None = None) -> None:
        self.project = Project.at(root)
        self.journal: Journal | None = None
        self.progress: Callable[[int], None] | None = None
        self.inheritance: Inheritance | None = None
        self._visits = Visits(self, functools.partial(Recorder, watch=watch, nudge=nudge))
        self._watch, self._nudge = watch, nudge
        self._intake: Intake | None = None
        self._remembered: Remembered | None = None
        self._judge, self._sizes = Judge(), SizeKeeper()
        self._send_early: Callable[[], None] | None = None
        # The event that has had its answer, and is not recorded yet.
        self._answered: str | None = None
        self._has_recorded = False
        self._spool = Spool(self.project)
        self._key_path, self._git_path = str(signing_path()), str(root / ".git")
        self._surroundings = self._look_around()

    def hook(self, request: Request, send: Callable[[bytes], None] | None = None) -> bytes:
        """Record an agent's event and give the reply. No failure loses the event silently.

        Where it is known early and much work remains, the reply goes to `send` first.
        """
        reply = self._hear(request, send)
        if self._answered == request.event:
            self._answered = None
            self.project.answered_early.unlink(missing_ok=True)
        return reply

    def answer_from_start(self, start: Request, send: Callable[[bytes], None]) -> None:
        """Let the agent go on while a command's long output is still coming.

        Its next hook waits until `hook` has recorded the whole, so the order is kept.
        """
        closed = json.dumps(from_json(start.payload, allow_partial=True)).encode()
        delivery = delivered(start.agent, closed)
        event = delivery.parse()
        if event and event.tool and not event.tool.edits and self._ends_a_call(event):
            self._answer_early(start, send, delivery.adapter.render(Reply()))

    def _hear(self, request: Request, send: Callable[[bytes], None] | None) -> bytes:
        try:
            delivery = delivered(request.agent, request.payload)
        except NightledgerError as error:
            return json.dumps({"systemMessage": f"Nightledger: {error}"}).encode()
        adapter, event, refusal = delivery.adapter, None, Reply()
        request = request._replace(agent=adapter.name)
        try:
            try:
                event = delivery.parse()
            except MalformedEventError as error:
                # The client passes on only the start of a payload that is over its limit.
                if error.moment and len(request.payload) > client.MAX_PAYLOAD_BYTES // 2:
                    refusal = self._checker_without_ledger().unread(error.moment)
                with self.writing(_HOOK_LOCK_SECONDS) as journal:
                    journal.note_gap(f"an event could not be read: {error}", events=1)
                refusal = _saying(f"Nightledger could not read this event: {error}", refusal)
            if event is None:
                return adapter.render(refusal)
            request = request._replace(agent=event.agent or request.agent)
            is_anew = self._begin_anew(event)
            nothing = adapter.render(Reply())
            self._send_early = send and functools.partial(
                self._answer_early, request, send, nothing
            )
            reply = self._visits.deliver(event, request)
            return adapter.render(_saying(f"Nightledger: {NEW_CHAIN}", reply) if is_anew else reply)
        except Exception as error:
            reason = preview(describe(error))
            log_failure(self.project, error)
            reply = self._spill(event, request, reason) or refusal
            return adapter.render(
                _saying(f"Nightledger could not record this step: {reason}", reply)
            )

    def record(self, event: Event, request: Request) -> Reply:
        """In this worktree's ledger."""
        with self.writing(_HOOK_LOCK_SECONDS) as journal:
            assert self._intake
            if event.moment is Moment.PROBE:
                return Reply(PROBE_REPLY)
            self._has_recorded = True
            send, self._send_early = self._send_early, None
            journal.finder.on_stored = send if self._ends_a_call(event) else None
            try:
                return self._intake.record(event, request)
            finally:
                journal.finder.on_stored = None

    def command(self, command: RecorderCommand, pid: int) -> Answer:
        try:
            with self.writing() as journal:
                is_from_editor = command.saving or command.saved or command.files
                if not is_from_editor:
                    self._judge.work(journal, _COMMAND_SLICE_SECONDS)
                    if journal.state.unjudged:
                        return Answer(judging=True)
                answer = carry_out(journal, command, pid)
                only_looks = not (is_from_editor or command.draft)
                return answer.model_copy(
                    update={"judging": only_looks and bool(journal.state.unjudged)}
                )
        except (NightledgerError, OSError) as error:
            return Answer(error=describe(error), refused=isinstance(error, RefusedError))

    def catch_up(self) -> bool:
        """Record what has happened with no event to announce it. False if that must wait."""
        is_at_work = self.journal and not self.journal.window().is_idle
        # The project may be about to go, or be a new checkout. Only an event can tell.
        if not (is_at_work or ledger_files(self.project.ledger)):
            return True
        try:
            # A recorder in a container may be at work on it. Only an event takes the ledger over.
            is_current = self.journal and self.journal.writer.is_current()
            if not is_current and is_written_elsewhere(self.project.ledger):
                return True
            with self.writing(0) as journal:
                sessions.reap(journal)
                window = journal.window()
                if not window.calls or journal.finder.hook_settings_changed(journal.state):
                    journal.observe(window, wait_for_edits=True)
        except BusyError:
            return False
        except Exception as error:
            log_failure(self.project, error)
        return True

    @property
    def has_chores(self) -> bool:
        journal = self.journal
        return bool(journal and (journal.state.unjudged or self._sizes.is_due(journal)))

    def do_chores(self, seconds: float = _IDLE_SLICE_SECONDS) -> None:
        """A little of the work that no hook should wait for."""
        try:
            with self.writing(_IDLE_SLICE_SECONDS) as journal:
                self._judge.work(journal, seconds)
                has_thinned = self._sizes.is_due(journal) and self._sizes.work(journal)
            if has_thinned:
                store, contents = self.project.store, journal.contents
                garbage.collect(store, contents, garbage.Liveness(store, contents))
        except BusyError:
            return
        except Exception as error:
            log_failure(self.project, error)

    @contextmanager
    def writing(self, patience: float = _COMMAND_LOCK_SECONDS) -> Iterator[Journal]:
        """Hold the store's lock, with the journal up to date."""
        surroundings = self._look_around()
        if surroundings != self._surroundings or not (
            self.journal and self.journal.writer.is_current()
        ):
            self._drop_journal()
            self._surroundings = surroundings
            self.project = Project.at(self.project.root) if self._remembered else self.project
        with self._lock(patience):
            try:
                journal = self._current_journal()
                self._fold_spool(journal)
                yield journal
            except RefusedError:
                raise
            except BaseException as error:
                # The observer may have seen what the ledger has not.
                self._drop_journal(keep_state=isinstance(error, OSError | GitError))
                raise

    def close(self) -> None:
        self._visits.close()
        if self._has_recorded and self.journal and self._sizes.is_due(self.journal):
            self.do_chores(0)
        if self.journal and self.project.folder.is_dir():
            self.journal.finder.observer.save_memo()
        self._drop_journal()

    def _ends_a_call(self, event: Event) -> bool:
        """The end of a call that was announced has nothing to say, so it may be answered early."""
        session = self.journal and self.journal.state.sessions.get(session_name(event.session))
        return bool(event.outcome and not event.outcome.job and session and session.calls)

    def _answer_early(self, request: Request, send: Callable[[bytes], None], reply: bytes) -> None:
        if self._answered == request.event:
            return
        if self._answered:
            self._spill(None, request._replace(event=self._answered), "it did not arrive whole")
        self.project.answered_early.touch()
        self._answered = request.event
        send(reply)

    def _lock(self, patience: float) -> contextlib.ExitStack:
        """While other hooks are taking their turns with it, it is worth waiting for longer."""
        held, tip = contextlib.ExitStack(), tip_path(self.project.root)
        for rounds_left in reversed(range(_LOCK_ROUNDS)):
            before = signature_of(tip)
            try:
                held.enter_context(locked(self.project.lock, patience))
                break
            except BusyError:
                if not rounds_left or signature_of(tip) == before:
                    raise
        return held

    def _begin_anew(self, event: Event) -> bool:
        """Shared hooks come with a clone, so no `init` tells that the old project has gone."""
        if self.journal or event.moment is not Moment.SESSION_START or event.continues:
            return False
        with locked(self.project.lock, _HOOK_LOCK_SECONDS):
            if is_new := is_new_checkout(self.project):
                begin_anew(self.project)
                self._remembered = None
        return is_new

    def _spill(self, event: Event | None, request: Request, reason: str) -> Reply | None:
        """Keep what can be kept of an event that was not recorded. The rules still hold for it."""
        spilled, reply = Spilled(reason=reason, event=request.event), None
        if event and event.moment is Moment.PROBE:
            return None
        if event:
            name, task = session_name(event.session), task_of(request)[0]
            known = {"moment": event.moment.name, "session": name, "agent": request.agent}
            spilled = spilled.model_copy(update=known | {"task": task, "closes": _closes(event)})
            try:
                checker = self._checker_without_ledger()
                checked = checker.check(event, task)
                reply = checked.reply
                spilled = with_details(spilled, event, self.project, checker, checked)
            except Exception as error:
                log_failure(self.project, error)
        self._spool.add(spilled)
        return reply

    def _checker_without_ledger(self) -> RuleChecker:
        """Who has changed the files since the last pin cannot be told, so they only add to it."""
        files = RuleFiles(self.project)
        pin = files.last_recorded() or (self._remembered.state.pin if self._remembered else None)
        if pin and any(it.offered is not None for it in (pin, *pin.included.values())):
            return RuleChecker(self.project, [pin])
        return RuleChecker(self.project, [pin, files.on_disk()] if pin else [files.on_disk()])

    def _current_journal(self) -> Journal:
        if self.journal is None or not self.journal.writer.is_current():
            self._drop_journal()
            self.journal = Journal(
                self.project, load_keys(), watch=self._watch, remembered=self._remembered
            )
            self._intake = None
            self.journal.begin(self.progress, self.inheritance)
            self._intake, self._surroundings = (
                Intake(self.journal, self._nudge),
                self._look_around(),
            )
        return self.journal

    def _drop_journal(self, *, keep_state: bool = False) -> None:
        """With `keep_state`, the next one need not replay the ledger unless that has changed."""
        journal, self.journal = self.journal, None
        if journal:
            has_begun = self._intake is not None
            head = journal.writer.head if keep_state and has_begun else None
            self._remembered = Remembered(journal.state, head)
            with contextlib.suppress(OSError):
                journal.close()

    def _fold_spool(self, journal: Journal) -> None:
        spilled, paths = self._spool.read()
        if missing := [event for event in spilled if event.event not in journal.state.events]:
            fold_spool(journal, missing)
        self._spool.clear(paths)

    def _look_around(self) -> object:
        """What makes the journal out of date when it changes: the key, and having a repository."""
        return signature_of(self._key_path), os.path.exists(self._git_path)


def _saying(message: str, reply: Reply) -> Reply:
    return replace(reply, message="\n".join(filter(None, (message, reply.message))))


def _closes(event: Event) -> tuple[str, ...]:
    has_ended = event.tool and event.moment is Moment.AFTER_CALL
    ids = (event.tool.id,) if event.tool and has_ended else event.settled_calls
    return tuple(call[:100] for call in ids if call)
