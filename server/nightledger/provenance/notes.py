"""The comments in which a loop attests what it did to a pull request."""

import json
import re
from dataclasses import dataclass
from datetime import datetime

from nightledger.provenance.trailers import as_round, is_run
from nightledger.report.document import Paragraph, Span
from nightledger.report.markdown import to_markdown

OPEN, RECONCILE = "open", "reconcile"
KNOWN_EVENTS = (OPEN, "round", RECONCILE)
MAX_TEXT_CHARS = 100

_MARKER = re.compile(r"<!-- night-loop-attest (\{[^\n]{0,4000}?\}) -->")


@dataclass(frozen=True)
class LoopNote:
    run: str
    event: str
    round: int | None
    ticket: str | None = None
    time: datetime | None = None
    edited: bool = False

    @property
    def is_known(self) -> bool:
        return self.event in KNOWN_EVENTS


def comment_for(note: LoopNote) -> str:
    fields = {"run": note.run, "event": note.event, "round": note.round}
    data = json.dumps(
        fields | ({"ticket": note.ticket} if note.ticket else {}), separators=(",", ":")
    )
    # No text may end the HTML comment early.
    data = re.sub(r"[<>]|(?<=-)-", lambda match: f"\\u{ord(match[0]):04x}", data)
    line = [Span("Night loop "), Span(note.event, "code"), Span(": run "), Span(note.run, "code")]
    line.append(Span(f", round {note.round}"))
    if note.ticket:
        line += [Span(", ticket "), Span(note.ticket, "code")]
    words = to_markdown([Paragraph(line)], "").partition("\n\n")[2]
    return f"<!-- night-loop-attest {data} -->\n{words}"


def note_in(body: str, created: datetime, updated: datetime) -> LoopNote | None:
    """The marker must start the comment: one that is quoted further down is not a note."""
    match = _MARKER.match(body)
    try:
        fields = json.loads(match[1]) if match else {}
    except (ValueError, RecursionError):
        return None
    run, event, ticket = (fields.get(name) for name in ("run", "event", "ticket"))
    if not (isinstance(run, str) and is_run(run) and isinstance(event, str) and event):
        return None
    return LoopNote(
        run,
        event[:MAX_TEXT_CHARS],
        as_round(str(fields.get("round"))),
        str(ticket)[:MAX_TEXT_CHARS] if ticket else None,
        created,
        edited=updated != created,
    )
