"""A session's runs and changes in order, and what they showed at any moment."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property

from nightledger.checks.judging.reach import Layout, subset
from nightledger.checks.judging.results import RecordedRun
from nightledger.ledger.testing import Outcome, TestRun


@dataclass(frozen=True)
class Timed:
    """Ticks order the events within one record too."""

    tick: int
    recorded: RecordedRun

    @property
    def run(self) -> TestRun:
        return self.recorded.run

    @cached_property
    def identity(self) -> tuple[object, ...]:
        run, chosen = self.run, subset(self.run)
        where = (run.folder, chosen.paths, chosen.packages, chosen.names, chosen.filters)
        return (run.outcome, run.runner, run.language, *where)


@dataclass
class Versions:
    """A file's contents: `ids[0]` at first, and `ids[n + 1]` from `ticks[n]` on."""

    ids: list[str | None]
    ticks: list[int] = field(default_factory=list)

    def at(self, tick: int) -> str | None:
        return self.ids[bisect_right(self.ticks, tick)]


class HistoryPoint:
    """The evidence as it was at one tick. Its lists of runs have the latest first."""

    def __init__(
        self, runs: list[Timed], files: dict[str, Versions], layout: Layout, tick: int
    ) -> None:
        self.layout = layout
        self._files = files
        self.tick = tick
        self._changed: dict[int, tuple[str, ...]] = {}
        self._all_runs = runs

    @cached_property
    def runs(self) -> list[Timed]:
        """The last run of each set of tests with each outcome."""
        latest = {timed.identity: timed for timed in self._all_runs if timed.tick <= self.tick}
        return sorted(latest.values(), key=lambda timed: -timed.tick)

    @cached_property
    def passes(self) -> list[Timed]:
        return self.ended(Outcome.PASSED)

    @cached_property
    def failures(self) -> list[Timed]:
        """The failures that nothing has repaired."""
        return [timed for timed in self.ended(Outcome.FAILED) if self._is_open(timed)]

    def ended(self, outcome: Outcome) -> list[Timed]:
        return [timed for timed in self.runs if timed.run.outcome == outcome]

    def changed_since(self, timed: Timed) -> tuple[str, ...]:
        """The files that bear on a run and are no longer as it saw them."""
        if timed.tick not in self._changed:
            self._changed[timed.tick] = tuple(
                path
                for path, versions in self._files.items()
                if versions.ticks[-1] > timed.tick
                and versions.at(timed.tick) != versions.at(self.tick)
                and self.layout.bears_on(path, timed.run)
            )
        return self._changed[timed.tick]

    def _is_open(self, failed: Timed) -> bool:
        run = failed.run
        paths = subset(run).paths
        if paths and all(self._is_deleted(path) for path in paths):
            return False
        # A later run of the same tests has the last word, even if it failed too.
        later = [timed.run for timed in self.runs if timed.tick > failed.tick]
        if any(
            other.outcome in (Outcome.PASSED, Outcome.FAILED) and self.layout.covers(other, run)
            for other in later
        ):
            return False
        passed = [other for other in later if other.outcome == Outcome.PASSED]
        if run.failures and all(
            self._is_deleted(failure) or any(self.layout.reran(p, run, failure) for p in passed)
            for failure in run.failures
        ):
            return False
        # Breaking the code to see a test fail, and putting it back, leaves the earlier pass good.
        return not any(
            self.layout.covers(timed.run, run)
            and self.changed_since(failed)
            and not self.changed_since(timed)
            for timed in self.passes
        )

    def _is_deleted(self, test: str) -> bool:
        versions = self._files.get(test.partition("::")[0])
        return versions is not None and versions.at(self.tick) is None
