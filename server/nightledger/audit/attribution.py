"""Fold changes into who is responsible for each file as it is now, seen from one session."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from sys import intern

from nightledger.audit import line_history
from nightledger.audit.line_history import LineHistory, Mark
from nightledger.ledger.records import UNCLAIMED, Cause, Change, Entry, EntryKind, Origin

_MAX_VERSIONS = 32

# What makes two states of a file the same version: its content, and whether it is executable.
_Version = tuple[str, bool] | None


@dataclass(frozen=True, slots=True)
class FileState:
    """`home` is where the content was when the session began.

    `placed` marks a move or a deletion, and `whole` content that has no lines.
    """

    home: str
    entry: Entry | None
    lines: LineHistory | None = None
    whole: Mark | None = None
    placed: Mark | None = None
    mode: Mark | None = None

    def marks(self) -> Iterator[tuple[Mark, int | None]]:
        for mark in (self.whole, self.placed, self.mode):
            if mark:
                yield mark, None
        yield from line_history.surviving(self.lines or ())


@dataclass
class FileHistory:
    """`era` counts other people's changes. Each version is kept with the era it was seen in."""

    first: FileState
    now: FileState
    era: int = 0
    versions: dict[_Version, tuple[FileState, int]] = field(default_factory=dict)

    def recall(self, entry: Entry | None, by: Mark) -> FileState | None:
        """A version that the file had before gets the attribution that it had then.

        Not if going back there discards someone else's work, or an edit tool claims it anew.
        """
        state, era = self.versions.get(_version(entry), (None, 0))
        if state is None or (by.own and era != self.era):
            return None
        return (
            None if by.origin == Origin.EDIT and any(state.marks()) else replace(state, entry=entry)
        )

    def advance(self, state: FileState, by: Mark) -> None:
        self.now = state
        self.era += not by.own
        version = _version(state.entry)
        self.versions.pop(version, None)
        self.versions[version] = (state, self.era)
        if len(self.versions) > _MAX_VERSIONS:
            first = _version(self.first.entry)
            del self.versions[next(old for old in self.versions if old != first)]


class Attribution:
    def __init__(self, session: str) -> None:
        self.session = session
        self.files: dict[str, FileHistory] = {}

    def mark(self, seq: int, path: str, cause: Cause) -> Mark:
        own = self.session in cause.sessions and cause.origin != Origin.ROLLBACK
        return Mark(seq, intern(path), intern(cause.origin), cause.calls, own)

    def apply(self, seq: int, changes: list[Change]) -> None:
        changes = [change for change in changes if _concerns_a_file(change)]
        for change in changes:
            self._begin(change.path, change.after if change.reveals else change.before)
        changes = [change for change in changes if not change.reveals]
        # A move carries what its source was before this record deleted it.
        sources = {c.source: self.files[c.source].now for c in changes if c.source in self.files}
        for change in changes:
            history, mark = self.files[change.path], self.mark(seq, change.path, change.cause)
            after = _file_entry(change.after)
            if after is None and change.path not in sources:
                self._lose_moved_content(history.now, change.path, mark)
            state = self._next(sources.get(change.source or "") or history.now, change, seq)
            if known := history.recall(after, mark):
                state = replace(
                    known, lines=line_history.with_removed_lines(known.lines, state.lines)
                )
            history.advance(state, mark)

    def _begin(self, path: str, entry: Entry | None) -> None:
        if path not in self.files:
            first = FileState(path, _file_entry(entry))
            self.files[path] = FileHistory(first, first, 0, {_version(first.entry): (first, 0)})

    def _next(self, start: FileState, change: Change, seq: int) -> FileState:
        path, after = change.path, _file_entry(change.after)
        mark = self.mark(seq, path, change.cause)
        if after is None:
            return FileState(path, None, placed=mark)
        if start.entry is None:
            start = FileState(path, None)
        elif change.source:
            start = replace(start, placed=None if start.home == path else mark)
        state = replace(start, entry=after)
        if after.executable != bool(start.entry and start.entry.executable):
            original = self.files[start.home].first.entry
            is_back = after.executable == bool(original and original.executable)
            state = replace(state, mode=None if is_back else mark)
        if start.entry and start.entry.id == after.id:
            return state
        if change.lines is None:
            return replace(state, lines=None, whole=mark)
        return self._with_text(state, change, seq)

    def _with_text(self, state: FileState, change: Change, seq: int) -> FileState:
        assert change.lines is not None
        lines = state.lines
        if lines is None or len(lines) != change.lines + 1:
            marks = [mark for mark, line in state.marks() if line or mark is state.whole]
            lines = line_history.uniform(
                change.lines, min(marks, key=line_history.trust, default=None)
            )
        hunks = ((h, self.mark(seq, change.path, h.cause or change.cause)) for h in change.hunks)
        # A resumed session may be in a new file, where the recorder has not seen its edits.
        if change.rewords and any(m.own and m.origin != Origin.VCS for m, _ in state.marks()):
            hunks = ((hunk, _as_reformat(mark)) for hunk, mark in hunks)
        lines = line_history.apply(lines, hunks, rewords=change.rewords)
        is_empty = len(lines) == 1 and not any(line_history.surviving(lines))
        whole = self.mark(seq, change.path, change.cause) if is_empty else None
        return replace(state, lines=lines, whole=whole)

    def _lose_moved_content(self, state: FileState, path: str, mark: Mark) -> None:
        """Who deletes a file that was moved has deleted the file that it once was."""
        home = self.files[state.home]
        if state.home != path and home.now.entry is None and home.now.placed:
            home.advance(replace(home.now, placed=mark), mark)


def _as_reformat(mark: Mark) -> Mark:
    return mark._replace(origin=Origin.GENERATED) if mark.origin in UNCLAIMED else mark


def _version(entry: Entry | None) -> _Version:
    return (entry.id, entry.executable) if entry else None


def _file_entry(entry: Entry | None) -> Entry | None:
    return entry if entry and entry.tracked else None


def _concerns_a_file(change: Change) -> bool:
    """A file that goes out of sight keeps the attribution that it had."""
    hidden = change.after is not None and change.after.kind == EntryKind.IGNORED
    return not hidden and bool(_file_entry(change.before) or _file_entry(change.after))
