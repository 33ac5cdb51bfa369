"""Findings grouped by their cause: one command that wrote 25 files is one thing to review."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.names import short_name
from nightledger.report.advice import advice_on
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Line, Span, span
from nightledger.report.findings import SEVERITY_STYLES, message, place

# What these say of one change is settled in one way: by keeping the change, or undoing it.
_KEEP_OR_UNDO = frozenset({Code.UNCLAIMED_CHANGE, Code.OUT_OF_SCOPE, Code.TESTS_WEAKENED})
_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


@dataclass(frozen=True)
class ReportEntry:
    """Its findings are of one severity and one session, and are in the same place."""

    findings: tuple[Finding, ...]

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def severity(self) -> Severity:
        return self.first.severity

    @property
    def codes(self) -> list[Code]:
        return list(dict.fromkeys(finding.code for finding in self.findings))

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(finding.path for finding in self.findings if finding.path))


def entries_of(findings: Iterable[Finding]) -> tuple[ReportEntry, ...]:
    """Worst first, and else in the order of the findings."""
    by_cause: dict[object, list[Finding]] = {}
    for f in findings:
        kind = None if f.code in _KEEP_OR_UNDO and f.seq is not None else (f.code, f.key)
        cause = (f.calls or f.seq) if f.path else (f.seq, None)
        where = (f.worktree, f.branch, f.session)
        by_cause.setdefault((where, f.severity, kind, cause), []).append(f)
    entries = (ReportEntry(tuple(alike)) for alike in by_cause.values())
    return tuple(sorted(entries, key=lambda entry: _RANKS[entry.severity]))


def entry_title(entry: ReportEntry, words: Catalogue, *, with_session: bool = False) -> Line:
    first, paths = entry.first, entry.paths
    lines = sorted({lines for finding in entry.findings for lines in finding.lines})
    files = words.text("entry.files", count=len(paths)) if paths[1:] else place(first.path, lines)
    session = with_session and short_name(first.session)
    parts = (
        Span(", ".join(entry.codes), SEVERITY_STYLES[entry.severity]),
        Span(files, "strong"),
        Span(whereabouts(first.branch, first.worktree, words)),
        Span(words.text("entry.session", session=session) if session else "", "dim"),
        Span("" if first.seq is None else f"#{first.seq}", "dim"),
    )
    return [it for part in parts if part.text for it in (Span("  "), part)][1:]


def whereabouts(branch: str | None, worktree: str | None, words: Catalogue) -> str:
    on = branch and words.text("where.branch", branch=branch)
    within = worktree and words.text("where.worktree", worktree=worktree)
    return " ".join(filter(None, (on, within)))


def entry_messages(entry: ReportEntry, words: Catalogue, limit: int | None = None) -> list[Line]:
    """Each thing is said once. Of each code, at most `limit` are, and the others are counted."""
    lines: list[Line] = []
    for code in entry.codes:
        said = list(_messages([f for f in entry.findings if f.code is code], words))
        lines += said[:limit]
        if limit is not None and said[limit:]:
            lines.append(words.line("more", count=len(said) - limit))
    return lines


def entry_places(entry: ReportEntry, words: Catalogue, limit: int | None = None) -> Line:
    """Empty if the title has the one file."""
    lines = {finding.path: finding.lines for finding in entry.findings}
    places: list[Line] = [span(place(path, lines[path])) for path in entry.paths[:limit]]
    if rest := len(entry.paths) - len(places):
        places.append(words.line("more", count=rest))
    return words.joined(places) if entry.paths[1:] else []


def entry_advice(entry: ReportEntry, words: Catalogue, session: str | None = None) -> Line:
    return advice_on(entry.findings, words, "advice.entry" if entry.codes[1:] else None, session)


def _messages(findings: list[Finding], words: Catalogue) -> Iterator[Line]:
    if len({(f.params.get("what"), f.params.get("source")) for f in findings}) > 1:
        findings = [replace(f, params={**f.params, "what": "modified"}) for f in findings]
    distinct = {(f.key, *f.params.items()): f for f in findings}
    return (message(finding, words) for finding in distinct.values())
