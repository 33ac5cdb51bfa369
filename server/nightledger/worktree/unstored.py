"""Look at the files whose content is not stored: ignored, too large, or outside the project."""

import contextlib
import glob
import os
import re
import stat
import tempfile
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice

from nightledger.ledger.records import Tree
from nightledger.ledger.sources import UnstoredFile
from nightledger.system.files import Signature, read_regular, signature_of
from nightledger.system.shell_paths import for_shell, native
from nightledger.system.statuses import is_settled
from nightledger.worktree.project import Project

# A hook pays for each of these, so they are few.
MAX_NAMED, MAX_LOOSE_FILES = 200, 100
MAX_FOLDERS, MAX_PER_FOLDER, MAX_LISTED = 100, 500, 5000
_MAX_WILDCARD_FOLDERS = 2
_MAX_WALKED = 100_000
_MAX_TEXT_BYTES = 32_000
# What tools fetch or derive. Nobody's work is there.
_DERIVED = re.compile(
    r"(^|/)(\.git|node_modules|__pycache__|\.?venv|\.tox|\.gradle|\.next|\.\w+_cache)(/|$)"
    r"|\.(pyc|o|class)$"
)
_CACHE_MARKS = frozenset({"CACHEDIR.TAG", "pyvenv.cfg"})
_SYSTEM = ("/proc/", "/sys/", "/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib/")

Stamps = dict[str, tuple[int, int]]
# For each folder: its signature if that can be relied on, its files, and its folders.
CensusFolders = dict[str, tuple[Signature | None, Stamps, list[str]]]


def expanded(name: str) -> Iterator[str]:
    """What the shell would make of a name, as far as can be known."""
    path = native(os.path.expanduser(re.sub(r"^\$(HOME\b|\{HOME\})", "~", name)))
    if os.path.isabs(path) and "\0" not in path:
        wild = sum(map(glob.has_magic, path.split("/")))
        with contextlib.suppress(ValueError):
            if os.path.lexists(path):
                yield os.path.normpath(path)
            elif 0 < wild <= _MAX_WILDCARD_FOLDERS:
                yield from map(os.path.normpath, islice(glob.iglob(path), MAX_NAMED))


def unstored_among(project: Project, tree: Tree, names: Iterable[str]) -> list[UnstoredFile]:
    """The files that the names stand for, also those in a named folder, that are not stored."""
    found: Stamps = {}
    for place in (place for name in names for place in expanded(name)):
        if len(found) >= MAX_NAMED:
            break
        location = os.path.realpath(place) if os.path.islink(place) else place
        path = project.relative(location)
        known = tree.get(path or "")
        is_covered = path == "" or (known and known.restorable)
        plain = for_shell(location)
        if not (is_covered or _DERIVED.search(path or plain) or _is_wide(project, plain)):
            found |= islice(_files_at(location, path or location), MAX_NAMED)
    return as_files(found)


def as_files(stamps: Stamps) -> list[UnstoredFile]:
    return [UnstoredFile(path=path, size=size, mtime_ns=ns) for path, (size, ns) in stamps.items()]


def stamp_of(location: str) -> tuple[int, int] | None:
    """None for anything but a regular file."""
    try:
        status = os.lstat(location)
    except OSError:
        return None
    return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


def start_of(location: str, limit: int = _MAX_TEXT_BYTES) -> bytes:
    try:
        return read_regular(location, limit) or b""
    except (OSError, ValueError):
        return b""


def text_of(name: str) -> str:
    """The start of the files that a name in a command stands for."""
    return os.fsdecode(b"\n".join(map(start_of, expanded(name))))


class Census:
    """A list of the project's ignored files, by which to tell that one has gone."""

    def __init__(self, root: str, loose: Stamps, folders: CensusFolders) -> None:
        self.loose, self.folders = loose, folders
        self._root = root

    @cached_property
    def files(self) -> Stamps:
        listed = (files for _, files, _ in self.folders.values())
        return self.loose | {path: stamp for files in listed for path, stamp in files.items()}

    @cached_property
    def sizes(self) -> set[int]:
        return {size for size, _ in self.files.values()} - {0}

    def retaken(
        self, ignored: Collection[str], is_own: Callable[[int], bool]
    ) -> tuple["Census", Stamps]:
        """The census now, and the files that have gone. One that `is_own` by date is left out."""
        loose, folders, pending = Stamps(), CensusFolders(), deque[str]()
        for path in ignored:
            if stamp := stamp_of(f"{self._root}/{path}"):
                if path in self.loose or not is_own(stamp[1]):
                    loose[path] = stamp
            elif not os.path.islink(f"{self._root}/{path}"):
                pending.append(path)
        count = 0
        while pending and len(folders) < MAX_FOLDERS and count < MAX_LISTED:
            folder = pending.popleft()
            known = self.folders.get(folder, (None, {}, []))
            is_same = known[0] and known[0] == signature_of(f"{self._root}/{folder}")
            folders[folder] = known if is_same else self._listed(folder, known[1], is_own)
            pending += folders[folder][2]
            count += len(folders[folder][1])
        if (loose, folders) == (self.loose, self.folders):
            return self, {}
        now = Census(self._root, loose, folders)
        missed = self.files.keys() - now.files.keys()
        return now, {p: self.files[p] for p in missed if not os.path.lexists(f"{self._root}/{p}")}

    def _listed(
        self, folder: str, known: Stamps, is_own: Callable[[int], bool]
    ) -> tuple[Signature | None, Stamps, list[str]]:
        location = f"{self._root}/{folder}"
        try:
            signature = signature_of(location) if is_settled(os.stat(location)) else None
        except OSError:
            return None, {}, []
        files, inner = _listing(location, folder)
        others = {p: stamp for p, stamp in files.items() if p in known or not is_own(stamp[1])}
        return signature, others, inner


def worth_listing(ignored: Iterable[str]) -> list[str]:
    """Those nearest to the top come first."""
    paths = (path for path in ignored if not _DERIVED.search(path))
    return sorted(paths, key=lambda path: (path.count("/"), path))


def removals_beyond_census(project: Project) -> dict[str, int]:
    """When a file last went from each ignored folder that is too large or too far down to list.

    A folder whose date is later than that of all that is in it has lost an entry.
    """
    asked = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    listed = (project.git().ask(*asked) or "").split("\0")
    ignored = worth_listing(path.rstrip("/") for path in listed if path)
    census, _ = Census(str(project.root), {}, {}).retaken(
        ignored[:MAX_LOOSE_FILES], lambda _: False
    )
    found, pending = {}, deque(ignored)
    budget = _MAX_WALKED
    while pending and budget > 0:
        folder = pending.popleft()
        location = f"{project.root}/{folder}"
        files, inner = _listing(location, folder, budget)
        pending += inner
        budget -= 1 + len(files)
        if folder not in census.folders or len(files) + len(inner) >= MAX_PER_FOLDER - 1:
            with contextlib.suppress(OSError):
                status, dates = os.lstat(location), [date for _, date in files.values()]
                dates += (os.lstat(f"{project.root}/{it}").st_mtime_ns for it in inner)
                if stat.S_ISDIR(status.st_mode) and status.st_mtime_ns > max(dates, default=0):
                    found[folder] = status.st_mtime_ns
    return found


def _is_wide(project: Project, location: str) -> bool:
    """A folder whose files a command does not mean by naming it, or a part of the system."""
    if location.startswith(f"{for_shell(str(project.root))}/"):
        return False
    prefix = location.rstrip("/") + "/"
    wide = (str(project.root), os.path.expanduser("~"), tempfile.gettempdir(), "/tmp")
    spellings = map(for_shell, (*wide, *map(os.path.realpath, wide)))
    return prefix.startswith(_SYSTEM) or any(f"{it}/".startswith(prefix) for it in spellings)


def _files_at(location: str, path: str) -> Iterator[tuple[str, tuple[int, int]]]:
    if stamp := stamp_of(location):
        yield path, stamp
        return
    pending = deque([path])
    for _ in range(MAX_FOLDERS):
        if pending:
            folder = pending.popleft()
            files, inner = _listing(location + folder[len(path) :], folder, MAX_NAMED)
            pending += inner
            yield from files.items()


def _listing(location: str, folder: str, limit: int = MAX_PER_FOLDER) -> tuple[Stamps, list[str]]:
    files, inner = Stamps(), []
    with contextlib.suppress(OSError), os.scandir(location) as items:
        for item in islice(items, limit):
            if item.name in _CACHE_MARKS:
                return {}, []
            if _DERIVED.search(item.name):
                continue
            if item.is_dir(follow_symlinks=False):
                inner.append(f"{folder}/{item.name}")
            elif stamp := stamp_of(item.path):
                files[f"{folder}/{item.name}"] = stamp
    return files, sorted(inner)
