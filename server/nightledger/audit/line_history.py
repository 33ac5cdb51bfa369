"""A file's lines with who wrote each, and the lines that were removed between them.

Removed lines are remembered in place. One that comes back gets the mark that it had, which is all
it takes for content to keep its origin through a stash, a checkout or an undo.
"""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from nightledger.ledger.records import LINE_KEY_CHARS, UNCLAIMED, Hunk, Origin

# How many removed lines that nothing will report are kept in one place, in case they come back.
MAX_REMEMBERED = 200
_TRUST = {origin.value: rank for rank, origin in enumerate(Origin)}
_CLAIMED = (Origin.EDIT, Origin.GENERATED)


class Mark(NamedTuple):
    """One cause's part in one record's change to one file. `own` says: by the audited session."""

    seq: int
    path: str
    origin: str
    calls: tuple[int, ...]
    own: bool
    sessions: tuple[str, ...] = ()

    @property
    def agents(self) -> tuple[str, ...]:
        """The sessions that answer for it. A rollback is nobody's work, whoever ran it."""
        return () if self.origin == Origin.ROLLBACK else self.sessions

    def shares_author(self, other: "Mark") -> bool:
        """All that no agent did counts as one author's."""
        return self.agents == other.agents or any(name in other.agents for name in self.agents)

    def overrules(self, other: "Mark") -> bool:
        """Whether undoing `other` is an agent's own doing. Git only brings what was committed."""
        return bool(self.agents) and self.origin != Origin.VCS and not self.shares_author(other)


class RemovedLine(NamedTuple):
    """If it was `replaced`, the line that took its place answers for it.

    When that line is removed in turn, `replacement` has its key. `id` names the removal, and
    `line_id` the line, for a review of single lines.
    """

    key: str
    written_by: Mark | None
    removed_by: Mark
    replaced: bool
    id: int
    line_id: int
    replacement: str | None = None


class Comeback(NamedTuple):
    """Who put a line back, and how it had been removed."""

    by: Mark
    removal: RemovedLine


class MarkedLine(NamedTuple):
    """`mark` is None for a line from before the first record that was read."""

    mark: Mark | None = None
    id: int = 0
    removed_above: tuple[RemovedLine, ...] = ()
    comeback: Comeback | None = None
    reformatted_by: Mark | None = None


# The lines of a file, and one more at the end to hold what was removed after the last.
LineHistory = tuple[MarkedLine, ...]
# A mark, the line from 1 at which it shows, and the id of that line or removal.
Shown = tuple[Mark, int, int]


class LineIds:
    """Numbers lines and removals. Unlike a line's number, an id stays when lines above change."""

    def __init__(self) -> None:
        self._last = 0

    def __call__(self) -> int:
        self._last += 1
        return self._last


def origin_rank(origin: str) -> int:
    return _TRUST.get(origin, len(_TRUST))


def trust(mark: Mark) -> int:
    return origin_rank(mark.origin)


def unmarked(count: int) -> LineHistory:
    return (MarkedLine(),) * (count + 1)


def uniform(count: int, mark: Mark | None, ids: LineIds) -> LineHistory:
    if mark is None:
        return unmarked(count)
    return (*(MarkedLine(mark, ids()) for _ in range(count)), MarkedLine())


def apply(
    history: LineHistory, hunks: Iterable[tuple[Hunk, Mark]], ids: LineIds, *, rewords: bool
) -> LineHistory:
    steps = list(hunks)
    history, moved = (
        (history, _unclaimed_by_key(history, steps)) if rewords else _taken_back(history, steps)
    )
    lines = list(history)
    done = shift = 0
    for hunk, mark in steps:
        end = hunk.at + hunk.removed
        if hunk.at < done or end >= len(history):
            continue
        region = slice(hunk.at + shift, end + shift + 1)
        lines[region] = _replace(lines[region], hunk, mark, moved, ids, rewords=rewords)
        done, shift = end, shift + hunk.added - hunk.removed
    return tuple(lines)


def with_removed_lines(
    earlier: LineHistory | None, reached: LineHistory | None
) -> LineHistory | None:
    """An earlier version's lines, which still know the lines that going back to it removed."""
    if reached is None or (earlier and len(earlier) != len(reached)):
        return earlier
    lines = list(earlier or unmarked(len(reached) - 1))
    known_ids = {gone.line_id for line in lines for gone in line.removed_above}
    for at, (line, other) in enumerate(zip(lines, reached, strict=True)):
        if line is not other and (other.removed_above or other.comeback):
            known = {gone.key for gone in line.removed_above}
            unknown = (g for g in other.removed_above if g.line_id not in known_ids)
            new = (gone for gone in unknown if gone.written_by and gone.key not in known)
            above = _pruned([*line.removed_above, *(g._replace(replaced=True) for g in new)])
            lines[at] = line._replace(removed_above=above, comeback=other.comeback)
    return tuple(lines)


def surviving(history: LineHistory) -> Iterator[Shown]:
    """What shows in the net change. A removal shows at the line below, or at its own just above."""
    present = {line.mark for line in history}
    for index, line in enumerate(history):
        if line.mark:
            yield line.mark, index + 1, line.id
        for gone in line.removed_above:
            if is_net_removal(gone, present):
                above = index and history[index - 1].mark == gone.removed_by != line.mark
                place = index if above else max(min(index + 1, len(history) - 1), 1)
                yield gone.removed_by, place, gone.id


def is_net_removal(gone: RemovedLine, present: Container[Mark | None]) -> bool:
    """Whether it took someone else's line, or cut into a claimed change that is still `present`."""
    writer, remover = gone.written_by, gone.removed_by
    if gone.replaced:
        return False
    if writer is None or not writer.shares_author(remover):
        return True
    return remover.origin in UNCLAIMED and writer.origin not in UNCLAIMED and writer in present


def _replace(
    region: list[MarkedLine],
    hunk: Hunk,
    mark: Mark,
    moved: dict[str, MarkedLine],
    ids: LineIds,
    *,
    rewords: bool,
) -> list[MarkedLine]:
    """`region` has the hunk's old lines and the line after them. Gives what takes their place."""
    *old, follower = region
    gaps = [list(line.removed_above) for line in region]
    reworded = [line for line in old if line.mark] if rewords else []
    writer = min((line.mark for line in reworded if line.mark), key=trust, default=mark)
    kept_id = reworded[0].id if len(reworded) == 1 else 0
    returning = _returning(gaps, hunk, mark)
    reformat = mark if reworded else None
    new = [
        returning.get(at)
        or moved.get(key)
        or MarkedLine(writer, kept_id or ids(), reformatted_by=reformat)
        for at, key in enumerate(_keys(hunk.added_keys, hunk.added))
    ]
    successors = [at for at, line in enumerate(new) if line.mark][::-1]
    below: list[RemovedLine] = []
    for line, gap, key in zip(old, gaps, _keys(hunk.removed_keys, hunk.removed), strict=False):
        earlier = _repeated_removal(line, mark, replacing=bool(successors))
        remover, removal_id = (earlier.removed_by, earlier.id) if earlier else (mark, ids())
        gone = RemovedLine(key, line.mark, remover, True, removal_id, line.id)
        if successors and not earlier:
            at = successors.pop()
            new[at] = new[at]._replace(removed_above=_pruned([*gap, gone]))
            continue
        below += [
            g._replace(removed_by=remover, replaced=False, replacement=key) if g.replaced else g
            for g in gap
        ]
        undone = returning and line.mark and line.mark.agents and not mark.overrules(line.mark)
        below.append(gone._replace(replaced=bool(undone)))
    return [*new, follower._replace(removed_above=(*below, *_pruned(gaps[-1])))]


def _returning(gaps: list[list[RemovedLine]], hunk: Hunk, mark: Mark) -> dict[int, MarkedLine]:
    """The added lines that were there before, by their place. They are taken out of `gaps`."""
    if not hunk.added_keys:
        return {}
    places: dict[str, list[list[RemovedLine]]] = {}
    for gap in gaps:
        for gone in gap:
            places.setdefault(gone.key, []).append(gap)
    lines = {}
    for at, key in enumerate(_keys(hunk.added_keys, hunk.added)):
        if places.get(key):
            gap = places[key].pop(0)
            gone = gap.pop(next(index for index, gone in enumerate(gap) if gone.key == key))
            gap[:] = _replaced_again(gap, {key})
            lines[at] = _put_back(gone, mark)
    return lines


def _put_back(gone: RemovedLine, by: Mark) -> MarkedLine:
    claims_it_anew = by.origin == Origin.EDIT and gone.written_by and gone.written_by.agents
    if claims_it_anew or by.overrules(gone.removed_by):
        return MarkedLine(by, gone.id, comeback=Comeback(by, gone))
    return MarkedLine(gone.written_by, gone.line_id, comeback=Comeback(by, gone))


def _repeated_removal(line: MarkedLine, by: Mark, *, replacing: bool) -> RemovedLine | None:
    """The earlier removal that `by` only repeats, as popping a stash or a cherry-pick does."""
    if line.comeback is None or by.origin == Origin.EDIT or by.overrules(line.comeback.by):
        return None
    gone = line.comeback.removal
    if gone.replaced or gone.removed_by.origin in (Origin.VCS, Origin.ROLLBACK):
        return None
    if gone.removed_by.origin in _CLAIMED:
        return gone if by.agents or not replacing else None
    return gone if gone.written_by is None and not replacing else None


def _replaced_again(gap: Iterable[RemovedLine], back: Container[str]) -> list[RemovedLine]:
    """A line that comes back answers again for what it had replaced."""
    return [
        g._replace(replaced=True) if g.replacement and g.replacement in back else g for g in gap
    ]


def _pruned(gap: list[RemovedLine]) -> tuple[RemovedLine, ...]:
    older = gap[:-MAX_REMEMBERED]
    kept = (g for g in older if not (g.written_by and g.written_by.agents and g.replaced))
    return (*kept, *gap[-MAX_REMEMBERED:])


def _unclaimed_by_key(
    history: LineHistory, steps: list[tuple[Hunk, Mark]]
) -> dict[str, MarkedLine]:
    """A fixer may move a line elsewhere in the file. An unclaimed one stays unclaimed."""
    return {
        key: MarkedLine(line.mark, line.id)
        for hunk, _ in steps
        for key, line in zip(
            _keys(hunk.removed_keys, hunk.removed),
            history[hunk.at : hunk.at + hunk.removed],
            strict=False,
        )
        if key and line.mark and line.mark.origin in UNCLAIMED
    }


def _taken_back(
    history: LineHistory, steps: list[tuple[Hunk, Mark]]
) -> tuple[LineHistory, dict[str, MarkedLine]]:
    """A block that a session set aside, as with a stash, may come back at another place.

    Gives the history without the removal of such blocks, and their lines by key.
    """
    steps = [(h, m) for h, m in steps if h.added_keys and m.agents and m.origin != Origin.EDIT]
    removed = (gone for line in history for gone in line.removed_above) if steps else ()
    aside = {gone.key: gone for gone in removed if _was_set_aside(gone, steps[0][1])}
    blocks = ({*_keys(hunk.added_keys, hunk.added)} for hunk, _ in steps)
    back = {key: aside[key] for block in blocks if block <= aside.keys() for key in block}
    if not back:
        return history, {}

    def without_them(line: MarkedLine) -> MarkedLine:
        gap = line.removed_above
        kept = (g for g in gap if g.key not in back or g.written_by != back[g.key].written_by)
        return line._replace(removed_above=tuple(_replaced_again(kept, back))) if gap else line

    lines = {key: MarkedLine(gone.written_by, gone.line_id) for key, gone in back.items()}
    return tuple(map(without_them, history)), lines


def _was_set_aside(gone: RemovedLine, by: Mark) -> bool:
    writer, remover = gone.written_by, gone.removed_by
    is_own = writer is not None and writer.shares_author(by) and remover.shares_author(by)
    return is_own and remover.origin in (Origin.SHELL, Origin.VCS)


def _keys(joined: str, count: int) -> list[str]:
    return [joined[at * LINE_KEY_CHARS : (at + 1) * LINE_KEY_CHARS] for at in range(count)]
