"""Tell the recorder of the files that the person creates, deletes, renames or discards."""

import time
from collections.abc import Iterable
from typing import Any

from lsprotocol import types

from nightledger.lsp.core import DocumentPlace, LedgerServer
from nightledger.lsp.telling import announce, tell
from nightledger.recorder.editor_reports import FileActions
from nightledger.recorder.requests import RecorderCommand

# A notification of our own, with `files` as for a deletion: the protocol has none for git.
DID_DISCARD = "nightledger/didDiscardFiles"
_EVERYTHING = types.FileOperationRegistrationOptions(
    [types.FileOperationFilter(types.FileOperationPattern("**"), scheme="file")]
)
_ANNOUNCEMENTS = (
    types.WORKSPACE_WILL_CREATE_FILES,
    types.WORKSPACE_WILL_DELETE_FILES,
    types.WORKSPACE_WILL_RENAME_FILES,
)
# An announcement that nothing followed in this time was of something else.
_ANNOUNCED_SECONDS = 30


def register(server: LedgerServer) -> None:
    announced: dict[str, float] = {}

    def places(uris: Iterable[str]) -> list[DocumentPlace]:
        return [place for uri in uris if (place := server.place_of(uri))]

    async def will(params: Any) -> None:
        uris = [getattr(file, "old_uri", None) or file.uri for file in params.files]
        announced.clear()
        for place in {place.folder: place for place in places(uris)}.values():
            await announce(server, place, always=True)
        announced.update(dict.fromkeys(uris, time.time()))

    def did(kind: str, uris: list[str], others: Iterable[Any] = ()) -> None:
        since = announced.pop(uris[0], 0) if uris else 0
        found = places(uris)
        for folder in {place.folder for place in found}:
            paths = [*others] or [place.path for place in found if place.folder is folder]
            timely = since if time.time() - since < _ANNOUNCED_SECONDS else None
            actions = FileActions.model_validate({kind: tuple(paths), "since": timely})
            server.spawn(tell(server, folder, RecorderCommand(files=actions)))

    def did_rename(params: types.RenameFilesParams) -> None:
        for file in params.files:
            old, new = server.place_of(file.old_uri), server.place_of(file.new_uri)
            if old and new and old.folder is new.folder:
                did("renamed", [file.old_uri], [(old.path, new.path)])
            else:
                announced[file.new_uri] = announced.get(file.old_uri, 0)
                did("deleted", [file.old_uri])
                did("created", [file.new_uri])

    for method in _ANNOUNCEMENTS:
        server.feature(method, _EVERYTHING)(will)
    server.feature(types.WORKSPACE_DID_RENAME_FILES, _EVERYTHING)(did_rename)
    for kind, method, options in (
        ("created", types.WORKSPACE_DID_CREATE_FILES, _EVERYTHING),
        ("deleted", types.WORKSPACE_DID_DELETE_FILES, _EVERYTHING),
        ("discarded", DID_DISCARD, None),
    ):
        server.feature(method, options)(
            lambda params, kind=kind: did(kind, [file.uri for file in params.files])
        )
