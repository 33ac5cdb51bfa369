"""One call of a command: its options, its folder, and how it may speak to the person."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from nightledger.errors import NightledgerError
from nightledger.lsp import window
from nightledger.lsp.commands.options import Options
from nightledger.lsp.core import LedgerServer
from nightledger.lsp.folder import Folder
from nightledger.lsp.uris import path_or_uri
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document
from nightledger.report.markdown import to_markdown
from nightledger.system.files import make_private_folder, write_atomically


@dataclass(frozen=True)
class CommandCall:
    server: LedgerServer
    options: Options

    @property
    def folder(self) -> Folder:
        """The one that is named, else that of an absolute path, else the first that is set up."""
        folders = self.server.folders
        absolute = (name for name in self.options.paths if path_or_uri(name).is_absolute())
        if name := self.options.folder or next(absolute, None):
            path = path_or_uri(name)
            resolved = path.resolve() if self.options.folder else path.parent.resolve() / path.name
            if folder := self.server.folder_with(resolved):
                return folder
            raise NightledgerError(f"{name} is in no folder that is open in the editor.")
        if not folders:
            raise NightledgerError("No folder is open. Open your project's folder first.")
        return next((folder for folder in folders if folder.set_up), folders[0])

    @property
    def paths(self) -> list[str]:
        return [self.folder.relative(name) for name in self.options.paths]

    @property
    def path(self) -> str:
        if len(self.paths) != 1 or not self.paths[0]:
            raise NightledgerError("Name one file with `path`.")
        return self.paths[0]

    @property
    def words(self) -> Catalogue:
        return Catalogue(self.options.lang)

    def say(self, text: str, *, warn: bool = False) -> None:
        if not self.options.quiet:
            window.say(self.server, text, warn=warn)

    async def confirm(self, question: str, action: str) -> bool:
        return not self.options.quiet and await window.confirm(self.server, question, action)

    def show(self, name: str, text: str) -> None:
        """Open a document. It is a real file, as that alone works in every editor."""
        if self.options.quiet:
            return
        path = self.folder.project.folder / "reports" / name
        make_private_folder(path.parent)
        write_atomically(path, text.encode(errors="backslashreplace"))
        window.show_file(self.server, path)

    def show_document(self, name: str, document: Document) -> None:
        self.show(f"{name}.md", to_markdown(document, f"Nightledger {name}"))

    def progress(self, title: str) -> AbstractAsyncContextManager[window.Report]:
        return window.progress(self.server, title, quiet=self.options.quiet)
