"""Pick out of a file's marks those that make up its difference from a branch's base.

The attribution starts where the ledger does, so it also marks work that the base has by now. A diff
cannot tell the two apart: among equal lines it may pick another than the one that was written.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from typing import NamedTuple

from nightledger.audit.line_history import (
    MAX_REMEMBERED,
    LineHistory,
    Mark,
    MarkedLine,
    RemovedLine,
    is_net_removal,
)
from nightledger.facts.lines import Lines, diff
from nightledger.ledger.receipt import UNSEEN
from nightledger.ledger.records import PERSONAL, UNCLAIMED, Origin

# These only bring content from somewhere else: they never write any.
CARRIERS = frozenset({Origin.VCS, Origin.ROLLBACK, UNSEEN})

# A mark with the id of its line or removal. With no mark, no record explains it.
Credit = tuple[Mark | None, int]
# A removed line, with the place of the line below it.
_Removal = tuple[int, RemovedLine]


class DiffCredits(NamedTuple):
    """`added` goes by the branch's lines, and `removed` by the base's, with the place of each.

    `cuts` are lines that an unclaimed change or a person took out of the branch's own work.
    """

    added: dict[int, Credit]
    removed: dict[int, tuple[int, Credit]]
    cuts: list[Credit]


def credit_diff(
    base: Lines, lines: Lines, history: LineHistory, keys_of: Callable[[bytes], Collection[str]]
) -> DiffCredits:
    """`history` has the marks of `lines`. `keys_of` gives the keys that a line may have had."""
    base = _with_last_line_ended(base, lines)
    new = _new_lines(base, lines, history)
    missing = dict(_missing(base, lines, new))
    removals = [(at, gone) for at, line in enumerate(history) for gone in line.removed_above]
    # A line that was put back as part of a new change stands in for the base's own.
    back = [(at, it.removal._replace(replaced=True)) for at in new if (it := history[at].comeback)]
    found = _matched({at: keys_of(base[at]) for at in missing}, removals + back, history, new)

    # A reformat hands a line's mark on. If the base has that line, only the reformat is new.
    merged = {gone.written_by for _, gone in found.values()}
    added = {
        at: (line.reformatted_by, 0)
        if line.reformatted_by and line.mark in merged
        else _writer(line)
        for at, line in ((at, history[at]) for at in sorted(new))
    }
    moved = {lines[at]: credit for at, credit in added.items()}
    removed = {
        at: _remover(*found[at], added) if at in found else (place, moved.get(base[at], (None, 0)))
        for at, place in missing.items()
    }
    writers = {mark for mark, _ in added.values()}
    cuts = (gone for _, gone in removals if _cuts_into(gone, writers))
    return DiffCredits(added, removed, [(gone.removed_by, gone.id) for gone in cuts])


def reverts(history: LineHistory, at_base: LineHistory) -> dict[int, Credit]:
    """Lines that git brought back, though the base has merged the edit that took them out."""
    removals = (gone for line in at_base for gone in line.removed_above)
    taken_out = {
        it.line_id for it in removals if it.written_by and it.removed_by.origin == Origin.EDIT
    }
    return {
        at: (line.comeback.by, 0)
        for at, line in enumerate(history)
        if line.id in taken_out and line.comeback and line.comeback.by.origin == Origin.VCS
    }


def _with_last_line_ended(base: Lines, lines: Lines) -> Lines:
    """Adding lines after a last line that had no end does not change that line."""
    if base and lines and not base[-1].endswith((b"\n", b"\r")):
        for end in (b"\n", b"\r\n"):
            if base[-1] + end in lines[:-1] and base[-1] != lines[-1]:
                return [*base[:-1], base[-1] + end]
    return base


def _new_lines(base: Lines, lines: Lines, history: LineHistory) -> set[int]:
    """The lines of as few and as recent changes as it takes for the rest to be the base's."""
    known = {*base}
    new = {at for at, line in enumerate(lines) if line not in known}
    marks = [line.reformatted_by or _writer(line)[0] for line in history]
    surplus = _surplus(base, lines, [line.reformatted_by or line.mark for line in history])
    chosen = {mark for mark in surplus if mark.agents and mark.origin not in CARRIERS}

    def fits(without: Container[Mark | None]) -> bool:
        rest = iter(base)
        kept = (n for at, n in enumerate(lines) if at not in new and marks[at] not in without)
        return all(line in rest for line in kept)

    while not fits(chosen):
        latest = sorted({mark for mark in marks if mark} - chosen, reverse=True)
        needed = bisect_left(
            range(len(latest)), True, key=lambda n: fits({*chosen, *latest[: n + 1]})
        )
        if needed == len(latest):
            break
        chosen.add(latest[needed])
    new |= {at for at in range(len(lines)) if marks[at] in chosen}
    if not fits(()):
        spans = diff(base, [b"" if at in new else line for at, line in enumerate(lines)])
        new |= {at for span in spans for at in range(span.new_start, span.new_end)}
    return new


def _surplus(base: Lines, lines: Lines, marks: list[Mark | None]) -> Iterator[Mark]:
    """Where a line is there more often than in the base, the marks of its latest copies."""
    extra = Counter(lines) - Counter(base)
    marked = ((mark, n) for mark, n in zip(marks, lines, strict=False) if mark and n in extra)
    for mark, line in sorted(marked, key=lambda it: -it[0].seq):
        extra[line] -= 1
        if extra[line] >= 0:
            yield mark


def _missing(base: Lines, lines: Lines, new: Container[int]) -> Iterator[tuple[int, int]]:
    """Each of the base's lines that is gone, with the place of the next one that is not."""
    kept = (at for at in range(len(lines)) if at not in new)
    place = next(kept, len(lines))
    for at, line in enumerate(base):
        if place < len(lines) and lines[place] == line:
            place = next(kept, len(lines))
        else:
            yield at, place


def _matched(
    keys: dict[int, Collection[str]],
    removals: Iterable[_Removal],
    history: LineHistory,
    new: Iterable[int],
) -> dict[int, _Removal]:
    """The removal of each missing line: the latest, unless that took a line of the branch's own."""
    since = min((mark.seq for at in new if (mark := history[at].mark)), default=math.inf)

    def likelihood(removal: _Removal) -> tuple[bool, int]:
        gone = removal[1]
        writer = gone.written_by
        is_own = writer and writer.agents and writer.shares_author(gone.removed_by)
        return not (is_own or (writer and writer.seq >= since)), gone.id

    by_key: dict[str, list[_Removal]] = {}
    for at, gone in sorted(removals, key=likelihood):
        by_key.setdefault(gone.key, []).append((at, gone))
        # A very large change has no keys, and a place that is rewritten very often forgets some.
        if gone.key and len(history[at].removed_above) >= MAX_REMEMBERED and gone.replaced:
            by_key.setdefault("", []).append((at, gone))
    found = {}
    for at, forms in keys.items():
        if fitting := next((by_key[key] for key in (*forms, "") if by_key.get(key)), None):
            found[at] = fitting.pop()
    return found


def _writer(line: MarkedLine) -> Credit:
    """A line from before the ledger is new to the branch if the base has merged its removal."""
    back = line.comeback
    if back and not line.mark and Origin.EDIT in (back.by.origin, back.removal.removed_by.origin):
        return back.by, 0
    return line.mark, line.id


def _remover(place: int, gone: RemovedLine, added: dict[int, Credit]) -> tuple[int, Credit]:
    """Who rewrites a line also answers for the line of the base that it had replaced."""
    if gone.replaced and place in added:
        return place, added[place]
    # Putting back work from before the ledger, as after a stash, explains nothing.
    if gone.replaced and place - 1 in added and added[place - 1][0] is None:
        return place - 1, added[place - 1]
    return place, (gone.removed_by, gone.id)


def _cuts_into(gone: RemovedLine, writers: Collection[Mark | None]) -> bool:
    writer = gone.written_by
    if writer is None or writer not in writers or writer.origin in UNCLAIMED | CARRIERS:
        return False
    is_suspect = gone.removed_by.origin in UNCLAIMED | PERSONAL | {UNSEEN}
    return is_suspect and is_net_removal(gone, writers)
