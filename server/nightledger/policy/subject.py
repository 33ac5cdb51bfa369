"""A prompt or a tool call, as the detectors see it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from nightledger.policy.rules import Use

# The start and end of a match, in characters.
TextSpan = tuple[int, int]


class TooMuchError(Exception):
    """The subject is too large to be checked in the time that a hook has."""


class Location(NamedTuple):
    """A path. `inside` is relative to the project, and None for a path outside it."""

    absolute: str
    inside: str | None
    is_folder: bool = False


@dataclass(frozen=True)
class Subject:
    """`locations` is only asked if a rule needs it, since it looks at the disk.

    `commands` has a line for each simple command, without wrappers and quotes. `file` is what
    an edit tool writes, and `written` the parts of a shell line that end up in a file.
    """

    use: Use
    texts: tuple[str, ...]
    locations: Callable[[], Iterable[Location]] = tuple
    commands: str = ""
    file: str | None = None
    written: tuple[str, ...] = ()


def well_formed(text: str) -> str:
    """The text at the same length, without the lone surrogates that the engines cannot take."""
    return text if text.isascii() else text.encode(errors="replace").decode()
