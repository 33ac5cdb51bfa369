"""The digest by which a change is recognised after its base has moved.

This is part of the receipt's format: another digest for the same change refuses sound receipts.
"""

import hashlib
from collections.abc import Iterator

from nightledger.facts.lines import DiffSpan, Lines, diff, is_text, split


def fingerprint(before: bytes, after: bytes) -> str | None:
    """Of the removed and added lines, with one line on each side. None for binary content.

    The neighbours tie each hunk to its place. Git reports a conflict where the base changes one
    of them, so a rebase without conflicts keeps them.
    """
    if not (is_text(before) and is_text(after)):
        return None
    old, new = split(before), split(after)
    digest = hashlib.sha256()
    for a, a_end, b, b_end in _slid_down(old, new, diff(old, new)):
        for lines in (old[max(a - 1, 0) : a], old[a:a_end], new[b:b_end], old[a_end : a_end + 1]):
            text = b"".join(lines)
            digest.update(b"%d:%s" % (len(text), text))
    return digest.hexdigest()


def _slid_down(old: Lines, new: Lines, spans: list[DiffSpan]) -> Iterator[DiffSpan]:
    """Among repeated lines a hunk has several places. This takes the last, as git's merge does."""
    limits = [span.old_start for span in spans[1:]] + [len(old)]
    for (a, a_end, b, b_end), limit in zip(spans, limits, strict=False):
        while a_end < limit and (
            (a == a_end and new[b] == new[b_end]) or (b == b_end and old[a] == old[a_end])
        ):
            a, a_end, b, b_end = a + 1, a_end + 1, b + 1, b_end + 1
        yield DiffSpan(a, a_end, b, b_end)
