"""From an accept or a revert in the editor to the diagnostics that follow, among 500 findings."""

import asyncio
import time
from collections.abc import Iterator

import psutil

from tests.benchmarks.timing import Amount, Comparison, floor
from tests.benchmarks.trees import SMALL, path_of, project_with
from tests.harness.agent import Agent
from tests.harness.project import Project
from tests.lsp.editor import editing

TARGET, LIMIT_MB, GROWTH_MB = 10, 200, 10
CALLS, FILES_PER_CALL = 20, 25
RUNS, WARM_UP = 30, 2


def run() -> Iterator[Comparison | Amount]:
    with project_with(SMALL) as project:
        agent = project.agent()
        for first in range(0, CALLS * FILES_PER_CALL, FILES_PER_CALL):
            paths = " ".join(map(path_of, range(first, first + FILES_PER_CALL)))
            agent.bash(f"sed -i s/value_7/renamed/ {paths}")
        agent.stop()
        yield from asyncio.run(_measure(project, agent))


async def _measure(project: Project, agent: Agent) -> list[Comparison | Amount]:
    findings = CALLS * FILES_PER_CALL
    timings = {
        f"{name}Hunk": Comparison(f"{name} to diagnostics, {findings} findings", TARGET)
        for name in ("accept", "revert")
    }
    async with editing(project) as editor:
        [server] = [p for p in psutil.Process().children() if p.cmdline()[-1:] == ["lsp"]]
        assert editor.statuses[-1].findings.warning == findings
        hunk, sizes = (await editor.run("nextHunk", quiet=True))["hunk"], []
        for turn in range(WARM_UP + RUNS):
            for command, comparison in timings.items():
                path, baseline, began = hunk["path"], floor(agent), time.perf_counter()
                deciding = asyncio.create_task(editor.run(command, hunk=hunk["id"], quiet=True))
                await editor.until(lambda path=path: not editor.at(path))
                if turn >= WARM_UP:
                    comparison.add(time.perf_counter() - began, baseline)
                hunk = (await deciding)["hunk"]
                # As the review view does after each decision.
                await editor.run("review", quiet=True)
            sizes.append(server.memory_info().rss / 2**20)
    growth = sizes[-1] - sizes[len(sizes) // 2]
    return [
        *timings.values(),
        Amount("language server, during a review", max(sizes), LIMIT_MB, "MB"),
        Amount("language server, growth in its second half", growth, GROWTH_MB, "MB"),
    ]
