"""Run a session's tests again, without holding up the diagnostics or the editor's exit."""

import asyncio
import contextlib
import threading

from nightledger.errors import NightledgerError
from nightledger.lsp.window import Report
from nightledger.review.debrief import Debrief
from nightledger.review.rerunning import rerun_tests
from nightledger.store.store import Store
from nightledger.system.groups import end_groups_in
from nightledger.worktree.project import Project


async def rerun(project: Project, debrief: Debrief, last_n: int | None, report: Report) -> Debrief:
    abandoned = threading.Event()

    def announce(command: str, number: int, total: int) -> None:
        if abandoned.is_set():
            raise NightledgerError("The editor has gone.")
        report(command, (number - 1) * 100 // total)

    def run() -> Debrief:
        with contextlib.closing(Store(project)) as store:
            return rerun_tests(store, debrief, last_n, announce)

    try:
        return await asyncio.to_thread(run)
    except asyncio.CancelledError:
        abandoned.set()
        # Of this process's children, only a test command has a session of its own there.
        end_groups_in(project.root)
        raise
