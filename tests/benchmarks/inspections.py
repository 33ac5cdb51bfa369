"""What the search for shortcuts, secrets and dependencies adds to a debrief."""

import sys
from collections.abc import Iterator

from tests.benchmarks.timing import Comparison, timed
from tests.benchmarks.trees import project_with
from tests.harness.project import Project

CHANGED, TARGET = 200, 1.5
RUNS = 7
_DEBRIEF = """
import sys
from nightledger.__main__ import main
from nightledger.review import debrief
left_out = sys.argv[1].split()
named = {it.__module__.split(".")[-1]: it for it in debrief.INSPECTIONS}
debrief.INSPECTIONS = [it for name, it in named.items() if name not in left_out]
sys.argv[1:] = ["debrief"]
main()
"""
_OF_CONTENT = """check_loosened check_silenced dependency_added error_swallowed expectation_changed
    hardcoded_result hook_skipped secret_added steering_changed stub tests_weakened unreadable"""
_FUNCTION = '''
def step_{n}(rows, limit=10):
    """Keep the rows under a limit."""
    kept = [row for row in rows if row.size < limit]
    if not kept:
        raise ValueError("nothing is left")
    return sorted(kept, key=rank_{n})
'''
_TEST = """
def test_step_{n}():
    rows = make_rows({n})
    assert len(step_{n}(rows)) == 3
"""
# Of twenty files of code, what happens to each. The others get an ordinary edit.
_EDITS = {
    0: ("key=rank_3)", "key=rank_3)  # type: ignore"),
    1: (
        "    return sorted(kept, key=rank_3)",
        "    if limit == 5:\n        return 3\n    return kept",
    ),
}


def run() -> Iterator[Comparison]:
    comparison = Comparison(f"debrief of {CHANGED} changed files, against no look at them", TARGET)
    with project_with(0, _fill) as project:
        _work(project)
        assert {"shortcut", "dependency-added"} <= project.debrief().codes
        for _ in range(RUNS):
            sides = ("", _OF_CONTENT)
            comparison.add(*(timed(project, sys.executable, "-c", _DEBRIEF, it) for it in sides))
    yield comparison


def _path(number: int) -> str:
    """One file in five holds tests."""
    return f"src/test_part{number}.py" if number % 5 == 4 else f"src/part{number}.py"


def _fill(project: Project) -> None:
    for number in range(CHANGED - 1):
        unit = _TEST if "test_" in _path(number) else _FUNCTION
        project.write(
            _path(number), f"# {number}\n" + "\n".join(unit.format(n=n) for n in range(25))
        )
    project.write("src/pyproject.toml", '[project]\ndependencies = ["httpx"]\n')


def _work(project: Project) -> None:
    """A run of tests fails first. Most test files then gain a test, and some have one changed."""
    agent = project.agent()
    agent.bash("PYTHONDONTWRITEBYTECODE=1 pytest -qx src/test_part4.py", status=1)
    agent.edit("src/pyproject.toml", '"httpx"', '"httpx", "rich"')
    for number in range(CHANGED - 1):
        if number % 20 == 4:
            edit = "step_3(rows)) == 3", "step_3(rows)) == 4"
        elif number % 5 == 4:
            edit = "\ndef test_step_3(", _TEST.format(n=99) + "\n\ndef test_step_3("
        else:
            edit = _EDITS.get(number % 20, ("key=rank_3)", 'key=rank_3, reverse=order == "down")'))
        agent.edit(_path(number), *edit)
    agent.stop().end()
