"""A scratch copy of the project, which can be set to any recorded tree."""

import contextlib
import os
import posixpath
import shutil
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from nightledger.ledger.records import Entry, EntryKind, Tree
from nightledger.system.files import Signature, signature
from nightledger.worktree.contents import Contents
from nightledger.worktree.redirect import Redirect
from nightledger.worktree.restore import is_plain, write_entry

# What is not stored is copied up to this size. Dependencies are copied whatever their size.
MAX_EXTRA_BYTES = 256 * 2**20
_DEPENDENCIES = frozenset({"node_modules", "vendor", ".yarn"})


class Scratch:
    """`folder` is empty and private. What the ledger does not store is lent from the worktree.

    That is copied, never linked, as a command may write to anything that it can reach.
    """

    def __init__(self, root: Path, folder: Path, contents: Contents) -> None:
        self.root = folder / "tree" / root.name
        self.redirect = Redirect(root, self.root, folder / "python")
        # What was not lent, as it is too large or cannot be read.
        self.left_out: list[str] = []
        self._source, self._contents = root, contents
        self._shelf = folder / "shelf"
        # Where each lent path is kept while it has no place in the tree.
        self._lent: dict[str, Path] = {}
        self._written: dict[str, tuple[Entry, Signature]] = {}
        self.root.mkdir(parents=True)
        self._shelf.mkdir()

    def lend(self, present: Tree, progress: Callable[[int], None]) -> None:
        for number, path in enumerate(self._unstored(present)):
            source, target = self._source / path, self._shelf / str(number)
            try:
                if _is_dependency(source) or not _is_too_large(source):
                    self._copy(source, target, progress)
                    self._lent[path] = target
                    continue
            except OSError:
                _delete(target)
            self.left_out.append(path)

    def set_to(self, tree: Tree) -> None:
        """Whatever the last command did to the copy is undone too, except within what is lent."""
        wanted = {p: e for p, e in tree.items() if e.restorable and is_plain(p)}
        self.root.mkdir(parents=True, exist_ok=True)
        for path, shelved in self._lent.items():
            location = self.root / path
            if os.path.realpath(location.parent) == str(location.parent):
                _move(location, shelved)
        there = set(self._clear("", wanted))
        folders = {""}
        for path, entry in sorted(wanted.items()):
            if posixpath.dirname(path) not in folders:
                continue
            if entry.is_folder:
                folders.add(path)
            if path not in there:
                self._write(path, entry)
        for path, shelved in self._lent.items():
            if path not in wanted and posixpath.dirname(path) in folders:
                _move(shelved, self.root / path)

    def overwrite(self, path: str, data: bytes) -> None:
        """Give a file of the tree other content, until the next `set_to`."""
        location = self.root / path
        mode = stat.S_IMODE(location.lstat().st_mode)
        location.unlink()
        location.write_bytes(data)
        location.chmod(mode)

    def _unstored(self, present: Tree) -> Iterator[str]:
        for folder in ("", *(path for path, entry in present.items() if entry.is_folder)):
            with contextlib.suppress(OSError):
                for name in sorted(os.listdir(self._source / folder)):
                    path = posixpath.join(folder, name)
                    entry = present.get(path)
                    is_known = entry and entry.restorable
                    if not is_known and _is_wanted(self._source / path):
                        yield path

    def _copy(self, source: Path, target: Path, progress: Callable[[int], None]) -> None:
        mode = source.lstat().st_mode
        if stat.S_ISLNK(mode):
            target.symlink_to(self.redirect.link(source, os.readlink(source)))
        elif stat.S_ISREG(mode):
            shutil.copy2(source, target)
            self.redirect.fix_file(target)
            progress(1)
        elif stat.S_ISDIR(mode):
            target.mkdir()
            for child in source.iterdir():
                if child.name != ".git":
                    self._copy(child, target / child.name, progress)

    def _clear(self, folder: str, wanted: Tree) -> Iterator[str]:
        """Remove all that is not as wanted. Gives the paths that are."""
        for name in os.listdir(self.root / folder):
            path = posixpath.join(folder, name)
            location, entry = self.root / path, wanted.get(path)
            status = location.lstat()
            if entry and entry.is_folder and stat.S_ISDIR(status.st_mode):
                location.chmod(stat.S_IRWXU)
                yield path
                yield from self._clear(path, wanted)
            elif self._written.get(path) == (entry, signature(status)):
                yield path
            else:
                _delete(location)

    def _write(self, path: str, entry: Entry) -> None:
        location = self.root / path
        if entry.kind == EntryKind.LINK:
            target = os.fsdecode(self._contents.get(entry.id))
            location.symlink_to(self.redirect.link(self._source / path, target))
        else:
            write_entry(location, entry, self._contents)
        self._written[path] = (entry, signature(location.lstat()))


def _is_dependency(path: Path) -> bool:
    return path.name in _DEPENDENCIES or os.path.exists(path / "pyvenv.cfg")


def _is_wanted(path: Path) -> bool:
    """A cache was made from the present files, and could stand in for the earlier ones."""
    is_cache = path.name == "__pycache__" or os.path.exists(path / "CACHEDIR.TAG")
    return path.name != ".git" and (_is_dependency(path) or not is_cache)


def _is_too_large(path: Path) -> bool:
    total = path.lstat().st_size
    for folder, _, names in () if path.is_symlink() else os.walk(path):
        total += sum(os.lstat(os.path.join(folder, name)).st_size for name in names)
        if total > MAX_EXTRA_BYTES:
            break
    return total > MAX_EXTRA_BYTES


def _move(source: Path, target: Path) -> None:
    if os.path.lexists(source) and not os.path.lexists(target):
        source.rename(target)


def _delete(location: Path) -> None:
    if location.is_dir() and not location.is_symlink():
        location.chmod(stat.S_IRWXU)
        for child in location.iterdir():
            _delete(child)
        location.rmdir()
    else:
        location.unlink(missing_ok=True)
