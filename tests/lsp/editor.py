"""An editor on pytest-lsp's client, talking to the real `nightledger lsp`."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any
from unittest import mock

import pytest_lsp
from lsprotocol import types

from tests.harness.forked_server import forked_server
from tests.harness.project import Project
from tests.harness.waiting import HANG

PROFILES = ("visual-studio-code", "neovim")


class Editor:
    """`answer` is the button that the person presses. With None, they dismiss the prompt."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.client = pytest_lsp.make_test_lsp_client()
        self.statuses: list[Any] = []
        self.questions: list[str] = []
        self.answer: str | None = None
        self._heard = asyncio.Event()
        self._version = 0
        self.client.feature("nightledger/status")(lambda status: self.statuses.append(status))
        self.client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(lambda params: self._ask(params))
        self.client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda _: None)
        handle = self.client.protocol.handle_message

        def hear(message: Any) -> None:
            handle(message)
            self._heard.set()

        self.client.protocol.handle_message = hear

    async def until(self, condition: Callable[[], object]) -> None:
        """Check again after each message from the server."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(HANG):
                while not condition():
                    self._heard.clear()
                    await self._heard.wait()
        assert condition(), (self.shown(), self.statuses[-1:])

    async def shows(self, *expected: tuple[str, str]) -> None:
        """Wait until exactly these codes are on these paths."""
        await self.until(lambda: self.shown() == set(expected))

    async def says(self, text: str) -> None:
        await self.until(lambda: self.statuses and self.statuses[-1].text == text)

    def shown(self) -> set[tuple[str, str]]:
        prefix = f"{self.root.as_uri()}/"
        listed = self.client.diagnostics.items()
        return {(d.code, uri.removeprefix(prefix)) for uri, found in listed for d in found}

    def at(self, path: str) -> list[types.Diagnostic]:
        return list(self.client.diagnostics.get(self.uri(path), ()))

    def lines(self, path: str) -> list[tuple[int, int]]:
        return sorted((d.range.start.line + 1, d.range.end.line + 1) for d in self.at(path))

    def uri(self, path: str) -> str:
        return (self.root / path).as_uri()

    def document(self, path: str) -> types.TextDocumentIdentifier:
        return types.TextDocumentIdentifier(self.uri(path))

    async def run(self, name: str, **options: Any) -> Any:
        return await self.execute(f"nightledger.{name}", [options] if options else [])

    async def execute(self, command: str, arguments: Any) -> Any:
        params = types.ExecuteCommandParams(command=command, arguments=arguments)
        return await self.client.workspace_execute_command_async(params)

    async def settle(self) -> None:
        """The server has dealt with all that was sent before."""
        await self.run("overview")

    def open(self, path: str) -> None:
        file = self.root / path
        text = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
        item = types.TextDocumentItem(self.uri(path), "plaintext", 0, text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def close(self, path: str) -> None:
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(path)))

    def type(self, path: str, text: str) -> None:
        self._version += 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(uri=self.uri(path), version=self._version),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    async def save(
        self, path: str, text: str, *, announce: bool = True, meanwhile: Callable[[], Any] = str
    ) -> None:
        """`meanwhile` happens after the bytes have landed, and before the server is told."""
        self.type(path, text)
        if announce:
            await self.client.text_document_will_save_wait_until_async(
                types.WillSaveTextDocumentParams(
                    self.document(path), types.TextDocumentSaveReason.Manual
                )
            )
        # A person's keystroke is heard before their save, and a busy machine may need longer for
        # the announcement than an editor would wait.
        await self.settle()
        (self.root / path).write_bytes(text.encode())
        meanwhile()
        params = types.DidSaveTextDocumentParams(self.document(path), text)
        self.client.text_document_did_save(params)
        await self.settle()

    async def files(self, action: str, *paths: str, do: str = "true", announce: bool = True):
        """Create, delete or rename with the shell command `do`, as the Explorer reports it."""
        kind = "Delete" if action == "Discard" else action
        file = getattr(types, f"File{kind}")(*map(self.uri, paths))
        params = getattr(types, f"{kind}FilesParams")([file])
        protocol = self.client.protocol
        if announce:
            await protocol.send_request_async(f"workspace/will{action}Files", params)
            await self.settle()
        await (await asyncio.create_subprocess_shell(do, cwd=self.root)).wait()
        prefix = "nightledger" if action == "Discard" else "workspace"
        protocol.notify(f"{prefix}/did{action}Files", params)
        await self.settle()

    async def actions(self, path: str, line: int) -> dict[str, Any]:
        spot = types.Range(types.Position(line - 1, 0), types.Position(line - 1, 0))
        params = types.CodeActionParams(self.document(path), spot, types.CodeActionContext([]))
        # Untyped, as lsprotocol takes any action that has a command for a bare command.
        with mock.patch.object(self.client.protocol, "get_result_type", lambda _: None):
            actions = await self.client.text_document_code_action_async(params)
        return {action["title"]: action["command"] for action in actions}

    async def fix(self, path: str, line: int, title: str) -> Any:
        actions = await self.actions(path, line)
        [command] = [command for name, command in actions.items() if name.startswith(title)]
        return await self.execute(command["command"], command["arguments"])

    async def lenses(self, path: str) -> list[tuple[int, str]]:
        found = await self.client.text_document_code_lens_async(
            types.CodeLensParams(self.document(path))
        )
        return [(lens.range.start.line + 1, lens.command.title) for lens in found]

    async def hover(self, path: str, line: int) -> str | None:
        params = types.HoverParams(self.document(path), types.Position(line - 1, 0))
        hover = await self.client.text_document_hover_async(params)
        return hover and hover.contents.value

    async def opened(self, name: str) -> str:
        """The text of a document that the server has asked to show."""
        shown = self.client.shown_documents
        await self.until(lambda: shown and shown[-1].uri.endswith(name))
        return Path(shown.pop().uri.removeprefix("file://")).read_text()

    def _ask(self, params: types.ShowMessageRequestParams) -> types.MessageActionItem | None:
        self.questions.append(params.message)
        return next((action for action in params.actions if action.title == self.answer), None)


@contextlib.asynccontextmanager
async def editing(
    project: Project,
    profile: str = PROFILES[0],
    *,
    root: Path | None = None,
    answer: str | None = None,
    options: Any = None,
    name: str | None = None,
) -> AsyncIterator[Editor]:
    editor = Editor(root or project.root)
    editor.answer, client = answer, editor.client
    whole = contextlib.nullcontext([str(project.program), "lsp"])
    async with forked_server(project.root, project.env) if project.forks else whole as command:
        await client.start_io(*command, env=project.env, cwd=project.root)
        try:
            await client.initialize_session(
                types.InitializeParams(
                    capabilities=pytest_lsp.client_capabilities(profile),
                    workspace_folders=[types.WorkspaceFolder(editor.root.as_uri(), "project")],
                    initialization_options=options,
                    client_info=name and types.ClientInfo(name),
                )
            )
            await editor.until(lambda: editor.statuses)
            yield editor
        finally:
            if not client.stopped:
                await client.shutdown_session()
            await client.stop()
