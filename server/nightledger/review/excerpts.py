"""The few lines of a change that a finding is about. They come from the store, not a checkout."""

from collections.abc import Callable, Iterator
from itertools import islice

from nightledger.audit.changes import FileChange
from nightledger.audit.findings import Finding
from nightledger.facts.lines import DiffSpan, diff, is_text, split
from nightledger.policy.redaction import redact
from nightledger.report.entries import ReportEntry
from nightledger.review.night import Night

# Gives the content with a blob id, or None if it is no longer stored.
BlobReader = Callable[[str], bytes | None]

_LINE_CHARS = 110
# A report gets passed on, and a credential may span lines that redaction would not know singly.
_NEVER_SHOWN = "secret-added"


def excerpt(night: Night, entry: ReportEntry, read: BlobReader, lines: int) -> list[str]:
    """Of the entry's first file, at most so many removed lines and as many added ones."""
    finding = entry.first
    place = (finding.session, finding.worktree)
    changes = (c for it in night.sessions if (it.session, it.worktree) == place for c in it.changes)
    change = next(
        (c for c in changes if (c.path, c.branch) == (finding.path, finding.branch)), None
    )
    if change is None or any(
        f.code == _NEVER_SHOWN for f in night.findings if f.path == change.path
    ):
        return []
    contents = contents_of(change, read)
    if contents is None or not all(map(is_text, contents)):
        return []
    old, new = map(split, contents)
    shown: list[str] = []
    spans = [part for part in diff(old, new) if _is_about(finding, part)]
    for index, part in enumerate(spans):
        if len(shown) >= 2 * lines - 1:
            return [*shown, "…"]
        added = [n for n in range(part.new_start, part.new_end) if _has_line(finding, n + 1)]
        named = f"{change.path}:" if entry.paths[1:] and not index else ""
        shown.append(f"@@ {named}{(added[0] if added else part.new_start) + 1}")
        shown += _marked("-", iter(old[part.old_start : part.old_end]), lines)
        shown += _marked("+", (new[n] for n in added), lines)
    return shown


def contents_of(change: FileChange, read: BlobReader) -> tuple[bytes, bytes] | None:
    """Before and after, empty where there is no file. None if either is not stored."""
    old, new = (
        (read(entry.id) if entry.stored else None) if entry else b""
        for entry in (change.before, change.after)
    )
    return None if old is None or new is None else (old, new)


def _is_about(finding: Finding, part: DiffSpan) -> bool:
    """A removal counts at a line beside it."""
    is_removal = part.new_start == part.new_end
    top, bottom = part.new_start + (not is_removal), part.new_end + is_removal
    return not finding.lines or any(a <= bottom and top <= b for a, b in finding.lines)


def _has_line(finding: Finding, line: int) -> bool:
    return not finding.lines or any(first <= line <= last for first, last in finding.lines)


def _marked(sign: str, lines: Iterator[bytes], room: int) -> Iterator[str]:
    for line in islice(lines, room):
        text = redact(line.decode(errors="replace").rstrip())
        yield sign + (text if len(text) <= _LINE_CHARS else text[: _LINE_CHARS - 1] + "…")
    if next(lines, None) is not None:
        yield f"{sign}…"
