"""Split content into lines and compare them."""

import bisect
import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

# difflib is quadratic, so it only gets the small stretches that have no unique line to go by.
_MAX_PAIRS = 40_000
_MAX_DEPTH = 50

Lines = Sequence[bytes]


class DiffSpan(NamedTuple):
    """Old lines [old_start, old_end) became new lines [new_start, new_end)."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def is_text(data: bytes) -> bool:
    return b"\0" not in data[:8000]


def split(data: bytes) -> list[bytes]:
    """Lines with their ends, which are the three that editors know: LF, CRLF and CR."""
    return data.splitlines(keepends=True)


def diff(old: Lines, new: Lines) -> list[DiffSpan]:
    """A patience diff: lines that occur once on each side pair up first."""
    return list(_diff(old, new, DiffSpan(0, len(old), 0, len(new)), 0))


def diff_lines(old: Lines, new: Lines) -> list[DiffSpan]:
    """Like `diff`, but adding lines after a last line that had no end does not change that line."""
    if old and new and not old[-1].endswith((b"\n", b"\r")) and old[-1] != new[-1].rstrip(b"\r\n"):
        ending = b"\r\n" if old[-1] + b"\r\n" in new else b"\n"
        old = [*old[:-1], old[-1] + ending]
    return diff(old, new)


def _diff(old: Lines, new: Lines, within: DiffSpan, depth: int) -> Iterator[DiffSpan]:
    a, a_end, b, b_end = within
    while a < a_end and b < b_end and old[a] == new[b]:
        a, b = a + 1, b + 1
    while a < a_end and b < b_end and old[a_end - 1] == new[b_end - 1]:
        a_end, b_end = a_end - 1, b_end - 1
    if a == a_end or b == b_end or a_end - a == b_end - b == 1:
        if (a, b) != (a_end, b_end):
            yield DiffSpan(a, a_end, b, b_end)
        return
    anchors = _anchors(old[a:a_end], new[b:b_end]) if depth < _MAX_DEPTH else []
    if not anchors:
        for i, i_end, j, j_end in _without_anchors(old[a:a_end], new[b:b_end]):
            yield DiffSpan(a + i, a + i_end, b + j, b + j_end)
        return
    for (i, j), (i_end, j_end) in pairwise([(-1, -1), *anchors, (a_end - a, b_end - b)]):
        if i + 1 < i_end or j + 1 < j_end:
            yield from _diff(
                old, new, DiffSpan(a + i + 1, a + i_end, b + j + 1, b + j_end), depth + 1
            )


def _anchors(old: Lines, new: Lines) -> list[tuple[int, int]]:
    """The longest run of unique lines that are in the same order on both sides."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if in_new[line] == 1 and in_old[line] == 1}
    pairs = [(i, places[line]) for i, line in enumerate(old) if line in places]
    tails: list[int] = []
    ends: list[int] = []
    previous: list[int] = []
    for index, (_, j) in enumerate(pairs):
        length = bisect.bisect_left(tails, j)
        previous.append(ends[length - 1] if length else -1)
        tails[length : length + 1], ends[length : length + 1] = [j], [index]
    run, index = [], ends[-1] if ends else -1
    while index >= 0:
        run.append(pairs[index])
        index = previous[index]
    return run[::-1]


def _without_anchors(old: Lines, new: Lines) -> list[DiffSpan]:
    if len(old) * len(new) <= _MAX_PAIRS:
        steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        return [DiffSpan(*step[1:]) for step in steps if step[0] != "equal"]
    if len(old) != len(new):
        return [DiffSpan(0, len(old), 0, len(new))]
    spans: list[DiffSpan] = []
    for at in (at for at, line in enumerate(old) if line != new[at]):
        start = spans.pop().old_start if spans and spans[-1].old_end == at else at
        spans.append(DiffSpan(start, at + 1, start, at + 1))
    return spans
