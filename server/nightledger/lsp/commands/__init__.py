"""The commands of `workspace/executeCommand`. Each returns the JSON of the command line's."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from nightledger.errors import NightledgerError, RefusedError, describe
from nightledger.lsp.commands import chats, claims, reporting, restoring, reviewing, rules, upkeep
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.options import Options
from nightledger.lsp.core import LedgerServer
from nightledger.report.as_json import Json

_SAVE_SECONDS = 30
_Command = Callable[[CommandCall], Awaitable[Json]]
_COMMANDS: dict[str, _Command] = {
    "debrief": reporting.debrief,
    "page": reporting.page,
    "verify": reporting.verify,
    "overview": reporting.overview,
    "accept": reviewing.accept,
    "original": reviewing.original,
    "showDiff": reviewing.show_diff,
    "addToScope": reviewing.add_to_scope,
    "treatAsGenerated": reviewing.treat_as_generated,
    "rollback": restoring.rollback,
    "checkpoint": restoring.checkpoint,
    "checkpoints": restoring.checkpoints,
    "rules": rules.rules,
    "addPack": rules.add_pack,
    "decisionOutcome": claims.decision_outcome,
    "pin": claims.pin,
    "chats": chats.chats,
    "chat": chats.chat,
    "chatKey": chats.chat_key,
    "chatMessage": chats.chat_message,
    "status": upkeep.status,
    "init": upkeep.init,
    "doctor": upkeep.doctor,
    "uninstall": upkeep.uninstall,
}


def register(server: LedgerServer) -> None:
    for name, command in _COMMANDS.items():
        server.command(f"nightledger.{name}")(_handler(server, command))


def _handler(server: LedgerServer, command: _Command) -> Callable[..., Awaitable[Json]]:
    async def update() -> None:
        # A report right after a save must not show it as the agent's.
        if server.saves_under_way:
            await asyncio.wait(server.saves_under_way, timeout=_SAVE_SECONDS)
        for folder in list(server.folders):
            await folder.update()

    async def handle(*arguments: Any) -> Json:
        try:
            call = CommandCall(server, Options.parse(arguments))
            await update()
            result = await command(call)
        except (NightledgerError, OSError) as error:
            raise JsonRpcException(
                describe(error),
                types.LSPErrorCodes.RequestFailed.value,
                {"refused": isinstance(error, RefusedError)},
            ) from None
        # So that a client has the diagnostics and status that follow from it before its answer.
        await update()
        return result

    return handle
