"""Find the stored contents that no ledger needs any more, and delete them."""

import contextlib
import re
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.ledger.files import first_seq_of, ledger_files
from nightledger.system.files import Signature, allow_deleting, read_regular, signature_of
from nightledger.system.locks import locked
from nightledger.worktree.contents import Contents

VERSIONS = "pack-versions"
SHORT_ID = 12

_AS_DIFFERENCES = (
    "--window=10",
    "--depth=250",
    "--window-memory=64m",
    "--threads=1",
    "--delta-base-offset",
)
_LOCK_SECONDS = 60
# Hooks wait while files are deleted, so the locks are let go after this many.
_FILES_PER_HOLD = 500
_BLOB = re.compile(rb'"([0-9a-f]{40})"')
_SNAPSHOT = re.compile(rb'"snapshot":"([0-9a-f]{40})"')
_THINNED = re.compile(rb'"thinned":\{"paths":.*"blobs":\[([0-9a-f",]*)\]')
_CONTENTS_FROM = re.compile(
    rb'^\{"v":\d+,"seq":\d+,"ts":"[^"]*","kind":"prune".*"contents_from":(\d{1,15})', re.MULTILINE
)


@dataclass(frozen=True)
class Holder:
    """A file in the private repository, with the size of each blob in it."""

    path: Path
    signature: Signature | None
    blobs: dict[str, int]

    @property
    def size(self) -> int:
        return sum(self.blobs.values())


@dataclass(frozen=True)
class _Needs:
    signature: Signature | None
    named: frozenset[str]
    chunks: tuple[str, ...]
    contents_from: int


class Liveness:
    """What the ledgers of a store need. It goes by their text, so a damaged line keeps its blobs.

    A ledger file needs its snapshot and all that its records name, unless thinned. That takes in
    the tree of a running recorder, which is its last file's snapshot with the changes since.
    """

    def __init__(self, store: Path, contents: Contents) -> None:
        self._store, self._contents = store, contents
        self._files: dict[Path, _Needs] = {}
        self._chunks: dict[str, frozenset[str]] = {}

    def kept_files(self) -> list[Path]:
        """The ledger files, of every worktree, whose contents have not been given up."""
        kept = []
        for ledger in sorted(self._store.glob("*/ledger")):
            files = ledger_files(ledger)
            first = max((self._needs(file).contents_from for file in files), default=0)
            kept += [f for f, after in pairwise(files) if first_seq_of(after) > first] + files[-1:]
        return kept

    def of(self, files: Iterable[Path]) -> set[str]:
        needs = [self._needs(file) for file in files]
        chunks = {chunk for each in needs for chunk in each.chunks}
        return chunks.union(*(each.named for each in needs), *map(self._in_chunk, chunks))

    def _needs(self, file: Path) -> _Needs:
        signature = signature_of(file)
        if file not in self._files or self._files[file].signature != signature:
            data = file.read_bytes() if signature else b""
            chunks = []
            for snapshot in _SNAPSHOT.findall(data):
                # A recorder that cannot read its snapshot makes a new one.
                with contextlib.suppress(NightledgerError, ValueError, KeyError):
                    chunks += self._contents.snapshot_chunks(snapshot.decode())
            first = max(map(int, _CONTENTS_FROM.findall(data)), default=0)
            self._files[file] = _Needs(signature, _named_in(data), tuple(chunks), first)
        return self._files[file]

    def _in_chunk(self, chunk: str) -> frozenset[str]:
        if chunk not in self._chunks:
            self._chunks[chunk] = _blobs_in(self._contents.find(chunk) or b"")
        return self._chunks[chunk]


def inventory(contents: Contents) -> list[Holder]:
    return [*loose_files(contents), *packs(contents, "pack")]


def loose_files(contents: Contents) -> Iterator[Holder]:
    for path in (contents.path / "objects").glob("[0-9a-f][0-9a-f]/[0-9a-f]*"):
        if signature := signature_of(path):
            yield Holder(path, signature, {path.parent.name + path.name: signature[2]})


def packs(contents: Contents, name: str) -> Iterator[Holder]:
    for index in (contents.path / "objects").glob(f"pack/{name}-*.idx"):
        path = index.with_suffix(".pack")
        if (signature := signature_of(path)) and (data := read_regular(index, sys.maxsize - 1)):
            listing = contents.git.run("show-index", stdin=data).decode()
            rows = sorted((int(row[0]), row[1]) for row in map(str.split, listing.splitlines()))
            spans = pairwise([*rows, (signature[2], "")])
            yield Holder(path, signature, {b: end - at for (at, b), (end, _) in spans})


def collect(store: Path, contents: Contents, liveness: Liveness) -> None:
    """The slow work is done while recording goes on. Only the deleting holds the locks."""
    with locked(store / "collect.lock", _LOCK_SECONDS):
        holders = inventory(contents)
        live = liveness.of(liveness.kept_files())
        doomed = [holder for holder in holders if not holder.blobs.keys() <= live]
        mixed = [holder for holder in doomed if holder.path.suffix == ".pack"]
        repacked = {blob for holder in mixed for blob in holder.blobs if blob in live}
        fresh = pack(contents, repacked)
        for start in range(0, len(doomed), _FILES_PER_HOLD):
            with _all_locked(store):
                live = liveness.of(liveness.kept_files()) - repacked
                for holder in doomed[start : start + _FILES_PER_HOLD]:
                    # A recorder may have come to need one of its blobs again meanwhile.
                    is_dead = live.isdisjoint(holder.blobs) and holder.path != fresh
                    if is_dead and signature_of(holder.path) == holder.signature:
                        delete(holder.path)
            time.sleep(0.02)  # A hook that waits for a lock asks for it every few milliseconds.


@contextmanager
def _all_locked(store: Path) -> Iterator[None]:
    """No worktree's recorder is between storing a blob and naming it."""
    with contextlib.ExitStack() as stack:
        for lock in sorted(store.glob("*/lock")):
            stack.enter_context(locked(lock, _LOCK_SECONDS))
        yield


def pack(contents: Contents, blobs: Collection[str]) -> Path | None:
    """Git tries blobs of like size against each other, which brings a file's versions together."""
    if not blobs:
        return None
    base = contents.path / "objects" / "pack" / VERSIONS
    names = "".join(f"{blob}\n" for blob in sorted(blobs)).encode()
    written = contents.git.run("pack-objects", "--quiet", *_AS_DIFFERENCES, str(base), stdin=names)
    return Path(f"{base}-{written.decode().strip()}.pack")


def delete(path: Path) -> None:
    # The index goes first, as git takes a pack without one for absent.
    indexes = (".idx", ".rev") if path.suffix == ".pack" else ()
    for file in (*map(path.with_suffix, indexes), path):
        allow_deleting(file)
        file.unlink(missing_ok=True)


def _named_in(ledger: bytes) -> frozenset[str]:
    """A version that was given up is needed again if a later record names it."""
    named, start = frozenset[str](), 0
    for thinning in _THINNED.finditer(ledger):
        given_up = {*thinning[1].decode().replace('"', "").split(",")}
        named |= _blobs_in(ledger[start : thinning.start()])
        named = frozenset(blob for blob in named if blob[:SHORT_ID] not in given_up)
        start = thinning.end()
    return named | _blobs_in(ledger[start:])


def _blobs_in(data: bytes) -> frozenset[str]:
    return frozenset(sys.intern(blob.decode()) for blob in _BLOB.findall(data))
