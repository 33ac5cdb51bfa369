"""A three-way merge of lines, in which only changes to the same lines conflict."""

from collections.abc import Iterator
from dataclasses import dataclass

from nightledger.facts.lines import DiffSpan, Lines, diff


@dataclass(frozen=True)
class Merged:
    """Where the sides conflict, `lines` has the wanted side's.

    `conflicts` gives those places in the present text, as line ranges from 1.
    """

    lines: list[bytes]
    conflicts: list[tuple[int, int]]


def merge(base: Lines, present: Lines, wanted: Lines, *, yielding: bool = False) -> Merged:
    """Carry the step from `base` to `wanted` over to `present`.

    A `yielding` merge keeps the present lines where the sides differ, and has no conflicts.
    """
    # An unfinished last line would differ from the same line with more after it.
    sides = (base, present, wanted)
    ending = b"\r\n" if any(side and side[0].endswith(b"\r\n") for side in sides) else b"\n"
    base_open, present_open, wanted_open = (_is_open(side) for side in sides)
    base, present, wanted = ([*s[:-1], s[-1] + ending] if _is_open(s) else s for s in sides)
    merged = _merge(base, present, wanted, yielding)
    # The last line ends as it does on the side that it came from.
    from_present, from_wanted = (merged.lines[-1:] == [*side[-1:]] for side in (present, wanted))
    if from_present and from_wanted:
        is_open = wanted_open if present_open == base_open else present_open
    else:
        is_open = (from_present and present_open) or (from_wanted and wanted_open)
    if merged.lines and is_open:
        merged.lines[-1] = merged.lines[-1].removesuffix(ending)
    return merged


def _is_open(lines: Lines) -> bool:
    return bool(lines) and not lines[-1].endswith((b"\n", b"\r"))


def _merge(base: Lines, present: Lines, wanted: Lines, yielding: bool) -> Merged:
    merged = Merged([], [])
    done = 0
    for ours, theirs in _groups(line_by_line(base, present), line_by_line(base, wanted)):
        start = min(span.old_start for span in ours + theirs)
        end = max(span.old_end for span in ours + theirs)
        kept, kept_at = _side(present, ours, start, end)
        taken = _side(wanted, theirs, start, end)[0]
        if not theirs or (ours and yielding):
            taken = kept
        elif ours and kept != taken:
            first = min(kept_at + 1, max(len(present), 1))
            merged.conflicts.append((first, max(first, kept_at + len(kept))))
        merged.lines.extend([*base[done:start], *taken])
        done = end
    merged.lines.extend(base[done:])
    return merged


def line_by_line(old: Lines, new: Lines) -> list[DiffSpan]:
    """A block that kept its length counts as so many changed lines, which may merge one by one."""
    spans = []
    for span in diff(old, new):
        a, a_end, b, b_end = span
        if a_end - a == b_end - b:
            spans += [DiffSpan(a + i, a + i + 1, b + i, b + i + 1) for i in range(a_end - a)]
        else:
            spans.append(span)
    return spans


def _groups(
    ours: list[DiffSpan], theirs: list[DiffSpan]
) -> Iterator[tuple[list[DiffSpan], list[DiffSpan]]]:
    """The changes in order, with those that touch the same lines of the base together."""
    group: tuple[list[DiffSpan], list[DiffSpan]] = ([], [])
    start = end = -1
    for span, side in sorted([*((s, 0) for s in ours), *((s, 1) for s in theirs)]):
        same_insertion = span.old_start == span.old_end == start == end
        if span.old_start >= end and not same_insertion:
            if any(group):
                yield group
            group, start = ([], []), span.old_start
        group[side].append(span)
        end = max(end, span.old_end)
    if any(group):
        yield group


def _side(lines: Lines, spans: list[DiffSpan], start: int, end: int) -> tuple[list[bytes], int]:
    """What one side has in place of base lines [start, end), and where."""
    if not spans:
        return [], 0
    first = spans[0].new_start - (spans[0].old_start - start)
    return list(lines[first : spans[-1].new_end + end - spans[-1].old_end]), first
