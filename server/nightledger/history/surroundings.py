"""What a rollback needs to know beyond the ledger: from the disk, and from the user's git."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from nightledger.history.only_copy import Homecoming, OnlyCopies, Surroundings
from nightledger.history.reversal import Chooser
from nightledger.ledger.records import Entry, Record, Restore
from nightledger.ledger.sources import Sources, UnstoredFile
from nightledger.store.store import Store
from nightledger.system.files import write_atomically
from nightledger.worktree import restore
from nightledger.worktree.contents import blob_id
from nightledger.worktree.unstored import stamp_of

_MAX_COMMITS = 200
# Each costs a run of git.
_MAX_HISTORIES = 50
_ANY_FILE = (UnstoredFile(path="a file that is not stored", size=-1, mtime_ns=-1),)
_LOST_NOTE = Sources(named=_ANY_FILE, gone=_ANY_FILE)


def notes_of(store: Store, records: Iterable[Record]) -> dict[int, Sources]:
    noted = ((record.seq, record.facts.sources) for record in records)
    found = ((seq, store.contents.find(blob)) for seq, blob in noted if blob)
    return {seq: Sources.decode(data) if data else _LOST_NOTE for seq, data in found}


def only_copies(
    store: Store,
    records: Sequence[Record],
    choose: Chooser,
    is_taken_back: Callable[[Record], bool],
) -> OnlyCopies:
    first = records[0].seq if records else 0
    calls = {call for r in records for change in r.facts.changes for call in change.cause.calls}
    earlier = reversed(list(store.call_starts({call for call in calls if call < first})))
    known, root = [*earlier, *records], store.project.root
    changed = {change.path for record in records for change in record.facts.changes}

    def can_return_to(seq: int, path: str) -> bool:
        """Only a ledger that is known to be the user's own may name a place outside the project."""
        is_own = not store.chain.damage and all(seq > last for _, last in store.chain.unchecked)
        is_allowed = is_own if os.path.isabs(path) else restore.is_plain(path)
        return is_allowed and path not in changed and _is_free(root / path)

    around = Surroundings(
        stamp=lambda path: stamp_of(str(root / path)),
        holds=lambda path, blob: holds(root / path, blob),
        read=lambda entry: store.contents.find(entry.id) or b"",
        is_committed=_Committed(store, records).has,
        can_return_to=can_return_to,
    )
    return OnlyCopies(known, notes_of(store, known), choose, is_taken_back, around)


def holds(location: Path, blob: str) -> bool:
    try:
        return bool(stamp_of(str(location))) and blob_id(location.read_bytes()) == blob
    except OSError:
        return False


def note_of_return(root: Path, homecomings: Sequence[Homecoming]) -> Sources:
    folders = {str(folder) for it in homecomings for folder in Path(it.home.path).parents}
    return Sources(
        returned={it.home.path: it.entry.id for it in homecomings},
        made=tuple(sorted(folder for folder in folders if not (root / folder).exists())),
    )


def put_back(store: Store, homecomings: Iterable[Homecoming]) -> None:
    for it in homecomings:
        location = store.project.root / it.home.path
        try:
            if not _is_free(location):
                raise FileExistsError(0, "something else has just been put there")
            location.parent.mkdir(parents=True, exist_ok=True)
            data, mode = store.contents.get(it.entry.id), int(it.entry.mode, 8) & 0o777
            write_atomically(location, data, mode, durable=True)
            os.utime(location, ns=(it.home.mtime_ns, it.home.mtime_ns))
        except OSError as error:
            raise restore.RestoreFailedError(it.home.path, error) from None


def take_in_again(store: Store, rollback: Record, written: Iterable[Restore]) -> None:
    """Remove what a rollback put back, where its undo has written the same content."""
    blobs = {it.after.id for it in written if it.after}
    for note in notes_of(store, [rollback]).values():
        for path, blob in note.returned.items():
            if blob in blobs and holds(store.project.root / path, blob):
                (store.project.root / path).unlink()
        for folder in reversed(note.made):
            with contextlib.suppress(OSError):
                (store.project.root / folder).rmdir()


def branches_with_work(
    store: Store, records: Iterable[Record], sessions: Sequence[str]
) -> list[str]:
    """The local branches that have commits of these sessions which the checked-out one lacks."""
    git = store.project.git()
    made = [c.id for r in records if r.session in sessions for c in r.facts.commits][-_MAX_COMMITS:]
    listed = made and git.ask("rev-list", "--ignore-missing", *made, "--not", "HEAD", "--")
    away = [f"--contains={commit}" for commit in {*made} & {*(listed or "").split()}]
    names = away and git.ask("for-each-ref", "--format=%(refname:lstrip=2)", *away, "refs/heads")
    return (names or "").split()


class _Committed:
    """The versions of a file in the branch's history before the agent's own commits."""

    def __init__(self, store: Store, records: Sequence[Record]) -> None:
        own = (commit.id for record in records for commit in record.facts.commits)
        self._tip = next((f"{commit}^" for commit in own), "HEAD")
        self._store, self._git = store, store.project.git()
        self._versions: dict[str, set[str]] = {}

    def has(self, path: str, entry: Entry) -> bool:
        if not self._store.project.repository:
            return False
        data = self._store.contents.find(entry.id)
        blobs = {entry.id, blob_id(data.replace(b"\r\n", b"\n")) if data else entry.id}
        if blobs & self._at_tip:
            return True
        if path not in self._versions and len(self._versions) < _MAX_HISTORIES:
            asked = ("rev-list", "--objects", "--no-object-names", f"-n{_MAX_COMMITS}", self._tip)
            self._versions[path] = {
                *(self._git.ask(*asked, "--", f":(literal){path}") or "").split()
            }
        return bool(blobs & self._versions.get(path, set()))

    @functools.cached_property
    def _at_tip(self) -> set[str]:
        rows = (self._git.ask("ls-tree", "-r", self._tip) or "").split("\n")
        return {row.split()[2] for row in rows if row}


def _is_free(location: Path) -> bool:
    folder = next(parent for parent in location.parents if os.path.lexists(parent))
    return not os.path.lexists(location) and folder.is_dir() and os.access(folder, os.W_OK)
