"""The morning report: the verdict first, then what to do, then the evidence."""

from collections.abc import Sequence
from itertools import groupby

from nightledger.audit.changes import FileChange
from nightledger.audit.line_history import origin_rank
from nightledger.audit.timeline import Chapter, Step
from nightledger.checks.judging import Judged, Standing
from nightledger.ledger.records import UNCLAIMED
from nightledger.ledger.testing import TestRun
from nightledger.report.catalogue import Catalogue, clock, date_and_time
from nightledger.report.document import (
    Document,
    Heading,
    Item,
    Line,
    Paragraph,
    Span,
    Table,
    span,
)
from nightledger.report.findings import chain_line, finding_blocks, verdict_line
from nightledger.report.notices import settings_notice
from nightledger.review.debrief import Debrief
from nightledger.review.own_run_views import check_blocks, proof_summary

_MAX_FILES_PER_ORIGIN = 15
_MAX_STATEMENTS = 10
_PREVIEW_CHARS = 90


def debrief_document(debrief: Debrief, words: Catalogue) -> Document:
    blocks: Document = [Paragraph(verdict_line(debrief.findings, words))]
    if debrief.pin and (notice := settings_notice(debrief.pin, words)):
        blocks.append(Paragraph(notice))
    sections: dict[str, Document] = {
        "findings": finding_blocks(debrief.findings, words),
        "statements": [
            _statement(judged, words) for judged in debrief.statements[-_MAX_STATEMENTS:]
        ],
        "reruns": [Item(run_line(run, words)) for run in debrief.reruns],
        "checks": check_blocks(debrief.checks, words),
        "proof": proof_summary(debrief.proof, words),
        "files": _files(debrief.changes, words),
        "session": [Table(_summary(debrief, words))],
        "timeline": [_chapter(chapter, debrief, words) for chapter in debrief.chapters],
    }
    for name, section in sections.items():
        if section:
            blocks += [Heading(words.text(f"heading.{name}")), *section]
    return blocks


def period_document(debriefs: Sequence[tuple[str, Debrief]], words: Catalogue) -> Document:
    """Several sessions, each with its worktree, under one verdict."""
    blocks: Document = [
        Paragraph(verdict_line([f for _, d in debriefs for f in d.findings], words))
    ]
    for worktree, debrief in debriefs:
        title = words.text(
            "heading.period", session=(debrief.session or "?")[:8], worktree=worktree
        )
        blocks += [Heading(title), *debrief_document(debrief, words)]
    return blocks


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


def run_line(run: TestRun, words: Catalogue) -> Line:
    return words.line("run", command=run.command, outcome=_outcome(run, words))


def _outcome(run: TestRun, words: Catalogue) -> str:
    if run.counts and (run.counts.passed or run.counts.failed):
        return words.text("outcome.counts", passed=run.counts.passed, failed=run.counts.failed)
    return words.word("outcome", run.outcome)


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


def _files(changes: Sequence[FileChange], words: Catalogue) -> Document:
    blocks: Document = []
    ordered = sorted(changes, key=lambda change: origin_rank(change.origin))
    for origin, run in groupby(ordered, key=lambda change: change.origin):
        files = list(run)
        lines = [_file(change, words) for change in files[:_MAX_FILES_PER_ORIGIN]]
        if len(files) > _MAX_FILES_PER_ORIGIN:
            lines.append(words.line("more.json", count=len(files) - _MAX_FILES_PER_ORIGIN))
        title = Span(origin, "warning" if origin in UNCLAIMED else "strong")
        blocks.append(
            Item([title, Span(f"  {words.word('origin', origin)} ({len(files)})", "dim")], lines)
        )
    return blocks


def _file(change: FileChange, words: Catalogue) -> Line:
    path = f"{change.source} → {change.path}" if change.source else change.path
    notes = [] if change.in_scope else [words.text("file.outside")]
    if all(part.accepted for part in change.parts):
        notes.append(words.text("file.accepted"))
    noted = f"  ({words.text('comma').join(notes)})" if notes else ""
    return [Span(f"{words.word('status', change.status)} ", "dim"), Span(path), Span(noted, "dim")]


def _summary(debrief: Debrief, words: Catalogue) -> list[list[Line]]:
    within, scoped = debrief.scope_ratio
    scope = words.line("scope.ratio", scope=", ".join(debrief.scope), within=within, count=scoped)
    rows: dict[str, Line | None] = {
        "session": (debrief.session and span(debrief.session)) or None,
        "goal": span(debrief.goal) if debrief.goal else None,
        "agent": span(", ".join((debrief.agent, *debrief.models))) if debrief.agent else None,
        "duration": words.line(
            "span.running" if debrief.running else "span",
            duration=words.duration(debrief.seconds),
            start=date_and_time(debrief.started),
            turns=words.text("count.turns", count=debrief.turns),
            calls=words.text("count.calls", count=len(debrief.steps)),
        )
        if debrief.started
        else None,
        "scope": (scope if debrief.scope else words.line("scope.none"))
        if debrief.started
        else None,
        "chain": chain_line(debrief.chain, words),
    }
    return [[span(words.text(f"label.{name}"), "dim"), line] for name, line in rows.items() if line]


def _chapter(chapter: Chapter, debrief: Debrief, words: Catalogue) -> Item:
    start, end = clock(chapter.start), clock(chapter.end)
    counts = [
        f"{count} {words.word('action', action)}" for action, count in chapter.actions.items()
    ]
    if chapter.failed:
        counts.append(words.text("count.failed", count=chapter.failed))
    if chapter.files:
        counts.append(words.text("count.files", count=chapter.files))
    title = [
        Span(start if start == end else f"{start}–{end}", "strong"),
        Span("  " + words.text("comma").join(counts)),
    ]
    flagged = debrief.flagged_calls
    return Item(
        title,
        [
            [
                Span(f"#{step.number} ", "dim"),
                Span("! " if step.seq in flagged else "", "warning"),
                *step_line(step, words),
            ]
            for step in chapter.highlights
        ],
    )
