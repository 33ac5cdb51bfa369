"""Commands that read a long ledger."""

import asyncio
import contextlib
import shutil
import sys
import time
from collections.abc import Iterator

from tests.benchmarks.timing import Comparison, timed
from tests.benchmarks.trees import EDITED, LARGE, MEDIUM, SMALL, path_of, project_with, work
from tests.harness.project import Project
from tests.lsp.editor import editing

VERIFY, LINEAR, AGAIN = 3, 12, 3
RUNS = 5
_BARE_LOOP = """
import hashlib, json, sys, time
started = time.perf_counter()
for line in open(sys.argv[1], "rb"):
    json.loads(line), hashlib.sha256(line).digest()
print(time.perf_counter() - started)
"""


def run() -> Iterator[Comparison]:
    with _night_of(LARGE) as long, _night_of(MEDIUM) as short, _night_of(0) as empty:
        verify = Comparison(f"verify of {LARGE:,} records, less start-up", VERIFY)
        sizes = f"{LARGE:,} records, against {MEDIUM:,}"
        debrief = Comparison(f"debrief of {sizes}", LINEAR)
        diagnostics = Comparison(f"first diagnostics of {sizes}", LINEAR)
        again = Comparison(f"second debrief of {LARGE:,} records, against an empty status", AGAIN)
        for _ in range(RUNS):
            whole, start_up = (timed(p, "nightledger", "verify") for p in (long, empty))
            loop = long.execute(sys.executable, "-c", _BARE_LOOP, long.ledger_files()[-1])
            verify.add(whole - start_up, float(loop.stdout))
            debrief.add(*(timed(_uncached(p), "nightledger", "debrief") for p in (long, short)))
            again.add(timed(long, "nightledger", "debrief"), timed(empty, "nightledger", "status"))
            diagnostics.add(*(asyncio.run(_first_diagnostics(_uncached(p))) for p in (long, short)))
        assert long.verify()["chain"]["records"] > LARGE
    yield from (verify, debrief, again, diagnostics)


def _uncached(project: Project) -> Project:
    shutil.rmtree(project.store / "main/cache", ignore_errors=True)
    return project


@contextlib.contextmanager
def _night_of(records: int) -> Iterator[Project]:
    with project_with(SMALL) as project:
        agent = project.agent()
        work(project, agent, records)
        agent.bash(f"sed -i s/value_7/renamed/ {path_of(EDITED)}")
        agent.stop().end()
        yield project


async def _first_diagnostics(project: Project) -> float:
    started = time.perf_counter()
    async with editing(project) as editor:
        await editor.until(lambda: editor.at(path_of(EDITED)))
        return time.perf_counter() - started
