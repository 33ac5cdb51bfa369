"""Where new content may have come from, among the places that are not stored.

These notes name private files, so they are kept with the file contents. A record has only the id.
"""

import json
from enum import StrEnum

from nightledger.ledger.model import Model

SOURCES_VERSION = 1
UNKNOWN_STAMP = (-1, -1)


class UnstoredFile(Model):
    """`path` is relative to the project, or absolute for a file outside it."""

    path: str
    size: int
    mtime_ns: int

    @property
    def stamp(self) -> tuple[int, int]:
        """What a move leaves as it was, also to another disk."""
        return self.size, self.mtime_ns


class ShownFile(UnstoredFile):
    """`sketch` is that of `facts/words.py`."""

    sketch: tuple[int, ...] = ()


class PersonsSign(StrEnum):
    OUT_OF_REACH = "out-of-reach"
    UNLIKE_OUTPUT = "unlike-output"
    IN_EDITOR = "in-editor"


class Sources(Model):
    """Only files that the agent did not make itself are noted.

    At a call's start, `named` has those that it may read, and `copies` says that it moves nothing.
    `last_copies` has, for a stored path, a file of the same content that it is about to remove.
    `shown` has those whose content it may show to the agent.

    With changes, `gone` has the ignored files that went, and `copied` the ignored file that a
    path now equals. `older` has the changed files that are older than the call, so came from
    somewhere. `stashed` has the new stash entries, and `unstashed` the paths of each that went.
    `rewound` says that git changed files, and brought no commit in, as a reset does.
    `unsure` has the paths that the open calls do not plainly write, and `personal` a `PersonsSign`
    for some of those.

    A rollback's `returned` has the blob that it puts back at each place, and `made` the
    folders that it makes for them.
    """

    named: tuple[UnstoredFile, ...] = ()
    copies: bool = False
    last_copies: dict[str, UnstoredFile] = {}
    shown: tuple[ShownFile, ...] = ()
    gone: tuple[UnstoredFile, ...] = ()
    copied: dict[str, UnstoredFile] = {}
    older: tuple[UnstoredFile, ...] = ()
    stashed: tuple[str, ...] = ()
    unstashed: dict[str, tuple[str, ...]] = {}
    rewound: bool = False
    unsure: tuple[str, ...] = ()
    personal: dict[str, str] = {}
    returned: dict[str, str] = {}
    made: tuple[str, ...] = ()

    def encode(self) -> bytes | None:
        """None if there is nothing to note."""
        fields = self.model_dump(exclude_defaults=True)
        return json.dumps({"v": SOURCES_VERSION} | fields).encode() if fields else None

    @classmethod
    def decode(cls, data: bytes) -> "Sources":
        return cls.model_validate(json.loads(data))
