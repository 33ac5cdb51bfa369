"""Tell the recorder what a person's save changed on disk.

A buffer may hold an agent's text, so the credit is for the difference between the file just before
the save and just after. Helix announces no save: there the file is read as the person types.
"""

import asyncio
import contextlib
import re
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from lsprotocol import types

from nightledger.errors import NightledgerError
from nightledger.ledger.chain import ChainState
from nightledger.lsp.core import LedgerServer
from nightledger.lsp.uris import to_path
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand, Save
from nightledger.system.files import Signature, read_regular, signature_of
from nightledger.text import decode
from nightledger.worktree.contents import blob_id
from nightledger.worktree.project import Project

_MAX_BYTES = 64 * 2**20
# Neovim holds a write for a second at most.
_HOLD_SECONDS = 0.6
# An editor takes longer than this to reload a file that something else has written.
_RELOAD_SECONDS = 0.05


@dataclass(frozen=True)
class _Before:
    """The file on disk. `since` is a time at which the save is known not to have begun."""

    signature: Signature | None
    blob: str | None
    since: float | None = None


def register(server: LedgerServer) -> None:
    saves = _Saves(server)
    server.listen(types.TEXT_DOCUMENT_DID_OPEN, saves.on_open)
    server.listen(types.TEXT_DOCUMENT_DID_CHANGE, saves.on_change)
    server.listen(types.TEXT_DOCUMENT_DID_CLOSE, saves.on_close)

    @server.feature(types.TEXT_DOCUMENT_WILL_SAVE_WAIT_UNTIL)
    async def will_save(params: types.WillSaveTextDocumentParams) -> list[types.TextEdit]:
        await saves.before_save(params.text_document.uri)
        return []

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE, types.SaveOptions(include_text=True))
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        saves.after_save(params.text_document.uri, params.text)


class _Saves:
    def __init__(self, server: LedgerServer) -> None:
        self._server = server
        self._before: dict[str, _Before] = {}
        # In order, and never behind a long audit.
        self._sender = ThreadPoolExecutor(1)

    def on_open(self, params: types.DidOpenTextDocumentParams) -> None:
        uri, text = params.text_document.uri, params.text_document.text
        if file := to_path(uri):
            now, data = _look(file)
            is_stale = data is not None and not _holds(data, text)
            self._before[uri] = (
                _Before(None, blob_id(text.encode(errors="replace"))) if is_stale else now
            )

    def on_change(self, params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        file, before = to_path(uri), self._before.get(uri)
        if not (file and before) or (before.since and before.signature == signature_of(file)):
            return
        now, data = _look(file)
        if data is None or not _holds(data, self._server.text_of(uri) or ""):
            self._before[uri] = replace(now, since=time.time())
            if not self._announces_saves():
                self._server.spawn(self._send(file, None))
        elif now.signature and time.time() - now.signature[1] / 1e9 < _RELOAD_SECONDS:
            # No reload: the save has overtaken this message.
            self._before[uri] = before
        else:
            self._before[uri] = now

    def on_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._before.pop(params.text_document.uri, None)

    async def before_save(self, uri: str) -> None:
        if file := to_path(uri):
            now = _look(file)[0]
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(self._send(file, None)), _HOLD_SECONDS)
            self._before[uri] = replace(now, since=time.time())

    def after_save(self, uri: str, text: str | None) -> None:
        if not (file := to_path(uri)):
            return
        before, (now, data) = self._before.get(uri), _look(file)
        self._before[uri] = now
        text = self._server.text_of(uri) if text is None else text
        # If the file is not the buffer, something else has written it since.
        if before and now.blob and now.blob != before.blob and _holds(data or b"", text or ""):
            save = Save(path="", before=before.blob, after=now.blob, since=before.since)
            self._server.spawn(self._send(file, save))

    async def _send(self, file: Path, save: Save | None) -> None:
        """With no save, this announces one."""
        file = file.resolve()
        if not (folder := self._server.folder_with(file)):
            return
        await folder.ready.wait()
        picture = folder.picture
        if not (picture.chain.state is ChainState.INTACT and any(picture.agents.values())):
            return
        if path := folder.project.relative(file):
            saved = save and save.model_copy(update={"path": path})
            command = RecorderCommand(saved=saved) if saved else RecorderCommand(saving=path)
            sending = asyncio.wrap_future(self._sender.submit(_tell, folder.project, command))
            self._server.saves_under_way.add(sending)
            sending.add_done_callback(self._server.saves_under_way.discard)
            # Shielded, so that it is still sent if the editor saves and quits.
            await asyncio.shield(sending)

    def _announces_saves(self) -> bool:
        documents = self._server.client_capabilities.text_document
        synchronization = documents and documents.synchronization
        return bool(synchronization and synchronization.will_save_wait_until)


def _tell(project: Project, command: RecorderCommand) -> None:
    """A recorder that cannot write shows in the status. The save itself must not suffer."""
    with contextlib.suppress(NightledgerError, OSError):
        remote.send(project, command)


def _look(file: Path) -> tuple[_Before, bytes | None]:
    signature, data = signature_of(file), None
    with contextlib.suppress(OSError):
        data = read_regular(file, _MAX_BYTES)
    return _Before(signature, None if data is None else blob_id(data)), data


def _holds(data: bytes, text: str) -> bool:
    """Whether a file has a buffer's text, whatever its line ends and its encoding."""
    try:
        saved = decode(data)
    except UnicodeDecodeError:
        decoded = decode(data, "replace")
        saved, text = (re.sub(r"[^ -~\r\n]", "", it) for it in (decoded, text))
    return saved.rstrip("\r\n").splitlines() == text.lstrip("\ufeff").rstrip("\r\n").splitlines()
