"""A file's lines with who wrote each, and the lines that were removed between them.

Removed lines stay as graves. A line that comes back is raised from its grave with the mark that
it had, which is all it takes for content to keep its origin through a stash, a checkout or an undo.
"""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from nightledger.ledger.records import LINE_KEY_CHARS, UNCLAIMED, Hunk, Origin

# Graves that nothing will report are only kept in case their lines come back.
_MAX_SILENT_GRAVES = 200
_TRUST = {origin.value: rank for rank, origin in enumerate(Origin)}


class Mark(NamedTuple):
    """One cause's part in one record's change to one file. `own` says: by the audited session."""

    seq: int
    path: str
    origin: str
    calls: tuple[int, ...]
    own: bool


class RemovedLine(NamedTuple):
    """A removed line. If it was `replaced`, the line that holds the grave answers for it.

    When that line is removed in turn, the grave lies open, and `under` has that line's key.
    """

    key: str
    born: Mark | None
    killer: Mark
    replaced: bool
    under: str | None = None


class MarkedLine(NamedTuple):
    """`mark` is None for a line from before the session. `buried` has the graves just above it.

    `fate` is who removed the line once before, if it has come back since.
    """

    mark: Mark | None = None
    buried: tuple[RemovedLine, ...] = ()
    fate: Mark | None = None


# The lines of a file, and one more at the end to hold the graves after the last.
LineHistory = tuple[MarkedLine, ...]


def origin_rank(origin: str) -> int:
    return _TRUST.get(origin, len(_TRUST))


def trust(mark: Mark) -> int:
    return origin_rank(mark.origin)


def uniform(count: int, mark: Mark | None) -> LineHistory:
    return (MarkedLine(mark),) * count + (MarkedLine(),)


def apply(weave: LineHistory, hunks: Iterable[tuple[Hunk, Mark]], *, rewords: bool) -> LineHistory:
    steps = list(hunks)
    weave, moved = (weave, _marks_by_key(weave, steps)) if rewords else _exhumed(weave, steps)
    lines: list[MarkedLine] = []
    done, follower = 0, weave[0]
    for hunk, mark in steps:
        end = hunk.at + hunk.removed
        if hunk.at < done or end >= len(weave):
            continue
        region = [follower, *weave[done + 1 : end + 1]]
        lines += region[: hunk.at - done]
        *old, follower = region[hunk.at - done :]
        marks = [line.mark for line in old if line.mark]
        fresh = min(marks, key=trust) if rewords and marks else mark
        new, follower = _replace(old, follower, hunk, mark, fresh, moved)
        lines += new
        done = end
    return (*lines, follower, *weave[done + 1 :])


def with_removed_lines(
    earlier: LineHistory | None, reached: LineHistory | None
) -> LineHistory | None:
    """An earlier version's weave, still able to raise the lines that going back to it removed."""
    if reached is None or (earlier and len(earlier) != len(reached)):
        return earlier
    return tuple(
        MarkedLine(line.mark, _pruned([*line.buried, *silent]), other.fate)
        if (silent := [g._replace(replaced=True) for g in other.buried if _is_new(g, line)])
        or other.fate
        else line
        for line, other in zip(earlier or uniform(len(reached) - 1, None), reached, strict=True)
    )


def _is_new(grave: RemovedLine, line: MarkedLine) -> bool:
    return grave.born is not None and all(grave.key != known.key for known in line.buried)


def surviving(weave: LineHistory) -> Iterator[tuple[Mark, int]]:
    """Each mark that still shows in the net change, with the line, from 1, to show it at."""
    alive = {line.mark for line in weave}
    for index, line in enumerate(weave):
        if line.mark:
            yield line.mark, index + 1
        for killer in {g.killer for g in line.buried if _is_missed(g, alive)}:
            beside_its_own = killer == line.mark or (index and weave[index - 1].mark == killer)
            if not beside_its_own:
                yield killer, max(min(index + 1, len(weave) - 1), 1)


def _is_missed(grave: RemovedLine, alive: set[Mark | None]) -> bool:
    """Whether a removal is a net change: of older work, or cutting into a claimed change."""
    born, killer = grave.born, grave.killer
    if grave.replaced:
        return False
    if born is None or born.own != killer.own:
        return True
    return killer.origin in UNCLAIMED and born.origin not in UNCLAIMED and born in alive


def _replace(
    old: list[MarkedLine],
    follower: MarkedLine,
    hunk: Hunk,
    mark: Mark,
    fresh: Mark,
    moved: dict[str, Mark],
) -> tuple[list[MarkedLine], MarkedLine]:
    """The lines that take the place of `old`, and the line after them with its new graves.

    A line that was never there before gets the mark `fresh`, unless it was `moved` here.
    """
    plots = [list(line.buried) for line in (*old, follower)]
    new, put_back = _new_lines(plots, hunk, mark, fresh, moved)
    successors = (index for index, line in enumerate(new) if line.mark)
    below: list[RemovedLine] = []
    removed_keys = _keys(hunk.removed_keys, hunk.removed)
    for line, plot, key in zip(old, plots, removed_keys, strict=False):
        successor = None if line.fate else next(successors, None)
        if successor is not None:
            graves = [*plot, RemovedLine(key, line.mark, mark, replaced=True)]
            new[successor] = new[successor]._replace(buried=_pruned(graves))
            continue
        killer = line.fate if line.fate and mark.own and mark.origin != Origin.EDIT else mark
        below += [
            g._replace(killer=killer, replaced=False, under=key) if g.replaced else g for g in plot
        ]
        undone = put_back and line.mark is not None and line.mark.own
        below.append(RemovedLine(key, line.mark, killer, replaced=undone))
    return new, follower._replace(buried=(*below, *_pruned(plots[-1])))


def _new_lines(
    plots: list[list[RemovedLine]], hunk: Hunk, mark: Mark, fresh: Mark, moved: dict[str, Mark]
) -> tuple[list[MarkedLine], bool]:
    """The added lines, and whether any came back. Those are taken out of `plots`."""
    if not hunk.added_keys:
        return [MarkedLine(fresh)] * hunk.added, False
    graves: dict[str, list[list[RemovedLine]]] = {}
    for plot in plots:
        for grave in plot:
            graves.setdefault(grave.key, []).append(plot)
    lines, put_back = [], False
    for key in _keys(hunk.added_keys, hunk.added):
        if graves.get(key):
            plot = graves[key].pop(0)
            grave = next(grave for grave in plot if grave.key == key)
            plot.remove(grave)
            plot[:] = _covered(plot, {key})
            lines.append(_raised(grave, mark))
            put_back = True
        else:
            lines.append(MarkedLine(moved.get(key, fresh)))
    return lines, put_back


def _raised(grave: RemovedLine, by: Mark) -> MarkedLine:
    overrules_another = by.own and not grave.killer.own
    claims_it_anew = by.origin == Origin.EDIT and grave.born is not None and grave.born.own
    if overrules_another or claims_it_anew:
        return MarkedLine(by)
    claimed_removal = not grave.replaced and grave.killer.origin not in UNCLAIMED
    return MarkedLine(
        grave.born, fate=grave.killer if claimed_removal and grave.killer.own else None
    )


def _covered(graves: list[RemovedLine], back: Container[str]) -> list[RemovedLine]:
    """A line that comes back answers again for what it had replaced."""
    return [g._replace(replaced=True) if g.under and g.under in back else g for g in graves]


def _pruned(graves: list[RemovedLine]) -> tuple[RemovedLine, ...]:
    older = graves[:-_MAX_SILENT_GRAVES]
    kept = (g for g in older if not (g.born and g.born.own and g.replaced))
    return (*kept, *graves[-_MAX_SILENT_GRAVES:])


def _marks_by_key(weave: LineHistory, steps: list[tuple[Hunk, Mark]]) -> dict[str, Mark]:
    """A fixer may move a line elsewhere in the file. An unclaimed one stays unclaimed."""
    return {
        key: line.mark
        for hunk, _ in steps
        for key, line in zip(_keys(hunk.removed_keys, hunk.removed), weave[hunk.at :], strict=False)
        if key and line.mark and line.mark.origin in UNCLAIMED
    }


def _exhumed(
    weave: LineHistory, steps: list[tuple[Hunk, Mark]]
) -> tuple[LineHistory, dict[str, Mark]]:
    """A block of the session's that was set aside, as by a stash, may come back at another place.

    Gives the weave without the graves of such blocks, and the marks that their lines had.
    """
    blocks = [
        {*_keys(hunk.added_keys, hunk.added)}
        for hunk, mark in steps
        if hunk.added_keys and mark.own and mark.origin != Origin.EDIT
    ]
    graves = (grave for line in weave if line.buried for grave in line.buried) if blocks else ()
    aside = {g.key: g.born for g in graves if g.born and g.born.own and _only_set_aside(g.killer)}
    back = {key: aside[key] for block in blocks if block <= aside.keys() for key in block}
    if not back:
        return weave, back
    kept = ([g for g in line.buried if g.born != back.get(g.key, ())] for line in weave)
    plots = (tuple(_covered(plot, back)) for plot in kept)
    return tuple(line._replace(buried=b) for line, b in zip(weave, plots, strict=True)), back


def _only_set_aside(killer: Mark) -> bool:
    return killer.own and killer.origin in (Origin.SHELL, Origin.VCS)


def _keys(joined: str, count: int) -> list[str]:
    return [joined[at * LINE_KEY_CHARS : (at + 1) * LINE_KEY_CHARS] for at in range(count)]
