"""Tell a comment at the end of a line from a change to the line."""

import re

from nightledger.facts.lines import diff, is_text, split

# An automatic save may catch the comment's sign half typed.
_COMMENT = re.compile(rb"\s+((#|//|/\*|--|<!--).*|/|-|<!?-?)?\s*$")
_MAX_LINE_BYTES = 1000


def with_new_comments(old: bytes, new: bytes) -> bytes:
    """The old text, but each line that only its closing comment tells apart is as in the new."""
    if not (is_text(old) and is_text(new)):
        return old
    lines, later = split(old), split(new)
    for a, a_end, b, b_end in diff(lines, later):
        by_code = {code: line for line in later[b:b_end] if (code := _code(line))}
        for index in range(a, a_end):
            line = by_code.pop(_code(lines[index]), b"")
            # A line without an end can only be the last.
            if line.endswith((b"\n", b"\r")) or (line and index == len(lines) - 1):
                lines[index] = line
    return b"".join(lines)


def _code(line: bytes) -> bytes:
    return _COMMENT.sub(b"", line, count=1) if len(line) <= _MAX_LINE_BYTES else b""
