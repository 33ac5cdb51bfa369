"""Send the recorder what the person does: in order, and never behind a long audit."""

import asyncio
import contextlib

from nightledger.errors import NightledgerError
from nightledger.ledger.chain import ChainState
from nightledger.lsp.core import DocumentPlace, LedgerServer
from nightledger.lsp.folder import Folder
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.worktree.project import Project

# Neovim holds a write for a second at most.
_HOLD_SECONDS = 0.6


async def announce(server: LedgerServer, place: DocumentPlace, *, always: bool = False) -> None:
    """Have what others did recorded first: if they touched this file, or else `always`."""
    command = RecorderCommand() if always else RecorderCommand(saving=place.path)
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(asyncio.shield(tell(server, place.folder, command)), _HOLD_SECONDS)


async def tell(server: LedgerServer, folder: Folder, command: RecorderCommand) -> None:
    picture = folder.picture
    if picture.chain.state is ChainState.INTACT and any(picture.agents.values()):
        sending = asyncio.wrap_future(server.sender.submit(_send, folder.project, command))
        server.saves_under_way.add(sending)
        sending.add_done_callback(server.saves_under_way.discard)
        # Shielded, so that it is still sent if the editor saves and quits.
        await asyncio.shield(sending)


def _send(project: Project, command: RecorderCommand) -> None:
    """A recorder that cannot write shows in the status. The save itself must not suffer."""
    with contextlib.suppress(NightledgerError, OSError):
        remote.send(project, command)
