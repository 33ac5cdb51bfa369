"""Record the checks that calls make, and join a run in the background to its later result."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from nightledger.agents.events import Event
from nightledger.checks.runs import read_checks
from nightledger.checks.tasks import ProjectFiles
from nightledger.facts.action_kinds import kind_of_tool
from nightledger.ledger.actions import ActionKind
from nightledger.ledger.testing import CheckRun, Outcome, Topic
from nightledger.policy.redaction import preview
from nightledger.recorder.journal import Journal
from nightledger.recorder.new_record import NewFacts
from nightledger.shell import Script, parse
from nightledger.system.files import read_regular
from nightledger.system.shell_paths import for_shell
from nightledger.text import decode

_MAX_WAITING = 64
_MAX_FILE_BYTES = 128 * 1024
_LOG_FILE = re.compile(r"[\w.-]{3,100}$")


@dataclass(frozen=True)
class _Waiting:
    """A command whose result is still to come. It is read by one of `names`: its job, its log."""

    session: str
    seq: int
    script: Script
    names: tuple[str, ...]


class CheckRecorder:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._waiting: list[_Waiting] = []

    def after_call(self, event: Event, script: Script | None) -> NewFacts:
        """The facts for the record of the call's end, which must be the next."""
        assert event.tool and event.outcome
        tool, outcome = event.tool, event.outcome
        if script is None and outcome.of_job is None and not outcome.output:
            return _as_facts(_by_tool_name(tool.name, failed=outcome.failed))
        runs = self._read(script, outcome.output, outcome.exit_code) if script else ()
        if script and runs:
            if any(run.outcome == Outcome.UNKNOWN for run in runs):
                self._wait(event.session, script, outcome.job)
            return _as_facts(runs)
        status = outcome.exit_code if outcome.of_job else None
        completed = self._complete(event, outcome.of_job or tool.subject, outcome.output, status)
        return _as_facts(completed or _by_tool_name(tool.name, failed=outcome.failed))

    def after_notice(self, event: Event) -> NewFacts:
        """For a prompt in which the agent tells itself how its jobs have ended."""
        ended = (self._complete(event, job, None, status) for job, status in event.job_statuses)
        return _as_facts(run for runs in ended for run in runs)

    def _wait(self, session: str, script: Script, job: str | None) -> None:
        logs = [word.text for command in script.commands for word in command.output_files]
        logs += [command.argv[-1] for command in script.commands if command.program == "tee"]
        names = (*filter(None, [job]), *(m[0] for m in map(_LOG_FILE.search, logs) if m))
        if names:
            others = [it for it in self._waiting if {*it.names}.isdisjoint(names)]
            new = _Waiting(session, self._journal.writer.head.seq + 1, script, names)
            self._waiting = [*others, new][-_MAX_WAITING:]

    def _complete(
        self, event: Event, subject: str, output: str | None, status: int | None
    ) -> list[CheckRun]:
        """The runs whose result the agent has just learnt, with or without their output."""
        for waiting in reversed(self._waiting):
            name = next((name for name in waiting.names if name in subject), None)
            if name and waiting.session == event.session:
                # As if the line had ended by showing its log, or the last part of that.
                script = waiting.script
                logs = [
                    it.text for c in script.commands for it in c.output_files if name in it.text
                ]
                shown = parse(f"tail -n 1 '{logs[0]}'", None).commands if logs else ()
                script = Script((*script.commands, *shown), script.understood)
                runs = self._read(script if output else waiting.script, output, status)
                ended = [run for run in runs if run.outcome in (Outcome.PASSED, Outcome.FAILED)]
                if ended and output and status is not None:
                    self._waiting.remove(waiting)
                return [run.model_copy(update={"completes": waiting.seq}) for run in ended]
        return []

    def _read(
        self, script: Script, output: str | None, exit_code: int | None
    ) -> tuple[CheckRun, ...]:
        journal = self._journal
        hooks = frozenset(path.rpartition("/")[2] for path in journal.state.guards)
        return read_checks(
            script,
            ProjectFiles(for_shell(str(journal.project.root)), self._text_of, hooks),
            output=output,
            exit_code=exit_code,
            extra=journal.settings.tests.commands,
            redact=journal.redact,
        )

    def _text_of(self, path: str) -> str | None:
        if self._journal.project.relative(path, follow=True) is None:
            return None
        data = read_regular(path, _MAX_FILE_BYTES)
        return decode(data, "replace") if data and len(data) <= _MAX_FILE_BYTES else None


def _by_tool_name(name: str, *, failed: bool) -> list[CheckRun]:
    """For the tools of MCP servers that do what git and gh do."""
    kind = kind_of_tool(name)
    if kind not in (ActionKind.PULL_REQUEST, ActionKind.PUSH):
        return []
    # To write a file on a forge is to commit it there.
    kinds = [Topic.COMMIT] * ("file" in name.lower()) + [Topic(kind)]
    outcome = Outcome.FAILED if failed else Outcome.PASSED
    return [CheckRun(kind=it, runner="mcp", command=preview(name), outcome=outcome) for it in kinds]


def _as_facts(runs: Iterable[CheckRun]) -> NewFacts:
    tests: list[CheckRun] = []
    others: list[CheckRun] = []
    for run in runs:
        (tests if run.kind == Topic.TESTS and not run.elsewhere else others).append(run)
    return {"tests": tests, "checks": others}
