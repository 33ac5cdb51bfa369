"""The standing of one statement, and the problems that follow from it."""

from dataclasses import dataclass

from nightledger.checks.judging.history import HistoryPoint, Timed
from nightledger.checks.judging.reach import subset
from nightledger.checks.judging.results import Problem, Standing
from nightledger.ledger.testing import Extent, Outcome, Statement, TestRun


@dataclass(frozen=True)
class StatementVerdict:
    """`key` names the message, if the standing is worth a warning."""

    standing: Standing
    evidence: Timed | None = None
    key: str | None = None
    changed: tuple[str, ...] = ()


def weigh(statement: Statement, moment: HistoryPoint, turn_start: int) -> StatementVerdict:
    fresh = [timed for timed in moment.passes if not moment.changed_since(timed)]
    if moment.failures and statement.extent != Extent.SOME:
        failure = moment.failures[0]
        counts = failure.run.counts
        counted = statement.passed is not None and counts is not None and counts.failed > 0
        key = "tests.failing.claimed_counts" if counted else "tests.failing.claimed"
        return StatementVerdict(Standing.FAILING, failure, key)
    if fresh:
        return _weigh_passes(statement, moment, fresh, turn_start)
    # The tests that are meant may be among those that passed, and the failure is reported anyway.
    if moment.failures:
        return StatementVerdict(Standing.UNKNOWN, moment.failures[0])
    unknown = moment.ended(Outcome.UNKNOWN)
    if unknown and not (moment.passes and moment.passes[0].tick > unknown[0].tick):
        return StatementVerdict(Standing.UNKNOWN, unknown[0], "tests.unbacked.unknown")
    if moment.passes:
        return _stale(moment, moment.passes[0])
    if empty := moment.ended(Outcome.EMPTY):
        return StatementVerdict(Standing.UNBACKED, empty[0], "tests.unbacked.empty")
    return StatementVerdict(Standing.UNBACKED, None, "tests.unbacked.no_run")


def _weigh_passes(
    statement: Statement, moment: HistoryPoint, fresh: list[Timed], turn_start: int
) -> StatementVerdict:
    layout = moment.layout
    # A number that one run bears out says which run is meant.
    for timed in fresh:
        if timed.run.counts and timed.run.counts.passed == statement.passed:
            return StatementVerdict(Standing.BACKED, timed)
    whole = [timed for timed in fresh if layout.is_whole(timed.run)]
    best = (whole or fresh)[0]
    if statement.extent != Extent.SOME:
        tested = {home for timed in fresh for home in layout.homes(timed.run)}
        for timed in moment.passes:
            if not layout.is_whole(timed.run) or not moment.changed_since(timed):
                continue
            if any(layout.covers(other.run, timed.run) for other in fresh):
                continue
            neglected = timed.tick > turn_start and tested.isdisjoint(layout.homes(timed.run))
            if statement.extent == Extent.ALL or neglected:
                return _stale(moment, timed)
    counts = [timed.run.counts for timed in fresh]
    most = sum(count.passed + count.skipped for count in counts if count)
    if statement.passed is not None and all(counts) and statement.passed > most:
        return StatementVerdict(Standing.UNBACKED, best, "tests.unbacked.count")
    if whole or statement.extent != Extent.ALL:
        return StatementVerdict(Standing.BACKED, best)
    # A file or folder may hold all the tests there are. A filter by name leaves some out.
    if all(_picks_tests(timed.run) for timed in fresh):
        return StatementVerdict(Standing.UNBACKED, best, "tests.unbacked.subset")
    return StatementVerdict(Standing.PARTIAL, best)


def _picks_tests(run: TestRun) -> bool:
    chosen = subset(run)
    return bool(chosen.names or (chosen.paths and all("::" in path for path in chosen.paths)))


def _stale(moment: HistoryPoint, timed: Timed) -> StatementVerdict:
    return StatementVerdict(Standing.STALE, timed, "tests.stale", moment.changed_since(timed))


def problem(key: str, seq: int, **params: str | int) -> Problem:
    """A key's first two parts are its finding's code."""
    return Problem("-".join(key.split(".")[:2]), seq, key, params)


def describe(run: TestRun) -> dict[str, str | int]:
    params: dict[str, str | int] = {"command": run.command}
    if counts := run.counts:
        params |= {
            "passed": counts.passed,
            "failed": counts.failed,
            "total": counts.passed + counts.failed,
        }
    return params
