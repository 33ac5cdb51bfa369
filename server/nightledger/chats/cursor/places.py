"""Which of Cursor's conversations were held in a project. One history has those of all."""

import contextlib
import re
from pathlib import Path

import apsw
from pygls.uris import to_fs_path

from nightledger.agents.payloads import Payload, section, sections, text
from nightledger.chats.cursor.values import as_object, tables_of, value_of
from nightledger.errors import NightledgerError
from nightledger.system.files import read_regular
from nightledger.system.foreign_sqlite import read_database
from nightledger.system.project_root import find_root

_MAX_FILE_BYTES = 2**20
# A file for several folders is JSON with comments.
_LISTED_FOLDER = re.compile(r'"path"\s*:\s*"([^"\n]*)"')
# Both hold prompts. Later versions still write the second, beside what is read here.
OLD_CHATS, PROMPT_LIST = "workbench.panel.aichat.view.aichat.chatdata", "aiService.prompts"


class Places:
    """`here` says, for each conversation that an index lists, whether it is this project's.

    `unread` has the keys under which its workspaces hold prompts in another layout.
    """

    def __init__(self, history: Path, root: Path) -> None:
        self.here: dict[str, bool] = {}
        self.problems: list[str] = []
        self.unread: set[str] = set()
        self._root = root
        self._workspaces: dict[str, bool] = {}
        for file in history.parent.parent.glob("workspaceStorage/*/workspace.json"):
            self._read_workspace(file)

    @property
    def knows_any(self) -> bool:
        return bool(self.here or self._workspaces)

    def read_index(self, database: apsw.Connection) -> None:
        tables, headers = tables_of(database), []
        if "ItemTable" in tables:
            index = as_object(value_of(database, "ItemTable", "composer.composerHeaders"))
            headers += sections(index or {}, "allComposers")
        if "composerHeaders" in tables:
            columns = [row[1] for row in database.execute("PRAGMA table_info(composerHeaders)")]
            for values in database.execute("SELECT * FROM composerHeaders"):
                row = dict(zip(map(str, columns), values, strict=True))
                headers.append(row | (as_object(row.get("value")) or {}))
        for header in headers:
            if (name := text(header, "composerId")) and (here := self.judge(header)) is not None:
                self.here[name] = here

    def judge(self, header: Payload) -> bool | None:
        """None if it names no workspace."""
        workspace = section(header, "workspaceIdentifier")
        name = text(workspace, "id") or text(header, "workspaceId")
        if name in self._workspaces:
            return self._workspaces[name or ""]
        uri = section(workspace, "uri")
        if folder := text(uri, "fsPath", "path"):
            return self._is_here(Path(folder))
        return False if name and self._workspaces else None

    def _read_workspace(self, file: Path) -> None:
        described = as_object(_content(file)) or {}
        folders = [_path(text(described, "folder"))]
        if listing := _path(text(described, "workspace")):
            listed = _LISTED_FOLDER.findall(_content(listing).decode(errors="replace"))
            folders += (listing.parent / name for name in listed)
        is_here = any(self._is_here(folder) for folder in folders if folder)
        self._workspaces[file.parent.name] = is_here
        if is_here and (own := file.with_name("state.vscdb")).exists():
            try:
                read_database(own, self._read_own_index)
            except NightledgerError as error:
                self.problems.append(str(error))

    def _read_own_index(self, database: apsw.Connection) -> None:
        index = as_object(value_of(database, "ItemTable", "composer.composerData")) or {}
        names = (text(header, "composerId") for header in sections(index, "allComposers"))
        self.here |= dict.fromkeys(filter(None, names), True)
        for key in (OLD_CHATS, PROMPT_LIST):
            if b'"text"' in value_of(database, "ItemTable", key):
                self.unread.add(key)

    def _is_here(self, folder: Path) -> bool:
        with contextlib.suppress(OSError, ValueError):
            return folder.is_absolute() and find_root(folder) == self._root
        return False


def _path(uri: str | None) -> Path | None:
    with contextlib.suppress(ValueError):
        return Path(path) if uri and (path := to_fs_path(uri)) else None
    return None


def _content(file: Path) -> bytes:
    with contextlib.suppress(OSError, ValueError):
        return read_regular(file, _MAX_FILE_BYTES) or b""
    return b""
