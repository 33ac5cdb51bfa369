import asyncio
import contextlib

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from nightledger.lsp import cursor_history
from nightledger.lsp.core import LedgerServer
from tests.chats.cursor import Cursor
from tests.harness.waiting import HANG
from tests.lsp.editor import editing
from tests.vault.chats import AWS_KEY, RULES


async def test_the_participants_messages_are_screened_kept_and_shown(project):
    project.append(".nightledger.yaml", RULES)
    async with editing(project) as editor:
        await editor.run("chatKey", storage="passphrase", newPassphrase="open sesame")
        refused = await editor.run("chatMessage", session="chat", text=f"Use {AWS_KEY}")
        warned = await editor.run("chatMessage", session="chat", text="Project Zeus, walrus")
        await editor.run("chatMessage", session="chat", role="reply", text="Yes.")

        assert refused["refused"] and "`aws` refused a prompt" in refused["message"]
        assert not warned["refused"] and "`names` warns" in warned["message"]
        [listed] = (await editor.run("chats"))["conversations"]
        assert (listed["agent"], listed["texts"], listed["hits"]) == ("@nightledger", 3, 2)
        assert await editor.run("chat") == {"locked": True}
        with pytest.raises(JsonRpcException, match="Wrong passphrase"):
            await editor.run("chat", passphrase="open barley")
        shown = await editor.run("chat", passphrase="open sesame")

    project.kill_recorders()
    assert "Use [REDACTED]" in shown["markdown"] and "walrus" in shown["markdown"]
    assert project.places_holding("walrus") == project.places_holding("open sesame") == []


async def test_inside_cursor_its_history_is_imported_and_an_unknown_layout_told(project, home):
    cursor = Cursor(home)
    with contextlib.closing(cursor.database):
        cursor.turn("c", "One", "Two")
        cursor.put("composerData:odd", {})
        async with editing(project, name="Cursor") as editor:
            await editor.until(lambda: editor.client.messages)
            assert "odd has no list of messages" in editor.client.messages[0].message
            assert [it["session"] for it in (await editor.run("chats"))["conversations"]] == ["c"]


@pytest.mark.parametrize(("name", "tasks"), [("Cursor", 1), ("Visual Studio Code", 0)])
async def test_the_import_repeats_in_cursor_alone(monkeypatch, name, tasks):
    rounds, spawned, server = asyncio.Queue(), [], LedgerServer()

    async def import_all(_):
        rounds.put_nowait(None)

    monkeypatch.setattr(cursor_history, "_INTERVAL_SECONDS", 0.01)
    monkeypatch.setattr(cursor_history._Importing, "once", import_all)
    monkeypatch.setattr(server, "spawn", lambda work: spawned.append(asyncio.create_task(work)))
    cursor_history.register(server)
    info = types.ClientInfo(name)
    server.tell(
        types.INITIALIZE, types.InitializeParams(types.ClientCapabilities(), client_info=info)
    )
    server.tell(types.INITIALIZED, None)

    assert len(spawned) == tasks
    async with asyncio.timeout(HANG):
        for _ in range(3 * tasks):
            await rounds.get()
        server.tell(types.SHUTDOWN, None)
        await asyncio.gather(*spawned)
