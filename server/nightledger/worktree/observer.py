"""Find how the worktree differs from a known tree.

It walks the folders itself and asks git only what is ignored. So nothing in git's index, such as
`--assume-unchanged` or a stale time, can hide a change.
"""

import contextlib
import marshal
import os
import posixpath
import re
import stat
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import filterfalse
from typing import Any

from nightledger.ledger.records import Entry, EntryKind, Tree, is_folder
from nightledger.system.files import TEMPORARY_PREFIX, folders_above, write_atomically
from nightledger.system.spelling import Speller, folded, ignores_case
from nightledger.system.statuses import changed_ns
from nightledger.worktree.contents import Contents
from nightledger.worktree.entries import EntryReader, mode_text
from nightledger.worktree.ignore import IgnoreRules
from nightledger.worktree.listings import Lister, Listing, list_folder
from nightledger.worktree.project import Project
from nightledger.worktree.watcher import Watcher

_MEMO_VERSION = 1
# Beyond this many touched folders, one walk is quicker than working out what each held.
_MAX_FOLDERS = 20
_MAX_DEPTH = 100
_NEVER_COVERED = re.compile(rf"\.git\Z|{re.escape(TEMPORARY_PREFIX)}")
# What editors and file managers leave about. These are files: a folder of such a name is covered.
_LITTER = re.compile(
    r"(\.DS_Store|\._.+|\.localized|Icon\r|(?i:(eh)?thumbs\.db|desktop\.ini)|\..+\.sw[nop])\Z"
)
_ENV_TEMPLATE = re.compile(r"[.-](example|sample|template|dist|defaults)\Z", re.IGNORECASE)
_HIDDEN = Entry(EntryKind.IGNORED)
_OPAQUE = (EntryKind.IGNORED, EntryKind.REPOSITORY)
# How a path came to be ignored: as a file, as a folder, or by a .gitignore inside it.
_FILE, _FOLDER, _SELF = "file", "folder", "self"


@dataclass
class Observation:
    """`found` has what is now at each path that differs.

    `revealed` has the files that were there but not covered, each with whether it was also written.
    """

    found: dict[str, Entry | None] = field(default_factory=dict)
    revealed: dict[str, bool] = field(default_factory=dict)


@dataclass
class _Pass:
    tree: Tree
    touched: set[str]
    since_ns: int
    was_ignored: dict[str, str]
    result: Observation = field(default_factory=Observation)
    seen: set[str] = field(default_factory=set)
    walked: list[str] = field(default_factory=list)
    # Folders that are there but were not entered, each with what then stands for its files.
    closed: dict[str, Entry | None] = field(default_factory=dict)


class Observer:
    def __init__(
        self, project: Project, contents: Contents, watcher: Watcher | None, skipped: Iterable[str]
    ) -> None:
        # The .env files. They are guarded by digest, and their content is never stored.
        self.secrets: set[str] = set()
        self.progress: Callable[[int], None] | None = None
        self._project, self._contents, self._watcher = project, contents, watcher
        self._skipped = frozenset(skipped)
        self._touched: set[str] | None = None
        seals, self._ignored, rule_files, trusted = self._load_memo()
        self.rules = IgnoreRules(project, rule_files, trusted)
        self._reader = EntryReader(project, contents, seals)
        self._lister = Lister(str(project.root))
        self._ignores_case = ignores_case(project.root)

    @property
    def watched(self) -> bool:
        return self._watcher is not None and self._touched is not None

    @property
    def ignored(self) -> Collection[str]:
        return self._ignored.keys()

    def take_events(self) -> bool:
        """Empty the watcher's queue. True if a look at the worktree is due."""
        events = self._watcher.drain() if self._watcher else None
        if events is None or self._touched is None:
            self._touched = None
            return True
        self._touched |= events
        return bool(self._touched)

    def doubt(self) -> None:
        """Make the next observation a full scan."""
        self._touched = None

    def revisit_later(self, paths: set[str]) -> None:
        if self._touched is not None:
            self._touched |= paths

    def observe(
        self, tree: Tree, *, since_ns: int, max_bytes: int, also: Iterable[str] = ()
    ) -> Observation:
        self.take_events()
        touched, self._touched = self._touched, None
        self._reader.max_bytes = max_bytes
        recheck = any([self.rules.outer_rules_changed(), self.rules.forced_changed()])
        current = _Pass(tree, {*(touched or ()), *also}, since_ns, self._ignored)
        self._lister.forget(current.touched)
        with self._contents.batch():
            is_scan = touched is None or recheck
            misspelled = set() if is_scan else self._add_other_spellings(current)
            starts = None if is_scan else self._starting_points(current)
            if starts is None:
                self._ignored, self.secrets = {}, set()
                self._enter(current, "", recheck)
            else:
                self._revisit(current, starts, misspelled)
        self._settle_unseen(current)
        self._lister.forget(current.result.found)
        for path, entry in current.result.found.items():
            if entry is not _HIDDEN and entry is not None:
                self._ignored.pop(path, None)
        self._touched = set()
        return current.result

    def save_memo(self) -> None:
        """Spare the next process from reading every file again. The memo is only a cache."""
        memo = (self._reader.seals, self._ignored, self.rules.files, self.rules.trusted)
        with contextlib.suppress(OSError):
            write_atomically(self._project.folder / "memo", marshal.dumps((_MEMO_VERSION, memo)))

    def close(self) -> None:
        self.rules.close()
        self._reader.close()
        if self._watcher:
            self._watcher.close()

    def _load_memo(self) -> tuple[dict[str, int], dict[str, str], dict[str, Any], Any]:
        with contextlib.suppress(OSError, EOFError, ValueError, TypeError):
            version, memo = marshal.loads((self._project.folder / "memo").read_bytes())
            if version == _MEMO_VERSION:
                seals, ignored, rule_files, trusted = memo
                return seals, ignored, rule_files, trusted
        return {}, {}, {}, None

    def _add_other_spellings(self, current: _Pass) -> set[str]:
        """Gives the touched paths that answer only because the disk ignores their spelling."""
        speller = Speller(self._project.root)
        current.touched |= set(map(speller.of, current.touched))
        if self._ignores_case and (new := current.touched - current.tree.keys()):
            # A file that was replaced may have taken on another spelling.
            twins = set(map(folded, new - self._ignored.keys()))
            current.touched.update(p for p in (current.tree if twins else ()) if folded(p) in twins)
        return {path for path in current.touched if speller.of(path) != path}

    def _starting_points(self, current: _Pass) -> list[str] | None:
        """The touched paths that lie in covered folders, or None if all must be walked."""
        starts = set()
        for path in current.touched:
            parent, name = posixpath.split(path)
            starts.add(parent if name in (".gitignore", ".gitattributes", ".git") else path)
        folders = {path for path in starts if is_folder(current.tree.get(path))}
        if "" in starts or len(folders) > _MAX_FOLDERS:
            return None
        inside = tuple(f"{folder}/" for folder in folders)
        return [
            path
            for path in starts
            if not path.startswith(inside)
            and ("/" not in path or is_folder(current.tree.get(posixpath.dirname(path))))
        ]

    def _revisit(self, current: _Pass, paths: list[str], misspelled: set[str]) -> None:
        listing = []
        for path in paths:
            if is_folder(current.tree.get(path)):
                current.walked.append(f"{path}/")
            status = None if path in misspelled else _status(f"{self._project.root}/{path}")
            if status:
                listing.append((path, status))
            else:
                self._ignored.pop(path, None)
                self._reader.seals.pop(path, None)
                self.secrets.discard(path)
                if path in current.tree:
                    current.result.found[path] = None
        self._visit(current, listing, recheck=False)

    def _enter(self, current: _Pass, folder: str, recheck: bool) -> Entry | None:
        """Walk a folder. Gives the entry that stands for it if it cannot be entered after all."""
        prefix = f"{folder}/" if folder else ""
        location = f"{self._project.root}/{prefix}"
        if not folder:
            current.walked.append("")
        elif folder.count("/") >= _MAX_DEPTH:
            return Entry(EntryKind.UNREADABLE)
        if self._watcher:
            self._watcher.watch(folder)
        try:
            listing, quiet = self._lister.sift(prefix, partial(self._is_unchanged, current))
        except OSError:
            if not folder:
                raise
            current.closed[prefix] = None
            return Entry(EntryKind.UNREADABLE) if folder not in current.tree else None
        names = {path for path, _ in listing}
        if folder and f"{prefix}.git" in names and not _has_files(current.tree, folder):
            return Entry(EntryKind.REPOSITORY)
        if f"{prefix}.gitignore" in names or f"{location}.gitignore" in self.rules.files:
            recheck |= self.rules.file_changed(f"{location}.gitignore")
            recheck |= self.rules.forced_changed()
            if folder and (is_new := self.rules.hides_itself(folder)) is not None:
                self._hide(current, folder, _SELF, is_new)
                return _HIDDEN
        if f"{prefix}.gitattributes" in names:
            self._reader.note_attributes(f"{location}.gitattributes")
        if recheck and quiet:
            with contextlib.suppress(OSError):
                listing, quiet = list_folder(location, prefix), ()
        current.seen.update(quiet)
        self._visit(current, listing, recheck)
        return None

    def _is_unchanged(self, current: _Pass, path: str, status: os.stat_result) -> bool:
        known = current.tree.get(path)
        return (
            known is not None
            and known.kind != EntryKind.IGNORED
            and path not in current.touched
            and self._reader.is_unchanged(path, status, known)
        )

    def _visit(self, current: _Pass, listing: Listing, recheck: bool) -> None:
        unsure, changed = [], []
        for item in listing:
            path, status = item
            known = current.tree.get(path)
            if known and not recheck and known.kind != EntryKind.IGNORED:
                if self._is_unchanged(current, path, status):
                    current.seen.add(path)
                    continue
                if stat.S_ISDIR(status.st_mode) == (known.kind == EntryKind.FOLDER):
                    changed.append(item)
                    continue
            name = path[path.rfind("/") + 1 :]
            is_litter = not known and _LITTER.match(name) and _shape(status) == _FILE
            if path in self._skipped or _NEVER_COVERED.match(name) or is_litter:
                continue
            if not recheck and current.was_ignored.get(path) == _shape(status):
                self._hide(current, path, _shape(status), is_new=False)
            else:
                unsure.append(item)
        ignored = self.rules.ignoring([path for path, _ in unsure])
        for path, status in (*changed, *unsure):
            if path in ignored:
                self._hide(current, path, _shape(status), ignored[path])
            elif stat.S_ISDIR(status.st_mode):
                self._visit_folder(current, path, status, recheck)
            else:
                self._visit_file(current, path, status)
        if self.progress:
            self.progress(len(listing))

    def _visit_folder(
        self, current: _Pass, path: str, status: os.stat_result, recheck: bool
    ) -> None:
        # What is known of the paths inside belongs to another folder if this one is new here.
        entry = self._enter(current, path, recheck or not is_folder(current.tree.get(path)))
        if entry is not _HIDDEN:
            _note(current, path, entry or Entry(EntryKind.FOLDER, "", mode_text(status.st_mode)))

    def _visit_file(self, current: _Pass, path: str, status: os.stat_result) -> None:
        if self._is_env_file(path) and not _ENV_TEMPLATE.search(path):
            self.secrets.add(path)
            return
        known = current.tree.get(path)
        if self._is_unchanged(current, path, status):
            current.seen.add(path)
        elif entry := self._reader.read(path, status, known):
            _note(current, path, entry)
            if (known is None or known.kind in _OPAQUE) and _was_uncovered(current, path):
                current.result.revealed[path] = changed_ns(status) > current.since_ns
        elif known:
            current.result.found[path] = None

    def _is_env_file(self, path: str) -> bool:
        name = posixpath.basename(path)
        return (name.lower() if self._ignores_case else name).startswith(".env")

    def _hide(self, current: _Pass, path: str, shape: str, is_new: bool) -> None:
        self._ignored[path] = shape
        if shape == _FILE and self._is_env_file(path):
            self.secrets.add(path)
        elif is_new or path in current.tree:
            _note(current, path, _HIDDEN)
            current.closed[f"{path}/"] = _HIDDEN

    def _settle_unseen(self, current: _Pass) -> None:
        """A known path that no walk came by is gone, unless its folder was not entered."""
        if not current.walked:
            return
        walked = tuple(current.walked)
        for path in list(filterfalse(current.seen.__contains__, current.tree)):
            if not path.startswith(walked):
                continue
            closed = next((f"{p}/" for p in folders_above(path) if f"{p}/" in current.closed), None)
            if closed is None:
                current.result.found[path] = None
                self._reader.seals.pop(path, None)
            elif stand_in := current.closed[closed]:
                there = os.path.lexists(f"{self._project.root}/{path}")
                _note(current, path, stand_in if there else None)


def _note(current: _Pass, path: str, entry: Entry | None) -> None:
    current.seen.add(path)
    if entry != current.tree.get(path):
        current.result.found[path] = entry


def _status(location: str) -> os.stat_result | None:
    try:
        return os.lstat(location)
    except OSError:
        return None


def _shape(status: os.stat_result) -> str:
    return _FOLDER if stat.S_ISDIR(status.st_mode) else _FILE


def _has_files(tree: Tree, folder: str) -> bool:
    """A folder that was covered stays so when someone runs `git init` in it."""
    return is_folder(tree.get(folder)) and any(path.startswith(f"{folder}/") for path in tree)


def _was_uncovered(current: _Pass, path: str) -> bool:
    return any(
        part in current.was_ignored or ((e := current.tree.get(part)) and e.kind in _OPAQUE)
        for part in (path, *folders_above(path))
    )
