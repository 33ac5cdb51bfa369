"""A document as Markdown."""

import re

from nightledger.report.document import (
    Block,
    Diff,
    Document,
    Heading,
    Item,
    Line,
    Paragraph,
    Quote,
    Span,
    printable,
)

# Also what GitHub turns into links, mentions, references or emoji.
_SPECIAL = re.compile(r"[\\`*_\[\]<>&|~#@!$]|:(?=//|\w+:)|(?<=www)\.")
_STARTS_A_BLOCK = re.compile(r"^(\d*)((?<=\d)[.)]|(?<!\d)[-+=])")


def to_markdown(document: Document, title: str) -> str:
    text, previous = f"# {_escaped(title)}\n", None
    for block in document:
        in_list = isinstance(block, Item) and isinstance(previous, Item)
        text += ("" if in_list else "\n") + _block(block) + "\n"
        previous = block
    return text


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"## {_escaped(block.text)}"
    if isinstance(block, Paragraph):
        return _line(block.line)
    if isinstance(block, Item):
        rows = [f"- {_line(block.line)}", *(f"  - {_line(d)}" for d in block.details)]
        diff = _block(Diff(block.diff)).split("\n") if block.diff else ()
        advice = [f"  - → {_line(block.advice)}"] if block.advice else []
        return "\n".join([*rows, *(f"  {line}" for line in diff), *advice])
    if isinstance(block, Diff | Quote):
        body = "\n".join(map(printable, block.lines))
        fence, language = _fence(body, 3), "diff" if isinstance(block, Diff) else "text"
        return f"{fence}{language}\n{body}\n{fence}"
    header = [_escaped(name) for name in block.header] or [" "] * len(block.rows[0])
    cells = [[_line(cell, in_table=True) for cell in row] for row in block.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *cells))


def _line(line: Line, *, in_table: bool = False) -> str:
    text = "".join(_span(span, in_table) for span in line if span.text).strip()
    return _STARTS_A_BLOCK.sub(r"\1\\\2", text)


def _span(span: Span, in_table: bool) -> str:
    if span.style == "code":
        text = printable(span.text).replace("|", "\\|" if in_table else "|")
        fence, pad = _fence(text, 1), " " if "`" in text else ""
        return f"{fence}{pad}{text}{pad}{fence}"
    text = _escaped(span.text)
    if span.style in ("", "dim") or not text.strip():
        return text
    return text.replace(text.strip(), f"**{text.strip()}**", 1)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"\\{match[0]}", printable(text))


def _fence(text: str, least: int) -> str:
    return "`" * max(least, *(len(run) + 1 for run in re.findall("`*", text)))
