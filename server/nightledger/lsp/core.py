"""The server object that the features share: its folders, its documents and its events."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from nightledger import __version__
from nightledger.lsp.folder import Folder
from nightledger.lsp.uris import to_path
from nightledger.lsp.why import VaultAccess

# An event of the server's own. Its listeners get the Folder whose picture or state has changed.
FOLDER_CHANGED = "nightledger/folderChanged"

_log = logging.getLogger(__name__)


class DocumentPlace(NamedTuple):
    """A file in a project that is set up. `path` is as the ledger spells it."""

    folder: Folder
    path: str

    def command(self, title: str, name: str, /, **options: object) -> types.Command:
        """One of the server's commands, for this file unless `path` is given as None."""
        given = {"folder": str(self.folder.path), "path": self.path, **options}
        arguments = {key: value for key, value in given.items() if value is not None}
        return types.Command(title=title, command=f"nightledger.{name}", arguments=[arguments])


class _ForgetfulProtocol(LanguageServerProtocol):
    """pygls 3.0 keeps the future of each command that has run, and with it the whole answer."""

    def handle_message(self, message: Any) -> None:
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]
        super().handle_message(message)


class LedgerServer(LanguageServer):
    """`managed` says that the client makes the offer to set a folder up."""

    def __init__(self) -> None:
        # Whole texts: pygls misplaces incremental edits in a file with form feeds.
        super().__init__(
            "nightledger",
            __version__,
            types.TextDocumentSyncKind.Full,
            protocol_cls=_ForgetfulProtocol,
        )
        self.folders: list[Folder] = []
        self.managed = False
        self.saves_under_way: set[asyncio.Future[None]] = set()
        self.vault = VaultAccess()
        self.sender = ThreadPoolExecutor(1)
        # The URIs of the buffers that hold something that is not on disk.
        self.unsaved: set[str] = set()
        self._listeners: dict[str, list[Callable[[Any], None]]] = {FOLDER_CHANGED: []}
        self._diagnostics: dict[str, dict[str, list[types.Diagnostic]]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def listen(self, event: str, listener: Callable[[Any], None]) -> None:
        """Unlike with `feature`, several modules can hear one notification."""
        if event not in self._listeners:
            self._listeners[event] = []
            self.feature(event)(lambda params: self.tell(event, params))
        self._listeners[event].append(listener)

    def tell(self, event: str, value: object) -> None:
        """One feature's failure does not keep the others from hearing."""
        for listener in self._listeners[event]:
            try:
                listener(value)
            except Exception:
                _log.exception("A listener to %s failed", event)

    def publish(self, feature: str, uri: str, diagnostics: list[types.Diagnostic]) -> None:
        """A client keeps one list for a file, so each feature's part is sent with the others'."""
        parts = self._diagnostics.pop(uri, {}) | {feature: diagnostics}
        if whole := [diagnostic for part in parts.values() for diagnostic in part]:
            self._diagnostics[uri] = parts
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, whole))

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def folder_with(self, path: Path) -> Folder | None:
        """The innermost folder around a resolved path."""
        around = (folder for folder in self.folders if path.is_relative_to(folder.root))
        return max(around, key=lambda folder: len(folder.root.parts), default=None)

    def place_of(self, uri: str) -> DocumentPlace | None:
        file = to_path(uri)
        folder = file and self.folder_with(file.parent.resolve())
        path = folder.project.relative(file) if file and folder and folder.set_up else None
        return DocumentPlace(folder, path) if folder and path else None

    def open_uri(self, place: DocumentPlace) -> str:
        """As the editor spells it, if the file is open."""
        uris = (document.uri for document in self.workspace.text_documents.values())
        name = place.path.rpartition("/")[2]
        alike = (uri for uri in uris if (file := to_path(uri)) and file.name == name)
        return next(
            (u for u in alike if self.place_of(u) == place), place.folder.uri_of(place.path)
        )

    def text_of(self, uri: str) -> str | None:
        """What is in the editor's buffer, if the file is open."""
        document = self.workspace.get_text_document(uri)
        return None if document.version is None else document.source
