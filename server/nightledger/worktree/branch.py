"""A branch against its base. Objects are read as git stores them, so no attribute applies."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.ledger.deltas import SUBMODULE, Blob, Delta
from nightledger.worktree.git import Git, GitPipe

MAX_BLOB_BYTES = 32 * 2**20
# A branch's own .gitmodules could otherwise hide a change to a submodule.
RAW_DIFF = ("-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none")

_USUAL_BASES = ("main", "master", "trunk", "develop")
_HOW_TO_FETCH = (
    "In a shallow or single-branch clone, run `git fetch --unshallow origin "
    "'+refs/heads/*:refs/remotes/origin/*'` (without --unshallow if it is not shallow). "
    "With actions/checkout, set `fetch-depth: 0`."
)


class NoBaseError(NightledgerError):
    pass


@dataclass(frozen=True)
class Base:
    """`tip` is the commit that the name stands for, and `fork` its merge base with `head`."""

    name: str
    tip: str
    fork: str
    head: str


class Checkout:
    """Paths are relative to `root`. One elsewhere in the repository starts with `../`."""

    def __init__(self, root: Path) -> None:
        top = Git(root).ask("rev-parse", "--show-toplevel")
        if not top:
            raise NoBaseError(f"{root} is not in a git repository. Run this in a clone.")
        self.root, self.top = root, Path(top).resolve()
        self.git = Git(self.top, "--no-replace-objects", "--literal-pathspecs")
        self._folder = root.relative_to(self.top).as_posix()
        self._blobs = GitPipe(self.git, "cat-file", "--batch")

    def close(self) -> None:
        self._blobs.close()

    def branch(self) -> str | None:
        name = self.git.ask("symbolic-ref", "--quiet", "HEAD")
        return name and name.removeprefix("refs/heads/")

    def commit(self, name: str) -> str | None:
        return self.git.ask("rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}")

    def base(self, name: str | None) -> Base:
        head = self.commit("HEAD")
        if head is None:
            raise NoBaseError("This repository has no commit yet. Commit, then make a branch.")
        name = name or self._default_base()
        # Branches first: git would prefer a tag of that name, which anyone may have pushed.
        spellings = (f"refs/remotes/{name}", f"refs/heads/{name}", name, f"origin/{name}")
        tip = next(filter(None, map(self.commit, spellings)), None)
        if tip is None:
            raise NoBaseError(f"The base {name} is not in this clone. {_HOW_TO_FETCH}")
        forks = (self.git.ask("merge-base", "--all", tip, head) or "").split()
        if not forks:
            raise NoBaseError(f"This clone has no history in common with {name}. {_HOW_TO_FETCH}")
        if len(forks) > 1:
            raise NightledgerError(
                f"The branch has several merge bases with {name}, so what it changes is "
                f"ambiguous. Merge {name} into it, or rebase it."
            )
        return Base(name, tip, forks[0], head)

    def committed(self, base: Base) -> list[Delta]:
        return list(self.deltas(self.git.run("diff-tree", *RAW_DIFF, base.fork, base.head, "--")))

    def deltas(self, raw_diff: bytes) -> Iterator[Delta]:
        fields = os.fsdecode(raw_diff).split("\0")
        for summary, path in zip(fields[::2], fields[1::2], strict=False):
            old_mode, new_mode, old, new = summary.removeprefix(":").split()[:4]
            yield Delta(self.from_top(path), _blob(old, old_mode), _blob(new, new_mode))

    def blob_at(self, commit: str, path: str) -> Blob | None:
        fields = self.git.run("ls-tree", "-z", commit, "--", self.to_top(path)).split(maxsplit=3)
        if not fields or fields[1] == b"tree":
            return None
        return Blob(id=fields[2].decode(), mode=fields[0].decode())

    def read(self, blob: Blob) -> bytes | None:
        """None for a submodule, and for content that is not in the clone."""
        return None if blob.mode == SUBMODULE else self._blobs.read_blob(blob.id)

    def sizes(self, blobs: Iterable[Blob]) -> dict[str, int]:
        """By id, for those that are in the clone."""
        names = "".join(f"{blob.id}\n" for blob in blobs).encode()
        answers = map(
            bytes.split, self.git.run("cat-file", "--batch-check", stdin=names).splitlines()
        )
        return {fields[0].decode(): int(fields[2]) for fields in answers if len(fields) == 3}

    def is_large(self, blob: Blob) -> bool:
        return int(self.git.ask("cat-file", "-s", blob.id) or 0) > MAX_BLOB_BYTES

    def read_small(self, blob: Blob) -> bytes | None:
        """Like `read`, for content that anyone may have made as large as they like."""
        return None if self.is_large(blob) else self.read(blob)

    def to_top(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._folder, path))

    def from_top(self, path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{self._folder}")

    def _default_base(self) -> str:
        if named := os.environ.get("GITHUB_BASE_REF"):
            return f"origin/{named}"
        default = self.git.ask("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
        # A clone of a checkout takes whatever branch was checked out there for the default.
        if default and default != f"origin/{self.branch()}":
            return default
        for name in _USUAL_BASES:
            if self.commit(f"refs/remotes/origin/{name}"):
                return f"origin/{name}"
            if self.commit(f"refs/heads/{name}"):
                return name
        raise NoBaseError(f"No default branch was found. Name one with --base. {_HOW_TO_FETCH}")


def _blob(identifier: str, mode: str) -> Blob | None:
    return Blob(id=identifier, mode=mode) if int(mode) else None
