"""Turn an agent's events into records."""

import re
import zlib
from collections.abc import Callable
from dataclasses import replace

from nightledger.agents.events import Event, Moment, Reply
from nightledger.ledger.records import Kind, Process, Role, Task
from nightledger.policy.globs import glob_problem
from nightledger.policy.redaction import name_preview, preview, redact
from nightledger.recorder import duplicates, sessions
from nightledger.recorder.apply_rules import RuleResult, is_refusal
from nightledger.recorder.calls import Calls
from nightledger.recorder.closing_message import record_closing_message
from nightledger.recorder.declarations import take_declarations
from nightledger.recorder.journal import Journal
from nightledger.recorder.new_record import NewFacts, NewFields
from nightledger.recorder.wire import Request
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import plain
from nightledger.report.notices import pin_notices
from nightledger.system import processes
from nightledger.worktree.project import Project

# Given a session and the facts of its turn's end: why the agent should go back to work, if at all.
Nudge = Callable[[Project, str, NewFacts], str | None]

_CALL_MOMENTS = (Moment.BEFORE_CALL, Moment.AFTER_CALL, Moment.CALLS_SETTLED)
_SUBAGENT_KINDS = {
    Moment.SUBAGENT_START: Kind.SUBAGENT_START,
    Moment.SUBAGENT_END: Kind.SUBAGENT_END,
}


def session_name(raw: str) -> str:
    """Ids are typed on command lines and shown everywhere, so they are kept plain, yet distinct."""
    plain_id = re.sub(r"[^\w.:@-]", "_", raw[:100], flags=re.ASCII)
    if plain_id == raw:
        return raw
    return f"{plain_id[:91]}-{zlib.crc32(raw.encode(errors='surrogatepass')):08x}"


def task_of(request: Request) -> tuple[Task | None, str | None]:
    """The goal and scope from the agent's environment, and what is wrong with them."""
    separator = r"[,\n]" if re.search(r"[,\n]", request.scope) else r"[\s:;]"
    globs = tuple(glob.strip() for glob in re.split(separator, request.scope) if glob.strip())
    problems = [f"the glob {glob!r} {problem}" for glob in globs if (problem := glob_problem(glob))]
    goal, scope = redact(request.goal) or None, None if problems else globs or None
    task = Task(goal=goal, scope=scope) if goal or scope else None
    return task, f"NIGHTLEDGER_SCOPE is not used: {problems[0]}." if problems else None


def _unjudged(event: Event) -> NewFacts:
    return {"statements": (), "assertions": ()} if event.judged_elsewhere else {}


class Intake:
    def __init__(self, journal: Journal, nudge: Nudge | None) -> None:
        self.journal, self._nudge = journal, nudge
        self._calls = Calls(journal)
        self._last_digest = ""

    def record(self, event: Event, request: Request) -> Reply:
        journal = self.journal
        if (in_context := self._in_context(event)) is None:
            return Reply()
        event = in_context
        digest, previous = journal.writer.keys.digest(request.payload), self._last_digest
        self._last_digest = digest
        # A hook that got no answer sends its event again, and one may be installed twice.
        if request.event in journal.state.events or (event.tool and digest == previous):
            return self._answer_again(event, request)
        topic = duplicates.topic(journal.writer.keys, event)
        if self._is_duplicate(event, topic):
            reply = self._answer_again(event, request)
            return reply if reply.refusal else replace(reply, message=None, context=None)
        fields: NewFields = {
            "session": event.session,
            "agent": request.agent,
            "model": event.model and name_preview(event.model),
            "subagent": event.subagent,
            "event": request.event,
            "digests": {"payload": digest, "topic": topic},
        }
        if event.moment is Moment.SETTINGS_CHANGE:
            return self._settings_change()
        if event.moment not in _CALL_MOMENTS:
            sessions.reap(journal)
        known = journal.state.sessions.get(event.session)
        facts = self._process_facts(event, request) | {"route": event.route}
        facts["failure"] = event.failure and preview(event.failure)
        pin = journal.state.pin
        if known is None and event.moment is not Moment.SESSION_START:
            if event.moment is not Moment.AFTER_CALL:
                journal.observe(journal.window(), thorough=True)
            identity: NewFields = {"session": event.session, "agent": request.agent}
            sessions.start(
                journal, event.session, task_of(request)[0], identity, {"synthetic": True}
            )
        reply = self._dispatch(event, request, fields, facts)
        starts = event.moment is Moment.SESSION_START
        notices = [task_of(request)[1] if starts else None]
        if journal.state.pin and (starts or journal.state.pin != pin):
            notices += map(plain, pin_notices(journal.state.pin, Catalogue()))
        said = [f"Nightledger: {notice}" for notice in notices if notice]
        return replace(reply, message=" ".join(filter(None, (*said, reply.message))) or None)

    def _in_context(self, event: Event) -> Event | None:
        """Put right what the payload alone could not tell. None for an event of no interest."""
        known = self.journal.state.sessions
        name, subagent = (
            session_name(event.session),
            event.subagent and session_name(event.subagent),
        )
        parents = (it for it, session in known.items() if name in session.subagents)
        if name not in known and (parent := next(parents, None)):
            # A subagent with a session id of its own. Its turns are no turns of its parent's.
            if event.moment not in (*_CALL_MOMENTS, *_SUBAGENT_KINDS):
                return None
            name, subagent = parent, subagent or name
        # Some agents hand the nudge back as a prompt.
        is_nudge = event.moment is Moment.PROMPT and name in known and known[name].nudged
        continues = event.continues or (is_nudge and Catalogue().text("nudge.intro") in event.text)
        return replace(event, session=name, subagent=subagent, continues=continues)

    def _is_duplicate(self, event: Event, topic: str) -> bool:
        state = self.journal.state
        if duplicates.repeats_open_call(state.sessions.get(event.session), event):
            return True
        return duplicates.came_by_another_route(state, event, topic)

    def _answer_again(self, event: Event, request: Request) -> Reply:
        state, checker = self.journal.state, self.journal.rule_checker()
        session = state.sessions.get(event.session)
        checked = checker.check_again(event, session.task if session else None)
        recorded = dict(state.hits).get(request.event, ())
        if is_refusal(recorded) and not checked.refused:
            return checker.reply(event, recorded, {})
        return checked.reply

    def _dispatch(
        self, event: Event, request: Request, fields: NewFields, facts: NewFacts
    ) -> Reply:
        journal, name = self.journal, event.session
        match event.moment:
            case Moment.SESSION_START:
                self._session_start(event, request, fields, facts)
            case Moment.PROMPT:
                return self._prompt(event, fields, facts).reply
            case Moment.BEFORE_CALL:
                self._settle(event, {"session": name, "agent": request.agent})
                return self._calls.before(event, fields, facts).reply
            case Moment.AFTER_CALL:
                facts["jobs_ended"] = self._finished_jobs(event) if event.finished_jobs else ()
                checked = self._calls.after(event, fields, facts, request.pid)
                self._record_declarations()
                return Reply(checked.reply.message)
            case Moment.CALLS_SETTLED:
                self._settle(event, fields)
            case Moment.REPLY:
                self._reply(event, fields, facts)
            case Moment.TURN_END:
                send_back = self._turn_end(event, fields, facts, request.pid)
                return Reply(refusal=send_back, moment=event.moment)
            case Moment.SESSION_END:
                sessions.end(journal, name, fields, facts)
            case Moment.SUBAGENT_START | Moment.SUBAGENT_END:
                journal.append(_SUBAGENT_KINDS[event.moment], facts, **fields)
        return Reply()

    def _record_declarations(self) -> None:
        for review in take_declarations(self.journal.project):
            self.journal.append(Kind.REVIEW, {"review": review})

    def _settle(self, event: Event, fields: NewFields) -> None:
        journal, session = self.journal, self.journal.state.sessions[event.session]
        if over := [seq for seq, call in session.calls.items() if call.id in event.settled_calls]:
            journal.observe(journal.window())
            journal.append(Kind.OBSERVED, sessions.abandon(session, over), **fields)

    def _settings_change(self) -> Reply:
        """An agent that loads settings without the hooks may never look at the file again."""
        journal = self.journal
        if journal.finder.hook_settings_changed(journal.state):
            found = journal.look(journal.window(), wait_for_edits=True)
            journal.append(Kind.OBSERVED, found)
            if any(guard.restored for guard in found.get("guards", ())):
                return Reply(
                    refusal="Nightledger's hooks stay. `nightledger uninstall` removes them."
                )
        return Reply()

    def _session_start(
        self, event: Event, request: Request, fields: NewFields, facts: NewFacts
    ) -> None:
        journal = self.journal
        session = journal.state.sessions.get(event.session)
        if session and (event.continues or session.start_is_due):
            journal.append(Kind.OBSERVED, facts, **fields)
            return
        if session and session.in_turn:
            closing = sessions.settle(journal, event.session) | {"synthetic": True}
            journal.append(Kind.TURN_END, closing, session=event.session, agent=request.agent)
        else:
            journal.observe(journal.window(), thorough=True)
        sessions.start(journal, event.session, task_of(request)[0], fields, facts)

    def _prompt(self, event: Event, fields: NewFields, facts: NewFacts) -> RuleResult:
        journal = self.journal
        if event.continues:
            journal.observe(journal.window(), wait_for_edits=True)
        else:
            facts |= sessions.settle(journal, event.session)
        facts |= {"synthetic": event.continues, "jobs_ended": self._finished_jobs(event)}
        facts |= self._calls.checks.after_notice(event)
        fields["digests"] |= journal.texts(facts).keep(
            Role.PROMPT, event.text, fields["event"] or ""
        )
        checked = journal.rule_checker(facts).check(event, None)
        kind = Kind.PROMPT_REFUSED if checked.refused else Kind.TURN_START
        journal.append(kind, facts | {"hits": checked.hits}, **fields)
        self._calls.forget_closed()
        return checked

    def _reply(self, event: Event, fields: NewFields, facts: NewFacts) -> None:
        """Statements are judged at a turn's end, so a reply that comes after it repeats that."""
        journal = self.journal
        is_late = not journal.state.sessions[event.session].in_turn
        facts |= self._said(event, fields) | _unjudged(event) | {"synthetic": is_late}
        journal.append(Kind.TURN_END if is_late else Kind.REPLY, facts, **fields)

    def _said(self, event: Event, fields: NewFields) -> NewFacts:
        """Keep a reply, and find what it claims."""
        journal = self.journal
        fields["digests"] |= journal.texts().keep(Role.REPLY, event.text, fields["event"] or "")
        return record_closing_message(journal, event.session, event.last_message or event.text)

    def _turn_end(self, event: Event, fields: NewFields, facts: NewFacts, hook: int) -> str | None:
        journal = self.journal
        session = journal.state.sessions[event.session]
        journal.observe(journal.window(), thorough=True)
        self._record_declarations()
        if event.leaves_calls_running:
            self._calls.end_as_jobs(event.session, hook)
        # A subagent in the background goes on after the turn, and so do its calls.
        over = [
            seq for seq, call in session.calls.items() if not (event.running_jobs and call.nested)
        ]
        facts |= sessions.abandon(session, over) | {
            "jobs_ended": self._finished_jobs(event),
            "checkpoint": "turn end",
        }
        facts |= self._said(event, fields) | _unjudged(event)
        facts["statements"] = facts["statements"] or session.statements
        send_back = None
        is_due = journal.settings.on_stop == "nudge" and not (event.continues or session.nudged)
        if self._nudge and is_due:
            send_back = self._nudge(journal.project, event.session, facts)
        journal.append(Kind.TURN_END, facts | {"nudged": send_back is not None}, **fields)
        self._calls.forget_closed()
        return send_back

    def _finished_jobs(self, event: Event) -> list[int]:
        session = self.journal.state.sessions[event.session]
        return sessions.finished_jobs(session, event.finished_jobs, event.running_jobs)

    def _process_facts(self, event: Event, request: Request) -> NewFacts:
        """The agent's process, until it has been seen twice and whenever it is another."""
        session = self.journal.state.sessions.get(event.session)
        if (
            session
            and session.steady
            and session.process
            and session.process.pid == request.agent_pid
        ):
            return {}
        identity = processes.behind_shells(request.agent_pid)
        process = identity and Process(pid=identity[0], started=identity[1])
        return (
            {}
            if session and session.steady and process == session.process
            else {"process": process}
        )
