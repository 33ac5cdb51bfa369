"""Commands about the vault. A text goes to the client alone, never into a file."""

import asyncio
import contextlib

from nightledger.chats import reading, storage, views
from nightledger.chats.asking import record_message
from nightledger.chats.conversations import conversations_in, find
from nightledger.errors import NightledgerError
from nightledger.lsp.commands.call import CommandCall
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


async def chat(call: CommandCall) -> Json:
    def read() -> Json:
        # A store of its own, as the keychain may keep this waiting.
        with contextlib.closing(Store(project)) as store:
            store.refresh()
            wanted = find(conversations_in(store), call.options.session)
            found = reading.read(store, [wanted], lambda: _passphrase(call), "chats show")
        markdown = views.export_markdown(found, store.chain)
        return views.transcript_json(found[0]) | {"locked": False, "markdown": markdown}

    project = call.folder.project
    try:
        return await asyncio.to_thread(read)
    except _LockedError:
        return {"locked": True}


async def chat_key(call: CommandCall) -> Json:
    options, folder = call.options, call.folder.root
    options.refuse_unknown()
    if options.storage == "off":
        await asyncio.to_thread(storage.switch, folder, on=False)
    elif options.storage:
        await asyncio.to_thread(
            storage.choose,
            folder,
            Storage(options.storage),
            lambda: _passphrase(call),
            lambda _: options.new_passphrase or "",
        )
    now = vault_status()
    call.say(f"Nightledger's vault: {now.summary}")
    return now.as_json()


async def chat_message(call: CommandCall) -> Json:
    options = call.options
    if options.text is None or not options.session:
        raise NightledgerError("Give the message as `text`, and its conversation as `session`.")
    said = (options.session, options.role, options.text)
    checked = await call.folder.work(lambda store: record_message(store, *said))
    return {
        "refused": checked.refused,
        "message": checked.reply.refusal or checked.reply.message,
    }


def _passphrase(call: CommandCall) -> str:
    if call.options.passphrase is None:
        raise _LockedError
    return call.options.passphrase
