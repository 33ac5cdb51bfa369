"""The hook after a command that printed a megabyte, against the barest start of Python."""

from collections.abc import Iterator

from tests.benchmarks.hook import P99_TARGET, TARGET, WARM_UP
from tests.benchmarks.timing import Comparison, floor, timed_hook
from tests.benchmarks.trees import SMALL, project_with

CALLS = 40
_LOG = "".join(f"step {number:06} of the build has taken its time\n" for number in range(24_000))


def run() -> Iterator[Comparison]:
    for command in ("pytest -q", "make test", "python tools/generate.py"):
        with project_with(SMALL) as project:
            agent, times, floors = project.agent(), [], []
            for _ in range(WARM_UP + CALLS):
                call = agent.begin_bash(command)
                fields = {"tool_name": call.tool, "tool_input": call.input, "tool_use_id": call.id}
                response = {"stdout": f"{_LOG}5 passed in 0.10s\n", "stderr": ""}
                floors.append(floor(agent))
                times.append(timed_hook(agent, "PostToolUse", **fields, tool_response=response))
            [said] = project.debrief(agent.stop("All 5 tests pass."))["statements"]
            assert said["standing"] == "backed", "the output was not read"
            name = f"hook after `{command}` with 1 MB of output"
            yield Comparison(name, TARGET, P99_TARGET, times[WARM_UP:], floors)
