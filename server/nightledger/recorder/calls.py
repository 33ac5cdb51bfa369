"""Record tool calls."""

import json
import os
import time
from collections import deque
from dataclasses import replace

from nightledger.agents.events import Event, Moment, Power, ToolOutcome, ToolUse
from nightledger.checks.formats import MAX_OUTPUT_CHARS
from nightledger.facts.command_intent import action_of, intent_of
from nightledger.facts.edits import EditClaim
from nightledger.facts.intent import Intent, Move
from nightledger.facts.previews import command_preview
from nightledger.ledger.records import UNNAMED, Action, CallResult, Job, Kind, Process, ToolCall
from nightledger.policy.redaction import name_preview, preview
from nightledger.recorder import actions, duplicates
from nightledger.recorder.apply_rules import RuleChecker, RuleResult
from nightledger.recorder.check_runs import CheckRecorder
from nightledger.recorder.journal import Journal
from nightledger.recorder.new_record import NewFacts, NewFields
from nightledger.recorder.run_signs import signs_of
from nightledger.recorder.state import OpenSession
from nightledger.recorder.subjects import parse_command
from nightledger.shell import Script, parse
from nightledger.system import processes
from nightledger.worktree.commit_hook import hook_fixes
from nightledger.worktree.project import Project

_MAX_WRITES = 100
_MAX_REMEMBERED = 64
# Calls of one message are announced together, and then start within this time.
_START_SECONDS = 1.0
# What has only just started is another hook for the same event.
_SIBLING_SECONDS = 0.2
_CLOCK_SLACK_SECONDS = 0.05


class Calls:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        # For each open shell call: its text, what that parses to, and when it began.
        self._scripts: dict[int, tuple[str, Script, float]] = {}
        self.checks = CheckRecorder(journal)
        # The session and id of each call whose end has overtaken its announcement.
        self._ended_early: deque[tuple[str, str]] = deque(maxlen=_MAX_REMEMBERED)

    def before(self, event: Event, fields: NewFields, facts: NewFacts) -> RuleResult:
        assert event.tool
        journal, session = self._journal, self._journal.state.sessions[event.session]
        journal.observe(journal.window(), wait_for_edits=True)
        checked = journal.rule_checker().check(event, session.task)
        if (
            self._ended_early
            and (key := (event.session, self._id(event.tool))) in self._ended_early
        ):
            self._ended_early.remove(key)
            if event.tool.id or not checked.hits:
                return checked
        if checked.rewritten:
            # A hook that runs after this one is given the call as it has been rewritten.
            topic = duplicates.topic(journal.writer.keys, event, checked.rewritten)
            fields["digests"]["new_topic"] = topic
        facts = facts | {"hits": checked.hits}
        if checked.refused:
            # It is over as it begins, so that no later change can be laid at its door.
            facts["abandoned"] = (journal.writer.head.seq + 1,)
        self._announce(event, fields, facts, hidden=checked.hides_subject)
        if checked.refused:
            self.forget_closed()
        return checked

    def after(self, event: Event, fields: NewFields, facts: NewFacts, hook_pid: int) -> RuleResult:
        assert event.tool and event.outcome
        journal, tool, outcome = self._journal, event.tool, event.outcome
        session = journal.state.sessions[event.session]
        seq, checked = self._open_call(session, tool), RuleResult()
        if seq is None:
            seq, checked = self._announce_late(event, fields)
        text, script, began = self._scripts.pop(seq, ("", None, None))
        # The arguments may have been changed since the announcement, by a person or a hook.
        if script is None or text != tool.command:
            script = self._parse(tool, session.calls[seq].folder)
            journal.intents[seq] = self._intent(tool, script)
        if outcome.failed and tool.edits:
            journal.intents[seq] = Intent(writes=())
        intent, stake = journal.intents[seq], session.calls[seq].at_stake

        facts = facts | journal.look(journal.window(closing=seq), wait_for_edits=True)
        # The files are stored, so the agent need not wait while a long output is read.
        if len(outcome.output) > MAX_OUTPUT_CHARS and journal.finder.on_stored:
            journal.finder.on_stored()
        facts["result"] = CallResult(
            call=seq,
            failed=outcome.failed,
            exit_code=outcome.exit_code,
            duration_ms=outcome.duration_ms,
            **signs_of(script, outcome, journal.writer.keys),
        )
        facts["actions"] = actions.actions_taken(journal, tool, outcome, script, stake)
        if script and (outcome.job or intent.detaches):
            facts["job"] = self._job(seq, outcome, began, session.process, hook_pid)
        facts |= self.checks.after_call(event, script)
        journal.append(Kind.CALL_END, facts, **fields)
        self.forget_closed()
        return checked

    def end_as_jobs(self, name: str, hook_pid: int) -> None:
        """End the session's open commands that have processes at work. Those go on as jobs."""
        journal, session = self._journal, self._journal.state.sessions[name]
        commands = [
            seq for seq, call in session.calls.items() if call.shell and seq in session.began
        ]
        hook = processes.identify(hook_pid) if commands else None
        now = processes.uptime()
        since_boot = {seq: began - time.time() + now for seq, began in session.began.items()}
        for seq in reversed(commands):
            ends = [began + _START_SECONDS for later, began in since_boot.items() if later > seq]
            until = min([(hook[1] if hook else now) - _SIBLING_SECONDS, *ends])
            taken = {process for job in session.jobs.values() for process in job.processes}
            found = self._left_running(since_boot[seq], session.process, hook_pid)
            if running := tuple(p for p in found if p.started <= until and p not in taken):
                job = Job(call=seq, processes=running)
                facts: NewFacts = {"result": CallResult(call=seq), "job": job, "synthetic": True}
                journal.append(Kind.CALL_END, facts, session=name, agent=session.agent)

    def forget_closed(self) -> None:
        journal = self._journal
        still_open = {seq for session in journal.state.sessions.values() for seq in session.calls}
        for seq in journal.intents.keys() - still_open:
            del journal.intents[seq]
            self._scripts.pop(seq, None)

    def _id(self, tool: ToolUse) -> str:
        if tool.id:
            return tool.id[:100]
        content = json.dumps([tool.name, tool.arguments], sort_keys=True)
        return UNNAMED + self._journal.writer.keys.digest(content.encode())[:16]

    def _open_call(self, session: OpenSession, tool: ToolUse) -> int | None:
        """The latest that fits, as an earlier one may have been denied."""
        wanted = self._id(tool)
        seqs = [seq for seq, call in session.calls.items() if call.id == wanted]
        if not (seqs or tool.id):
            # A hook or a person has changed the arguments.
            name = name_preview(tool.name)
            seqs = [s for s, c in session.calls.items() if c.tool == name and not c.is_named]
        return max(seqs, default=None)

    def _announce_late(self, event: Event, fields: NewFields) -> tuple[int, RuleResult]:
        """For a call that is first heard of at its end, when no rule can stop it any more."""
        assert event.tool and event.outcome
        journal, checked = self._journal, RuleResult()
        if not (event.outcome.failed and event.outcome.exit_code is None):
            past = replace(event, moment=Moment.BEFORE_CALL, powers=Power.NONE)
            checked = journal.rule_checker().check(past, journal.state.sessions[event.session].task)
        self._ended_early.append((event.session, self._id(event.tool)))
        late = fields | {"event": None, "digests": {"payload": fields["digests"]["payload"]}}
        facts: NewFacts = {"synthetic": True, "hits": checked.hits}
        return self._announce(event, late, facts, hidden=checked.hides_subject), checked

    def _announce(
        self, event: Event, fields: NewFields, facts: NewFacts, *, hidden: bool = False
    ) -> int:
        assert event.tool
        journal, tool = self._journal, event.tool
        folder = journal.project.relative(event.cwd or journal.project.root, follow=True)
        script = self._parse(tool, event.cwd if folder is None else folder)
        intent = self._intent(tool, script)
        checker, writes = journal.rule_checker(), intent.writes
        redact = journal.redact if script else checker.conceal
        if writes and (len(writes) > _MAX_WRITES or any(redact(p) != p for p in writes)):
            writes = None
        earlier = journal.state.sessions[event.session].earlier
        call = ToolCall(
            id=self._id(tool),
            tool=name_preview(tool.name),
            can_write=tool.can_write,
            edits=bool(tool.edits),
            shell=script is not None,
            nested=event.subagent is not None,
            folder=folder if script else None,
            writes=writes if tool.can_write else None,
            at_stake=actions.at_stake(journal.project, script, earlier) if script else None,
            outside=tuple(
                _shown(journal.project, checker, claim.path)
                for claim in tool.edits
                if journal.project.relative(claim.path, follow=True) is None
            ),
        )
        fields = fields | {
            "action": action_of(script) if script else tool.action,
            "preview": (
                None
                if hidden and not tool.edits
                else call_preview(journal.project, checker, tool, script) or None
            ),
        }
        if (only_reads := fields["action"] == Action.READ) or tool.can_write:
            tracker, tree = journal.finder.sources, journal.state.tree
            note = tracker.at_start(tool, script, event.cwd, tree, writes=not only_reads)
            facts = facts | {"sources": note}
        record = journal.append(Kind.CALL_START, facts | {"call": call}, **fields)
        journal.intents[record.seq] = intent
        if script and not facts.get("synthetic"):
            self._scripts[record.seq] = (tool.command or "", script, processes.uptime())
        return record.seq

    def _parse(self, tool: ToolUse, folder: str | None) -> Script | None:
        """`folder` is where the command began, absolute or relative to the project, if known."""
        root = self._journal.project.root
        cwd = None if folder is None else os.path.normpath(os.path.join(root, folder))
        return None if tool.command is None else parse_command(tool.command, cwd)

    def _intent(self, tool: ToolUse, script: Script | None) -> Intent:
        project = self._journal.project
        if script:
            settings = self._journal.settings
            return intent_of(script, settings, project.relative, lambda: hook_fixes(project))
        if not tool.edits:
            return Intent()
        claims = tuple(filter(None, (_within(project, claim) for claim in tool.edits)))
        return Intent(
            edits=claims,
            removes=tuple(claim.path for claim in claims if claim.deletes),
            moves=tuple(Move(claim.source, claim.path) for claim in claims if claim.source),
            writes=tuple(dict.fromkeys(claim.path for claim in claims)),
        )

    def _job(
        self,
        seq: int,
        outcome: ToolOutcome,
        began: float | None,
        agent: Process | None,
        hook_pid: int,
    ) -> Job | None:
        if began is None:
            began = processes.uptime() - (outcome.duration_ms or 0) / 1000 - 2
        running = self._left_running(began, agent, hook_pid)
        name = outcome.job and outcome.job[:100]
        return Job(call=seq, id=name, processes=running) if name or running else None

    def _left_running(self, began: float, agent: Process | None, hook: int) -> tuple[Process, ...]:
        root, since = self._journal.project.root, began - _CLOCK_SLACK_SECONDS
        found = processes.left_running(root, since, agent.pid if agent else None, hook)
        return tuple(Process(pid=pid, started=started) for pid, started in found)


def _within(project: Project, claim: EditClaim) -> EditClaim | None:
    """The claim with the project's paths. Writing follows a link, and deleting does not."""
    path = project.relative(project.root / claim.path, follow=not claim.deletes)
    source = claim.source and project.relative(project.root / claim.source)
    return replace(claim, path=path, source=source) if path else None


def call_preview(
    project: Project, checker: RuleChecker, tool: ToolUse, script: Script | None
) -> str:
    if script is None:
        return _shown(project, checker, tool.subject)
    text = checker.conceal(tool.subject)
    return command_preview(text, script if tool.subject.startswith(text) else parse(text, None))


def _shown(project: Project, checker: RuleChecker, subject: str) -> str:
    """A tool's subject for the ledger. A path is relative to the project, or to the home."""
    if os.path.isabs(subject):
        home = os.path.expanduser("~")
        outside = "~" + subject[len(home) :] if subject.startswith(home + os.sep) else subject
        subject = project.relative(subject) or outside
    return preview(checker.conceal(subject))
