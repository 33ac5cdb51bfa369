"""Turn a file on disk into an entry, storing its content where that is covered."""

import os
import stat
import zlib

from nightledger.ledger.records import Entry, EntryKind
from nightledger.system.files import read_regular, signature
from nightledger.system.statuses import is_settled
from nightledger.worktree.contents import Contents, blob_id
from nightledger.worktree.git import GitPipe
from nightledger.worktree.project import Project

_MAX_ATTRIBUTE_BYTES = 2**20


def mode_text(mode: int) -> str:
    return f"{mode:o}"


class EntryReader:
    def __init__(self, project: Project, contents: Contents, seals: dict[str, int]) -> None:
        self.max_bytes = 0
        # For each path, a number that stands for its status and the entry that was read from it.
        self.seals = seals
        self._root = project.root
        self._contents = contents
        self._attributes = GitPipe(project.git(), "check-attr", "--stdin", "-z", "filter")
        self._uses_lfs = False

    def is_unchanged(self, path: str, status: os.stat_result, known: Entry) -> bool:
        return self.seals.get(path) == _seal(status, known)

    def read(self, path: str, status: os.stat_result, known: Entry | None) -> Entry | None:
        """What is at the path now. None if it has gone meanwhile."""
        entry = self._entry(path, status, known)
        if entry and is_settled(status):
            self.seals[path] = _seal(status, entry)
        else:
            self.seals.pop(path, None)
        return entry

    def note_attributes(self, path: str) -> None:
        """Git is asked about LFS only in projects that use it."""
        try:
            self._uses_lfs |= b"filter=lfs" in (read_regular(path, _MAX_ATTRIBUTE_BYTES) or b"")
        except OSError:
            return
        self._attributes.close()

    def close(self) -> None:
        self._attributes.close()

    def _entry(self, path: str, status: os.stat_result, known: Entry | None) -> Entry | None:
        location, mode = f"{self._root}/{path}", mode_text(status.st_mode)
        stamp = f"{status.st_size}:{status.st_mtime_ns}"
        link = stat.S_ISLNK(status.st_mode)
        if not link:
            if not stat.S_ISREG(status.st_mode):
                return Entry(EntryKind.SPECIAL)
            if status.st_size > self.max_bytes:
                return Entry(EntryKind.LARGE, stamp, mode)
            if self._is_lfs(path):
                return Entry(EntryKind.LFS, stamp, mode)
        try:
            data = (
                os.readlink(os.fsencode(location))
                if link
                else read_regular(location, self.max_bytes)
            )
        except FileNotFoundError:
            return None
        except OSError:
            return Entry(EntryKind.UNREADABLE, stamp, mode)
        if data is None:
            return None
        blob = blob_id(data)
        if known is None or known.id != blob:
            self._contents.put(data, blob)
        return Entry(EntryKind.LINK, blob, "120000") if link else Entry(EntryKind.FILE, blob, mode)

    def _is_lfs(self, path: str) -> bool:
        if not self._uses_lfs:
            return False
        self._attributes.send(os.fsencode(path) + b"\0")
        return self._attributes.read_fields(3)[2] == b"lfs"


def _seal(status: os.stat_result, entry: Entry) -> int:
    return hash((signature(status), zlib.crc32(entry.id.encode())))
