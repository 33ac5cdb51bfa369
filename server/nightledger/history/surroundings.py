"""What a rollback needs to know beyond the ledger: from the disk, and from the user's git."""

import contextlib
import functools
import os
import posixpath
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from nightledger.history.doubts import Surroundings
from nightledger.history.only_copy import Homecoming, OnlyCopies
from nightledger.history.persons_commits import PersonsCommits
from nightledger.history.points import start_point
from nightledger.history.reversal import Choice, Chooser
from nightledger.history.timeline import Timeline
from nightledger.ledger.records import Change, Record, Restore
from nightledger.ledger.sources import Sources, UnstoredFile
from nightledger.store.store import Store
from nightledger.system.files import write_atomically
from nightledger.worktree import restore
from nightledger.worktree.contents import blob_id
from nightledger.worktree.project import Project
from nightledger.worktree.unstored import removals_beyond_census, stamp_of, start_of

_MAX_COMMITS = 200
_PROSE = ("md", "rst", "txt", "adoc", "log")
_ANY_FILE = (UnstoredFile(path="a file that is not stored", size=-1, mtime_ns=-1),)
_LOST_NOTE = Sources(named=_ANY_FILE, gone=_ANY_FILE)


def notes_of(store: Store, records: Iterable[Record]) -> dict[int, Sources]:
    noted = ((record.seq, record.facts.sources) for record in records)
    found = ((seq, store.contents.find(blob)) for seq, blob in noted if blob)
    return {seq: Sources.decode(data) if data else _LOST_NOTE for seq, data in found}


def only_copies(
    store: Store,
    sessions: Sequence[str],
    records: Sequence[Record],
    choose: Chooser,
    is_taken_back: Callable[[Record], bool],
) -> OnlyCopies:
    """`records` are those after the point. What the sessions did before it counts too."""
    project, root = store.project, store.project.root
    first = records[0].seq if records else 0
    start = min(start_point(store, session, None) for session in sessions)
    known = [*takewhile(lambda record: record.seq < first, store.records(start)), *records]
    calls = {call for r in known for change in r.facts.changes for call in change.cause.calls}
    earlier = store.call_starts({call for call in calls if call < known[0].seq})
    known[:0] = reversed(list(earlier))
    timeline = Timeline(known, notes_of(store, known))
    changed = {change.path for record in records for change in record.facts.changes}

    def can_return_to(seq: int, path: str) -> bool:
        """Only a ledger that is known to be the user's own may name a place outside the project."""
        is_own = not store.chain.damage and all(seq > last for _, last in store.chain.unchecked)
        is_allowed = is_own if os.path.isabs(path) else restore.is_plain(path)
        return seq >= first and is_allowed and path not in changed and _is_free(root / path)

    def stays(seq: int, change: Change) -> bool:
        return seq < first or choose(seq, change, change.cause) is Choice.KEEP

    around = Surroundings(
        stamp=lambda path: stamp_of(str(root / path)),
        start_of=lambda path: start_of(str(root / path)),
        holds=lambda path, blob: holds(root / path, blob),
        read=lambda entry: (
            (store.contents.find(entry.id) if entry and entry.stored else b"") or b""
        ),
        can_return_to=can_return_to,
        is_mentioned=functools.cache(functools.partial(_is_mentioned, project)),
        removals=lambda: removals_beyond_census(project),
        commits=PersonsCommits(store, timeline),
    )
    return OnlyCopies(timeline, around, stays, lambda it: it.seq >= first and is_taken_back(it))


def _is_mentioned(project: Project, path: str) -> bool:
    name = posixpath.basename(path)
    skipped = (f":(exclude,literal){path}", *(f":!*.{kind}" for kind in _PROSE))
    asked = ("grep", "-qIFw", "--untracked", "-e", name, "--", ".", *skipped)
    return project.git().ask(*asked) is not None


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


def _is_free(location: Path) -> bool:
    folder = next(parent for parent in location.parents if os.path.lexists(parent))
    return not os.path.lexists(location) and folder.is_dir() and os.access(folder, os.W_OK)
