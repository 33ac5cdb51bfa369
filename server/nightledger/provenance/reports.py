"""Provenance, for people and as JSON."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nightledger.provenance.names import ProvenanceStanding, ProvenanceVerdict
from nightledger.provenance.notes import LoopNote
from nightledger.provenance.trailers import ROUND, RUN
from nightledger.provenance.verdict import JudgedCommit, Provenance
from nightledger.report.as_json import Json, time_json
from nightledger.report.document import Document, Heading, Item, Line, Paragraph, Span, Table, span

_MEANINGS = {
    ProvenanceVerdict.LOOP: "every commit has both trailers",
    ProvenanceVerdict.LOOP_INCOMPLETE: "the loop's work, with trailers missing",
    ProvenanceVerdict.MIXED: "only some commits are marked",
    ProvenanceVerdict.HUMAN: "no commit is marked",
    ProvenanceVerdict.PRE_SCHEME: (
        "no commit is marked, but the work predates the epoch: that proves nothing"
    ),
}
_STANDINGS = {
    ProvenanceStanding.NOT_THE_LOOPS: "not the loop's",
    ProvenanceStanding.UNATTESTED: "no notes, so whether its run finished is not known",
    ProvenanceStanding.RUNNING: "its run is still going",
    ProvenanceStanding.ORPHAN: "orphan: its run never finished",
    ProvenanceStanding.FINISHED: "finished",
    ProvenanceStanding.UNMERGEABLE: "finished, and can no longer merge",
    ProvenanceStanding.MERGEABILITY_UNKNOWN: "finished; GitHub has not said whether it can merge",
}
FAILED = "attest failed"


@dataclass(frozen=True)
class Checked:
    """A pull request with its provenance, or else the `error` that left it without a verdict."""

    number: int
    title: str
    state: str
    provenance: Provenance | None = None
    error: str | None = None
    standing: ProvenanceStanding | None = None
    gate: str | None = None


def provenance_json(provenance: Provenance) -> Json:
    return {
        "verdict": provenance.verdict,
        "marked": provenance.marked,
        "total": len(provenance.commits),
        "subject": provenance.subject,
        "head": provenance.head,
        "checked": time_json(provenance.checked),
        "runs": provenance.runs,
        "rounds": provenance.rounds,
        "commits": [_commit_json(judged) for judged in provenance.commits],
        "attestations": [_note_json(note) for note in provenance.notes],
        "squashed": [j.commit.id for j in provenance.commits if j.parts or j.holds_agents_work],
        "unbacked": [j.commit.id for j in provenance.commits if j.is_unbacked],
        "missing_trailers": [j.commit.id for j in provenance.commits if j.lacks_trailers],
    }


def checked_json(checked: Checked) -> Json:
    fields = {"pr": checked.number, "title": checked.title, "state": checked.state}
    found = provenance_json(checked.provenance) if checked.provenance else {"verdict": None}
    further = {"standing": checked.standing, "gate": checked.gate, "error": checked.error}
    return fields | found | {name: value for name, value in further.items() if value}


def provenance_document(provenance: Provenance, required: ProvenanceVerdict | None) -> Document:
    stamp = f"{provenance.subject} at {provenance.head[:12]}, {time_json(provenance.checked)}"
    facts = {
        "Commits marked": f"{provenance.marked}/{len(provenance.commits)}",
        "Runs": ", ".join(provenance.runs) or "none",
        "Rounds": ", ".join(map(str, provenance.rounds)) or "none",
        "Attestations": len(provenance.notes),
        "Checked": stamp,
    }
    commits = provenance.commits
    blocks: Document = [
        Paragraph(
            [Span(provenance.verdict, "strong"), Span(f": {_MEANINGS[provenance.verdict]}.")]
        ),
        Table([[span(name, "dim"), span(value)] for name, value in facts.items()]),
        Heading("Commits"),
        Table([_commit_row(judged) for judged in commits]),
    ]
    sections = {
        "Attestations": [_note_line(note) for note in provenance.notes],
        "Marked, but not backed by the ledger or receipt": _named(
            j for j in commits if j.is_unbacked
        ),
        "Made by an agent, but not marked": _named(j for j in commits if j.lacks_trailers),
    }
    sections["Squashed, with an agent's work in them"] = _named(
        j for j in commits if j.parts or j.holds_agents_work
    )
    for title, lines in sections.items():
        blocks += [Heading(title), *map(Item, lines)] if lines else []
    if required and required is not provenance.verdict:
        blocks.append(Heading(f"Required {required}, found {provenance.verdict}"))
    if required is ProvenanceVerdict.LOOP and (amend := to_amend(provenance)):
        command = f"git commit --amend --no-edit --trailer '{RUN}: RUN' --trailer '{ROUND}: N'"
        how = [Span("Amend those that the loop wrote, with "), Span(command, "code"), Span(":")]
        blocks += [Paragraph(how), *map(Item, _named(amend))]
    return blocks


def to_amend(provenance: Provenance) -> list[JudgedCommit]:
    return [judged for judged in provenance.commits if not judged.is_complete]


def checked_item(checked: Checked) -> Item:
    title = [Span(f"#{checked.number} ", "strong"), Span(f"{checked.title} ({checked.state})")]
    provenance = checked.provenance
    if provenance is None:
        return Item(title, [[Span(FAILED, "error"), Span(f": {checked.error}")]])
    counts = f", {provenance.marked}/{len(provenance.commits)} marked at {provenance.head[:12]}"
    details = [[Span(provenance.verdict, "strong"), Span(counts)]]
    if checked.standing:
        is_stuck = checked.standing in (ProvenanceStanding.ORPHAN, ProvenanceStanding.UNMERGEABLE)
        details.append(span(_STANDINGS[checked.standing], "warning" if is_stuck else ""))
    if checked.gate:
        details.append(span(checked.gate, "error" if checked.gate == FAILED else ""))
    return Item(title, details)


def sweep_document(swept: Sequence[Checked], file: str) -> Document:
    if not swept:
        return [Paragraph(span("No pull request is open."))]
    appended = any(checked.provenance for checked in swept)
    ending = [Paragraph(span(f"The verdicts were appended to {file}. Commit it."))]
    return [*map(checked_item, swept), *(ending if appended else ())]


def _commit_json(judged: JudgedCommit) -> Json:
    return {
        "id": judged.commit.id,
        "subject": judged.commit.subject,
        "writer": judged.writer,
        "run": judged.marker.run,
        "round": judged.marker.round,
    }


def _note_json(note: LoopNote) -> Json:
    return {
        "run": note.run,
        "event": note.event,
        "round": note.round,
        "ticket": note.ticket,
        "time": time_json(note.time),
        "edited": note.edited,
        "known": note.is_known,
    }


def _commit_row(judged: JudgedCommit) -> list[Line]:
    run, number = judged.marker
    marker = f"{run}, {'no round' if number is None else f'round {number}'}" if run else ""
    cells = (judged.commit.id[:12], judged.writer, marker, judged.commit.subject)
    return [span(cell) for cell in cells]


def _named(commits: Iterable[JudgedCommit]) -> list[Line]:
    return [span(f"{judged.commit.id[:12]} {judged.commit.subject}") for judged in commits]


def _note_line(note: LoopNote) -> Line:
    facts = [f"run {note.run}", f"round {note.round}" if note.round is not None else None]
    facts += [note.ticket and f"ticket {note.ticket}", time_json(note.time)]
    remarks = ["edited" if note.edited else None, None if note.is_known else "unknown event"]
    return [
        Span(note.event, "strong"),
        Span(f": {', '.join(filter(None, facts))}"),
        *(Span(f" ({remark})", "warning") for remark in remarks if remark),
    ]
