"""File contents, as raw bytes in a private bare repository that all worktrees share."""

import contextlib
import hashlib
import json
import os
import re
import zlib
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.ledger.records import Entry, Tree
from nightledger.system.files import make_private_folder, sync_file, write_atomically
from nightledger.worktree.git import Git, GitError, GitPipe

SNAPSHOT_VERSION = 1
LARGE_LOOSE_BYTES = 16_000

# The ledger names the blobs that matter, not refs, so git must never collect any.
_CONFIG = b"""\
[core]
\trepositoryformatversion = 0
\tbare = true
\tcompression = 1
[gc]
\tauto = 0
\tpruneExpire = never
[fastimport]
\tunpackLimit = 0
"""
# Applies only to projects without git.
_EXCLUDE = b"__pycache__/\nnode_modules/\n.DS_Store\n"
_LOOSE_PER_BATCH = 100
_RECENT_BYTES, _ENTRY_BYTES = 12 * 2**20, 250
# So many ids fit the smallest pipe.
_LOT = 96
_CHUNK_ENTRIES = 512
_BLOB_ID = re.compile(r"[0-9a-f]{40}")


class MissingContentError(NightledgerError):
    def __init__(self, blob: str) -> None:
        super().__init__(
            f"The stored content {blob[:12]} is gone: the store was pruned or damaged. "
            "`nightledger doctor` repairs what it can, and `nightledger checkpoints` lists the "
            "points that are kept."
        )
        self.blob = blob


def blob_id(data: bytes) -> str:
    digest = hashlib.sha1(b"blob %d\0" % len(data), usedforsecurity=False)
    digest.update(data)
    return digest.hexdigest()


def flush(paths: Iterable[Path]) -> None:
    """Wait until those of the files that exist are on disk, and would outlast a power cut."""
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            sync_file(path)


@dataclass
class Growth:
    """What has been stored since someone last counted: bytes, and files that are worth packing."""

    size: int = 0
    large_files: int = 0


class Contents:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.git = Git(Path("/"), f"--git-dir={path}")
        self._reader = GitPipe(self.git, "cat-file", "--batch")
        self._importer = GitPipe(self.git, "fast-import", "--quiet", "--depth=0", restarts=False)
        self.growth = Growth()
        self._unflushed: list[Path] = []
        self._batched: int | None = None
        self._expected: dict[str, Sequence[str]] = {}
        self._recent: OrderedDict[str, bytes] = OrderedDict()
        self._recent_bytes = 0

    def create(self) -> None:
        if not (self.path / "HEAD").exists():
            for folder in ("objects", "refs", "info"):
                make_private_folder(self.path / folder)
            write_atomically(self.path / "config", _CONFIG)
            write_atomically(self.path / "info" / "exclude", _EXCLUDE)
            write_atomically(self.path / "HEAD", b"ref: refs/heads/main\n")

    def put(self, data: bytes, blob: str | None = None) -> str:
        blob = blob or blob_id(data)
        if self._batched is not None:
            self._batched += 1
        if self._batched and self._batched > _LOOSE_PER_BATCH:
            self._importer.send(b"blob\ndata %d\n%s\n" % (len(data), data))
            self.growth.size += len(data)
        elif not (_freshen(path := self.loose_path(blob)) and _read_loose(path) == data):
            path.parent.mkdir(mode=0o700, exist_ok=True)
            packed = zlib.compress(b"blob %d\0%s" % (len(data), data), 1)
            write_atomically(path, packed, 0o400)
            self._unflushed.append(path)
            self.growth.size += len(packed)
            self.growth.large_files += len(packed) >= LARGE_LOOSE_BYTES
        self._remember(blob, data)
        return blob

    def find(self, blob: str) -> bytes | None:
        if blob not in self._recent and blob in self._expected:
            self._read_ahead(self._expected[blob])
        if blob in self._recent:
            return self._recent[blob]
        if not _BLOB_ID.fullmatch(blob) or not self.path.is_dir():
            return None
        if (data := _read_loose(self.loose_path(blob))) is not None and blob_id(data) == blob:
            return data
        data = self._reader.read_blob(blob)
        return data if data is not None and blob_id(data) == blob else None

    def damaged(self, blobs: Iterable[str]) -> set[str]:
        """Those that are missing, or do not match their id."""
        wanted = sorted(blobs)
        with self.expecting(wanted):
            return {blob for blob in wanted if self.find(blob) is None}

    def sync(self) -> None:
        """Git flushes the packs that it writes."""
        paths, self._unflushed = self._unflushed, []
        with contextlib.suppress(OSError):
            flush(paths)

    def get(self, blob: str) -> bytes:
        data = self.find(blob)
        if data is None:
            raise MissingContentError(blob)
        return data

    @contextmanager
    def expecting(self, blobs: Sequence[str]) -> Iterator[None]:
        """These are about to be read, in this order. Many are quicker to fetch in lots."""
        if len(blobs) >= _LOT:
            lots = (blobs[start : start + _LOT] for start in range(0, len(blobs), _LOT))
            self._expected = {blob: lot for lot in lots for blob in lot}
        try:
            yield
        finally:
            self._expected = {}

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Within a batch, many new blobs go into one pack, which is quicker than a file each."""
        self._batched = 0
        try:
            yield
        finally:
            self._batched = None
            status = self._importer.close()
        if status:
            raise GitError(f"File contents could not be stored in {self.path}. Is the disk full?")

    def put_snapshot(self, tree: Tree) -> str:
        """Store a whole tree. Chunks end at fixed names, so two snapshots share most of them."""
        chunks: list[list[tuple[str, str, str, str]]] = [[]]
        for path in sorted(tree):
            entry = tree[path]
            chunks[-1].append((path, entry.kind, entry.id, entry.mode))
            if zlib.crc32(path.encode(errors="replace")) % _CHUNK_ENTRIES == 0:
                chunks.append([])
        blobs = [self.put(json.dumps(chunk, separators=(",", ":")).encode()) for chunk in chunks]
        return self.put(json.dumps({"v": SNAPSHOT_VERSION, "chunks": blobs}).encode())

    def snapshot_chunks(self, snapshot: str) -> list[str]:
        return list(json.loads(self.get(snapshot))["chunks"])

    def chunk_entries(self, chunks: Iterable[str]) -> Iterator[tuple[str, Entry]]:
        shared: dict[str, str] = {}
        for chunk in chunks:
            for path, kind, blob, mode, *_ in json.loads(self.get(chunk)):
                yield (
                    path,
                    Entry(shared.setdefault(kind, kind), blob, shared.setdefault(mode, mode)),
                )

    def get_snapshot(self, snapshot: str) -> Tree:
        return dict(self.chunk_entries(self.snapshot_chunks(snapshot)))

    def loose_path(self, blob: str) -> Path:
        return Path(f"{self.path}/objects/{blob[:2]}/{blob[2:]}")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._reader.close()

    def _read_ahead(self, lot: Sequence[str]) -> None:
        """Once for each lot: large files would push each other out again and again."""
        waiting = [blob for blob in lot if self._expected.pop(blob, None)]
        wanted = [b for b in waiting if b not in self._recent and _BLOB_ID.fullmatch(b)]
        for blob, data in zip(wanted, self._reader.read_blobs(wanted), strict=True):
            if data is not None and blob_id(data) == blob:
                self._remember(blob, data)

    def _remember(self, blob: str, data: bytes) -> None:
        """What was just stored is about to be compared, and may be edited again soon."""
        if blob not in self._recent:
            self._recent[blob] = data
            self._recent_bytes += len(data) + _ENTRY_BYTES
        while self._recent_bytes > _RECENT_BYTES and len(self._recent) > 1:
            self._recent_bytes -= len(self._recent.popitem(last=False)[1]) + _ENTRY_BYTES


def _read_loose(path: Path) -> bytes | None:
    try:
        return zlib.decompress(path.read_bytes()).partition(b"\0")[2]
    except (OSError, zlib.error):
        return None


def _freshen(path: Path) -> bool:
    """Whether the file is there. Its new time tells a prune in progress that it is wanted again."""
    try:
        os.utime(path)
    except FileNotFoundError:
        return False
    return True
