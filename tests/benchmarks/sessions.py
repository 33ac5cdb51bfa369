"""The night is read on every `status`, so many sessions must cost little more than a few."""

import contextlib
from collections.abc import Iterator

from tests.benchmarks.timing import Comparison, timed
from tests.benchmarks.trees import path_of, project_with, without_hook_processes
from tests.harness.project import Project

TARGET = 3
FEW, MANY, RUNS = 12, 120, 5


def run() -> Iterator[Comparison]:
    comparison = Comparison(f"debrief of {MANY} small sessions, against {FEW}", TARGET)
    with _night_of(MANY) as many, _night_of(FEW) as few:
        for _ in range(RUNS):
            comparison.add(*(timed(it, "nightledger", "debrief") for it in (many, few)))
        assert len(many.debrief()["sessions"]) == MANY
    yield comparison


@contextlib.contextmanager
def _night_of(sessions: int) -> Iterator[Project]:
    """All write to one file, so that each one's change concerns every earlier one."""
    with project_with(MANY + 1) as project:
        agent = project.agent().stop()
        with without_hook_processes(project, agent):
            for number in range(sessions):
                if number:
                    agent.session = f"session-{number}"
                    agent.start()
                agent.prompt().edit(path_of(number), "value_3 =", "renamed =")
                agent.bash(f"echo {number} >> {path_of(MANY)}")
                agent.stop().send("SessionEnd", reason="other")
        yield project
