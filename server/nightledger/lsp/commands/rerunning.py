"""Run a session's tests again, without holding up the diagnostics or the editor's exit."""

import asyncio
import contextlib
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import TypeVar

from nightledger.errors import NightledgerError
from nightledger.lsp.window import Report
from nightledger.review.debrief import Debrief
from nightledger.review.proving import Proving, prove
from nightledger.review.rerunning import rerun_tests
from nightledger.store.store import Store
from nightledger.system.groups import end_groups_in
from nightledger.worktree.project import Project

T = TypeVar("T")


async def rerun(project: Project, debrief: Debrief, last_n: int | None, report: Report) -> Debrief:
    def run(store: Store, report: Report) -> Debrief:
        def announce(command: str, number: int, total: int) -> None:
            report(command, (number - 1) * 100 // total)

        return rerun_tests(store, debrief, last_n, announce)

    return await _apart(project, run, report)


async def find_proof(project: Project, session: str | None, runs: int, report: Report) -> Proving:
    def run(store: Store, report: Report) -> Proving:
        @contextlib.contextmanager
        def progress(title: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
            done = itertools.count()
            yield lambda _: report(title, min(100 * next(done) // total, 100) if total else None)

        store.catch_up()
        return prove(store, session, None, runs, progress)

    return await _apart(project, run, report)


async def _apart(project: Project, job: Callable[[Store, Report], T], report: Report) -> T:
    """With a store and a thread of its own. Once the editor has gone, its next report ends it."""
    abandoned = threading.Event()

    def checked(message: str, percentage: int | None) -> None:
        if abandoned.is_set():
            raise NightledgerError("The editor has gone.")
        report(message, percentage)

    def run() -> T:
        with contextlib.closing(Store(project)) as store:
            return job(store, checked)

    try:
        return await asyncio.to_thread(run)
    except asyncio.CancelledError:
        abandoned.set()
        # Of this process's children, only a test command has a session of its own there.
        end_groups_in(project.root)
        raise
