"""The difference between two entries, as a unified diff."""

import io
from collections.abc import Callable, Iterator

from nightledger.facts.lines import DiffSpan, Lines, diff, is_text, split
from nightledger.ledger.records import Entry

_CONTEXT = 3
_NO_NEWLINE = "\\ No newline at end of file"


def unified(
    path: str,
    before: Entry | None,
    after: Entry | None,
    read: Callable[[str], bytes],
    source: str | None = None,
    *,
    exact: bool = False,
) -> list[str]:
    """An `exact` diff is for `git apply`: only LF ends a line, and no byte is left out."""
    before, after = (entry if entry and entry.tracked else None for entry in (before, after))
    if before == after and not source:
        return []
    head = [f"diff --git a/{source or path} b/{path}"]
    if before and after and before.mode != after.mode:
        head += [f"old mode {before.mode}", f"new mode {after.mode}"]
    elif not (before and after) and (entry := before or after):
        head.append(f"{'deleted' if before else 'new'} file mode {entry.mode}")
    if source:
        head += [f"rename from {source}", f"rename to {path}"]
    if before and after and before.id == after.id:
        return head
    names = (
        f"a/{source or path}" if before else "/dev/null",
        f"b/{path}" if after else "/dev/null",
    )
    if any(entry and not entry.stored for entry in (before, after)):
        return [*head, f"Files {names[0]} and {names[1]} differ, and are not stored"]
    old, new = (read(entry.id) if entry else b"" for entry in (before, after))
    if not (is_text(old) and is_text(new)):
        return [*head, f"Binary files {names[0]} and {names[1]} differ"]
    cut, mark = (_split_at_lf, _marked_exactly) if exact else (split, _marked)
    hunks = list(_hunks(cut(old), cut(new), mark))
    return [*head, f"--- {names[0]}", f"+++ {names[1]}", *hunks] if hunks else head


def _hunks(old: Lines, new: Lines, mark: Callable[[str, Lines], Iterator[str]]) -> Iterator[str]:
    groups: list[list[DiffSpan]] = []
    for span in diff(old, new):
        if groups and span.old_start - groups[-1][-1].old_end <= 2 * _CONTEXT:
            groups[-1].append(span)
        else:
            groups.append([span])
    for group in groups:
        lead, trail = min(_CONTEXT, group[0].old_start), min(_CONTEXT, len(old) - group[-1].old_end)
        at, end = group[0].old_start - lead, group[-1].old_end + trail
        new_range = _range(group[0].new_start - lead, group[-1].new_end + trail)
        yield f"@@ -{_range(at, end)} +{new_range} @@"
        for span in group:
            yield from mark(" ", old[at : span.old_start])
            yield from mark("-", old[span.old_start : span.old_end])
            yield from mark("+", new[span.new_start : span.new_end])
            at = span.old_end
        yield from mark(" ", old[at:end])


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _marked(sign: str, lines: Lines) -> Iterator[str]:
    for line in lines:
        yield sign + line.rstrip(b"\r\n").decode(errors="replace")
        if not line.endswith((b"\n", b"\r")):
            yield _NO_NEWLINE


def _split_at_lf(data: bytes) -> list[bytes]:
    return io.BytesIO(data).readlines()


def _marked_exactly(sign: str, lines: Lines) -> Iterator[str]:
    for line in lines:
        yield sign + line.removesuffix(b"\n").decode(errors="surrogateescape")
        if not line.endswith(b"\n"):
            yield _NO_NEWLINE
