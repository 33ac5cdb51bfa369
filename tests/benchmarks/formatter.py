"""The hook after a formatter has rewritten many edited files, against the hook after appends."""

from collections.abc import Iterator

from tests.benchmarks.timing import Comparison, timed_hook
from tests.benchmarks.trees import project_with
from tests.harness.agent import closing_event

TARGET = 3
FILES, RUNS = 200, 3
CODE = "".join(f"def f{n}(a,b):\n    return {{'n':{n},'sum':a+b}}\n\n\n" for n in range(60))
APPEND = "for f in src/m*.py; do echo 'x = 1' >> $f; done"
# No formatter that Nightledger knows by name, so only a parser can tell what it did.
FORMAT = "sed -i 's/,/, /g' src/m*.py"


def run() -> Iterator[Comparison]:
    comparison = Comparison(f"hook after a formatter rewrote {FILES} files", TARGET)
    files = {f"src/m{n}.py": f"NUMBER = {n}\n{CODE}" for n in range(FILES)}
    with project_with(0, lambda project: project.seed(files, git=False)) as project:
        agent = project.agent()
        for _ in range(RUNS):
            times = []
            for command in (APPEND, FORMAT):
                call = agent.begin_bash(command)
                agent.perform(call)
                event, fields = closing_event(call)
                times.append(timed_hook(agent, event, **fields))
                agent.end_batch(call)
            comparison.add(*reversed(times))
        report = project.debrief(agent.stop())
        assert report.codes == {"unclaimed-change"} and not agent.messages, "events were lost"
        assert {len(lines) for lines in report.lines().values()} == {RUNS}, "wrongly judged"
    yield comparison
