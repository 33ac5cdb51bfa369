"""Nothing runs while nothing happens, and nothing grows while much does."""

import gc
import sys
import time
import types
from itertools import pairwise

import psutil
import pytest

from nightledger.recorder.hook_recorder import HookRecorder
from tests.harness.in_process import in_process
from tests.harness.waiting import has_ended, wait_until
from tests.lsp.editor import editing

# Longer than any interval at which either process polls on other systems.
STILL_SECONDS = 6


def wakeups(pids):
    threads = (thread.id for pid in pids for thread in psutil.Process(pid).threads())
    return [psutil.Process(thread).num_ctx_switches() for thread in threads]


def stay_asleep(pids):
    before = wakeups(pids)
    time.sleep(STILL_SECONDS)
    return wakeups(pids) == before


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere they poll")
async def test_recorder_and_language_server_sleep_until_there_is_news(project, agent):
    job = agent.background("true")
    project.forks = False
    async with editing(project) as editor:
        await editor.settle()
        [recorder] = project.recorders()
        children = [it for it in psutil.Process().children() if not has_ended(it)]
        [server] = [child for child in children if "lsp" in child.cmdline()]

        wait_until(lambda: stay_asleep([recorder.pid, server.pid]), "both to fall asleep")

        agent.release(job, notify=False)
        wait_until(lambda: "jobs_ended" in project.records()[-1]["facts"], "the job's end")
        agent.quit()
        wait_until(lambda: project.records()[-1]["kind"] == "session_end", "the agent's end")


def items_held_by(root):
    """The number of entries in all the containers that can be reached from an object."""
    seen, pending, items = set(), [root], 0
    while pending:
        held = pending.pop()
        if (
            id(held) not in seen
            and not isinstance(held, type | types.ModuleType)
            and not callable(held)
        ):
            seen.add(id(held))
            items += len(held) if isinstance(held, dict | list | set | tuple) else 0
            pending += gc.get_referents(held)
    return items


def test_recorder_holds_no_more_after_many_sessions_than_after_a_few(home, tmp_path):
    with in_process(tmp_path / "project", home) as project:
        project.recorder.close()
        project._recorder = HookRecorder(project.root, watch=True)
        # One session stays open, so that the ledger never begins a new file.
        project.agent().stop()
        agent = project.new_agent()

        def held_after(sessions):
            for number in sessions:
                agent.session = f"session-{number}"
                agent.start().prompt()
                agent.write(f"src/made{number}/file.py", "x = 1\n")
                agent.bash(f"rm -r src/made{number}")
                agent.stop().send("SessionEnd", reason="other")
            # Capped by its size in bytes.
            project.recorder.journal.contents._recent.clear()
            return items_held_by(project.recorder)

        # A cache may fill during any one lot. A leak shows in all of them.
        held = [held_after(range(*lot)) for lot in pairwise((0, 35, 38, 41, 44, 47))]
        assert any(later <= earlier for earlier, later in pairwise(held)), held
