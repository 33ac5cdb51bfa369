"""Speak to the person. Nothing here waits long on a client that does not answer."""

import asyncio
import contextlib
import re
import uuid
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from nightledger.lsp.core import LedgerServer
from nightledger.report.document import printable

_ANSWER_SECONDS, _SHOW_SECONDS = 60, 10
_PROGRESS_AFTER_SECONDS = 0.3

# Takes a message and a percentage. It may be called from any thread.
Report = Callable[[str, int | None], None]


def say(server: LedgerServer, text: str, *, warn: bool = False) -> None:
    kind = types.MessageType.Warning if warn else types.MessageType.Info
    server.window_show_message(types.ShowMessageParams(type=kind, message=_inert(text)))


async def confirm(
    server: LedgerServer, question: str, action: str, seconds: float | None = _ANSWER_SECONDS
) -> bool:
    """No answer is a no."""
    params = types.ShowMessageRequestParams(
        type=types.MessageType.Info,
        message=_inert(question),
        actions=[types.MessageActionItem(title=title) for title in (action, "Cancel")],
    )
    try:
        answer = await asyncio.wait_for(server.window_show_message_request_async(params), seconds)
    except (TimeoutError, JsonRpcException):
        return False
    return answer is not None and answer.title == action


def show_file(server: LedgerServer, path: Path, line: int | None = None) -> None:
    """Helix opens documents without saying that it can, so every client is asked."""
    spot = None if line is None else types.Range(*[types.Position(line, 0)] * 2)
    params = types.ShowDocumentParams(uri=path.as_uri(), take_focus=True, selection=spot)
    request = asyncio.wrap_future(server.window_show_document(params))

    async def show() -> None:
        with contextlib.suppress(TimeoutError, JsonRpcException):
            shown = await asyncio.wait_for(request, _SHOW_SECONDS)
            if shown and shown.success:
                return
        say(server, f"Nightledger: see {path}" + ("" if line is None else f", line {line + 1}"))

    server.spawn(show())


@contextlib.asynccontextmanager
async def progress(server: LedgerServer, title: str, *, quiet: bool) -> AsyncIterator[Report]:
    """Shows only once the work has gone on for a moment."""
    token, bar, loop = str(uuid.uuid4()), server.work_done_progress, asyncio.get_running_loop()
    latest, showing = types.WorkDoneProgressReport(), False

    async def begin() -> None:
        nonlocal showing
        await asyncio.sleep(_PROGRESS_AFTER_SECONDS)
        with contextlib.suppress(JsonRpcException):
            await bar.create_async(token)
            first = types.WorkDoneProgressBegin(
                title=title, message=latest.message, percentage=latest.percentage
            )
            bar.begin(token, first)
            showing = True

    def advance(message: str, percentage: int | None) -> None:
        nonlocal latest
        latest = types.WorkDoneProgressReport(message=_inert(message), percentage=percentage)
        if showing:
            bar.report(token, latest)

    def report(message: str, percentage: int | None) -> None:
        loop.call_soon_threadsafe(advance, message, percentage)

    window = server.client_capabilities.window
    wanted = window and window.work_done_progress and not quiet
    beginning = asyncio.create_task(begin()) if wanted else None
    try:
        yield report
    finally:
        if beginning:
            beginning.cancel()
        if showing:
            showing = False
            bar.end(token, types.WorkDoneProgressEnd())


def _inert(text: str) -> str:
    """VS Code makes a link, which may run a command, of `[text](target)` in a message."""
    return re.sub(r"\](?=\()", "] ", printable(text))
