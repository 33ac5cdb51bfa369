"""The tool hooks with the watcher that macOS uses, and how often that wakes when idle."""

import time
from collections.abc import Iterator

import psutil

from tests.benchmarks.hook import WARM_UP, Caller
from tests.benchmarks.timing import Amount, Comparison
from tests.benchmarks.trees import EDITED, MEDIUM, SMALL, path_of, project_with

TARGET, CALLS, IDLE_SECONDS = 2, 100, 5


def run() -> Iterator[Comparison | Amount]:
    with project_with(MEDIUM) as project:
        project.env["NIGHTLEDGER_WATCHER"] = "watchfiles"
        caller = Caller(project, [path_of(number) for number in range(EDITED, SMALL)])
        for _ in range(WARM_UP + CALLS):
            caller.call_each_tool()
        caller.check()
        for name, times in caller.times.items():
            where = f"hook {name} through watchfiles, {MEDIUM:,} files"
            yield Comparison(where, TARGET, None, times[WARM_UP:], caller.floors)

        [recorder] = project.recorders()
        [watcher] = [it for it in recorder.children() if "watchfiles" in " ".join(it.cmdline())]
        time.sleep(2)
        before = _wakes(recorder, watcher)
        time.sleep(IDLE_SECONDS)
        rate = (_wakes(recorder, watcher) - before) / IDLE_SECONDS
        yield Amount("the idle recorder and its watcher", rate, 2, "wakes a second")


def _wakes(*processes: psutil.Process) -> int:
    threads = (psutil.Process(thread.id) for it in processes for thread in it.threads())
    return sum(thread.num_ctx_switches().voluntary for thread in threads)
