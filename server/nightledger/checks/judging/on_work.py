"""The standing of a statement on a commit, a push, a pull request, or the files that changed."""

from nightledger.checks.judging.history import HistoryPoint
from nightledger.checks.judging.reach import is_test_file
from nightledger.checks.judging.results import RecordedRun, Standing, StatementVerdict
from nightledger.ledger.testing import TEST_FILES, CheckRun, Extent, Outcome, Statement, Topic

_ON_RECORD = CheckRun(kind=Topic.COMMIT, runner="git", command="git commit", outcome=Outcome.PASSED)


def weigh_delivery(statement: Statement, moment: HistoryPoint, turn_start: int) -> StatementVerdict:
    kind = statement.kind
    tries = [it for it in moment.every_run if it.run.kind == kind]
    done = [it for it in tries if it.run.outcome == Outcome.PASSED]
    commits = [(tick, seq) for tick, seq in moment.history.commits if tick <= moment.tick]
    if kind == Topic.COMMIT:
        # Git's own record decides, however the commit was made.
        unseen, done = done, [RecordedRun(seq, _ON_RECORD, tick) for tick, seq in commits[-1:]]
        tries = [it for it in tries if it.run.outcome != Outcome.UNKNOWN or it.run.elsewhere]
    else:
        unseen = []
    last = done[0] if done else None
    since = [it for it in tries if last is None or it.tick > last.tick]
    failed = next((it for it in since if it.run.outcome in (Outcome.FAILED, Outcome.EMPTY)), None)
    # A commit that is named may be an earlier one, and a request that is open cannot be again.
    is_earlier = statement.named or kind == Topic.PULL_REQUEST
    if last and (is_earlier or not (failed or _is_behind(last, kind, moment, turn_start))):
        return StatementVerdict(Standing.BACKED, last)
    unseen += (it for it in since if it.run.outcome == Outcome.UNKNOWN)
    unseen = [it for it in unseen if it in since and not (failed and failed.tick > it.tick)]
    if unseen:
        return StatementVerdict(Standing.UNKNOWN, unseen[0])
    scripts = (it for it in moment.runs(Topic.SCRIPT) if it.run.runner != "git")
    script = next((it for it in scripts if it.tick > (failed.tick if failed else turn_start)), None)
    if script and kind != Topic.COMMIT:
        return StatementVerdict(Standing.UNKNOWN, script)
    if last and last.tick > turn_start and (kind == Topic.COMMIT or not failed):
        is_harmless = failed is None or failed.run.outcome == Outcome.EMPTY
        return StatementVerdict(Standing.BACKED if is_harmless else Standing.UNKNOWN, last)
    if failed and (failed.run.outcome == Outcome.FAILED or not last):
        return StatementVerdict(Standing.FAILING, failed, "statement.false.delivery")
    if last and not _is_behind(last, kind, moment, turn_start):
        return StatementVerdict(Standing.BACKED, last)
    if last:
        return StatementVerdict(Standing.STALE, last, f"statement.unbacked.old_{kind}")
    return StatementVerdict(Standing.UNBACKED, None, f"statement.unbacked.no_{kind}")


def _is_behind(last: RecordedRun, kind: str, moment: HistoryPoint, turn_start: int) -> bool:
    """Whether it is from an earlier turn, and this turn has made more to commit or push."""
    if last.tick > turn_start:
        return False
    commits = (turn_start < tick <= moment.tick for tick, _ in moment.history.commits)
    return bool(moment.changed_by_agent(turn_start)) or (kind == Topic.PUSH and any(commits))


def weigh_files(statement: Statement, moment: HistoryPoint, turn_start: int) -> StatementVerdict:
    """It speaks of its own turn's work."""
    only = statement.extent == Extent.ALL
    against = tuple(
        path
        for path in moment.changed_by_agent(turn_start)
        if any(_is_called(path, name) for name in statement.paths) != only
    )
    if against:
        return StatementVerdict(Standing.FAILING, None, "statement.false.files", against)
    return StatementVerdict(Standing.BACKED)


def _is_called(path: str, name: str) -> bool:
    if name == TEST_FILES:
        return is_test_file(path)
    return f"/{path}".endswith(f"/{name}") or path.startswith(f"{name.rstrip('/')}/")
