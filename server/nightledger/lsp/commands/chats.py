"""Commands about the vault. A text goes to the client alone, never into a file."""

import asyncio
import contextlib
from typing import Literal

from nightledger.chats import reading, views
from nightledger.chats import storage as keeping
from nightledger.chats.asking import record_message
from nightledger.chats.conversations import conversations_in, find
from nightledger.errors import NightledgerError
from nightledger.ledger.records import Role
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.options import Text
from nightledger.report.as_json import Json
from nightledger.store.store import Store
from nightledger.vault.entries import Vault
from nightledger.vault.key_file import Storage
from nightledger.vault.status import vault_status


class _LockedError(NightledgerError):
    def __init__(self) -> None:
        super().__init__("The vault's key is under a passphrase. Give it as `passphrase`.")


async def chats(call: CommandCall) -> Json:
    conversations = await call.folder.work(conversations_in)
    found = (conversations, Vault(call.folder.project.folder), vault_status())
    call.show_document("chats", views.list_document(*found))
    return views.list_json(*found)


async def chat(call: CommandCall, *, session: Text = None, passphrase: Text = None) -> Json:
    def read() -> Json:
        # A store of its own, as the keychain may keep this waiting.
        with contextlib.closing(Store(project)) as store:
            store.refresh()
            wanted = find(conversations_in(store), session)
            found = reading.read(store, [wanted], lambda: _needed(passphrase), "chats show")
        call.server.vault.unlock(project, passphrase)
        markdown = views.export_markdown(found, store.chain)
        return views.transcript_json(found[0]) | {"locked": False, "markdown": markdown}

    project = call.folder.project
    try:
        return await asyncio.to_thread(read)
    except _LockedError:
        return {"locked": True}


async def chat_key(
    call: CommandCall,
    *,
    storage: Literal["keychain", "passphrase", "off"] | None = None,
    passphrase: Text = None,
    new_passphrase: str = "",
) -> Json:
    folder = call.folder.root
    if storage == "off":
        await asyncio.to_thread(keeping.switch, folder, on=False)
    elif storage:
        await asyncio.to_thread(
            keeping.choose,
            folder,
            Storage(storage),
            lambda: _needed(passphrase),
            lambda _: new_passphrase,
        )
    if storage:
        call.server.vault.lock()
    now = vault_status()
    call.say(f"Nightledger's vault: {now.summary}")
    return now.as_json()


async def chat_message(
    call: CommandCall, *, session: str, text: str, role: Role = Role.PROMPT
) -> Json:
    checked = await call.folder.work(lambda store: record_message(store, session, role, text))
    return {"refused": checked.refused, "message": checked.reply.refusal or checked.reply.message}


def _needed(passphrase: str | None) -> str:
    if passphrase is None:
        raise _LockedError
    return passphrase
