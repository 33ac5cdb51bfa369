"""A prompt or a tool call, as the detectors see it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from nightledger.policy.rules import Use

if TYPE_CHECKING:
    from nightledger.shell import Script

# The start and end of a match, in characters.
TextSpan = tuple[int, int]


class TooMuchError(Exception):
    """The subject is too large to be checked in the time that a hook has."""


class Location(NamedTuple):
    """A path. `inside` is relative to the project, and None for a path outside it."""

    absolute: str
    inside: str | None
    is_folder: bool = False
    ignores_case: bool = False


class ShellLine(NamedTuple):
    """A command line that starts in `cwd`, with the folders that a rule's `path` may start at."""

    script: "Script"
    cwd: str
    home: str
    root: str
    git_folder: str | None


@dataclass(frozen=True)
class Subject:
    """`locations` is only asked if a rule needs it, since it looks at the disk.

    `opened` has those of them that it reads or writes, if not all. `file` is what an edit tool
    writes, and `written` the parts of a shell line that end up in a file.
    """

    use: Use
    texts: tuple[str, ...]
    locations: Callable[[], Iterable[Location]] = tuple
    opened: Callable[[], Iterable[Location]] | None = None
    line: ShellLine | None = None
    file: str | None = None
    written: Callable[[], Iterable[str]] = tuple


def well_formed(text: str) -> str:
    """The text at the same length, without the lone surrogates that the engines cannot take."""
    return text if text.isascii() else text.encode(errors="replace").decode()
