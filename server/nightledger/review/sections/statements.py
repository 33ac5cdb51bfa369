"""What the agent said of its work, each beside its evidence. The latest comes first."""

from nightledger.checks.judging import Judged, Standing
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Item, Span, span
from nightledger.review.debrief import Debrief
from nightledger.review.step_views import run_json, run_line

RANK = 10


def blocks(debrief: Debrief, words: Catalogue) -> Document:
    return [_statement(judged, words) for judged in reversed(debrief.statements)]


def fields(debrief: Debrief, words: Catalogue) -> Json:
    return {"statements": [_as_json(judged) for judged in debrief.statements]}


def _statement(judged: Judged, words: Catalogue) -> Item:
    holds = judged.settled or judged.standing in (Standing.BACKED, Standing.PARTIAL)
    standing = words.word("standing", "settled" if judged.settled else judged.standing)
    title = words.line(
        "statement",
        text=judged.statement.text,
        standing=span(standing, "good" if holds else "warning"),
    )
    if judged.evidence is None:
        return Item(title, [words.line("statement.no-run")])
    return Item(
        title, [[Span(f"#{judged.evidence.seq} ", "dim"), *run_line(judged.evidence.run, words)]]
    )


def _as_json(judged: Judged) -> Json:
    evidence = judged.evidence and {"seq": judged.evidence.seq, **run_json(judged.evidence.run)}
    return {
        "seq": judged.seq,
        "text": judged.statement.text,
        "standing": judged.standing,
        "settled": judged.settled,
        "evidence": evidence,
    }
