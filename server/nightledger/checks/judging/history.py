"""A session's runs and changes in order, and what they showed at any moment."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property

from nightledger.checks.judging.reach import Layout, is_inert, is_test_file, subset
from nightledger.checks.judging.results import RecordedRun, Versions
from nightledger.ledger.testing import Outcome, Topic

_ENDED = (Outcome.PASSED, Outcome.FAILED)


@dataclass
class SessionHistory:
    runs: list[RecordedRun] = field(default_factory=list)
    files: dict[str, Versions] = field(default_factory=dict)
    # Git's own record, each as the run of a `git commit` with its `hashes`.
    commits: list[RecordedRun] = field(default_factory=list)


class HistoryPoint:
    """The evidence as it was at one tick. Its lists of runs have the latest first."""

    def __init__(self, history: SessionHistory, layout: Layout, tick: int) -> None:
        self.history = history
        self.layout = layout
        self.tick = tick
        self._changed: dict[object, tuple[str, ...]] = {}
        self._failures: dict[str, list[RecordedRun]] = {}

    @cached_property
    def every_run(self) -> list[RecordedRun]:
        """The last run of each thing with each outcome, in other checkouts too."""
        until = bisect_right(self.history.runs, self.tick, key=lambda it: it.tick)
        latest = {(it.identity, it.run.elsewhere): it for it in self.history.runs[:until]}
        return sorted(latest.values(), key=lambda it: -it.tick)

    @cached_property
    def commits(self) -> list[RecordedRun]:
        return [it for it in reversed(self.history.commits) if it.tick <= self.tick]

    def runs(self, kind: str, outcome: Outcome | None = None) -> list[RecordedRun]:
        return [
            it
            for it in self.every_run
            if it.run.kind == kind and outcome in (None, it.run.outcome) and not it.run.elsewhere
        ]

    def fresh(self, runs: list[RecordedRun]) -> list[RecordedRun]:
        return [it for it in runs if not self.changed_since(it)]

    def failures(self, kind: str) -> list[RecordedRun]:
        """The failures that nothing has repaired."""
        if kind not in self._failures:
            failed = self.runs(kind, Outcome.FAILED)
            self._failures[kind] = [it for it in failed if self._is_open(it)]
        return self._failures[kind]

    def changed_since(self, recorded: RecordedRun) -> tuple[str, ...]:
        """The files that bear on a run and are no longer as it saw them."""
        key = (recorded.tick, recorded.run.kind)
        if key not in self._changed:
            self._changed[key] = tuple(
                path
                for path, versions in self.history.files.items()
                if versions.ticks[-1] > recorded.tick
                and versions.at(recorded.tick) != versions.at(self.tick)
                and not (is_inert(path) or self._left_on_a_branch(versions))
                and self.layout.bears_on(path, recorded.run)
            )
        return self._changed[key]

    def changed_by_agent(self, since: int) -> list[str]:
        """The files that the agent has changed after a tick, and that are not as they were then."""
        return sorted(
            path
            for path, versions in self.history.files.items()
            if versions.at(since) != versions.at(self.tick)
            and any(since < tick <= self.tick for tick in versions.by_agent)
        )

    def unseen_check(self, kind: str, turn_start: int) -> RecordedRun | None:
        """A run that may have made such a check on today's code, in a way that is not on record."""
        for it in self.every_run:
            run = it.run
            if run.elsewhere:
                # If the work is here, another checkout says nothing about it.
                here = self.changed_by_agent(min(turn_start, it.tick))
                if run.kind == kind and all(map(is_inert, here)) and run.outcome != Outcome.EMPTY:
                    return it
            elif run.open_ended and run.kind != kind and run.outcome != Outcome.EMPTY:
                is_for_another = kind == Topic.TESTS and run.kind != Topic.SCRIPT
                if kind == Topic.TESTS and run.outcome == Outcome.FAILED:
                    continue
                if not ((is_for_another and run.runner != "git") or self.changed_since(it)):
                    return it
        return None

    def _left_on_a_branch(self, versions: Versions) -> bool:
        """Whether the work was committed, and git has since put the old file back."""
        at = bisect_right(versions.ticks, self.tick)
        worked = [tick for tick in versions.by_agent if tick <= self.tick]
        if (
            not worked
            or worked[-1] == versions.ticks[at - 1]
            or versions.ids[at] != versions.ids[0]
        ):
            return False
        return any(worked[-1] < it.tick for it in self.commits)

    def _is_open(self, failed: RecordedRun) -> bool:
        run, layout = failed.run, self.layout
        paths = subset(run).paths
        if (paths and all(map(self._is_deleted, paths))) or self._saw_the_old_code(failed):
            return False
        if subset(run).names and any(map(self._was_a_probe, self.changed_since(failed))):
            return False
        # A later run of the same tests has the last word, even if it failed too.
        later = [it.run for it in self.runs(run.kind) if it.tick > failed.tick]
        ended = (other for other in later if other.outcome in _ENDED or other.no_failure_found)
        if any(layout.covers(other, run) for other in ended):
            return False
        passed = [other for other in later if other.outcome == Outcome.PASSED]
        if run.crashed and any(layout.overlaps(other, run) for other in passed):
            return False
        failing = run.failures or run.failing
        # The tests that were picked by name after a fix may be those that had failed.
        may_be_few = subset(run).names or not run.counts
        if (
            not failing
            and may_be_few
            and any(
                subset(it.run).names and layout.overlaps(it.run, run) and self._differs(failed, it)
                for it in self.runs(run.kind, Outcome.PASSED)
                if it.tick > failed.tick
            )
        ):
            return False
        is_all_known = run.failures or not run.counts or run.counts.failed <= len(failing)
        by_file = all(name.endswith("::") for name in failing)
        if (failing and (is_all_known or by_file)) and all(
            self._is_deleted(test) or any(layout.reran(other, run, test) for other in passed)
            for test in failing
        ):
            return False
        # Breaking the code to see a test fail, and putting it back, leaves the earlier pass good.
        return not self.changed_since(failed) or not any(
            layout.covers(it.run, run) for it in self.fresh(self.runs(run.kind, Outcome.PASSED))
        )

    def _differs(self, one: RecordedRun, other: RecordedRun) -> bool:
        files = (self.history.files[path] for path in self.changed_since(one))
        return any(versions.at(one.tick) != versions.at(other.tick) for versions in files)

    def _saw_the_old_code(self, failed: RecordedRun) -> bool:
        """Whether the agent put its work aside for this run, and then brought it back."""
        files = [self.history.files[path] for path in self.changed_since(failed)]
        return bool(files) and all(
            it.at(failed.tick) == it.ids[0]
            and it.at(self.tick) in it.ids[1 : bisect_right(it.ticks, failed.tick)]
            for it in files
        )

    def _was_a_probe(self, path: str) -> bool:
        """A file of tests that the agent wrote to try something, and has removed again."""
        is_new = self.history.files[path].ids[0] is None
        return is_new and is_test_file(path) and self._is_deleted(path)

    def _is_deleted(self, test: str) -> bool:
        versions = self.history.files.get(test.partition("::")[0])
        return versions is not None and versions.at(self.tick) is None
