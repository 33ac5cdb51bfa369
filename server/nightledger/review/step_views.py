"""A call and a run of tests, in words and as JSON."""

from nightledger.audit.timeline import Step
from nightledger.ledger.testing import CheckRun
from nightledger.report.as_json import Json, time_json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Line, Span, span

_PREVIEW_CHARS = 90


def step_line(step: Step, words: Catalogue) -> Line:
    text = (
        step.preview
        if len(step.preview) <= _PREVIEW_CHARS
        else step.preview[: _PREVIEW_CHARS - 1] + "…"
    )
    line = span(text, "code") if step.is_command and text else span(f"{step.tool} {text}".strip())
    notes = [_outcome(run, words) for run in step.tests]
    if step.abandoned or (step.failed and not notes):
        notes.append(words.text("step.abandoned" if step.abandoned else "step.failed"))
    if step.paths and step.is_command:
        notes.append(words.text("count.files", count=len(set(step.paths))))
    return [*line, Span(f"  ({words.text('comma').join(notes)})" if notes else "", "dim")]


def run_line(run: CheckRun, words: Catalogue) -> Line:
    return words.line("run", command=run.command, outcome=_outcome(run, words))


def _outcome(run: CheckRun, words: Catalogue) -> str:
    if run.counts and (run.counts.passed or run.counts.failed):
        return words.text("outcome.counts", passed=run.counts.passed, failed=run.counts.failed)
    return words.word("outcome", run.outcome)


def step_json(step: Step) -> Json:
    return {
        "seq": step.number,
        "time": time_json(step.time),
        "tool": step.tool,
        "action": step.action,
        "preview": step.preview,
        "failed": step.failed,
        "paths": sorted(set(step.paths)),
    }


def run_json(run: CheckRun) -> Json:
    counts = run.counts and {
        "passed": run.counts.passed,
        "failed": run.counts.failed,
        "skipped": run.counts.skipped,
    }
    return {"command": run.command, "folder": run.folder, "outcome": run.outcome, "counts": counts}
