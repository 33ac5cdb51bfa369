"""The recorder as hooks call it: from an agent's payload to the reply."""

import functools
import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from pydantic_core import from_json

from nightledger.agents.events import Event, MalformedEventError, Moment, Reply
from nightledger.agents.registry import delivered
from nightledger.errors import NightledgerError, describe
from nightledger.policy.redaction import preview
from nightledger.recorder import client
from nightledger.recorder.apply_rules import RuleChecker
from nightledger.recorder.checkouts import NEW_CHAIN, begin_anew, is_new_checkout
from nightledger.recorder.intake import Intake, Nudge, session_name, task_of
from nightledger.recorder.log import log_failure
from nightledger.recorder.recorder import Recorder
from nightledger.recorder.rule_files import RuleFiles
from nightledger.recorder.spool import Spilled
from nightledger.recorder.spool_entries import with_details
from nightledger.recorder.visits import Visits
from nightledger.recorder.wire import PROBE_REPLY, Request
from nightledger.system.locks import locked

_HOOK_LOCK_SECONDS = 4


class HookRecorder(Recorder):
    def __init__(self, root: Path, *, watch: bool = False, nudge: Nudge | None = None) -> None:
        super().__init__(root, watch=watch)
        self._visits = Visits(self, functools.partial(HookRecorder, watch=watch, nudge=nudge))
        self._nudge = nudge
        self._intake: Intake | None = None
        self._send_early: Callable[[], None] | None = None
        # The event that has had its answer, and is not recorded yet.
        self._answered: str | None = None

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
            if event.moment is Moment.PROBE:
                return Reply(PROBE_REPLY)
            if self._intake is None or self._intake.journal is not journal:
                self._intake = Intake(journal, self._nudge)
            send, self._send_early = self._send_early, None
            journal.finder.on_stored = send if self._ends_a_call(event) else None
            try:
                return self._intake.record(event, request)
            finally:
                journal.finder.on_stored = None

    def close(self) -> None:
        self._visits.close()
        if self._intake and self.journal and self._sizes.is_due(self.journal):
            self.do_chores(0)
        super().close()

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


def _saying(message: str, reply: Reply) -> Reply:
    return replace(reply, message="\n".join(filter(None, (message, reply.message))))


def _closes(event: Event) -> tuple[str, ...]:
    has_ended = event.tool and event.moment is Moment.AFTER_CALL
    ids = (event.tool.id,) if event.tool and has_ended else event.settled_calls
    return tuple(call[:100] for call in ids if call)
