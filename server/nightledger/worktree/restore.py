"""Write stored entries back into a folder."""

import contextlib
import errno
import os
import posixpath
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

from nightledger.errors import RefusedError, describe
from nightledger.ledger.records import Entry, EntryKind, Restore, is_folder
from nightledger.system.files import (
    TEMPORARY_PREFIX,
    folders_above,
    temporary_beside,
    write_atomically,
)
from nightledger.system.spelling import Speller
from nightledger.worktree.contents import Contents, blob_id

# Why a path cannot be written, even by force.
OBSTACLES = ("parent", "unsaved", "folder", "damaged")

_NEW_FOLDER = Entry(EntryKind.FOLDER, "", "40755")
# Waiting for the disk after each file would make a large rollback take minutes.
MAX_DURABLE = 100


class RestoreFailedError(RefusedError):
    def __init__(self, path: str, error: OSError) -> None:
        super().__init__(
            f"The rollback stopped at {path}: {error.strerror or describe(error)}. "
            "Nothing is lost. Deal with that and run it again, or go back with "
            "`nightledger rollback --undo --apply`."
        )


def fit_to_disk(root: Path, restores: Sequence[Restore]) -> tuple[list[Restore], dict[str, str]]:
    """The restores that can be made as the disk is now, and why each of the others cannot.

    The ledger does not know ignored files, so only the disk can tell that one is in the way.
    """
    planned: dict[str, Restore] = {}
    blocked: dict[str, str] = {}
    # From the inside out: a folder can go only if all that is in it does.
    for restore in sorted(restores, key=lambda restore: restore.path, reverse=True):
        path = restore.path
        if not is_plain(path):
            blocked[path] = "parent"
        elif not _is_on_disk(root, path, restore.before):
            blocked[path] = "unsaved"
        elif not _empties_folder(restore) or _will_be_empty(root, path, planned):
            planned[path] = restore
        elif restore.after:
            blocked[path] = "folder"
    # From the outside in: whatever is written needs its folders.
    for path in sorted(path for path, restore in planned.items() if restore.after):
        if not all(_make_room(root, parent, planned) for parent in reversed(folders_above(path))):
            blocked[path] = "parent"
            del planned[path]
        elif _is_taken(root, path, planned):
            blocked[path] = "unsaved"
            del planned[path]
    return [planned[path] for path in sorted(planned)], blocked


def write(root: Path, restores: Sequence[Restore], contents: Contents) -> None:
    """Removals go from the inside out, then writes from the outside in. Each file is one step."""
    durable = len(restores) <= MAX_DURABLE
    folders = [r for r in restores if is_folder(r.before)]
    path = ""
    try:
        for restore in folders:
            path = restore.path
            if not os.access(root / path, os.W_OK | os.X_OK):
                _location(root, path).chmod(stat.S_IRWXU)
        for restore in filter(_removes, reversed(restores)):
            path = restore.path
            location = _as_planned(root, path, restore.before)
            (location.rmdir if is_folder(restore.before) else location.unlink)()
        for restore in restores:
            path = restore.path
            if restore.after:
                location = _as_planned(root, path, None if _removes(restore) else restore.before)
                if restore.after.is_folder and (twin := _twin(root, path)):
                    (root / twin).rename(location)
                write_entry(location, restore.after, contents, durable=durable)
        # A folder's own mode comes last, as it may forbid writing.
        for restore in reversed(restores):
            path = restore.path
            if restore.after and restore.after.is_folder:
                _location(root, path).chmod(_permissions(restore.after))
    except OSError as error:
        raise RestoreFailedError(path, error) from None


def write_entry(location: Path, entry: Entry, contents: Contents, *, durable: bool = False) -> None:
    if entry.is_folder:
        location.mkdir(exist_ok=True)
    elif entry.kind == EntryKind.LINK:
        temporary = temporary_beside(location)
        os.symlink(contents.get(entry.id), temporary)
        temporary.replace(location)
    else:
        write_atomically(location, contents.get(entry.id), _permissions(entry), durable=durable)


def sweep(root: Path, paths: Iterable[str]) -> None:
    """Remove the half-written files that a killed rollback left beside these paths."""
    for path in {posixpath.dirname(path): path for path in paths if is_plain(path)}.values():
        with contextlib.suppress(OSError):
            for leftover in _location(root, path).parent.glob(f"{TEMPORARY_PREFIX}*"):
                leftover.unlink()


def is_plain(path: str) -> bool:
    """Whether a path from the ledger stays within the project, and out of git's own files."""
    return not {"", ".", "..", ".git"} & set(path.lower().split("/"))


def _location(root: Path, path: str) -> Path:
    """Checked at the last moment, so that nothing is written through a link that came since."""
    location = root / path
    if os.path.realpath(location.parent) != str(location.parent):
        raise OSError(errno.ELOOP, "a folder above it is a symbolic link")
    return location


def _as_planned(root: Path, path: str, expected: Entry | None) -> Path:
    """What someone has saved since the plan was made is in no store, so it must stay."""
    if not _is_on_disk(root, path, expected):
        raise OSError(errno.EBUSY, "something else has just changed it")
    return _location(root, path)


def _removes(restore: Restore) -> bool:
    before, after = restore.before, restore.after
    return before is not None and (after is None or before.is_folder != after.is_folder)


def _make_room(root: Path, folder: str, planned: dict[str, Restore]) -> bool:
    """Plan for there to be a folder. False if a file or link is to be there instead."""
    restore = planned.get(folder)
    if restore is None:
        status = _status(root, folder)
        if status is None:
            planned[folder] = Restore(path=folder, after=_NEW_FOLDER)
        return status is None or stat.S_ISDIR(status.st_mode)
    if restore.after is None and is_folder(restore.before):
        del planned[folder]
    elif restore.after is None:
        planned[folder] = Restore(path=folder, before=restore.before, after=_NEW_FOLDER)
    return restore.after is None or restore.after.is_folder


def _twin(root: Path, path: str) -> str | None:
    """The other spelling that this path leads to, on a disk that ignores case."""
    spelled = Speller(root).of(path)
    return spelled if spelled != path and os.path.lexists(root / path) else None


def _is_taken(root: Path, path: str, planned: dict[str, Restore]) -> bool:
    """Whether a write would replace a file of another spelling that is to stay."""
    twins = filter(None, (_twin(root, name) for name in (path, *folders_above(path))))
    staying = (twin for twin in twins if twin not in planned or planned[twin].after)
    return any((root / twin).is_symlink() or not (root / twin).is_dir() for twin in staying)


def _is_on_disk(root: Path, path: str, entry: Entry | None) -> bool:
    location, status = root / path, _status(root, path)
    if status is None or entry is None:
        return status is None and entry is None
    try:
        if entry.kind == EntryKind.LINK:
            return blob_id(os.readlink(os.fsencode(location))) == entry.id
        if entry.is_folder:
            return stat.S_ISDIR(status.st_mode)
        return stat.S_ISREG(status.st_mode) and blob_id(location.read_bytes()) == entry.id
    except OSError:
        return False


def _empties_folder(restore: Restore) -> bool:
    return is_folder(restore.before) and not is_folder(restore.after)


def _will_be_empty(root: Path, path: str, planned: dict[str, Restore]) -> bool:
    inside = (planned.get(f"{path}/{name}") for name in os.listdir(root / path))
    return all(restore and restore.after is None for restore in inside)


def _status(root: Path, path: str) -> os.stat_result | None:
    """None also for what can only be reached through a link, or by another spelling."""
    location = root / path
    if _twin(root, path):
        return None
    try:
        return (
            location.lstat() if os.path.realpath(location.parent) == str(location.parent) else None
        )
    except (FileNotFoundError, NotADirectoryError):
        return None


def _permissions(entry: Entry) -> int:
    return stat.S_IMODE(int(entry.mode, 8))
