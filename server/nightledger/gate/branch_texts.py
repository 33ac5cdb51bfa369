"""The contents that a receipt compares: git's and the store's, in one form."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

from nightledger.facts.lines import is_text, split
from nightledger.ledger.deltas import EXECUTABLE, SYMLINK, Blob, Delta
from nightledger.ledger.records import Entry, EntryKind
from nightledger.worktree.branch import Base, Checkout
from nightledger.worktree.contents import Contents
from nightledger.worktree.git import GitError
from nightledger.worktree.uncommitted import object_id, read_disk


@dataclass(frozen=True)
class Content:
    """`whole` stands for content that has no lines. It is `opaque` if its bytes are not known."""

    lines: tuple[bytes, ...] = ()
    whole: str | None = None
    executable: bool = False
    opaque: bool = False


ABSENT = Content(whole="absent")


class BranchTexts:
    """The store has the bytes that were on disk, and git those after its clean filter.

    Where the two differ, git's are turned into the form that they have on disk.
    """

    def __init__(
        self, checkout: Checkout, base: Base, contents: Contents, disk: Collection[Delta]
    ) -> None:
        self._checkout, self._base, self._contents = checkout, base, contents
        self._disk = {delta.path: delta for delta in disk}
        self._converted: set[str] = set()
        self._filtered: set[str] = set()
        for path, _, after in disk:
            raw = read_disk(checkout, path) if after else None
            if after and raw is not None and object_id(raw, after.id) != after.id:
                self._converted.add(path)
                if object_id(_with_lf(raw), after.id) != after.id:
                    self._filtered.add(path)

    def at_base(self, path: str) -> Content:
        known = self._disk.get(path)
        blob = known.before if known else self._checkout.blob_at(self._base.fork, path)
        return self.in_git(path, blob)

    def in_git(self, path: str, blob: Blob | None) -> Content:
        if blob is None:
            return ABSENT
        data = self._as_checked_out(path, blob)
        return self._content(path, data, blob.id, blob.mode == SYMLINK, blob.mode == EXECUTABLE)

    def recorded(self, path: str, entry: Entry | None) -> Content:
        if entry is None or not entry.tracked:
            return ABSENT
        data = self._contents.find(entry.id) if entry.stored else None
        return self._content(path, data, entry.id, entry.kind == EntryKind.LINK, entry.executable)

    def is_on_disk(self, delta: Delta) -> bool:
        return self._disk.get(delta.path) == delta

    def cleaned(self, path: str, blob: Blob) -> bytes | None:
        """The blob's bytes, though it may not be in the repository yet."""
        raw = read_disk(self._checkout, path)
        forms = () if raw is None else (raw, _with_lf(raw))
        same = next((form for form in forms if object_id(form, blob.id) == blob.id), None)
        return self._checkout.read_small(blob) if same is None else same

    def _as_checked_out(self, path: str, blob: Blob) -> bytes | None:
        known = self._disk.get(path)
        if known and known.after == blob:
            return read_disk(self._checkout, path)
        data = self._checkout.read(blob)
        # To check out a Git LFS file may be to download it, and its bytes are not stored anyway.
        if path not in self._filtered or data is None or data.startswith(b"version https://"):
            return data
        try:
            where = f"--path={self._checkout.to_top(path)}"
            return self._checkout.git.run("cat-file", "--filters", where, blob.id)
        except GitError:
            return data

    def _content(
        self, path: str, data: bytes | None, name: str, is_link: bool, executable: bool
    ) -> Content:
        if data is None:
            return Content(whole=name, executable=executable, opaque=True)
        if is_link or not data or not is_text(data):
            whole = f"{'link' if is_link else 'file'} {hashlib.sha256(data).hexdigest()}"
            return Content(whole=whole, executable=executable)
        lines = split(_with_lf(data) if path in self._converted else data)
        return Content(tuple(lines), executable=executable)


def _with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")
