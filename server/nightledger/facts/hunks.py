"""Describe a change of text as hunks, which hold no text."""

import base64
import hashlib
from collections.abc import Iterator
from itertools import groupby

from nightledger.facts.incoming import bare
from nightledger.facts.lines import DiffSpan, Lines
from nightledger.ledger.records import LINE_KEY_CHARS, Cause, Hunk

# A larger change is still attributed, but its lines are not recognised one by one if they return.
MAX_KEYED_LINES = 4000


def hunks_for(
    old: Lines, new: Lines, spans: list[tuple[DiffSpan, Cause | None]], secret: bytes
) -> tuple[Hunk, ...]:
    size = sum(s.old_end - s.old_start + s.new_end - s.new_start for s, _ in spans)
    keyed = bool(old) and size <= MAX_KEYED_LINES
    return tuple(
        Hunk(
            at=a,
            removed=a_end - a,
            added=b_end - b,
            removed_keys=line_keys(old[a:a_end], secret) if keyed else "",
            added_keys=line_keys(new[b:b_end], secret) if keyed else "",
            cause=cause,
        )
        for (a, a_end, b, b_end), cause in spans
    )


def split_strays(
    old: Lines, new: Lines, span: DiffSpan, strays: tuple[set[bytes], set[bytes]]
) -> Iterator[tuple[DiffSpan, bool]]:
    """Cut a span into parts that are all strays or have none, and say which each is."""
    a, a_end, b, b_end = span
    went = [bare(line) in strays[0] for line in old[a:a_end]]
    came = [bare(line) in strays[1] for line in new[b:b_end]]
    if len({*went, *came}) == 1:
        yield span, any(went + came)
        return
    for stray, run in groupby(went):
        start, a = a, a + len(list(run))
        yield DiffSpan(start, a, b, b), stray
    for stray, run in groupby(came):
        start, b = b, b + len(list(run))
        yield DiffSpan(a, a, start, b), stray


def line_keys(lines: Lines, secret: bytes) -> str:
    size = LINE_KEY_CHARS * 3 // 4
    digests = (hashlib.blake2b(line, digest_size=size, key=secret).digest() for line in lines)
    return base64.b64encode(b"".join(digests)).decode()
