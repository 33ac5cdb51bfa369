"""How a path differs between two of git's trees."""

from typing import NamedTuple

from nightledger.ledger.model import Model

REGULAR = "100644"
EXECUTABLE = "100755"
SYMLINK = "120000"
SUBMODULE = "160000"


class Blob(Model):
    """What git has at a path: the object's id and its mode."""

    id: str
    mode: str


class Delta(NamedTuple):
    """None stands for nothing at that path."""

    path: str
    before: Blob | None
    after: Blob | None


# For each path, its blob ids before and after.
BlobDiff = dict[str, tuple[str | None, str | None]]
