"""The morning summary of sessions and pull requests."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from nightledger.audit.findings import Severity
from nightledger.provenance.reports import FAILED, Checked, checked_item, checked_json
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Heading, Item, Line, Paragraph, Span, span
from nightledger.report.findings import place, verdict_line
from nightledger.review import Debrief, debrief_json

TITLE = "Nightledger digest"
_MAX_FINDINGS = 5


@dataclass(frozen=True)
class Digest:
    """`pulls` is None where there is no GitHub repository, or after an `error`."""

    age: str
    sessions: Sequence[Debrief]
    pulls: Sequence[Checked] | None = None
    error: str | None = None


def digest_json(digest: Digest) -> Json:
    return {
        "since": digest.age,
        "sessions": [
            debrief_json(it, Catalogue()) | {"worktree": it.worktree} for it in digest.sessions
        ],
        "pull_requests": None if digest.pulls is None else list(map(checked_json, digest.pulls)),
        "error": digest.error,
    }


def digest_document(digest: Digest) -> Document:
    blocks: Document = [Heading(f"Sessions in the last {digest.age}")]
    blocks += [_session(debrief) for debrief in digest.sessions] or [Paragraph(span("None."))]
    blocks.append(Heading("Pull requests"))
    if digest.error:
        return [*blocks, Paragraph([Span(FAILED, "error"), Span(f": {digest.error}")])]
    if digest.pulls is None:
        return [*blocks, Paragraph(span("Not checked: no GitHub repository is known here."))]
    blocks += [checked_item(pull) for pull in digest.pulls] or [Paragraph(span("None."))]
    return blocks


def _session(debrief: Debrief) -> Item:
    """Findings go by code and place alone: their messages quote commands, and this gets posted."""
    words = Catalogue()
    facts = [words.duration(debrief.seconds), words.text("count.files", count=len(debrief.changes))]
    if debrief.worktree:
        facts.append(f"in {PurePath(debrief.worktree).name}")
    title = [
        Span((debrief.session or "?")[:8], "code"),
        Span(f" {debrief.goal or debrief.agent or ''} ({', '.join(facts)})"),
    ]
    serious = [finding for finding in debrief.findings if finding.severity is not Severity.INFO]
    details: list[Line] = [verdict_line(debrief.findings, words)]
    details += [span(f"{f.code} {place(f.path, f.lines)}") for f in serious[:_MAX_FINDINGS]]
    if len(serious) > _MAX_FINDINGS:
        details.append(words.line("more", count=len(serious) - _MAX_FINDINGS))
    return Item(title, details)
