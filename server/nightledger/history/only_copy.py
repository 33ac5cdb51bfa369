"""Tell which of the agent's changes hold content that may exist nowhere else."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from nightledger.audit.writers import Writers
from nightledger.history.reversal import Choice, Chooser
from nightledger.ledger.records import (
    UNCLAIMED,
    Action,
    Cause,
    Change,
    Entry,
    Kind,
    Origin,
    Record,
)
from nightledger.ledger.sources import Sources, UnstoredFile

_NO_NOTE = Sources()
_UNKNOWN = -1
_MAX_DELETED = 200


class KeptBecause(StrEnum):
    SOURCE_GONE = "source-gone"
    MOVED_IN = "moved-in"
    STASH = "stash"
    NO_CALL = "no-call"
    UNFINISHED_CALL = "unfinished-call"
    MERGED = "merged"

    @property
    def is_about_a_person(self) -> bool:
        return self in (KeptBecause.NO_CALL, KeptBecause.UNFINISHED_CALL)


@dataclass(frozen=True)
class Doubt:
    reason: KeptBecause
    source: str | None = None


@dataclass(frozen=True)
class Homecoming:
    """A file that was moved in, and can go back as it came."""

    path: str
    entry: Entry
    home: UnstoredFile


@dataclass(frozen=True)
class Surroundings:
    """What only the disk and git can answer.

    `stamp` gives the size and date of a file that is not stored, and `holds` whether it has a blob.
    """

    stamp: Callable[[str], tuple[int, int] | None]
    holds: Callable[[str, str], bool]
    read: Callable[[Entry], bytes]
    is_committed: Callable[[str, Entry], bool]
    can_return_to: Callable[[int, str], bool]


class OnlyCopies:
    """`records` are those after the point, and the starts of the calls that they name.

    `is_taken_back` says of a call's start whether the rollback reverses that call.
    """

    def __init__(
        self,
        records: Sequence[Record],
        notes: Mapping[int, Sources],
        choose: Chooser,
        is_taken_back: Callable[[Record], bool],
        around: Surroundings,
    ) -> None:
        self._records = {record.seq: record for record in records}
        self._notes, self._around, self._writers = notes, around, Writers(records)
        self._ended = {r.facts.result.call for r in records if r.facts.result}
        self._ended |= {seq for r in records if r.kind == Kind.GAP for seq in r.facts.abandoned}
        self._gone: dict[int, list[UnstoredFile]] = {}
        self._made_by: dict[str, tuple[int, ...]] = {}
        self._unstashed: dict[str, int] = {}
        self._older = {(seq, it.path): it for seq, note in notes.items() for it in note.older}
        self._last_copies = {p: it for note in notes.values() for p, it in note.last_copies.items()}
        self._lost: dict[tuple[int, ...], list[UnstoredFile]] = {}
        self.homecomings: dict[tuple[int, str], Homecoming] = {}
        self._choose = choose
        self._follow(records, is_taken_back)
        for record in records:
            self._find_homecomings(record)
        self._returning = {it.home.path for it in self.homecomings.values()}

    def doubt(self, seq: int, change: Change, cause: Cause) -> Doubt | None:
        """Why reversing the change may lose someone's content, if it may."""
        if not (change.after and _adds_content(change)) or cause.origin == Origin.ROLLBACK:
            return None
        if (seq, change.path) in self.homecomings:
            return None
        doubt = (
            self._from_elsewhere(seq, change, cause)
            or self._by_a_person(seq, change, cause)
            or self._from_a_deleted_file(change, cause)
        )
        return None if doubt and self._around.is_committed(change.path, change.after) else doubt

    def _follow(self, records: Sequence[Record], is_taken_back: Callable[[Record], bool]) -> None:
        """A stash entry whose making is taken back too loses nothing."""
        own_stashes: set[str] = set()
        open_calls: set[int] = set()
        for record in records:
            facts, note = record.facts, self._notes.get(record.seq, _NO_NOTE)
            open_calls |= {record.seq} if facts.call else set()
            gone = [*note.gone, *_unstored_that_went(facts.changes)]
            for call in open_calls if gone else ():
                self._gone.setdefault(call, []).extend(gone)
            if any(is_taken_back(self._records[call]) for call in open_calls):
                own_stashes |= {*note.stashed}
            for entry in note.unstashed.keys() - own_stashes:
                self._unstashed |= dict.fromkeys(note.unstashed[entry], record.seq)
            for change in facts.changes:
                if change.before is None and change.cause.origin == Origin.SHELL:
                    self._made_by[change.path] = change.cause.calls
            open_calls -= {*facts.abandoned, *([facts.result.call] if facts.result else ())}

    def _find_homecomings(self, record: Record) -> None:
        """The files that one call moved in go back together, or not at all."""
        found = {}
        for change in record.facts.changes:
            if change.after and (older := self._older.get((record.seq, change.path))):
                home = self._home_of(older, change.cause)
                if home and self._around.stamp(home.path) == home.stamp:
                    continue
                if not (home and self._around.can_return_to(record.seq, home.path)):
                    return
                found[record.seq, change.path] = Homecoming(change.path, change.after, home)
        if len({it.home.path for it in found.values()}) == len(found):
            self.homecomings |= found

    def _home_of(self, arrived: UnstoredFile, cause: Cause) -> UnstoredFile | None:
        """Files from one archive can share their size and date, so the name decides among them."""
        alike = {it.path: it for it in self._sources(cause.calls) if it.stamp == arrived.stamp}
        if len(alike) > 1:
            name = arrived.path.rpartition("/")[2]
            alike = {path: it for path, it in alike.items() if path.rpartition("/")[2] == name}
        return alike.popitem()[1] if len(alike) == 1 else None

    def _sources(self, calls: Iterable[int]) -> Iterable[UnstoredFile]:
        for seq in calls:
            yield from self._notes.get(seq, _NO_NOTE).named
            start = self._records.get(seq)
            if not (start and start.facts.call and start.facts.call.writes is not None):
                yield from self._gone.get(seq, ())

    def _from_elsewhere(self, seq: int, change: Change, cause: Cause) -> Doubt | None:
        assert change.after
        around, calls = self._around, cause.calls
        copied = self._notes.get(seq, _NO_NOTE).copied.get(change.path)
        removed = self._last_copies.get(change.path)
        if removed and removed.size == len(around.read(change.after)):
            copied = removed
        if copied:
            is_there = around.holds(copied.path, change.after.id)
            return None if is_there else Doubt(KeptBecause.SOURCE_GONE, copied.path)
        if seq <= self._unstashed.get(change.path, -1) and any(map(self._runs_anything, calls)):
            return Doubt(KeptBecause.STASH)
        if calls not in self._lost:
            sources = (it for it in self._sources(calls) if it.path not in self._returning)
            self._lost[calls] = [
                it for it in sources if it.size and around.stamp(it.path) != it.stamp
            ]
        older = self._older.get((seq, change.path))
        home = self._home_of(older, cause) if older else None
        for source in (home,) if home and home in self._lost[calls] else self._lost[calls]:
            if self._has_lost(source, change.after, cause):
                return Doubt(KeptBecause.SOURCE_GONE, source.path)
        only_copies = calls and all(self._notes.get(call, _NO_NOTE).copies for call in calls)
        if older and not (only_copies or home):
            return Doubt(KeptBecause.MOVED_IN)
        return None

    def _from_a_deleted_file(self, change: Change, cause: Cause) -> Doubt | None:
        """The source may be a stored file too, if this rollback does not bring it back."""
        if not (self._deleted_for_good and change.after):
            return None
        added = self._lines(change.after) - self._lines(change.before)
        for deletion, lines in self._deleted_for_good:
            same_calls = {*cause.calls} & {*deletion.cause.calls}
            is_alike = 2 * len(lines & added) >= len(lines) and deletion.path != change.path
            if is_alike or any(map(self._runs_anything, same_calls)):
                return Doubt(KeptBecause.SOURCE_GONE, deletion.path)
        return None

    @cached_property
    def _deleted_for_good(self) -> list[tuple[Change, set[bytes]]]:
        found = []
        for seq, record in self._records.items():
            moved = {change.source for change in record.facts.changes}
            found += [
                (it, it.before)
                for it in record.facts.changes
                if it.before and it.before.stored and it.after is None and it.path not in moved
                if it.cause.origin not in (Origin.VCS, Origin.ROLLBACK)
                if self._choose(seq, it, it.cause) is Choice.KEEP
            ]
        is_committed = self._around.is_committed
        lost = (
            (it, entry) for it, entry in found[-_MAX_DELETED:] if not is_committed(it.path, entry)
        )
        return [(it, lines) for it, entry in lost if (lines := self._lines(entry))]

    def _lines(self, entry: Entry | None) -> set[bytes]:
        data = self._around.read(entry) if entry and entry.stored else b""
        return {line.strip() for line in data.lower().splitlines()} - {b""}

    def _has_lost(self, changed: UnstoredFile, content: Entry, cause: Cause) -> bool:
        """An edit tool carries content over only by moving a file."""
        stamp = self._around.stamp(changed.path)
        if stamp is None or cause.origin == Origin.EDIT:
            return stamp is None
        is_as_long = stamp[0] == len(self._around.read(content))
        return not (is_as_long and self._around.holds(changed.path, content.id))

    def _by_a_person(self, seq: int, change: Change, cause: Cause) -> Doubt | None:
        """Only a call that names the file, or that ran to its end meanwhile, rules a person out."""
        if cause.origin not in UNCLAIMED or self._records[seq].kind == Kind.GAP:
            return None
        able = self._writers.able(cause, change.path)
        if any(not self._runs_anything(call) for call in able):
            return None
        if cause.origin == Origin.BACKGROUND:
            is_its_output = {*able} & {*self._made_by.get(change.path, ())}
            return None if is_its_output else Doubt(KeptBecause.NO_CALL)
        if not self._ended & {*cause.calls}:
            return Doubt(KeptBecause.UNFINISHED_CALL)
        if not able and all(self._has_no_side_effect(call, change) for call in cause.calls):
            return Doubt(KeptBecause.NO_CALL)
        return None

    def _runs_anything(self, call: int) -> bool:
        """Whether the call's text leaves open which files it writes."""
        return self._writers.names(call) is None

    def _has_no_side_effect(self, call: int, change: Change) -> bool:
        """A commit runs hooks, `sed -i.bak` leaves a copy, and a write may go through a link."""
        start = self._records[call]
        names = self._writers.names(call) or ()
        is_plain_write = start.action == Action.WRITE and change.before is None
        return start.action == Action.READ or (is_plain_write and not change.path.startswith(names))


def _adds_content(change: Change) -> bool:
    before, after = change.before, change.after
    if not (after and after.stored) or change.rewords or (before and before.id == after.id):
        return False
    if change.lines is None:
        return change.source is None
    return any(hunk.added for hunk in change.hunks)


def _unstored_that_went(changes: Sequence[Change]) -> Iterable[UnstoredFile]:
    moved = {change.source for change in changes}
    for change in changes:
        before, after = change.before, change.after
        was_unstored = before and not (before.stored or before.is_folder)
        if was_unstored and after is None and change.path not in moved:
            yield UnstoredFile(path=change.path, size=_UNKNOWN, mtime_ns=_UNKNOWN)
