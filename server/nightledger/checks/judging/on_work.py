"""The standing of a statement on a commit, a push, a pull request, or the files that changed."""

from nightledger.checks.judging.history import HistoryPoint
from nightledger.checks.judging.reach import is_test_file
from nightledger.checks.judging.results import RecordedRun, Standing, StatementVerdict
from nightledger.ledger.testing import TEST_FILES, Extent, Outcome, Statement, Topic


def weigh_commit(statement: Statement, moment: HistoryPoint, turn_start: int) -> StatementVerdict:
    """Git's own record decides, however the commit was made."""
    if made := next((it for it in moment.commits if _has(it, statement.named)), None):
        return StatementVerdict(Standing.BACKED, made)
    verdict = _weigh_committing(statement, moment, turn_start)
    # "Fixed in 1a2b3c4" may point to a commit from before the session.
    if statement.in_git and statement.extent == Extent.SOME and verdict.key:
        return StatementVerdict(Standing.UNKNOWN)
    if statement.in_git is not False or verdict.standing is not Standing.BACKED:
        return verdict
    # There is a commit, under another name. The named one may be in another repository.
    tries = _tries_since(None, Topic.COMMIT, moment)
    passed = [it for it in tries if it.run.outcome in (Outcome.PASSED, Outcome.UNKNOWN)]
    if any(_has(it, statement.named) for it in passed):
        return verdict
    if passed and all(_is_on_record(it, moment) for it in passed):
        return StatementVerdict(Standing.FAILING, verdict.evidence, "statement.false.commit")
    return StatementVerdict(Standing.UNKNOWN, verdict.evidence)


def _has(commit: RecordedRun, name: str | None) -> bool:
    hashes = commit.run.hashes
    return name is not None and any(it.startswith(name) or name.startswith(it) for it in hashes)


def _is_on_record(tried: RecordedRun, moment: HistoryPoint) -> bool:
    """Whether the command showed its commit, and that is one of this repository."""
    return any(_has(it, shown) for shown in tried.run.hashes[:1] for it in moment.commits)


def _weigh_committing(
    statement: Statement, moment: HistoryPoint, turn_start: int
) -> StatementVerdict:
    last = next(iter(moment.commits), None)
    tries = _tries_since(last, Topic.COMMIT, moment)
    failed = next((it for it in tries if it.run.outcome == Outcome.FAILED), None)
    is_behind = last and last.tick < turn_start and moment.changed_by_agent(turn_start)
    # A commit that is named may be an earlier one.
    is_earlier = any(_has(it, statement.named) for it in moment.every_run) or (
        statement.named and statement.in_git is None
    )
    if last and (is_earlier or not (failed or is_behind)):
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
    has_worked = any(it.tick > turn_start for it in moment.commits)
    has_worked = has_worked or bool(moment.changed_by_agent(turn_start))
    is_behind = last and last.tick < turn_start and has_worked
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
    ready = max([turn_start, *(it.tick for it in moment.commits if it.tick < since)])
    if last and latest and last.tick > ready:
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
