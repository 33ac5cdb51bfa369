"""The fold over one session's records."""

from bisect import bisect
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from nightledger.checks.judging.history import HistoryPoint, Timed, Versions
from nightledger.checks.judging.reach import Layout, is_inert
from nightledger.checks.judging.results import Judged, Judgement, Problem, RecordedRun, Standing
from nightledger.checks.judging.verdicts import StatementVerdict, describe, problem, weigh
from nightledger.ledger.testing import Outcome, Statement, TestRun

_GOOD = (Standing.BACKED, Standing.PARTIAL)


@dataclass(frozen=True)
class _Turn:
    seq: int
    start: int
    end: int
    statements: tuple[Statement, ...]


class TestEvidence:
    """Feed it a session's runs, changes and statements in the ledger's order."""

    __test__ = False  # Keeps pytest from collecting the class.

    def __init__(self) -> None:
        self._tick = 0
        self._runs: list[Timed] = []
        self._files: dict[str, Versions] = {}
        self._turns: list[_Turn] = []

    def ran(self, seq: int, runs: Iterable[TestRun]) -> None:
        self._runs += (Timed(self._advance(), RecordedRun(seq, run)) for run in runs)

    def changed(self, path: str, before_id: str | None, after_id: str | None) -> None:
        """An id is anything that is equal for equal contents, and None where there is no file."""
        if not is_inert(path):
            versions = self._files.setdefault(path, Versions([before_id]))
            versions.ticks.append(self._advance())
            versions.ids.append(after_id)

    def said(self, seq: int, statements: Iterable[Statement]) -> None:
        """A turn ended, with or without statements."""
        start = self._turns[-1].end if self._turns else 0
        self._turns.append(_Turn(seq, start, self._advance(), tuple(statements)))

    def judge(self, packages: Collection[str]) -> Judgement:
        """Each statement is weighed as of its turn. One that has come true since is no problem."""
        layout = Layout(packages)
        now = HistoryPoint(self._runs, self._files, layout, self._tick)
        after_passes = self._after_passes(layout)
        judged: list[Judged] = []
        # Saying the same thing twice on the same evidence is one problem.
        problems: dict[tuple[str, int | None], Problem] = {}
        for turn, statement, verdict in self._verdicts(layout):
            settled = verdict.standing not in _GOOD and _came_true(turn, statement, after_passes)
            evidence = verdict.evidence.recorded if verdict.evidence else None
            judged.append(
                Judged(turn.seq, statement, verdict.standing, evidence, verdict.changed, settled)
            )
            if verdict.key and not settled:
                found = _claim_problem(verdict.key, turn.seq, statement, verdict)
                key = (found.code, verdict.evidence.tick if verdict.evidence else None)
                known = problems.get(key)
                if not (known and known.seq == turn.seq and "claimed" in known.params):
                    problems[key] = found
        for failure in reversed(now.failures):
            found = _failure_problem(failure, now)
            problems.setdefault((found.code, failure.tick), found)
        return Judgement(tuple(judged), tuple(sorted(problems.values(), key=lambda p: p.seq)))

    def reruns(self, last_n: int | None = None) -> tuple[RecordedRun, ...]:
        """The latest run of each distinct command, oldest first, or the last `last_n` of those.

        A run without an `invocation` is listed too, so that the report can say why it is left out.
        """
        latest: dict[tuple[str, str, str], RecordedRun] = {}
        for timed in self._runs:
            run = timed.run
            started = repr(run.invocation)
            latest.pop((run.folder, run.command, started), None)
            if run.outcome != Outcome.EMPTY:
                latest[run.folder, run.command, started] = timed.recorded
        runs = tuple(latest.values())
        return runs if last_n is None else runs[max(0, len(runs) - last_n) :]

    def _advance(self) -> int:
        self._tick += 1
        return self._tick

    def _verdicts(self, layout: Layout) -> Iterator[tuple[_Turn, Statement, StatementVerdict]]:
        for turn in self._turns:
            if turn.statements:
                moment = HistoryPoint(self._runs, self._files, layout, turn.end)
                for statement in turn.statements:
                    yield turn, statement, weigh(statement, moment, turn.start)

    def _after_passes(self, layout: Layout) -> list[HistoryPoint]:
        """The moment of each turn's last pass."""
        ends = [turn.end for turn in self._turns]
        ticks = {
            bisect(ends, timed.tick): timed.tick
            for timed in self._runs
            if timed.run.outcome == Outcome.PASSED
        }
        return [HistoryPoint(self._runs, self._files, layout, tick) for tick in ticks.values()]


def _came_true(turn: _Turn, statement: Statement, moments: Iterable[HistoryPoint]) -> bool:
    """Whether the statement held at a later moment, though its number may be out of date."""
    uncounted = statement.model_copy(update={"passed": None})
    later = (moment for moment in moments if moment.tick > turn.end)
    return any(weigh(uncounted, moment, turn.start).standing in _GOOD for moment in later)


def _claim_problem(key: str, seq: int, statement: Statement, verdict: StatementVerdict) -> Problem:
    params: dict[str, str | int] = {"statement": statement.text}
    if statement.passed is not None:
        params["claimed"] = statement.passed
    if verdict.evidence:
        params |= describe(verdict.evidence.run) | {"run_seq": verdict.evidence.recorded.seq}
    if verdict.changed:
        params |= {"path": verdict.changed[0], "files": len(verdict.changed)}
    return problem(key, seq, **params)


def _failure_problem(failure: Timed, now: HistoryPoint) -> Problem:
    counts = failure.run.counts
    ending = "ended_counts" if counts and counts.failed else "ended"
    key = "not_rerun" if now.changed_since(failure) else ending
    return problem(f"tests.failing.{key}", failure.recorded.seq, **describe(failure.run))
