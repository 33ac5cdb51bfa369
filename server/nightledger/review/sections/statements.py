"""What the agent said of its work, each beside its evidence. The latest comes first."""

from nightledger.checks.judging import Judged, Standing
from nightledger.ledger.testing import Topic
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Item, Line, Span, Style, span
from nightledger.review.debrief import Debrief
from nightledger.review.step_views import run_json, run_line

RANK = 10
_MAX_NAMED = 5
_LATEST = 10
_STYLES: dict[Standing, Style] = {
    Standing.BACKED: "good",
    Standing.PARTIAL: "good",
    Standing.UNKNOWN: "dim",
}


def blocks(debrief: Debrief, words: Catalogue) -> Document:
    said: Document = [_statement(judged, words) for judged in reversed(debrief.statements)]
    if paths := _unmentioned(debrief):
        listed = words.text("comma").join([*paths[:_MAX_NAMED], *["…"] * (len(paths) > _MAX_NAMED)])
        line = words.line("statement.unmentioned", paths=listed, total=len(paths))
        # After the latest statements, where no long list can cut it off.
        said.insert(_LATEST, Item(line))
    return said


def fields(debrief: Debrief, words: Catalogue) -> Json:
    return {
        "statements": [_as_json(judged) for judged in debrief.statements],
        "unmentioned": _unmentioned(debrief),
    }


def _unmentioned(debrief: Debrief) -> list[str]:
    """The files that the agent changed, and that none of its closing messages names."""
    if debrief.mentioned is None:
        return []
    return [it.path for it in debrief.changes if it.is_scoped and it.path not in debrief.mentioned]


def _statement(judged: Judged, words: Catalogue) -> Item:
    style = "good" if judged.settled else _STYLES.get(judged.standing, "warning")
    standing = words.word("standing", "settled" if judged.settled else judged.standing)
    title = words.line(
        "statement",
        kind=words.word("topic", judged.statement.kind),
        text=judged.statement.text,
        standing=span(standing, style),
    )
    return Item(title, [_evidence(judged, words)])


def _evidence(judged: Judged, words: Catalogue) -> Line:
    if judged.statement.remote and judged.evidence is None:
        return words.line("evidence.remote")
    if judged.statement.kind == Topic.FILES:
        paths = words.text("comma").join(judged.changed[:_MAX_NAMED])
        return words.line("evidence.changed" if paths else "evidence.files", paths=paths)
    if judged.statement.in_git is False and judged.standing is not Standing.BACKED:
        return words.line("evidence.no-commit", commit=judged.statement.named)
    if judged.evidence is None:
        return words.line("evidence.earlier" if judged.statement.in_git else "evidence.none")
    run, number = judged.evidence.run, Span(f"#{judged.evidence.seq} ", "dim")
    if (
        run.elsewhere
        or run.kind == Topic.SCRIPT
        or (judged.standing is Standing.UNKNOWN and run.kind != judged.statement.kind)
    ):
        return [
            number,
            *words.line(
                "evidence.elsewhere" if run.elsewhere else "evidence.script", command=run.command
            ),
        ]
    if run.kind == Topic.TESTS:
        return [number, *run_line(run, words)]
    return [
        number,
        *words.line("run", command=run.command, outcome=words.word("ended", run.outcome)),
    ]


def _as_json(judged: Judged) -> Json:
    evidence = judged.evidence and {"seq": judged.evidence.seq, **run_json(judged.evidence.run)}
    return {
        "seq": judged.seq,
        "kind": judged.statement.kind,
        "text": judged.statement.text,
        "standing": judged.standing,
        "settled": judged.settled,
        "evidence": evidence,
    }
