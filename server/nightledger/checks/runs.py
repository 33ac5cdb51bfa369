"""The test runs of a command line, with what its output and exit status say of each."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nightledger.checks import targets
from nightledger.checks.commands import TestCommand, recognise
from nightledger.checks.formats import FORMATS, WRAPPER, Format, Tally, plain, read_tallies
from nightledger.checks.outcomes import RunResult, decide
from nightledger.checks.preview import Redact, preview
from nightledger.checks.runners import CUSTOM, RUNNERS, Runner
from nightledger.ledger.testing import Outcome, TestRun
from nightledger.shell import Command, Flow, Script, View, programs

MAX_RUNS = 16
MAX_FAILURES = 10


def is_test_command(command: Command, extra: Sequence[str]) -> bool:
    """`extra` holds the test commands that the settings name."""
    return recognise(command, extra) is not None


def read_runs(
    script: Script,
    *,
    root: str,
    output: str,
    exit_code: int | None,
    extra: Sequence[str],
    redact: Redact,
) -> tuple[TestRun, ...]:
    """The runs that the line made on the project at `root`. `exit_code` is None if unknown."""
    tests = {
        at: test
        for at, command in enumerate(script.commands)
        if (test := recognise(command, extra))
    }
    if not tests:
        return ()
    text = plain(output)
    steps = []
    for at in list(tests)[-MAX_RUNS:]:
        flow = Flow(script, at)
        steps.append(_RunStep(tests[at], flow, flow.status(exit_code, text), flow.view(text)))
    _share_output(steps, script, text)

    runs = []
    for step in steps:
        flow = step.flow
        if (not step.tallies and flow.skipped(exit_code, text)) or flow.on_stashed_tree:
            continue
        place = targets.locate(step.test, flow.command.cwd or root, root, redact)
        if place is None:
            continue
        run = TestRun(
            runner=step.test.runner.name,
            command=targets.shown(flow.command, redact),
            outcome=Outcome.UNKNOWN,
            folder=place[0],
            subset=place[1],
            invocation=targets.invocation(flow, root, redact) if script.understood else None,
            writes_after=any(programs.may_write(c) and not recognise(c, extra) for c in flow.after),
        )
        result = decide(step.test.runner, step.tallies, step.status, step.view, text)
        runs.append(_with_result(run, result, redact))
    return tuple(runs)


def read_rerun(run: TestRun, *, output: str, exit_code: int | None, redact: Redact) -> TestRun:
    """The run as it went when started on its own. `exit_code` is None if it was cut short."""
    # The last row of a name is the most general: `bun run test` may start any runner.
    runner = next((runner for runner in reversed(RUNNERS) if runner.name == run.runner), CUSTOM)
    text = plain(output)
    tallies = read_tallies(text, _formats([runner]), lambda _: False)
    view = View.PART if exit_code is None else View.WHOLE
    return _with_result(run, decide(runner, tallies, exit_code, view, text), redact)


@dataclass
class _RunStep:
    test: TestCommand
    flow: Flow
    status: int | None
    view: View
    tallies: list[Tally] = field(default_factory=list)


def _formats(runners: Sequence[Runner]) -> list[Format]:
    names = {runner.format for runner in runners}
    return [f for f in FORMATS if None in names or f.name in names or f is WRAPPER]


def _share_output(steps: Sequence[_RunStep], script: Script, text: str) -> None:
    """Give each summary in the line's one output to the run that printed it."""
    seen = [step for step in steps if step.view is not View.NONE]
    echoed = "\n".join(
        " ".join(command.argv[1:])
        for command in script.commands
        if command.argv[:1] in (("echo",), ("printf",))
    )[:2000]
    formats = _formats([step.test.runner for step in seen])
    tallies = read_tallies(text, formats, echoed.__contains__)
    if len(seen) == 1:
        seen[0].tallies = tallies
        return
    own = [tally for tally in tallies if tally.format is not WRAPPER]
    if len(own) == len(seen) and all(
        step.test.runner.format in (None, tally.format.name)
        for step, tally in zip(seen, own, strict=True)
    ):
        _deal(seen, own)
        return
    # A runner's own format goes to it, and other formats to a script in that language, if any.
    groups: dict[tuple[int, ...], list[Tally]] = {}
    for tally in own:
        for fits in (
            [s.test.runner.format == tally.format.name for s in seen],
            [
                s.test.runner.format is None
                and s.test.runner.language in (None, tally.format.language)
                for s in seen
            ],
        ):
            if any(fits):
                groups.setdefault(tuple(i for i, fit in enumerate(fits) if fit), []).append(tally)
                break
    for members, group in groups.items():
        _deal([seen[i] for i in members], group)


def _deal(steps: Sequence[_RunStep], tallies: Sequence[Tally]) -> None:
    if len(steps) == 1:
        steps[0].tallies += tallies
    elif len(tallies) <= len(steps):
        for step, tally in zip(steps, tallies, strict=False):
            step.tallies.append(tally)
    else:
        # Nothing marks where one run's summaries end, so keep the verdict and drop the numbers.
        failing = any(tally.failing for tally in tallies)
        if failing or any(tally.passed or tally.verdict for tally in tallies):
            for step in steps:
                if step.status != 0:
                    step.tallies.append(Tally(tallies[0].format, verdict=not failing))


def _with_result(run: TestRun, result: RunResult, redact: Redact) -> TestRun:
    # Runners name files from where they ran, which a workspace tool does not tell.
    if len(result.failures) > MAX_FAILURES or (run.subset and run.subset.packages):
        result = replace(result, failures=())
    failures = (
        name if name.startswith("::") else posixpath.normpath(posixpath.join(run.folder, name))
        for name in result.failures
    )
    return run.model_copy(
        update={
            "outcome": result.outcome.value,
            "language": result.language,
            "counts": result.counts,
            "failures": tuple(dict.fromkeys(preview(name, redact) for name in failures)),
        }
    )
