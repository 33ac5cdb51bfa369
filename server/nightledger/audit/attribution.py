"""Fold changes into who is responsible for each file. The debrief, blame and the gate share it."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field, replace
from sys import intern

from nightledger.audit import line_history
from nightledger.audit.line_history import LineHistory, LineIds, Mark
from nightledger.ledger.records import UNCLAIMED, Cause, Change, Entry, EntryKind, Origin

_MAX_VERSIONS = 32

# What makes two states of a file the same version: its content, and whether it is executable.
_Version = tuple[str, bool] | None


@dataclass(frozen=True, slots=True)
class FileState:
    """`home` is where the content was at first, and `moved_from` every path that it has left.

    `placed` marks a move or a deletion, and `whole` the changes to content that has no lines.
    """

    home: str
    entry: Entry | None
    lines: LineHistory | None = None
    whole: tuple[Mark, ...] = ()
    placed: Mark | None = None
    mode: Mark | None = None
    moved_from: tuple[str, ...] = ()

    def shown(self) -> Iterator[tuple[Mark, int | None, int]]:
        """Each mark in the net change, with its line and that line's id, if it has one."""
        for mark in (*self.whole, self.placed, self.mode):
            if mark:
                yield mark, None, 0
        yield from line_history.surviving(self.lines or ())

    def marks(self) -> Iterator[tuple[Mark, int | None]]:
        return ((mark, line) for mark, line, _ in self.shown())


@dataclass
class FileHistory:
    """Each version is kept with the number of changes up to it, the latest last.

    `authors` has that number and the mark for each author's latest change.
    """

    first: FileState
    now: FileState
    versions: dict[_Version, tuple[FileState, int]]
    changes: int = 0
    last: Mark | None = None
    last_mode: Mark | None = None
    authors: dict[tuple[str, ...], tuple[int, Mark]] = field(default_factory=dict)

    def states(self) -> list[FileState]:
        """The versions that are remembered, from the present one back."""
        return [state for state, _ in reversed(self.versions.values())]

    def version(self, blob: str) -> FileState | None:
        return next((it for it in self.states() if it.entry and it.entry.id == blob), None)

    def recall(self, entry: Entry | None, by: list[Mark]) -> FileState | None:
        """A version that the file had before gets the attribution that it had then.

        Not if going back there discards someone else's work, or an edit tool claims it anew.
        """
        state, then = self.versions.get(_version(entry), (None, 0))
        since = [mark for number, mark in self.authors.values() if number > then]
        if state is None or any(mark.overrules(other) for mark in by for other in since):
            return None
        if by[0].origin == Origin.EDIT and any(state.shown()):
            return None
        return replace(state, entry=entry)

    def advance(self, state: FileState, by: Mark, kept: Container[str]) -> None:
        if _is_executable(state.entry) != _is_executable(self.now.entry):
            self.last_mode = by
        self.now, self.last, self.changes = state, by, self.changes + 1
        self.authors[by.agents] = (self.changes, by)
        version, first = _version(state.entry), _version(self.first.entry)
        self.versions.pop(version, None)
        self.versions[version] = (state, self.changes)
        spare = [old for old in self.versions if old != first and not (old and old[0] in kept)]
        if len(spare) > _MAX_VERSIONS:
            del self.versions[spare[0]]


class Attribution:
    """`session` only decides which marks are `own`: who wrote a line is the same for everyone.

    The versions with a blob id in `kept` are never forgotten.
    """

    def __init__(self, session: str | None = None) -> None:
        self.session = session
        self.files: dict[str, FileHistory] = {}
        self.kept: set[str] = set()
        self.ids = LineIds()

    def mark(self, seq: int, path: str, cause: Cause) -> Mark:
        own = self.session in cause.sessions and cause.origin != Origin.ROLLBACK
        return Mark(seq, intern(path), intern(cause.origin), cause.calls, own, cause.sessions)

    def begin(self, path: str, entry: Entry | None) -> None:
        if path not in self.files:
            first = FileState(path, _file_entry(entry))
            self.files[path] = FileHistory(first, first, {_version(first.entry): (first, 0)})

    def apply(self, seq: int, changes: list[Change], *, committed: bool = False) -> None:
        """A call that has `committed` may have done so before its changes, or after them."""
        if committed:
            self._keep_present_versions()
        self._apply(seq, changes)
        if committed:
            self._keep_present_versions()

    def _keep_present_versions(self) -> None:
        self.kept |= {it.now.entry.id for it in self.files.values() if it.now.entry}

    def _apply(self, seq: int, changes: list[Change]) -> None:
        changes = [change for change in changes if _concerns_a_file(change)]
        for change in changes:
            self.begin(change.path, change.after if change.reveals else change.before)
        changes = [change for change in changes if not change.reveals]
        # A move carries what its source was before this record deleted it.
        sources = {c.source: self.files[c.source].now for c in changes if c.source in self.files}
        for change in changes:
            history, mark = self.files[change.path], self.mark(seq, change.path, change.cause)
            after = _file_entry(change.after)
            if after is None and change.path not in sources:
                self._lose_moved_content(history.now, change.path, mark)
            state = self._next(sources.get(change.source or "") or history.now, change, seq)
            others = {self.mark(seq, change.path, h.cause) for h in change.hunks if h.cause}
            if known := history.recall(after, [mark, *others]):
                lines = line_history.with_removed_lines(known.lines, state.lines)
                state = replace(known, lines=lines)
            history.advance(state, mark, self.kept)

    def _next(self, start: FileState, change: Change, seq: int) -> FileState:
        path, after = change.path, _file_entry(change.after)
        mark = self.mark(seq, path, change.cause)
        if after is None:
            return FileState(path, None, placed=mark)
        if start.entry is None:
            # An empty file in its place, as an editor offers, does not make up for a deletion.
            is_stand_in = change.lines == 0 and not (change.hunks or mark.agents)
            deleter = start.placed if start.placed and start.placed.agents else None
            start = FileState(path, None, placed=deleter if is_stand_in else None)
        elif change.source:
            placed = None if start.home == path else mark
            left = tuple(dict.fromkeys((change.source, *start.moved_from)))
            start = replace(start, placed=placed, moved_from=left)
        state = replace(start, entry=after)
        if after.executable != _is_executable(start.entry):
            is_back = after.executable == _is_executable(self.files[start.home].first.entry)
            state = replace(state, mode=None if is_back else mark)
        if start.entry and start.entry.id == after.id:
            return state
        if change.lines is not None:
            return self._with_text(state, change, mark)
        # An edit changes a part of a file, and in one that is not stored nobody can tell which.
        is_partial = mark.origin == Origin.EDIT and not after.stored
        earlier = (old for old in start.whole if is_partial and old.origin != Origin.EDIT)
        return replace(state, lines=None, whole=(*earlier, mark))

    def _with_text(self, state: FileState, change: Change, mark: Mark) -> FileState:
        assert change.lines is not None
        lines = state.lines
        if lines is None or len(lines) != change.lines + 1:
            marks = [*state.whole, *(old for old, line in state.marks() if line)]
            writer = min(marks, key=line_history.trust, default=None)
            lines = line_history.uniform(change.lines, writer, self.ids)
        hunks = (
            (hunk, self.mark(mark.seq, mark.path, hunk.cause) if hunk.cause else mark)
            for hunk in change.hunks
        )
        # A resumed session may be in a new file, where the recorder has not seen its edits.
        if change.rewords and any(_is_earlier_work(old, mark) for old, _ in state.marks()):
            hunks = ((hunk, _as_reformat(by)) for hunk, by in hunks)
        lines = line_history.apply(lines, hunks, self.ids, rewords=change.rewords)
        is_empty = len(lines) == 1 and not any(line_history.surviving(lines))
        return replace(state, lines=lines, whole=(mark,) if is_empty else ())

    def _lose_moved_content(self, state: FileState, path: str, mark: Mark) -> None:
        """Who deletes a file that was moved has deleted the file that it once was."""
        for earlier in (self.files[name] for name in state.moved_from if name != path):
            if earlier.now.entry is None and earlier.now.placed:
                earlier.advance(replace(earlier.now, placed=mark), mark, self.kept)


def _is_earlier_work(old: Mark, mark: Mark) -> bool:
    return old.origin != Origin.VCS and old.shares_author(mark)


def _as_reformat(mark: Mark) -> Mark:
    return mark._replace(origin=Origin.GENERATED) if mark.origin in UNCLAIMED else mark


def _version(entry: Entry | None) -> _Version:
    return (entry.id, entry.executable) if entry else None


def _is_executable(entry: Entry | None) -> bool:
    return entry is not None and entry.executable


def _file_entry(entry: Entry | None) -> Entry | None:
    return entry if entry and entry.tracked else None


def _concerns_a_file(change: Change) -> bool:
    """A file that goes out of sight keeps the attribution that it had."""
    hidden = change.after is not None and change.after.kind == EntryKind.IGNORED
    return not hidden and bool(_file_entry(change.before) or _file_entry(change.after))
