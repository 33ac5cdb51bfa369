"""One call of a command: its folder, and how it may speak to the person."""

from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path

from nightledger.errors import NightledgerError, RefusedError
from nightledger.lsp import window
from nightledger.lsp.core import LedgerServer
from nightledger.lsp.folder import Folder
from nightledger.lsp.uris import path_or_uri, to_path
from nightledger.lsp.wording import EditorWords
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document
from nightledger.report.markdown import to_markdown
from nightledger.system.files import make_private_folder, write_atomically


class UnsavedError(RefusedError):
    def __init__(self, message: str, uris: list[str]) -> None:
        super().__init__(message)
        self.uris = uris


@dataclass(frozen=True)
class CommandCall:
    """It holds the keys that every command takes. `named` is the folder, or a file in it."""

    server: LedgerServer
    named: Path | None = None
    quiet: bool = False
    lang: str = "en"

    @classmethod
    def taken_from(cls, server: LedgerServer, given: Json) -> "tuple[CommandCall, Json]":
        """Also gives the keys that are left for the command."""
        rest, path = dict(given), given.get("path", [])
        files = (path_or_uri(str(name)) for name in (path if isinstance(path, list) else [path]))
        named = next((it.parent.resolve() / it.name for it in files if it.is_absolute()), None)
        named = path_or_uri(str(rest.pop("folder"))).resolve() if "folder" in rest else named
        quiet, lang = rest.pop("quiet", False), rest.pop("lang", "en")
        return cls(server, named, quiet not in (False, "false"), str(lang)), rest

    @property
    def folder(self) -> Folder:
        """The one that is named, else the first that is set up."""
        folders = self.server.folders
        if self.named:
            if folder := self.server.folder_with(self.named):
                return folder
            raise NightledgerError(f"{self.named} is in no folder that is open in the editor.")
        if not folders:
            raise NightledgerError("No folder is open. Open your project's folder first.")
        return next((folder for folder in folders if folder.set_up), folders[0])

    def relative(self, names: Iterable[str]) -> list[str]:
        return [self.folder.relative(name) for name in names]

    def file(self, name: str) -> str:
        if path := self.folder.relative(name):
            return path
        raise NightledgerError("Name one file with `path`.")

    @property
    def words(self) -> Catalogue:
        return EditorWords(self.lang)

    def require_saved(self, files: Iterable[str | Path]) -> None:
        """Writing under unsaved changes would leave the person with two versions of a file."""
        wanted = {Path(file) for file in files}
        paths = {uri: to_path(uri) for uri in sorted(self.server.unsaved)}
        if uris := {uri: path for uri, path in paths.items() if path and path.resolve() in wanted}:
            names = ", ".join(path.name for path in uris.values())
            raise UnsavedError(f"Save {names} first: it has unsaved changes.", list(uris))

    def say(self, text: str, *, warn: bool = False) -> None:
        if not self.quiet:
            window.say(self.server, text, warn=warn)

    async def confirm(self, question: str, action: str) -> bool:
        return not self.quiet and await window.confirm(self.server, question, action)

    def show(self, name: str, text: str, line: int | None = None) -> None:
        """Open a document. It is a real file, as that alone works in every editor."""
        if self.quiet:
            return
        path = self.folder.project.folder / "reports" / name
        make_private_folder(path.parent)
        write_atomically(path, text.encode(errors="backslashreplace"))
        window.show_file(self.server, path, line)

    def show_document(self, name: str, document: Document) -> None:
        self.show(f"{name}.md", to_markdown(document, f"Nightledger {name}"))

    def progress(self, title: str) -> AbstractAsyncContextManager[window.Report]:
        return window.progress(self.server, title, quiet=self.quiet)
