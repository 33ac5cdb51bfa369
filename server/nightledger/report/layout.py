"""A document as indented lines of printable text."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nightledger.report.document import (
    Block,
    Document,
    Heading,
    Item,
    Line,
    Paragraph,
    Quote,
    Table,
    plain,
    printable,
)

# Texts with their styles: those of a `Span`, "heading", or the first character of a diff's line.
Runs = list[tuple[str, str]]


class Row(NamedTuple):
    indent: int
    runs: Runs
    may_wrap: bool = True

    def __str__(self) -> str:
        return " " * self.indent + _text(self.runs).expandtabs()


def rows_of(document: Document) -> Iterator[Row]:
    for index, block in enumerate(document):
        if index and _is_apart(block, document[index - 1]):
            yield Row(0, [], may_wrap=False)
        yield from _rows(block)


def _is_apart(block: Block, previous: Block) -> bool:
    if isinstance(block, Item):
        return isinstance(previous, Item) and bool(previous.advice)
    return isinstance(block, Heading) or (isinstance(block, Paragraph) and block.is_apart)


def _rows(block: Block) -> Iterator[Row]:
    if isinstance(block, Heading):
        yield Row(0, [(printable(block.text), "heading")])
    elif isinstance(block, Paragraph):
        yield Row(0, _runs(block.line))
    elif isinstance(block, Item):
        yield Row(2, _runs(block.line))
        yield from (Row(4, _runs(line), not _has_command(line)) for line in block.details)
        yield from _diff_rows(block.diff, 6)
        if block.advice:
            yield Row(4, [("→ ", "dim"), *_runs(block.advice)], not _has_command(block.advice))
    elif isinstance(block, Quote):
        yield from (Row(4, [(line, "")]) for line in block.lines)
    elif isinstance(block, Table):
        yield from (Row(2, runs) for runs in _aligned(block))
    else:
        yield from _diff_rows(block.lines, 0)


def _has_command(line: Line) -> bool:
    """Such a line is left to the terminal to wrap, so that the command can be copied whole."""
    return any(style == "code" and text.startswith("nightledger ") for text, style in line)


def _diff_rows(lines: Iterable[str], indent: int) -> Iterator[Row]:
    return (Row(indent, [(printable(line), line[:1])], may_wrap=False) for line in lines)


def _aligned(table: Table) -> Iterator[Runs]:
    rows = [[_runs(cell) for cell in row] for row in table.rows]
    if table.header:
        rows.insert(0, [[(printable(name), "dim")] for name in table.header])
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = (
            (" " * (width - _width(cell) + 2), "") for cell, width in zip(row, widths, strict=True)
        )
        runs = [run for cell, gap in zip(row, gaps, strict=True) for run in (*cell, gap)]
        while runs and not runs[-1][0].strip():
            runs.pop()
        yield runs


def _width(runs: Runs) -> int:
    if (text := _text(runs)).isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _runs(line: Line) -> Runs:
    return [(plain([span]), span.style) for span in line]


def _text(runs: Runs) -> str:
    return "".join(text for text, _ in runs)
