"""Checks of decisions, for people and as JSON."""

import shlex
from collections.abc import Sequence

from nightledger.claims.agenda import Agenda, Recorded
from nightledger.claims.decisions import DecisionCheck
from nightledger.names import OUTCOMES_FILE
from nightledger.report.as_json import Json
from nightledger.report.document import Document, Heading, Item, Paragraph, Span, Table, span

_MAX_MISSED = 10


def agenda_json(agenda: Agenda) -> Json:
    return {
        "as_of": agenda.day.isoformat(),
        "due": list(map(_check_json, agenda.due)),
        "missed": list(map(_check_json, agenda.missed)),
        "unread_lines": list(agenda.log.unread),
        "file_sha": agenda.file_sha,
    }


def agenda_document(agenda: Agenda) -> Document:
    blocks: Document = [Paragraph(span(f"No check is due on {agenda.day}."))]
    if agenda.due:
        first = agenda.due[0]
        command = (
            f"nightledger decisions outcome --date {first.decision.day} --title "
            f"{shlex.quote(first.decision.title)} --interval {first.interval} --outcome HELD"
        )
        blocks = [
            Heading(f"Due on {agenda.day}"),
            _table(agenda.due),
            Item([Span("→ ", "dim"), Span("Answer like this: "), Span(command, "code")]),
        ]
    if agenda.missed:
        blocks += [Heading("Missed"), _table(agenda.missed[:_MAX_MISSED])]
    if (more := len(agenda.missed) - _MAX_MISSED) > 0:
        blocks.append(Item(span(f"and {more} earlier, which --json lists")))
    return blocks


def answer_json(recorded: Recorded) -> Json:
    return _check_json(recorded.check) | {"outcome": recorded.outcome, "written": recorded.written}


def answer_text(recorded: Recorded) -> str:
    check = recorded.check
    what = f"{recorded.outcome} for the {check.interval}-day check of “{check.decision.heading}”"
    if recorded.written:
        return f"Recorded {what} in {OUTCOMES_FILE}."
    return f"{OUTCOMES_FILE} has {what} already. Nothing was added."


def _check_json(check: DecisionCheck) -> Json:
    return {
        "date": check.decision.day.isoformat(),
        "title": check.decision.title,
        "line": check.decision.line,
        "interval": check.interval,
        "due_on": check.day.isoformat(),
    }


def _table(checks: Sequence[DecisionCheck]) -> Table:
    return Table([[span(f"{it.interval}-day check"), span(it.decision.heading)] for it in checks])
