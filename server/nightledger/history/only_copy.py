"""Tell which of the agent's changes hold content that may exist nowhere else."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from nightledger.history.doubts import Doubt, KeptBecause, Surroundings, UnsureBecause, gravest
from nightledger.history.lookalikes import Lookalikes
from nightledger.history.persons_work import PersonsWork
from nightledger.history.timeline import Timeline
from nightledger.ledger.records import Cause, Change, Entry, Origin, Record, Restore
from nightledger.ledger.sources import UNKNOWN_STAMP, UnstoredFile

_MAX_TRACED = 200


@dataclass(frozen=True)
class Homecoming:
    """A file that was moved in, and can go back as it came."""

    path: str
    entry: Entry
    home: UnstoredFile


class OnlyCopies:
    """`stays` says whether the rollback leaves a change, and `is_taken_back` of a call's start
    whether it reverses that call.
    """

    def __init__(
        self,
        timeline: Timeline,
        around: Surroundings,
        stays: Callable[[int, Change], bool],
        is_taken_back: Callable[[Record], bool],
    ) -> None:
        self._timeline, self._around, notes = timeline, around, timeline.notes
        self._persons_work = PersonsWork(timeline, around)
        self.lookalikes = Lookalikes(timeline, around, stays, self._is_foreign)
        self._gone: dict[int, list[UnstoredFile]] = {}
        self._unstashed: dict[str, int] = {}
        self._older = {(seq, it.path): it for seq, note in notes.items() for it in note.older}
        self._last_copies = {p: it for note in notes.values() for p, it in note.last_copies.items()}
        self._lost: dict[tuple[int, ...], list[UnstoredFile]] = {}
        self.homecomings: dict[tuple[int, str], Homecoming] = {}
        self._follow(is_taken_back)
        for record in timeline.records.values():
            self._find_homecomings(record)
        self._returning = {it.home.path for it in self.homecomings.values()}

    def doubt(self, seq: int, change: Change, cause: Cause) -> Doubt | None:
        """Why reversing the change may lose someone's content, if it may."""
        if not (change.after and _adds_content(change)) or cause.origin == Origin.ROLLBACK:
            return None
        if (seq, change.path) in self.homecomings:
            return None
        if change.rewords:
            doubt = self._persons_work.doubt(seq, change, cause)
        else:
            doubt = gravest(self._doubts(seq, change, cause))
        commits, entry = self._around.commits, change.after
        if doubt is None or commits.last_has(entry):
            return None
        return None if doubt.keeps and commits.have(change.path, entry) else doubt

    def traced(
        self, unsure: Sequence[tuple[Change, Doubt]], restores: Sequence[Restore]
    ) -> dict[str, Doubt]:
        """The files in which the content of these changes goes, also where it was carried on."""
        going = {it.path: it for it in restores if it.before and it.before.stored}
        found = {change.path: doubt for change, doubt in unsure if change.path in going}
        around, carried = self._around, [it for it in unsure if it[0].path not in going]
        texts = [(around.added(change), doubt) for change, doubt in carried[-_MAX_TRACED:]]
        for path in sorted(going.keys() - found.keys()) if texts else ():
            lines = around.lines(going[path].before) - around.lines(going[path].after)
            if doubt := next((doubt for text, doubt in texts if text & lines), None):
                found[path] = doubt
        return dict(sorted(found.items()))

    def _doubts(self, seq: int, change: Change, cause: Cause) -> Iterator[Doubt | None]:
        yield self._from_elsewhere(seq, change, cause)
        yield self._persons_work.doubt(seq, change, cause)
        yield self.lookalikes.doubt(seq, change, cause)

    def _is_foreign(self, seq: int, change: Change) -> bool:
        if (seq, change.path) in self.homecomings:
            return True
        if change.rewords or not _adds_content(change):
            return False
        judges = (self._from_elsewhere, self._persons_work.doubt)
        doubt = gravest(judge(seq, change, change.cause) for judge in judges)
        return bool(doubt and doubt.keeps)

    def _follow(self, is_taken_back: Callable[[Record], bool]) -> None:
        """A stash entry whose making is taken back too loses nothing."""
        records, own_stashes, open_calls = self._timeline.records, set[str](), set[int]()
        for record in records.values():
            facts, note = record.facts, self._timeline.note(record.seq)
            open_calls |= {record.seq} if facts.call else set()
            gone = [*note.gone, *_unstored_that_went(facts.changes)]
            for call in open_calls if gone else ():
                self._gone.setdefault(call, []).extend(gone)
            if any(is_taken_back(records[call]) for call in open_calls):
                own_stashes |= {*note.stashed}
            for entry in note.unstashed.keys() - own_stashes:
                self._unstashed |= dict.fromkeys(note.unstashed[entry], record.seq)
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
            yield from self._timeline.note(seq).named
            start = self._timeline.records.get(seq)
            if not (start and start.facts.call and start.facts.call.writes is not None):
                yield from self._gone.get(seq, ())

    def _from_elsewhere(self, seq: int, change: Change, cause: Cause) -> Doubt | None:
        assert change.after
        timeline, around, calls = self._timeline, self._around, cause.calls
        copied = timeline.note(seq).copied.get(change.path)
        removed = self._last_copies.get(change.path)
        if removed and removed.size == len(around.read(change.after)):
            copied = removed
        if copied:
            is_there = around.holds(copied.path, change.after.id)
            return None if is_there else Doubt(KeptBecause.SOURCE_GONE, copied.path)
        unknown = [call for call in calls if timeline.runs_anything(call)]
        if unknown and seq <= self._unstashed.get(change.path, -1):
            return Doubt(KeptBecause.STASH)
        older = self._older.get((seq, change.path))
        home = self._home_of(older, cause) if older else None
        lost = self._lost_by(calls)
        sources = [home] if home and home in lost else lost
        doubt = gravest(self._about(it, seq, change, cause, it is home) for it in sources)
        if doubt and doubt.keeps:
            return doubt
        if older and not (home or (calls and all(timeline.note(call).copies for call in calls))):
            return Doubt(KeptBecause.MOVED_IN)
        for folder, time_ns in self._removals.items() if unknown else ():
            if any(timeline.ran_at(call, time_ns) for call in unknown):
                return Doubt(KeptBecause.SOURCE_GONE, f"a file in {folder}")
        return doubt

    @cached_property
    def _removals(self) -> dict[str, int]:
        return self._around.removals()

    def _lost_by(self, calls: tuple[int, ...]) -> list[UnstoredFile]:
        """The files at hand in these calls that are no longer as they were."""
        if calls not in self._lost:
            sources = (it for it in self._sources(calls) if it.path not in self._returning)
            stamp = self._around.stamp
            self._lost[calls] = [it for it in sources if it.size and stamp(it.path) != it.stamp]
        return self._lost[calls]

    def _about(
        self, source: UnstoredFile, seq: int, change: Change, cause: Cause, is_home: bool
    ) -> Doubt | None:
        """An edit tool carries content over only by moving a file. A program that names a file
        which has only changed has more likely written it, as a build does, than drawn on it.
        """
        assert change.after
        around, stamp = self._around, self._around.stamp(source.path)
        if stamp is None:
            return Doubt(KeptBecause.SOURCE_GONE, source.path)
        is_as_long = stamp[0] == len(around.read(change.after))
        if cause.origin == Origin.EDIT or (
            is_as_long and around.holds(source.path, change.after.id)
        ):
            return None
        is_slight = stamp[0] and not is_home and self._timeline.is_unsure(seq, change.path)
        reason = UnsureBecause.SOURCE_CHANGED if is_slight else KeptBecause.SOURCE_GONE
        return Doubt(reason, source.path)


def _adds_content(change: Change) -> bool:
    before, after = change.before, change.after
    if not (after and after.stored) or (before and before.id == after.id):
        return False
    if change.lines is None:
        return change.source is None
    return any(hunk.added for hunk in change.hunks)


def _unstored_that_went(changes: Sequence[Change]) -> Iterable[UnstoredFile]:
    moved, (size, mtime_ns) = {change.source for change in changes}, UNKNOWN_STAMP
    for change in changes:
        before, after = change.before, change.after
        was_unstored = before and not before.restorable
        if was_unstored and after is None and change.path not in moved:
            yield UnstoredFile(path=change.path, size=size, mtime_ns=mtime_ns)
