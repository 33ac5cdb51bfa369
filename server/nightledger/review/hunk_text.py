"""What a hunk replaced, and how it is shown."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nightledger.audit.changes import FileChange
from nightledger.audit.findings import LineRange
from nightledger.errors import NightledgerError
from nightledger.facts.lines import DiffSpan, Lines, diff_lines, is_text, split
from nightledger.ledger.records import Entry
from nightledger.policy.redaction import redact
from nightledger.report.catalogue import Catalogue
from nightledger.report.diffs import unified
from nightledger.report.document import Diff, Document, Item, Line, Span
from nightledger.report.entries import whereabouts
from nightledger.report.findings import SEVERITY_STYLES, advice, message, place
from nightledger.review.hunks import ReviewHunk, content_of, overlap
from nightledger.store.store import Store

_CONTEXT = 3
_NAMES_THE_FILE = ("diff ", "--- ", "+++ ")


@dataclass(frozen=True)
class HunkReplacement:
    """Some spans of the difference between two texts."""

    old: Lines
    new: Lines
    spans: Sequence[DiffSpan]

    @property
    def removed(self) -> list[str]:
        return [_text(line) for it in self.spans for line in self.old[it.old_start : it.old_end]]

    def diff(self) -> Iterator[str]:
        at = max(self.spans[0].new_start - _CONTEXT, 0)
        for a, a_end, b, b_end in self.spans:
            yield from _signed(" ", self.new[at:b])
            yield from _signed("-", self.old[a:a_end])
            yield from _signed("+", self.new[b:b_end])
            at = b_end
        yield from _signed(" ", self.new[at : at + _CONTEXT])


def replacement_at(
    store: Store, change: FileChange, lines: LineRange, seq: int | None
) -> HunkReplacement | None:
    """What the lines were when the session began.

    If they lie within a larger change, what they were before record `seq` says more.
    """
    found = _replacement(store, change.before, change.after, lines)
    if seq is None or (found and found.removed and _is_within(found.spans, lines)):
        return found
    record = next(store.records(seq), None)
    steps = [it for it in record.facts.changes if it.path == change.path] if record else []
    if not steps or steps[-1].source:
        return found
    return _replacement(store, steps[-1].before, change.after, lines) or found


def hunk_diff(store: Store, hunk: ReviewHunk) -> list[str]:
    """Its own lines with a few around them, or else all that happened to its file."""
    if not (change := hunk.change):
        return []
    seq = hunk.records[0] if hunk.is_unclaimed else None
    found = hunk.lines and replacement_at(store, change, hunk.lines, seq)
    lines = list(found.diff()) if found else _whole(store, change)
    findings = hunk.debrief.findings if hunk.debrief else ()
    has_secret = any(f.code.startswith("secret") and f.path == hunk.path for f in findings)
    return [line[:1] + redact(line[1:]) for line in lines] if has_secret else lines


def hunk_title(hunk: ReviewHunk, words: Catalogue) -> Line:
    first, codes = hunk.first, dict.fromkeys(finding.code for finding in hunk.findings)
    parts = (
        Span(place(hunk.path, [hunk.lines] if hunk.lines else []), "strong"),
        Span(", ".join(codes), SEVERITY_STYLES[first.severity]),
        Span(whereabouts(first.branch, first.worktree, words)),
    )
    return [it for part in parts if part.text for it in (Span("  "), part)][1:]


def hunk_document(store: Store, hunk: ReviewHunk, words: Catalogue) -> Document:
    """The cause, then the diff. Where there is nothing to revert, the advice says what to do."""
    causes = [message(finding, words) for finding in hunk.findings]
    more = [] if hunk.can_revert else [[Span("→ ", "dim"), *advice(hunk.first, words)]]
    lines = hunk_diff(store, hunk)
    return [Item(hunk_title(hunk, words), [*causes, *more]), *([Diff(lines)] if lines else [])]


@functools.lru_cache(maxsize=4096)
def line_counts(store: Store, before: Entry | None, after: Entry | None) -> tuple[int, int]:
    """How many lines were added and removed."""
    old, new = (_lines_of(store, entry) for entry in (before, after))
    spans = [] if old is None or new is None else diff_lines(old, new)
    return sum(s.new_end - s.new_start for s in spans), sum(s.old_end - s.old_start for s in spans)


def _replacement(
    store: Store, before: Entry | None, after: Entry | None, lines: LineRange
) -> HunkReplacement | None:
    old, new = _lines_of(store, before), _lines_of(store, after)
    if old is None or new is None:
        return None
    spans = [
        _narrowed(span, lines)
        for span in diff_lines(old, new)
        if overlap(_shown_at(span, len(new)), lines)
    ]
    return HunkReplacement(old, new, spans) if spans else None


def _shown_at(span: DiffSpan, count: int) -> LineRange:
    """A removal is at the line below it, or at the last."""
    first = max(min(span.new_start + 1, count), 1)
    return first, max(span.new_end, first)


def _narrowed(span: DiffSpan, lines: LineRange) -> DiffSpan:
    """Lines that were only added, or replaced one for one, can be told apart."""
    a, a_end, b, b_end = span
    start, end = max(b, lines[0] - 1), min(b_end, lines[1])
    if a == a_end:
        return DiffSpan(a, a, start, end)
    return DiffSpan(a + start - b, a + end - b, start, end) if a_end - a == b_end - b else span


def _is_within(spans: Sequence[DiffSpan], lines: LineRange) -> bool:
    return lines[0] <= spans[0].new_start + 1 and spans[-1].new_end <= lines[1]


def _whole(store: Store, change: FileChange) -> list[str]:
    try:
        lines = unified(change.path, change.before, change.after, store.contents.get, change.source)
    except NightledgerError as error:
        return [str(error)]
    body = next((at for at, line in enumerate(lines) if line.startswith("@@")), len(lines))
    return [line for line in lines[:body] if not line.startswith(_NAMES_THE_FILE)] + lines[body:]


def _lines_of(store: Store, entry: Entry | None) -> Lines | None:
    data = content_of(entry, store.contents.find)
    return split(data) if data is not None and is_text(data) else None


def _signed(sign: str, lines: Lines) -> Iterator[str]:
    return (sign + _text(line) for line in lines)


def _text(line: bytes) -> str:
    return line.rstrip(b"\r\n").decode(errors="replace")
