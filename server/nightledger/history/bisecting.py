"""Find the step at which a command began to fail."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from nightledger.errors import NightledgerError
from nightledger.history.points import session_at, start_point
from nightledger.ledger.records import Record, Tree
from nightledger.store.scratch_runs import Progress, require_sound, run_in, scratch_copy
from nightledger.store.store import Store
from nightledger.store.trees import advance
from nightledger.system.child import Finished


class BisectResult(StrEnum):
    FOUND = "found"
    PASSES = "passes"
    FAILS_FROM_START = "fails-from-start"


@dataclass(frozen=True)
class Bisection:
    """`step` is the record that broke the command, and `run` the run that shows the result."""

    session: str
    result: BisectResult
    steps: int
    runs: int
    run: Finished
    step: Record | None = None
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True)
class _History:
    """Point 0 is the start, and point N follows the Nth of the `steps`."""

    start: Tree
    steps: list[Record]
    later: list[Record]

    def tree_at(self, point: int) -> Tree:
        tree = dict(self.start)
        for record in [*self.steps, *self.later][:point]:
            advance(tree, record.facts.changes)
        return tree


def bisect(
    store: Store,
    prefix: str | None,
    start: str | None,
    argv: Sequence[str],
    folder: str,
    progress: Progress,
) -> Bisection:
    """The steps run from `start`, or the session's, to the present, or a named session's end.

    The command runs in `folder` of a scratch copy.
    """
    require_sound(store)
    session = session_at(store, prefix, start)
    history = _history(store, start_point(store, session, start), session if prefix else None)
    count = len(history.steps)
    if not count:
        raise NightledgerError(
            "No file has changed since the starting point, so there is no step to find. "
            "`nightledger checkpoints` lists other points for --from."
        )
    limit = store.settings().tests.timeout_seconds
    present = history.tree_at(count + len(history.later))
    with (
        scratch_copy(store, present, progress) as scratch,
        progress("Running the command", 2 + (count - 1).bit_length()) as advanced,
    ):

        def run_at(point: int) -> Finished:
            scratch.set_to(history.tree_at(point))
            finished = run_in(scratch, argv, folder, limit, must_start=point == count)
            advanced(1)
            return finished

        found = _search(session, history.steps, run_at)
    return replace(found, left_out=tuple(scratch.left_out))


def _search(session: str, steps: Sequence[Record], run_at: Callable[[int], Finished]) -> Bisection:
    good, bad = 0, len(steps)
    failure = run_at(bad)
    if failure.status == 0:
        return Bisection(session, BisectResult.PASSES, len(steps), 1, failure)
    if (first := run_at(good)).status != 0:
        return Bisection(session, BisectResult.FAILS_FROM_START, len(steps), 2, first)
    runs = 2
    while bad - good > 1:
        middle, runs = (good + bad) // 2, runs + 1
        if (finished := run_at(middle)).status == 0:
            good = middle
        else:
            bad, failure = middle, finished
    return Bisection(session, BisectResult.FOUND, len(steps), runs, failure, steps[bad - 1])


def _history(store: Store, start: int, until_end_of: str | None) -> _History:
    records = list(store.records(store.start_of_file_with(start)))
    opening = records[0].facts.opening if records else None
    history = _History(store.contents.get_snapshot(opening.snapshot) if opening else {}, [], [])
    end = max((r.seq for r in records if until_end_of in (None, r.session)), default=start)
    for record in (record for record in records if record.facts.changes):
        if record.seq <= start:
            advance(history.start, record.facts.changes)
        else:
            (history.steps if record.seq <= end else history.later).append(record)
    return history
