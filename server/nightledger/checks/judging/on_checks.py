"""The standing of a statement that lint, types or the build are fine."""

from nightledger.checks.judging.history import HistoryPoint
from nightledger.checks.judging.reach import are_other_tools, named_runs, subset, tools_of, within
from nightledger.checks.judging.results import RecordedRun, Standing, StatementVerdict
from nightledger.ledger.testing import CheckRun, Extent, Outcome, Statement, Topic

_COMPILED = frozenset({"go", "rust", "jvm", "dotnet"})


def weigh(statement: Statement, moment: HistoryPoint, turn_start: int) -> StatementVerdict:
    runs = [it for it in moment.runs(statement.kind) if _may_be_meant(statement, it.run)]
    named = named_runs(statement, runs)
    passes = [it for it in runs if it.run.outcome == Outcome.PASSED]
    fresh = moment.fresh(passes) or moment.fresh(_passes_that_imply(statement, moment))
    failures = [it for it in moment.failures(statement.kind) if it in (named[:1] or runs)]
    for failure in moment.fresh(failures):
        # "No new warnings" and "clean in my files" allow for a failure.
        if statement.extent == Extent.SOME:
            return StatementVerdict(
                Standing.BACKED if fresh else Standing.UNKNOWN, (fresh or failures)[0]
            )
        if named or all(_leaves_it_failing(it, failure) for it in fresh):
            return StatementVerdict(Standing.FAILING, failure, "statement.false.check")
    if fresh:
        return StatementVerdict(
            Standing.BACKED, next((it for it in named if it in fresh), fresh[0])
        )
    unclear = [it for it in runs if it.run.outcome == Outcome.UNKNOWN]
    seen = [it for it in moment.fresh(unclear) if not it.run.unseen]
    if possible := next(iter(seen), None) or moment.unseen_check(statement.kind, turn_start):
        return StatementVerdict(Standing.UNKNOWN, possible)
    if failures:
        changed = moment.changed_since(failures[0])
        key = "statement.unbacked.not_rerun" if changed else None
        return StatementVerdict(Standing.UNBACKED, failures[0], key, changed)
    if passes:
        changed = moment.changed_since(passes[0])
        return StatementVerdict(Standing.STALE, passes[0], "statement.unbacked.stale", changed)
    if runs:
        return StatementVerdict(Standing.UNBACKED, runs[0], "statement.unbacked.no_pass")
    return StatementVerdict(Standing.UNBACKED, None, f"statement.unbacked.no_{statement.kind}")


def _may_be_meant(statement: Statement, run: CheckRun) -> bool:
    tools = tools_of(run)
    return not (statement.tool and tools) or statement.tool in tools or run.open_ended


def _passes_that_imply(statement: Statement, moment: HistoryPoint) -> list[RecordedRun]:
    """Code that has passed its tests in Go was built, and code that `tsc` accepts compiles."""
    if statement.kind == Topic.LINT:
        return []
    return [
        it
        for kind in (Topic.TESTS, Topic.LINT, Topic.TYPES, Topic.BUILD)
        for it in moment.runs(kind, Outcome.PASSED)
        if (it.run.language in _COMPILED and not (statement.tool or statement.named))
        or (statement.kind == Topic.BUILD and "tsc" in tools_of(it.run) and not statement.named)
    ]


def _leaves_it_failing(passed: RecordedRun, failed: RecordedRun) -> bool:
    """Whether a pass is surely no answer to a failure on the same code."""
    if passed.tick < failed.tick or passed.run.kind != failed.run.kind:
        return True
    places = subset(passed.run).paths or (passed.run.folder,)
    left = (not any(within(it.path, place) for place in places) for it in failed.run.places)
    return are_other_tools(passed.run, failed.run) or any(left)
