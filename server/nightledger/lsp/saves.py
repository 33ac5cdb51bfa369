"""Tell the recorder what a person's save changed on disk.

A buffer may hold an agent's text, so the credit is for the difference between the file just before
the save and just after. Helix announces no save: there the file is read as the person types.
"""

import contextlib
import re
import time
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from lsprotocol import types

from nightledger.lsp.core import LedgerServer
from nightledger.lsp.telling import announce, tell
from nightledger.lsp.uris import to_path
from nightledger.recorder.editor_reports import Save
from nightledger.recorder.requests import RecorderCommand
from nightledger.system.files import Signature, read_regular, signature_of
from nightledger.text import decode
from nightledger.worktree.contents import blob_id

_MAX_BYTES = 64 * 2**20
# A recorder that is further behind the saves than this has other troubles.
_RUN_SECONDS = 20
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
        # The buffer's texts from the announcement of a save to the word that it is done.
        self._saving: dict[str, list[str]] = {}
        self._last: dict[str, Save] = {}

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
        if not (file and before):
            return
        text = self._server.text_of(uri) or ""
        now, data = _look(file)
        is_unsaved = data is None or not _holds(data, text)
        (self._server.unsaved.add if is_unsaved else self._server.unsaved.discard)(uri)
        if uri in self._saving and time.time() - (before.since or time.time()) < _RUN_SECONDS:
            # The person types on while an automatic save is under way.
            self._saving[uri].append(text)
        elif before.since and before.signature == now.signature:
            return
        elif is_unsaved:
            self._before[uri] = replace(now, since=time.time())
            if not self._announces_saves():
                self._server.spawn(self._send(file, None))
        # Otherwise it is no reload: the save has overtaken this message.
        elif not (now.signature and time.time() - now.signature[1] / 1e9 < _RELOAD_SECONDS):
            self._before[uri] = now

    def on_close(self, params: types.DidCloseTextDocumentParams) -> None:
        for kept in (self._before, self._saving, self._last):
            kept.pop(params.text_document.uri, None)
        self._server.unsaved.discard(params.text_document.uri)

    async def before_save(self, uri: str) -> None:
        if file := to_path(uri):
            now = _look(file)[0]
            self._before[uri] = replace(now, since=time.time())
            self._saving[uri] = [self._server.text_of(uri) or ""]
            await self._send(file, None)
            # An editor that gave up waiting has saved by now.
            if uri in self._saving and signature_of(file) == now.signature:
                self._before[uri] = replace(now, since=time.time())

    def after_save(self, uri: str, text: str | None) -> None:
        if not (file := to_path(uri)):
            return
        before, (now, data) = self._before.get(uri), _look(file)
        self._before[uri] = now
        text = self._server.text_of(uri) or "" if text is None else text
        if _holds(data or b"", text):
            self._server.unsaved.discard(uri)
        # If the file was never in the buffer, something else has written it since.
        is_the_save = _was_typed(data or b"", [*self._saving.pop(uri, ()), text])
        if before and now.blob and now.blob != before.blob and is_the_save:
            save = Save(path="", before=before.blob, after=now.blob, since=before.since)
            self._last[uri] = _continued(self._last.get(uri), save)
            self._server.spawn(self._send(file, self._last[uri]))

    async def _send(self, file: Path, save: Save | None) -> None:
        """With no save, this announces one."""
        file = file.resolve()
        if folder := self._server.folder_with(file):
            await folder.ready.wait()
        if not (place := self._server.place_of(file.as_uri())):
            return
        if save:
            saved = save.model_copy(update={"path": place.path})
            await tell(self._server, place.folder, RecorderCommand(saved=saved))
        else:
            await announce(self._server, place)

    def _announces_saves(self) -> bool:
        documents = self._server.client_capabilities.text_document
        synchronization = documents and documents.synchronization
        return bool(synchronization and synchronization.will_save_wait_until)


def _continued(last: Save | None, save: Save) -> Save:
    """A save that starts where the last one ended is one with it, in case that came too late."""
    if not (last and last.after == save.before and last.since and save.since):
        return save
    if save.since - last.since > _RUN_SECONDS:
        return save
    return last.model_copy(update={"after": save.after, "between": (*last.between, last.after)})


def _was_typed(data: bytes, texts: list[str]) -> bool:
    """An editor does not send every keystroke, so the file may lie between two of its texts."""
    if any(_holds(data, text) for text in texts):
        return True
    saved = decode(data, "replace")
    return any(
        _is_within(shorter, saved) and _is_within(saved, longer)
        for shorter, longer in (sorted(pair, key=len) for pair in pairwise(texts))
    )


def _is_within(part: str, whole: str) -> bool:
    """Whether typing alone can make the one into the other."""
    letters = iter(whole)
    return all(letter in letters for letter in part)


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
