"""Why taking a change back may cost someone their content."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from nightledger.ledger.records import Change, Entry

# Lines without their indentation or case, and without the empty one.
LineSet = set[bytes]


class KeptBecause(StrEnum):
    SOURCE_GONE = "source-gone"
    MOVED_IN = "moved-in"
    STASH = "stash"
    BRANCH = "branch"
    MERGED = "merged"
    NO_CALL = "no-call"
    UNFINISHED_CALL = "unfinished-call"
    DURING_CALL = "during-call"
    IN_EDITOR = "in-editor"


class UnsureBecause(StrEnum):
    UNKNOWN_COMMAND = "unknown-command"
    SOURCE_CHANGED = "source-changed"
    GAP = "gap"


_ABOUT_A_PERSON = (
    KeptBecause.NO_CALL,
    KeptBecause.UNFINISHED_CALL,
    KeptBecause.DURING_CALL,
    KeptBecause.IN_EDITOR,
)


@dataclass(frozen=True)
class Doubt:
    """One that `keeps` holds the change back. Any other is only told."""

    reason: KeptBecause | UnsureBecause
    about: str | None = None

    @property
    def keeps(self) -> bool:
        return isinstance(self.reason, KeptBecause)

    @property
    def is_about_a_person(self) -> bool:
        return self.reason in _ABOUT_A_PERSON


class CommittedWork(Protocol):
    def last_has(self, entry: Entry) -> bool: ...
    def have(self, path: str, entry: Entry) -> bool: ...
    def text_of(self, path: str) -> bytes: ...
    def dropped(self) -> dict[tuple[str, str], LineSet]: ...


@dataclass(frozen=True)
class Surroundings:
    """What only the disk and git can answer.

    Of a file that is not stored, `stamp` gives the size and date, `start_of` the first bytes, and
    `holds` whether it has a blob. `removals` gives the time at which a file went from each ignored
    folder that the recorder could not list. `is_mentioned` says whether the project's code has a
    file's name. `commits` are the person's.
    """

    stamp: Callable[[str], tuple[int, int] | None]
    start_of: Callable[[str], bytes]
    holds: Callable[[str, str], bool]
    read: Callable[[Entry | None], bytes]
    can_return_to: Callable[[int, str], bool]
    is_mentioned: Callable[[str], bool]
    removals: Callable[[], dict[str, int]]
    commits: CommittedWork

    def lines(self, entry: Entry | None) -> LineSet:
        return line_set(self.read(entry))

    def added(self, step: Change) -> LineSet:
        return self.lines(step.after) - self.lines(step.before)


def gravest(doubts: Iterable[Doubt | None]) -> Doubt | None:
    """The first that keeps a change, or else the first."""
    slight = None
    for doubt in filter(None, doubts):
        if doubt.keeps:
            return doubt
        slight = slight or doubt
    return slight


def line_set(data: bytes) -> LineSet:
    return {line.strip() for line in data.lower().splitlines()} - {b""}
