"""The fold over one session's records."""

from bisect import bisect, insort
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from nightledger.checks.judging import on_checks, on_tests, on_work
from nightledger.checks.judging.history import HistoryPoint, SessionHistory
from nightledger.checks.judging.reach import Layout, named_runs
from nightledger.checks.judging.results import (
    Judged,
    Judgement,
    Problem,
    RecordedRun,
    Standing,
    StatementVerdict,
    Versions,
)
from nightledger.ledger.testing import CheckRun, ClosingSummary, Outcome, Statement, Topic

_GOOD = (Standing.BACKED, Standing.PARTIAL)
_ON_RECORD = CheckRun(kind=Topic.COMMIT, runner="git", command="git commit", outcome=Outcome.PASSED)
_WEIGH: dict[str, Callable[[Statement, HistoryPoint, int], StatementVerdict]] = {
    Topic.TESTS: on_tests.weigh,
    **dict.fromkeys((Topic.LINT, Topic.TYPES, Topic.BUILD), on_checks.weigh),
    Topic.COMMIT: on_work.weigh_commit,
    **dict.fromkeys((Topic.PUSH, Topic.PULL_REQUEST), on_work.weigh_sending),
    Topic.FILES: on_work.weigh_files,
}


@dataclass(frozen=True)
class _Turn:
    seq: int
    start: int
    end: int
    statements: tuple[Statement, ...]


class TestEvidence:
    """Feed it a session's runs, changes, commits and statements in the ledger's order."""

    __test__ = False  # Keeps pytest from collecting the class.

    def __init__(self) -> None:
        self._tick = 0
        self._history = SessionHistory()
        self._turns: list[_Turn] = []
        self._summaries: list[ClosingSummary] = []

    def ran(self, seq: int, runs: Iterable[CheckRun]) -> None:
        known = self._history.runs
        for run in runs:
            # A run in the background saw the files as they were when it began.
            begun = [] if run.completes is None else [it for it in known if _is_start(it, run)]
            same = [it for it in begun if it.run.kind in (run.kind, Topic.SCRIPT)]
            # The notice of a job's end may come after its output was read, and says less.
            if any(
                it.run.counts and not run.counts and it.run.outcome == run.outcome for it in same
            ):
                continue
            for it in same:
                known.remove(it)
            tick = (same or begun)[0].tick if begun else self._advance()
            insort(known, RecordedRun(seq, run, tick), key=lambda it: it.tick)

    def changed(
        self, path: str, before_id: str | None, after_id: str | None, *, by_agent: bool = True
    ) -> None:
        """An id is anything that is equal for equal contents, and None where there is no file."""
        versions = self._history.files.setdefault(path, Versions([before_id]))
        versions.ticks.append(self._advance())
        versions.ids.append(after_id)
        if by_agent:
            versions.by_agent.append(self._tick)

    def committed(self, seq: int, hashes: Iterable[str]) -> None:
        run = _ON_RECORD.model_copy(update={"hashes": tuple(hashes)})
        self._history.commits.append(RecordedRun(seq, run, self._advance()))

    def summed_up(self, summary: ClosingSummary) -> None:
        self._summaries.append(summary)

    def said(self, seq: int, statements: Iterable[Statement]) -> None:
        """A turn ended, with or without statements. Kinds from a later version are passed over."""
        start = self._turns[-1].end if self._turns else 0
        known = tuple(statement for statement in statements if statement.kind in _WEIGH)
        self._turns.append(_Turn(seq, start, self._advance(), known))

    def judge(self, packages: Collection[str]) -> Judgement:
        """Each statement is weighed as of its turn. One that has come true since is no problem."""
        layout = Layout(packages)
        now = HistoryPoint(self._history, layout, self._tick)
        later = [*self._after_passes(layout), now]
        judged: list[Judged] = []
        # Saying the same thing twice on the same evidence is one problem.
        problems: dict[tuple[object, ...], Problem] = {}
        for turn, statement, verdict in self._verdicts(layout):
            settled = bool(verdict.key) and _came_true(turn, statement, later)
            evidence = verdict.evidence
            judged.append(
                Judged(turn.seq, statement, verdict.standing, evidence, verdict.changed, settled)
            )
            if verdict.key and not settled:
                found = _statement_problem(verdict.key, turn.seq, statement, verdict)
                cause = evidence.tick if evidence else verdict.changed
                known = problems.get((found.code, statement.kind, cause))
                if not (known and known.seq == turn.seq and "claimed" in known.params):
                    problems[found.code, statement.kind, cause] = found
        for failure in reversed(now.failures(Topic.TESTS)):
            found = _failure_problem(failure, now)
            problems.setdefault((found.code, Topic.TESTS, failure.tick), found)
        mentioned = frozenset(path for it in self._summaries for path in it.mentioned)
        return Judgement(
            statements=tuple(judged),
            problems=tuple(sorted(problems.values(), key=lambda problem: problem.seq)),
            runs=tuple(it for it in self._history.runs if not it.run.elsewhere),
            mentioned=mentioned if self._summaries else None,
            called_done=frozenset(name for it in self._summaries for name in it.done),
            files=self._history.files,
        )

    def reruns(self, last_n: int | None = None) -> tuple[RecordedRun, ...]:
        """The latest run of each distinct test command, oldest first, or the last `last_n`.

        A run without an `invocation` is listed too, so that the report can say why it is left out.
        """
        latest: dict[tuple[str, str, str], RecordedRun] = {}
        for recorded in self._history.runs:
            run = recorded.run
            if run.kind == Topic.TESTS and not run.elsewhere and run.runner != "git":
                key = (run.folder, run.command, repr(run.invocation))
                latest.pop(key, None)
                if run.outcome != Outcome.EMPTY:
                    latest[key] = recorded
        runs = tuple(latest.values())
        return runs if last_n is None else runs[max(0, len(runs) - last_n) :]

    def _advance(self) -> int:
        self._tick += 1
        return self._tick

    def _verdicts(self, layout: Layout) -> Iterator[tuple[_Turn, Statement, StatementVerdict]]:
        for turn in self._turns:
            moment = HistoryPoint(self._history, layout, turn.end)
            for statement in turn.statements:
                verdict = _WEIGH[statement.kind](statement, moment, turn.start)
                if verdict.standing is Standing.UNKNOWN and (ran := _script_of(statement, moment)):
                    verdict = StatementVerdict(Standing.BACKED, ran)
                if statement.remote and verdict.standing not in _GOOD:
                    verdict = StatementVerdict(Standing.UNKNOWN)
                yield turn, statement, verdict

    def _after_passes(self, layout: Layout) -> list[HistoryPoint]:
        """The moment of each turn's last pass of each kind."""
        ends = [turn.end for turn in self._turns]
        ticks = {
            (bisect(ends, it.tick), it.run.kind): it.tick
            for it in self._history.runs
            if it.run.outcome == Outcome.PASSED
        }
        return [HistoryPoint(self._history, layout, tick) for tick in ticks.values()]


def _is_start(earlier: RecordedRun, run: CheckRun) -> bool:
    is_same_call = run.completes in (earlier.seq, earlier.run.completes)
    return is_same_call and earlier.run.command == run.command


def _script_of(statement: Statement, moment: HistoryPoint) -> RecordedRun | None:
    """Whatever a script does, to say that it passes is true if it did."""
    passes = moment.fresh(moment.runs(Topic.SCRIPT, Outcome.PASSED))
    return next(iter(named_runs(statement, passes)), None)


def _came_true(turn: _Turn, statement: Statement, moments: list[HistoryPoint]) -> bool:
    """Whether the statement held at a later moment, though its number may be out of date."""
    uncounted, weigh = statement.model_copy(update={"passed": None}), _WEIGH[statement.kind]
    later = (moment for moment in moments if moment.tick > turn.end)
    return any(weigh(uncounted, moment, turn.start).standing in _GOOD for moment in later)


def _statement_problem(
    key: str, seq: int, statement: Statement, verdict: StatementVerdict
) -> Problem:
    params: dict[str, str | int] = {"statement": statement.text}
    if statement.kind != Topic.TESTS:
        params["topic"] = statement.kind
    if statement.kind == Topic.COMMIT and statement.named:
        params["commit"] = statement.named
    if statement.passed is not None:
        params["claimed"] = statement.passed
    if verdict.evidence:
        params |= _describe(verdict.evidence.run) | {"run_seq": verdict.evidence.seq}
    if changed := verdict.changed:
        listed = ", ".join(changed[:5]) + ", …" * (len(changed) > 5)
        params |= {"path": changed[0], "paths": listed, "files": len(changed)}
    return _problem(key, seq, params)


def _failure_problem(failure: RecordedRun, now: HistoryPoint) -> Problem:
    counts = failure.run.counts
    ending = "ended_counts" if counts and counts.failed else "ended"
    key = "not_rerun" if now.changed_since(failure) else ending
    return _problem(f"tests.failing.{key}", failure.seq, _describe(failure.run))


def _problem(key: str, seq: int, params: dict[str, str | int]) -> Problem:
    """A key's first two parts are its finding's code."""
    return Problem("-".join(key.split(".")[:2]), seq, key, params)


def _describe(run: CheckRun) -> dict[str, str | int]:
    params: dict[str, str | int] = {"command": run.command}
    if counts := run.counts:
        total = counts.passed + counts.failed
        params |= {"passed": counts.passed, "failed": counts.failed, "total": total}
    return params
