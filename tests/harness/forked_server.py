"""`nightledger lsp` in a forked process, as in forked.py, reached through two named pipes."""

import asyncio
import contextlib
import multiprocessing
import os
import sys
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from tests.harness.waiting import HANG

_RELAY = 'exec 3<&0; cat <&3 >"$0/in" 2>&- & exec cat "$0/out"'


@contextlib.asynccontextmanager
async def forked_server(cwd: Path, env: dict[str, str]) -> AsyncIterator[list[str]]:
    """Gives a command that stands for the server: it passes the bytes on, and ends with it."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("in", "out"):
            os.mkfifo(Path(folder, name))
        forks = multiprocessing.get_context("forkserver")
        process = forks.Process(target=_serve, args=(folder, cwd, env))
        process.start()
        try:
            yield ["sh", "-c", _RELAY, folder]
            await asyncio.to_thread(process.join, HANG)
        finally:
            process.kill()


def _serve(folder: str, cwd: Path, env: dict[str, str]) -> None:
    from nightledger.__main__ import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, (name, mode) in enumerate((("in", os.O_RDONLY), ("out", os.O_WRONLY))):
        os.dup2(opened := os.open(Path(folder, name), mode), number)
        os.close(opened)
    sys.argv = ["nightledger", "lsp"]
    sys.stdin, sys.stdout = os.fdopen(0), os.fdopen(1, "w")
    main()
