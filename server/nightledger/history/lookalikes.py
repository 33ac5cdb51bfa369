"""Find by its content where a change came from, among the texts that are gone for good."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from nightledger.facts.words import has_most_of, keys_of, sketch_of
from nightledger.history.doubts import (
    Doubt,
    KeptBecause,
    LineSet,
    Surroundings,
    UnsureBecause,
    gravest,
    line_set,
)
from nightledger.history.timeline import Timeline
from nightledger.ledger.records import PERSONAL, WRITTEN, Action, Cause, Change, Origin

_MAX_TEXTS = 200
# Two texts that share lines of this length together do not do so by chance.
_ENOUGH_BYTES = 40
_TAKES_FROM_COMMITS = re.compile(
    r"\bgit (-C \S+ )?(checkout|restore|cherry-pick|archive|format-patch|(show|cat-file)[^;&]*[|>])"
)

# By record and path.
_Doubts = dict[tuple[int, str], Doubt]


@dataclass(frozen=True)
class _LostText:
    """`calls` removed it as a whole. The agent was shown it at the record `shown_at`.

    One that `is_replaced` by another text is most often a log.
    """

    path: str
    lines: LineSet
    sketch: tuple[int, ...] = ()
    calls: tuple[int, ...] = ()
    shown_at: int | None = None
    is_replaced: bool = False


class Lookalikes:
    """`stays` says whether the rollback leaves a change, and `is_foreign` whether one that is the
    agent's brought in someone else's content.
    """

    def __init__(
        self,
        timeline: Timeline,
        around: Surroundings,
        stays: Callable[[int, Change], bool],
        is_foreign: Callable[[int, Change], bool],
    ) -> None:
        self._timeline, self._around = timeline, around
        self._stays, self._is_foreign = stays, is_foreign
        self._changes = [(seq, c) for seq, r in timeline.records.items() for c in r.facts.changes]
        self._left: set[str] = set()

    def leave(self, paths: set[str]) -> bool:
        """What was taken out of these files does not come back either. True if that is news."""
        if paths <= self._left:
            return False
        self._left |= paths
        earlier = self._lost
        del self._lost
        vars(self).pop("_rewritten", None)
        return self._lost != earlier

    def doubt(self, seq: int, change: Change, cause: Cause) -> Doubt | None:
        if not (self._lost or self._dropped):
            return None
        added = self._around.added(change)
        for (commit, _), lines in self._dropped.items():
            if _shares_lines(lines, added) or any(map(self._takes_from_commits, cause.calls)):
                return Doubt(KeptBecause.BRANCH, commit[:12])
        for text in (text for text in self._lost if text.path != change.path):
            same_calls = {*cause.calls} & {*text.calls}
            is_converted = any(map(self._timeline.runs_anything, same_calls))
            if is_converted or _shares_lines(text.lines, added):
                return Doubt(KeptBecause.SOURCE_GONE, text.path)
        return gravest(doubts.get((seq, change.path)) for doubts in self._rewritten)

    @cached_property
    def _rewritten(self) -> list[_Doubts]:
        return [*map(self._successors, self._lost)]

    @cached_property
    def _dropped(self) -> dict[tuple[str, str], LineSet]:
        return self._around.commits.dropped()

    @cached_property
    def _lost(self) -> list[_LostText]:
        return [*self._shown_and_gone(), *self._removed_for_good()][-_MAX_TEXTS:]

    def _shown_and_gone(self) -> Iterator[_LostText]:
        """Files that are not stored."""
        notes = reversed([*self._timeline.notes.items()])
        shown = {file.path: (seq, file) for seq, note in notes for file in note.shown}
        moved_in = {it.stamp for note in self._timeline.notes.values() for it in note.older}
        for seq, file in shown.values():
            if file.stamp not in (*moved_in, self._around.stamp(file.path)):
                now = self._around.start_of(file.path)
                if not has_most_of(keys_of(now), file.sketch):
                    yield _LostText(file.path, set(), file.sketch, (), seq, is_replaced=bool(now))

    def _removed_for_good(self) -> Iterator[_LostText]:
        """What was in a stored file, was not the agent's, and does not come back."""
        by_path: dict[str, list[tuple[int, Change]]] = defaultdict(list)
        moved = {(seq, change.source) for seq, change in self._changes}
        for seq, change in self._changes:
            if change.source:
                by_path[change.path] += by_path.pop(change.source, ())
            if change.after or (seq, change.path) not in moved:
                by_path[change.path].append((seq, change))
        for path, history in by_path.items():
            is_left = path in self._left or (not history[-1][1].after and self._stays(*history[-1]))
            taking = ((seq, it) for seq, it in history if _takes_away(it))
            removals = [it for seq, it in taking if is_left or self._stays(seq, it)]
            owned = self._owned(history) if removals else set()
            for change in removals if owned else ():
                lines = owned & self._around.lines(change.before) - self._around.lines(change.after)
                if lines and not self._around.lines(change.after):
                    sketch = sketch_of(b"\n".join(sorted(lines)))
                    yield _LostText(path, lines, sketch, change.cause.calls, self._read_at(path))
                elif lines:
                    yield _LostText(path, lines)

    def _owned(self, history: list[tuple[int, Change]]) -> LineSet:
        """The lines that a file had at first or that others gave it, and that no commit has."""
        first = history[0][1]
        steps = [(None, first.before)] + [
            (it.before, it.after)
            for seq, it in history
            if it.cause.origin in PERSONAL or self._is_foreign(seq, it)
        ]
        lines: LineSet = set()
        for before, after in steps:
            if after and after.stored and not self._around.commits.last_has(after):
                lines |= self._around.lines(after) - self._around.lines(before)
        return lines and lines - line_set(self._around.commits.text_of(first.path))

    def _read_at(self, path: str) -> int | None:
        records = self._timeline.records.values()
        reads = (r for r in records if r.facts.call and r.action == Action.READ)
        return next((r.seq for r in reads if _names(r.preview, path)), None)

    def _successors(self, text: _LostText) -> _Doubts:
        """The changes that have most of the words of a text that was shown.

        If none has, any later one may hold it. Where the agent went on to remove that very file,
        the likeliest are kept: its next change, and the files that it had begun by then.
        """
        if text.shown_at is None:
            return {}
        later = {
            (seq, it.path): it
            for seq, it in self._changes
            if seq > text.shown_at and it.cause.origin in WRITTEN and it.path != text.path
            if it.cause.calls and it.after and it.after.stored and not it.source
        }
        grave = Doubt(KeptBecause.SOURCE_GONE, text.path)
        found = {at: grave for at, it in later.items() if has_most_of(self._keys(it), text.sketch)}
        if found or text.is_replaced or not later:
            return found
        found = dict.fromkeys(later, Doubt(UnsureBecause.SOURCE_CHANGED, text.path))
        if end := self._removed_at(text.path, text.shown_at):
            first, _ = min(later)
            begun = (at for at, it in later.items() if at[0] <= end and it.before is None)
            found |= dict.fromkeys((*begun, *(at for at in later if at[0] == first)), grave)
        return found

    def _removed_at(self, path: str, after: int) -> int | None:
        """The end of the last call that could write and names the file."""
        timeline = self._timeline
        calls = (r for r in timeline.records.values() if r.seq >= after and r.facts.call)
        naming = [r.seq for r in calls if r.action != Action.READ and _names(r.preview, path)]
        return timeline.ends.get(naming[-1], naming[-1]) if naming else None

    def _takes_from_commits(self, call: int) -> bool:
        return _TAKES_FROM_COMMITS.search(self._timeline.preview(call)) is not None

    def _keys(self, change: Change) -> set[int]:
        return keys_of(b"\n".join(self._around.added(change)))


def _takes_away(change: Change) -> bool:
    """Lines that a person removes are meant to go. A file that they delete may have a successor."""
    origin = change.cause.origin
    if origin in (Origin.VCS, Origin.ROLLBACK) or not (change.before and change.before.stored):
        return False
    return change.after is None or (origin not in PERSONAL and not change.rewords)


def _shares_lines(lost: LineSet, added: LineSet) -> bool:
    shared = sum(map(len, lost & added))
    return shared > 0 and shared >= min(_ENOUGH_BYTES, sum(map(len, lost)) / 2)


def _names(preview: str | None, path: str) -> bool:
    name = re.escape(posixpath.basename(path))
    return re.search(rf"(?<![\w.-]){name}(?![\w./-])", preview or "") is not None
