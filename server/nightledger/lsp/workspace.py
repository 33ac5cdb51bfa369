"""Follow the editor's folders, the projects below them, and that of any file that it opens."""

import asyncio
import contextlib
from pathlib import Path

from lsprotocol import types

from nightledger.ledger.tips import all_roots
from nightledger.lsp.core import FOLDER_CHANGED, LedgerServer
from nightledger.lsp.folder import Folder, spelled
from nightledger.lsp.uris import to_path
from nightledger.names import SETTINGS_FILE
from nightledger.system.project_root import find_root, tip_path

_LOOK_SECONDS = 2
_MAX_BELOW = 30


def register(server: LedgerServer) -> None:
    folders_changed = asyncio.Event()

    def add(path: Path) -> None:
        root = find_root(path) or path.resolve()
        if all(folder.root != root for folder in server.folders):
            folder = Folder(spelled(root, path), lambda it: server.tell(FOLDER_CHANGED, it))
            server.folders.append(folder)

    def add_with_projects_below(path: Path) -> None:
        add(path)
        for root in _projects_below(path.resolve()):
            add(path / root.relative_to(path.resolve()))

    async def notice_new_projects() -> None:
        """Only a folder that is no project itself is likely to get some."""
        known: set[str] = set()
        while True:
            while all(folder.set_up for folder in server.folders):
                folders_changed.clear()
                await folders_changed.wait()
            await asyncio.sleep(_LOOK_SECONDS)
            parents = [folder.path for folder in server.folders if not folder.set_up]
            names = {*map(str, tip_path(parents[0]).parent.glob("*.json"))} if parents else known
            for path in parents if names != known else ():
                add_with_projects_below(path)
            known = names

    def remove(folder: Folder) -> None:
        folder.close()
        server.folders.remove(folder)
        server.tell(FOLDER_CHANGED, folder)

    def workspace_paths() -> list[Path]:
        uris = (folder.uri for folder in server.workspace.folders.values())
        return [path for uri in uris if (path := to_path(uri))]

    def on_initialize(params: types.InitializeParams) -> None:
        options = params.initialization_options
        server.managed = isinstance(options, dict) and bool(options.get("managed"))

    def on_initialized(_: types.InitializedParams) -> None:
        root = to_path(server.workspace.root_uri or "")
        for path in workspace_paths() or ([root] if root else []):
            add_with_projects_below(path)
        server.spawn(notice_new_projects())

    def on_folders(params: types.DidChangeWorkspaceFoldersParams) -> None:
        kept = workspace_paths()
        needed = {find_root(path) or path.resolve() for path in kept}
        gone = [path.resolve() for f in params.event.removed if (path := to_path(f.uri))]
        for folder in list(server.folders):
            is_near = any(p.is_relative_to(folder.root) or p in folder.root.parents for p in gone)
            if is_near and folder.root not in needed:
                remove(folder)
        for path in kept:
            add_with_projects_below(path)

    def on_open(params: types.DidOpenTextDocumentParams) -> None:
        file = to_path(params.text_document.uri)
        if file and find_root(file.parent):
            add(file.parent)

    def on_shutdown(_: None) -> None:
        for folder in server.folders:
            folder.close()

    server.listen(FOLDER_CHANGED, lambda _: folders_changed.set())
    server.listen(types.INITIALIZE, on_initialize)
    server.listen(types.INITIALIZED, on_initialized)
    server.listen(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, on_folders)
    server.listen(types.TEXT_DOCUMENT_DID_OPEN, on_open)
    server.listen(types.SHUTDOWN, on_shutdown)


def _projects_below(folder: Path) -> list[Path]:
    """Those that this user records, at any depth, and those with settings one level down.

    An agent's worktree within a project is part of that project's night, and no project more.
    """
    roots = {root for root in all_roots() if folder in root.parents and root.is_dir()}
    with contextlib.suppress(OSError):
        roots |= {it.parent for it in folder.glob(f"[!.]*/{SETTINGS_FILE}")}

    def is_inner_worktree(root: Path) -> bool:
        return (root / ".git").is_file() and find_root(root.parent) is not None

    return sorted(root for root in roots if not is_inner_worktree(root))[:_MAX_BELOW]
