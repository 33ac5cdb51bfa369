"""The commands of `workspace/executeCommand`. Each returns the JSON of the command line's."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types
from pydantic.alias_generators import to_camel
from pygls.exceptions import JsonRpcException

from nightledger.errors import NightledgerError, RefusedError, describe
from nightledger.history.deciding import RiskyRevertError
from nightledger.lsp.commands import (
    chats,
    claims,
    reporting,
    restoring,
    reviewing,
    rules,
    upkeep,
    walking,
)
from nightledger.lsp.commands.call import CommandCall, UnsavedError
from nightledger.lsp.commands.options import given_in, options_for
from nightledger.lsp.core import LedgerServer
from nightledger.lsp.wording import for_editor
from nightledger.report.as_json import Json

_SAVE_SECONDS = 30
EditorCommand = Callable[..., Awaitable[Json]]
# Each public coroutine of these modules is a command: `add_pack` is `nightledger.addPack`.
COMMANDS: dict[str, EditorCommand] = {
    to_camel(name): run
    for module in (reporting, walking, reviewing, restoring, rules, claims, chats, upkeep)
    for name, run in inspect.getmembers(module, inspect.iscoroutinefunction)
    if run.__module__ == module.__name__ and not name.startswith("_")
}


def register(server: LedgerServer) -> None:
    for name, command in COMMANDS.items():
        server.command(f"nightledger.{name}")(_handler(server, command))


def _handler(server: LedgerServer, command: EditorCommand) -> Callable[..., Awaitable[Json]]:
    async def update() -> None:
        # A report right after a save must not show it as the agent's.
        if server.saves_under_way:
            await asyncio.wait(server.saves_under_way, timeout=_SAVE_SECONDS)
        for folder in list(server.folders):
            await folder.update()

    async def handle(*arguments: Any) -> Json:
        try:
            call, given = CommandCall.taken_from(server, given_in(arguments))
            options = options_for(command, given)
            await update()
            result = await command(call, **options)
        except (NightledgerError, OSError) as error:
            data = {
                "refused": isinstance(error, RefusedError),
                "forceable": isinstance(error, RiskyRevertError),
                "unsaved": error.uris if isinstance(error, UnsavedError) else [],
            }
            code = types.LSPErrorCodes.RequestFailed.value
            raise JsonRpcException(for_editor(describe(error)), code, data) from None
        # So that a client has the diagnostics and status that follow from it before its answer.
        await update()
        return result

    return handle
