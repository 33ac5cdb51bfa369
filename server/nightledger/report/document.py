"""A report before it has a form. Its text is never markup, so an agent's words stay words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Style = Literal["", "code", "strong", "dim", "good", "warning", "error"]

# Control characters, those that reorder or hide text, and bytes of a name that is not UTF-8.
UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Span(NamedTuple):
    text: str
    style: Style = ""


Line = Sequence[Span]


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    """One that `is_apart` does not belong to the section above it."""

    line: Line
    is_apart: bool = False


@dataclass(frozen=True)
class Item:
    """The details are followed by `diff`, a few lines of a change, and then by the `advice`."""

    line: Line
    details: Sequence[Line] = ()
    diff: Sequence[str] = ()
    advice: Line = ()


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[Line]]
    header: Sequence[str] = ()


@dataclass(frozen=True)
class Diff:
    lines: Sequence[str]


@dataclass(frozen=True)
class Quote:
    """Someone's words, with their lines as they are."""

    text: str

    @property
    def lines(self) -> list[str]:
        return [printable(line) for line in re.split(r"\r?\n", self.text)]


Block = Heading | Paragraph | Item | Table | Diff | Quote
Document = list[Block]


def span(text: object, style: Style = "") -> list[Span]:
    """A line of one span."""
    return [Span(str(text), style)]


def printable(text: str) -> str:
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def plain(line: Line) -> str:
    return printable("".join(f"`{text}`" if style == "code" else text for text, style in line))
