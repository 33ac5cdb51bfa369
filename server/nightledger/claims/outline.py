"""The headings and paragraphs of a Markdown text, without its code, comments and quotations."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from nightledger.evidence import files

MAX_MB, MAX_LINES = 2, 50_000


class OutlineBlock(NamedTuple):
    """`level` is a heading's, and 0 for a paragraph. `text` is still Markdown."""

    line: int
    level: int
    text: str


def markdown_text(data: bytes, path: str) -> str:
    """Parsing takes time by the line, so lines are limited as well as bytes."""
    text = files.decoded(data, path)
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise files.UnreadableError(path, f"has over {MAX_LINES} lines", "Move old entries out.")
    return text


def outline(text: str) -> Iterator[OutlineBlock]:
    from markdown_it import MarkdownIt

    # A pasted no-break space after `##` or `-` looks like any other.
    text = text.replace("\u00a0", " ")
    # Inline markup is left as it is, which also keeps the time linear.
    tokens = MarkdownIt("commonmark").disable(["inline", "reference"]).parse(text)
    quoted = 0
    for opening, token in pairwise(tokens):
        quoted += opening.nesting if opening.tag == "blockquote" else 0
        if token.type == "inline" and token.map and not quoted:
            level = int(opening.tag[1]) if opening.type == "heading_open" else 0
            yield OutlineBlock(token.map[0] + 1, level, token.content)
