"""The result of `bisect`, as JSON and as a document."""

from nightledger.audit.line_history import origin_rank
from nightledger.checks.formats import plain
from nightledger.history.bisecting import Bisection, BisectResult
from nightledger.history.comparing import differences_json, patch
from nightledger.history.differences import differences
from nightledger.history.steps import CallSummary, call_line, calls_at, calls_json
from nightledger.ledger.records import Record, any_tracked
from nightledger.report.as_json import Json
from nightledger.report.document import Diff, Document, Heading, Item, Paragraph, Span, span
from nightledger.store.store import Store

_MAX_OUTPUT_LINES = 15
_MAX_DIFF_LINES = 200


def bisection_json(store: Store, found: Bisection) -> Json:
    step = found.step
    return {
        "session": found.session,
        "result": found.result,
        "seq": step.seq if step else None,
        "origin": _origin(step) if step else None,
        "calls": calls_json(_calls(store, step) if step else ()),
        **differences_json(differences(step.facts.changes if step else ()), store.contents.get),
        "steps": found.steps,
        "runs": found.runs,
        "exit_status": found.run.status,
        "output": "\n".join(_output(found)),
        "left_out": list(found.left_out),
    }


def bisection_document(store: Store, found: Bisection) -> Document:
    blocks: Document = [Paragraph(span(_headline(found), "strong"))]
    if step := found.step:
        origin = Span(f"  ({_origin(step)})", "dim")
        calls = [call_line(call) for call in _calls(store, step)]
        blocks += [Item([*line, origin]) for line in calls or [span("A change outside any call")]]
        lines = list(patch(differences(step.facts.changes), store.contents.get))
        if len(lines) > _MAX_DIFF_LINES:
            lines[_MAX_DIFF_LINES:] = [
                f"… `nightledger diff {step.seq - 1} {step.seq}` has the rest"
            ]
        blocks += [Heading("Diff"), Diff(lines)] if lines else []
    if found.result is not BisectResult.PASSES:
        status = found.run.status
        ending = "stopped at the time limit" if status is None else f"exit status {status}"
        blocks += [Heading(f"Output ({ending})"), *(Item(span(line)) for line in _output(found))]
    if found.left_out:
        blocks.append(Heading("Not in the scratch copy: too large, or unreadable"))
        blocks += [Item(span(path)) for path in found.left_out]
    if step and any(change.cause.sessions for change in step.facts.changes):
        command = f"nightledger rollback --only {step.seq}"
        blocks += [
            Paragraph([]),
            Paragraph([Span(command, "code"), Span(" previews its undoing.")]),
        ]
    return blocks


def _headline(found: Bisection) -> str:
    if found.step:
        return f"The command first fails at record #{found.step.seq}."
    if found.result is BisectResult.PASSES:
        return "The command passes after the last step, so there is no failure to trace."
    return (
        "The command already fails at the start, so no step is to blame. "
        "Name a point at which it passed with --from; `nightledger log` lists them."
    )


def _calls(store: Store, step: Record) -> list[CallSummary]:
    seqs = {seq for change in step.facts.changes for seq in change.cause.calls}
    return sorted(calls_at(store, seqs).values())


def _origin(step: Record) -> str:
    """The least trusted. A folder that an edit tool made for its file does not count."""
    changes = step.facts.changes
    files = [c for c in changes if any_tracked(c.before, c.after)]
    return min((change.cause.origin for change in files or changes), key=origin_rank)


def _output(found: Bisection) -> list[str]:
    return plain(found.run.output).splitlines()[-_MAX_OUTPUT_LINES:]
