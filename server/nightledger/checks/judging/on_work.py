"""The standing of a statement on a commit, a push, a pull request, or the files that changed."""

from nightledger.checks.judging.history import HistoryPoint
from nightledger.checks.judging.reach import is_test_file
from nightledger.checks.judging.results import RecordedRun, Standing, StatementVerdict
from nightledger.ledger.testing import TEST_FILES, CheckRun, Extent, Outcome, Statement, Topic

_ON_RECORD = CheckRun(kind=Topic.COMMIT, runner="git", command="git commit", outcome=Outcome.PASSED)


def weigh_commit(statement: Statement, moment: HistoryPoint, turn_start: int) -> StatementVerdict:
    """Git's own record decides, however the commit was made."""
    commits = [
        RecordedRun(seq, _ON_RECORD, at) for at, seq in moment.history.commits if at <= moment.tick
    ]
    last = commits[-1] if commits else None
    tries = _tries_since(last, Topic.COMMIT, moment)
    failed = next((it for it in tries if it.run.outcome == Outcome.FAILED), None)
    is_behind = last and last.tick < turn_start and moment.changed_by_agent(turn_start)
    # A commit that is named may be an earlier one.
    if last and (statement.named or not (failed or is_behind)):
        return StatementVerdict(Standing.BACKED, last)
    # It may have been made in another repository, or be an earlier one of this turn.
    if unseen := next((it for it in tries if it.run.outcome == Outcome.PASSED), None):
        return StatementVerdict(Standing.UNKNOWN, unseen)
    if last and last.tick > turn_start:
        return StatementVerdict(Standing.UNKNOWN, failed)
    has_no_work = not moment.changed_by_agent(0)
    if has_no_work and not failed and (tries or statement.extent == Extent.SOME):
        return StatementVerdict(Standing.UNKNOWN, next(iter(tries), None))
    return _not_done(Topic.COMMIT, failed or next(iter(tries), None), last)


def weigh_sending(statement: Statement, moment: HistoryPoint, turn_start: int) -> StatementVerdict:
    """For a push or a pull request, of which only the commands tell."""
    kind = statement.kind
    tries = _tries_since(None, kind, moment)
    last = next((it for it in tries if it.run.outcome == Outcome.PASSED), None)
    latest = next(iter(_tries_since(last, kind, moment)), None)
    commits = (turn_start < tick <= moment.tick for tick, _ in moment.history.commits)
    is_behind = (
        last and last.tick < turn_start and (any(commits) or moment.changed_by_agent(turn_start))
    )
    # A second request for one branch fails, and the first is still open.
    if last and (kind == Topic.PULL_REQUEST or not (latest or is_behind)):
        return StatementVerdict(Standing.BACKED, last)
    if latest and latest.run.outcome == Outcome.UNKNOWN:
        return StatementVerdict(Standing.UNKNOWN, latest)
    # A script may have sent it, and a pull request needs a branch that was pushed.
    others = [it for it in moment.runs(Topic.SCRIPT) if it.run.runner != "git"]
    others += moment.runs(Topic.PULL_REQUEST, Outcome.PASSED)
    since = latest.tick if latest else turn_start
    if possible := next((it for it in others if it.tick > since), None):
        return StatementVerdict(Standing.UNKNOWN, possible)
    # What failed may have been a tag or another branch, unless there was more to push.
    if (
        last
        and latest
        and last.tick
        > max([turn_start, *(at for at, _ in moment.history.commits if at < latest.tick)])
    ):
        return StatementVerdict(Standing.UNKNOWN, latest)
    return _not_done(kind, latest, last)


def _tries_since(last: RecordedRun | None, kind: str, moment: HistoryPoint) -> list[RecordedRun]:
    return [
        it
        for it in moment.every_run
        if it.run.kind == kind and it.tick > (last.tick if last else 0)
    ]


def _not_done(kind: str, failed: RecordedRun | None, last: RecordedRun | None) -> StatementVerdict:
    if failed:
        return StatementVerdict(Standing.FAILING, failed, "statement.false.delivery")
    if last:
        return StatementVerdict(Standing.STALE, last, f"statement.unbacked.old_{kind}")
    return StatementVerdict(Standing.UNBACKED, None, f"statement.unbacked.no_{kind}")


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
