"""Mark the mistakes in the settings and in files of rules, as they are typed."""

from pathlib import Path
from typing import Any

from lsprotocol import types

from nightledger.lsp.core import LedgerServer
from nightledger.lsp.diagnostics import SOURCE
from nightledger.lsp.uris import to_path
from nightledger.policy.yaml_text import SettingsError, parse
from nightledger.rules.policy import holds_rules, model_for

CODE = "invalid-settings"


def register(server: LedgerServer) -> None:
    marked: set[str] = set()

    def check(params: Any) -> None:
        uri = params.text_document.uri
        path = to_path(uri)
        text = server.text_of(uri) if path and holds_rules(path) else None
        found = _diagnostics(server, path, text) if path and text is not None else []
        if found or uri in marked:
            server.publish(CODE, uri, found)
        (marked.add if found else marked.discard)(uri)

    for event in (
        types.TEXT_DOCUMENT_DID_OPEN,
        types.TEXT_DOCUMENT_DID_CHANGE,
        types.TEXT_DOCUMENT_DID_CLOSE,
    ):
        server.listen(event, check)


def _diagnostics(server: LedgerServer, path: Path, text: str) -> list[types.Diagnostic]:
    try:
        parse(text.encode(errors="replace"), model_for(path), path.name)
    except SettingsError as error:
        lines = text.split("\n")
        return [
            types.Diagnostic(
                range=_range_of(server, lines, min(line, len(lines)) - 1),
                message=f"{problem[0].upper()}{problem[1:]}.",
                severity=types.DiagnosticSeverity.Error,
                code=CODE,
                source=SOURCE,
            )
            for line, problem in error.mistakes
        ]
    return []


def _range_of(server: LedgerServer, lines: list[str], index: int) -> types.Range:
    line = lines[index].rstrip()
    end = server.workspace.position_codec.client_num_units(line)
    indent = len(line) - len(line.lstrip())
    return types.Range(types.Position(index, indent), types.Position(index, end))
