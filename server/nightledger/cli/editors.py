"""Commands for editors."""

import os
from typing import Annotated

import typer

from nightledger.cli.start_up import collect_often


def lsp(
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,
) -> None:
    """Run the language server on standard input and output."""
    from nightledger.lsp.server import create_server
    from nightledger.system.files import open_descriptor

    # The protocol gets streams of its own, so that no child process or print can disturb it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(open_descriptor(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    server = create_server()
    # pygls leaves each answer in a cycle, so this process needs the collections that commands skip.
    collect_often()
    server.start_io(requests, replies)


def setup(
    editor: Annotated[
        str, typer.Argument(help="neovim, helix, emacs, vscode or cursor.", show_default=False)
    ],
) -> None:
    """Connect an editor: install Neovim's plugin, or show what to do."""
    from nightledger.cli.common import say
    from nightledger.lsp.editors import set_up

    say(*set_up(editor).split("\n"))


SETUP = (setup,)
