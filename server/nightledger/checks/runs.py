"""The checks that a command line made, with what its output and exit status say of each."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from nightledger.checks import targets
from nightledger.checks.commands import CheckCommand, recognise
from nightledger.checks.deliveries import DeliveryCommand, delivery_of
from nightledger.checks.failure_places import places_in
from nightledger.checks.formats import MAX_OUTPUT_CHARS, plain, read_tallies
from nightledger.checks.outcomes import (
    RunResult,
    decide_other,
    decide_tests,
    did_not_start,
    shows_nothing,
)
from nightledger.checks.plans import CheckPlan, plan_of
from nightledger.checks.preview import Redact, preview
from nightledger.checks.sharing import LineStep, share_output
from nightledger.checks.tasks import ProjectFiles
from nightledger.checks.tools import CUSTOM, SCRIPT, TOOLS, WRAPPER
from nightledger.ledger.testing import CheckRun, Outcome, Topic
from nightledger.shell import Command, Flow, Script, View, pipelines, programs

MAX_STEPS = 16
MAX_FAILING = 20

_SPEAKS_OF_TESTS = re.compile(r"pass|fail|\bok\b|error|ran |no test|not found|[✓✔%]", re.IGNORECASE)


def is_test_command(command: Command, extra: Sequence[str]) -> bool:
    """`extra` holds the test commands that the settings name."""
    check = recognise(command, extra)
    return check is not None and Topic.TESTS in check.kinds


def read_checks(
    script: Script,
    files: ProjectFiles,
    *,
    output: str | None,
    exit_code: int | None,
    extra: Sequence[str],
    redact: Redact,
) -> tuple[CheckRun, ...]:
    """Every run that the line made, in order. None stands for what is not known."""
    planned = list(_planned(script, extra, files))[-MAX_STEPS:]
    if not planned:
        return ()
    line = _Line(script, files, plain(output or ""), exit_code, extra, redact)
    steps = [line.step(*it) for it in planned]
    if output is None:
        steps = [replace(step, view=View.NONE) for step in steps]
    elif len(output) > MAX_OUTPUT_CHARS:
        # Summaries may be lost with the middle, so they cannot be added up.
        steps = [replace(it, view=View.TELLING) if it.view is View.WHOLE else it for it in steps]
    share_output(steps, script, line.text)
    for step, following in pairwise(steps):
        # In `a && b`, that b has printed anything shows that a passed.
        if step.status is None and line.shows(following) and step.flow.status(0, "") == 0:
            step.status = 0
    return tuple(run for step in steps for run in line.runs_of(step))


def read_rerun(run: CheckRun, *, output: str, exit_code: int | None, redact: Redact) -> CheckRun:
    """The test run as it went when started on its own. `exit_code` is None if it was cut short."""
    # The last entry of a name is the most general: `bun run test` may start any runner.
    runner = next((tool for tool in reversed(TOOLS) if tool.name == run.runner), CUSTOM)
    readable = [t for t in TOOLS if Topic.TESTS in t.kinds and (runner.delegates or t is runner)]
    text = plain(output)
    tallies = read_tallies(text, [*readable, WRAPPER], lambda _: False)
    view = View.TELLING if len(output) > MAX_OUTPUT_CHARS else View.WHOLE
    view = View.PART if exit_code is None else view
    return _with_result(run, decide_tests(runner, tallies, exit_code, view, text), redact)


def _planned(
    script: Script, extra: Sequence[str], files: ProjectFiles
) -> Iterator[tuple[int, CheckPlan, DeliveryCommand | None]]:
    filters = {id(command) for pipeline in pipelines(script) for command in pipeline[1:]}
    for at, command in enumerate(script.commands):
        if delivery := delivery_of(command):
            hooked = delivery.has_hook(files.git_hooks)
            yield at, CheckPlan(CheckCommand(SCRIPT), open_ended=hooked, pure=False), delivery
        elif (plan := plan_of(command, extra, files)) and (
            plan.kinds or id(command) not in filters
        ):
            yield at, plan, None


@dataclass(frozen=True)
class _Line:
    script: Script
    files: ProjectFiles
    text: str
    exit_code: int | None
    extra: Sequence[str]
    redact: Redact

    def step(self, at: int, plan: CheckPlan, delivery: DeliveryCommand | None) -> LineStep:
        flow = Flow(self.script, at)
        status = flow.status(self.exit_code, self.text)
        return LineStep(plan, delivery, flow, status, flow.view(self.text))

    def shows(self, step: LineStep) -> bool:
        """Whether the output has something that only this command can have printed."""
        return step.has_printed or bool(step.delivery and step.delivery.has_spoken(self.text))

    def runs_of(self, step: LineStep) -> Iterator[CheckRun]:
        if step.delivery:
            yield from self._delivered(step, step.delivery)
        elif not step.flow.on_stashed_tree:
            yield from self._checked(step, step.status, step.flow.command.cwd)

    def _delivered(self, step: LineStep, delivery: DeliveryCommand) -> Iterator[CheckRun]:
        """A commit or push, after the checks that its hook made."""
        outcome = delivery.outcome(step.status, self.text)
        may_be_refused = delivery.may_be_refusal(self.text)
        is_hooked = step.plan.open_ended or any(tally.failing for tally in step.tallies)
        # In `git add . && git commit`, the line's status is either's, and git would have said why.
        follows_git = all(it.program in ("git", "cd", "cat") for it in step.flow.before)
        if outcome is Outcome.UNKNOWN and self.exit_code and follows_git and may_be_refused:
            outcome = Outcome.FAILED if is_hooked else outcome
        if outcome is Outcome.UNKNOWN and step.flow.skipped(self.exit_code, self.text):
            outcome = Outcome.EMPTY
        if outcome is not Outcome.EMPTY:
            yield from self._checked(step, 0 if outcome is Outcome.PASSED else None, delivery.cwd)
        folder = targets.relative(delivery.cwd or self.files.root, self.files.root)
        yield CheckRun(
            kind=delivery.kind,
            runner=step.flow.command.program[:40],
            command=targets.shown_briefly(step.flow.command, self.redact),
            outcome=outcome,
            folder=folder or "",
            elsewhere=folder is None,
            refused_by_hook=outcome is Outcome.FAILED and may_be_refused,
            skips_hooks=delivery.skips_hooks,
            hashes=delivery.hashes_in(self.text),
        )

    def _checked(self, step: LineStep, status: int | None, cwd: str | None) -> Iterator[CheckRun]:
        plan, flow = step.plan, step.flow
        kinds = [*plan.kinds] or [Topic.SCRIPT] * (plan.open_ended or plan.may_deliver)
        if not kinds or (not step.has_printed and flow.skipped(self.exit_code, self.text)):
            return
        if plan.check.is_guess and Topic.TESTS in kinds and not _SPEAKS_OF_TESTS.search(self.text):
            kinds = [Topic.SCRIPT]
        place = targets.locate(plan.check, flow, cwd, self.files, self.redact)
        shown = targets.shown_briefly if step.delivery else targets.shown
        blank = CheckRun(
            runner="git" if step.delivery else plan.check.tool.name,
            command=shown(flow.command, self.redact),
            outcome=Outcome.UNKNOWN,
            folder=place[0] if place else "",
            subset=place[1] if place else None,
            elsewhere=place is None,
            open_ended=plan.open_ended or (plan.check.is_guess and kinds == [Topic.SCRIPT]),
            unseen=step.view is View.NONE and status is None and self.exit_code is not None,
            writes_after=any(
                programs.may_write(later) and not recognise(later, self.extra)
                for later in flow.after
            ),
        )
        for kind in kinds:
            run = self._of_kind(blank, kind, step, status)
            if run.outcome != Outcome.FAILED:
                yield run
            # A line that breaks the code and puts it back means to see a failure.
            elif not targets.is_experiment(flow):
                where = places_in(self.text, cwd or self.files.root, self.files.root, self.redact)
                yield run.model_copy(update={"places": where})

    def _of_kind(self, run: CheckRun, kind: Topic, step: LineStep, status: int | None) -> CheckRun:
        plan, tallies = step.plan, step.tallies_of(kind)
        tools = [tool for tool in plan.tools if kind in tool.kinds]
        languages = {tool.language for tool in tools} or {plan.check.tool.language}
        language = languages.pop() if len(languages) == 1 else None
        # Where a script made several checks, its failure does not say which of them failed.
        if status and not step.is_to_blame(kind):
            status = None
        if plan.hollow and kind is Topic.TESTS and status == 0 and not step.has_printed:
            result = RunResult(Outcome.EMPTY)
        elif kind is Topic.TESTS:
            result = decide_tests(plan.check.tool, tallies, status, step.view, self.text)
            is_cut_short = (
                step.view is View.WHOLE and not step.has_printed and "\n" in self.text.strip()
            )
            is_sifted = step.view is View.TELLING and result.outcome is Outcome.UNKNOWN
            signs = {
                "crashed": is_cut_short and result.outcome is Outcome.FAILED,
                "no_failure_found": is_sifted and shows_nothing(self.text),
            }
            run = run.model_copy(update=signs)
        elif kind is Topic.SCRIPT:
            failed = Outcome.EMPTY if did_not_start(self.text) else Outcome.FAILED
            result = RunResult({None: Outcome.UNKNOWN, 0: Outcome.PASSED}.get(status, failed))
        else:
            is_heard = step.flow.runs_to_its_end and not step.flow.command.redirects
            quiet = is_heard and not step.status and self.exit_code == 0
            outcome = decide_other(tallies, status, step.view, self.text, quiet=quiet)
            if outcome is Outcome.EMPTY and status is None and _starts_more(step.flow):
                outcome = Outcome.UNKNOWN
            result = RunResult(outcome, language=language)
        repeatable = kind is Topic.TESTS and (plan.pure or kind in plan.check.kinds)
        invocation = None
        if repeatable and self.script.understood and not run.elsewhere:
            invocation = targets.invocation(step.flow, self.files.root, self.redact)
        names = tuple(tool.name for tool in tools if tool is not plan.check.tool)
        update = {"kind": kind.value, "tools": names, "invocation": invocation}
        return _with_result(run.model_copy(update=update), result, self.redact)


def _starts_more(flow: Flow) -> bool:
    """In `go build && ./app --nope`, the complaint about a flag may be the later program's."""
    later = (it for it in flow.after if it not in flow.piped_into)
    return any("/" in it.words[0].text and not recognise(it, ()) for it in later if it.words)


def _with_result(run: CheckRun, result: RunResult, redact: Redact) -> CheckRun:
    # Runners name files from where they ran, which a workspace tool does not tell. Go names
    # packages by their import paths.
    is_relative = result.language != "go" and not (run.subset and run.subset.packages)
    names = [
        posixpath.normpath(posixpath.join(run.folder, name))
        if is_relative and not name.startswith("::")
        else name
        for name in dict.fromkeys(result.failing)
    ]
    failing = tuple(preview(name, redact) for name in names[:MAX_FAILING])
    counts = result.counts
    is_complete = counts and counts.failed == len(result.failing) and len(names) <= MAX_FAILING
    return run.model_copy(
        update={
            "outcome": result.outcome.value,
            "language": result.language,
            "counts": counts,
            "failing": failing,
            "failures": failing if is_complete else (),
        }
    )
