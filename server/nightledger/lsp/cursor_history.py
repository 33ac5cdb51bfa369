"""Inside Cursor, import its history every minute."""

import asyncio
import contextlib
import logging

from lsprotocol import types

from nightledger.errors import describe
from nightledger.lsp import window
from nightledger.lsp.core import LedgerServer
from nightledger.store.store import Store
from nightledger.worktree.project import Project

_INTERVAL_SECONDS = 60
_log = logging.getLogger(__name__)


def register(server: LedgerServer) -> None:
    importing, stopping, in_cursor = _Importing(server), asyncio.Event(), False

    def on_initialize(params: types.InitializeParams) -> None:
        nonlocal in_cursor
        name = params.client_info.name if params.client_info else ""
        in_cursor = name.lower().startswith("cursor")

    async def repeat() -> None:
        while not stopping.is_set():
            await importing.once()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(stopping.wait(), _INTERVAL_SECONDS)

    server.listen(types.INITIALIZE, on_initialize)
    server.listen(types.INITIALIZED, lambda _: server.spawn(repeat()) if in_cursor else None)
    server.listen(types.SHUTDOWN, lambda _: stopping.set())


class _Importing:
    """Each problem is told once. New hits are told as all others are."""

    def __init__(self, server: LedgerServer) -> None:
        self._server = server
        self._stamps: dict[Project, dict[str, object]] = {}
        self._told: set[str] = set()

    async def once(self) -> None:
        for folder in list(self._server.folders):
            await folder.ready.wait()
            # After `uninstall`, nothing more is recorded.
            if not (folder.set_up and any(folder.picture.agents.values())):
                continue
            problems = await asyncio.to_thread(self._import, folder.project)
            if news := [problem for problem in problems if problem not in self._told]:
                self._told.update(news)
                said = f"Nightledger could not import all of Cursor's history. {news[0]}"
                window.say(self._server, said, warn=True)

    def _import(self, project: Project) -> list[str]:
        from nightledger.chats.cursor.history import default_database
        from nightledger.chats.cursor.importing import import_cursor

        try:
            with contextlib.closing(Store(project)) as store:
                done = import_cursor(store, default_database(), self._stamps.get(project, {}))
        except Exception as error:
            _log.warning("Cannot import Cursor's history: %s", describe(error))
            return [describe(error)]
        self._stamps[project] = done.history.stamps
        return done.history.problems
