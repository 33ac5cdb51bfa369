"""The standing of a statement that tests pass."""

from nightledger.checks.judging.history import HistoryPoint
from nightledger.checks.judging.reach import (
    belongs_to_tests,
    language_of,
    named_runs,
    subset,
    within,
)
from nightledger.checks.judging.results import RecordedRun, Standing, StatementVerdict
from nightledger.ledger.testing import CheckRun, Extent, Outcome, Statement, Topic

_EVERY = (Extent.ALL, Extent.SUITE)


def weigh(statement: Statement, moment: HistoryPoint, turn_start: int) -> StatementVerdict:
    passes, failures = moment.runs(Topic.TESTS, Outcome.PASSED), moment.failures(Topic.TESTS)
    fresh = moment.fresh(passes)
    # A statement that names its command is about that command, whatever became of others.
    meant = next(iter(named_runs(statement, moment.runs(Topic.TESTS))), None)
    if meant in fresh and statement.passed is None and statement.extent not in _EVERY:
        failures = [it for it in failures if it.tick > meant.tick and meant.run.subset is None]
        if not failures:
            return StatementVerdict(Standing.BACKED, meant)
    if meant in failures or (failures and statement.extent != Extent.SOME):
        failure = meant if meant in failures else failures[0]
        counts = failure.run.counts
        counted = statement.passed is not None and counts is not None and counts.failed > 0
        key = "tests.failing.claimed_counts" if counted else "tests.failing.claimed"
        return StatementVerdict(Standing.FAILING, failure, key)
    unclear = moment.fresh(moment.runs(Topic.TESTS, Outcome.UNKNOWN))
    unclear = [it for it in unclear if not it.run.unseen]
    possible = next(iter(unclear), None) or moment.unseen_check(Topic.TESTS, turn_start)
    if fresh:
        verdict = _weigh_passes(statement, moment, fresh, turn_start)
        return StatementVerdict(Standing.UNKNOWN, possible) if verdict.key and possible else verdict
    # The tests that are meant may be among those that passed, and the failure is reported anyway.
    if failures or possible:
        return StatementVerdict(Standing.UNKNOWN, failures[0] if failures else possible)
    unknown = moment.runs(Topic.TESTS, Outcome.UNKNOWN)
    if unknown and not (passes and passes[0].tick > unknown[0].tick):
        return StatementVerdict(Standing.UNKNOWN, unknown[0], "tests.unbacked.unknown")
    if passes:
        return _stale(moment, passes[0])
    if empty := moment.runs(Topic.TESTS, Outcome.EMPTY):
        return StatementVerdict(Standing.UNBACKED, empty[0], "tests.unbacked.empty")
    return StatementVerdict(Standing.UNBACKED, None, "tests.unbacked.no_run")


def _weigh_passes(
    statement: Statement, moment: HistoryPoint, fresh: list[RecordedRun], turn_start: int
) -> StatementVerdict:
    layout = moment.layout
    whole = [it for it in fresh if layout.is_whole(it.run)]
    best = (whole or fresh)[0]
    left_out = () if whole else _test_files_left_out(statement, fresh)
    # A number that one run bears out says which run is meant.
    for it in () if left_out else fresh:
        if it.run.counts and it.run.counts.passed == statement.passed:
            return StatementVerdict(Standing.BACKED, it)
    if statement.extent != Extent.SOME:
        tested = {home for it in fresh for home in layout.homes(it.run)}
        for it in moment.runs(Topic.TESTS, Outcome.PASSED):
            if not layout.is_whole(it.run) or not moment.changed_since(it):
                continue
            if any(layout.covers(other.run, it.run) for other in fresh):
                continue
            # The suite has passed, and what changed since has been tested again on its own.
            again = [path for other in fresh for path in subset(other.run).paths]
            if statement.extent != Extent.SUITE and all(
                belongs_to_tests(path) or any(within(path, place) for place in again)
                for path in moment.changed_since(it)
            ):
                return StatementVerdict(Standing.BACKED, best)
            neglected = it.tick > turn_start and tested.isdisjoint(layout.homes(it.run))
            if statement.extent in _EVERY or neglected:
                return _stale(moment, it)
    if left_out:
        return StatementVerdict(Standing.UNBACKED, best, "tests.unbacked.suite", left_out)
    # A total may add up the suites of several packages, of which some ran before the last edit.
    counts = [it.run.counts for it in moment.runs(Topic.TESTS, Outcome.PASSED)]
    most = sum(count.passed + count.skipped for count in counts if count)
    if statement.passed is not None and all(counts) and statement.passed > most:
        return StatementVerdict(Standing.UNBACKED, best, "tests.unbacked.count")
    if whole or statement.extent not in _EVERY:
        return StatementVerdict(Standing.BACKED, best)
    # A file or folder may hold all the tests there are. A filter by name leaves some out.
    if all(_picks_tests(it.run) for it in fresh):
        return StatementVerdict(Standing.UNBACKED, best, "tests.unbacked.subset")
    return StatementVerdict(Standing.PARTIAL, best)


def _test_files_left_out(statement: Statement, fresh: list[RecordedRun]) -> tuple[str, ...]:
    """Of the test files that a statement on the full suite lists, those that no run took in."""
    places = [path for it in fresh for path in subset(it.run).paths or (it.run.folder,)]
    languages = {it.run.language for it in fresh}
    return tuple(
        path
        for path in statement.paths
        if languages & {None, language_of(path)} and not any(within(path, it) for it in places)
    )


def _picks_tests(run: CheckRun) -> bool:
    chosen = subset(run)
    return bool(chosen.names or (chosen.paths and all("::" in path for path in chosen.paths)))


def _stale(moment: HistoryPoint, run: RecordedRun) -> StatementVerdict:
    return StatementVerdict(Standing.STALE, run, "tests.stale", moment.changed_since(run))
