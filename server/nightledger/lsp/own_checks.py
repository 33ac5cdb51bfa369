"""Show the person's own checks that passed, as information. One that failed is a finding."""

from lsprotocol import types

from nightledger.lsp.core import FOLDER_CHANGED, LedgerServer
from nightledger.lsp.diagnostics import SOURCE
from nightledger.lsp.folder import Folder
from nightledger.lsp.positions import TOP
from nightledger.names import SETTINGS_FILE
from nightledger.report.catalogue import Catalogue

CODE = "check-passed"


def register(server: LedgerServer) -> None:
    shown: dict[Folder, list[str]] = {}

    def publish(folder: Folder) -> None:
        checks = (check for debrief in folder.picture.shown for check in debrief.checks)
        passed = [it.command for it in checks if it.exit_code == 0 and folder in server.folders]
        if passed != shown.pop(folder, []):
            server.publish(CODE, folder.uri_of(SETTINGS_FILE), [*map(_diagnostic, passed)])
        if passed:
            shown[folder] = passed

    server.listen(FOLDER_CHANGED, publish)


def _diagnostic(command: str) -> types.Diagnostic:
    return types.Diagnostic(
        range=TOP,
        message=Catalogue().text("editor.check-passed", command=command),
        severity=types.DiagnosticSeverity.Information,
        code=CODE,
        source=SOURCE,
    )
