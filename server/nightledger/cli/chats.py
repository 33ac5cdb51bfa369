"""Commands about the conversations in the vault."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from nightledger.cli import options
from nightledger.errors import NightledgerError, RefusedError

group = typer.Typer(
    name="chats",
    help="Read your prompts and the replies, which are kept encrypted in the vault.",
    no_args_is_help=True,
)

_ConversationId = Annotated[
    str | None,
    typer.Argument(metavar="[ID]", help="A conversation's id, or its start.", show_default=False),
]
_SessionOption = Annotated[
    str | None, typer.Option("--session", metavar="ID", help="Only this conversation.")
]


@group.command("list")
def list_conversations(as_json: options.JsonOption = False) -> None:
    """List this worktree's conversations. It needs no key."""
    from nightledger.chats import views
    from nightledger.chats.conversations import conversations_in
    from nightledger.cli.common import open_store, report
    from nightledger.store.text_retention import expire
    from nightledger.vault.entries import Vault
    from nightledger.vault.status import vault_status

    with open_store() as store:
        expire(store)
        listing = (conversations_in(store), Vault(store.project.folder), vault_status())
    report(as_json, views.list_json(*listing), lambda: views.list_document(*listing))


@group.command()
def show(
    conversation: _ConversationId = None,
    session: _SessionOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show a conversation. Default: the latest."""
    from nightledger.chats import reading, views
    from nightledger.chats.conversations import conversations_in, find
    from nightledger.cli.common import open_store, report
    from nightledger.cli.passphrase import ask_passphrase

    with open_store() as store:
        wanted = find(conversations_in(store), conversation or session)
        read = reading.read(store, [wanted], ask_passphrase, "chats show")
    data = views.transcript_json(read[0]) | views.chain_field(store.chain)
    report(as_json, data, lambda: views.transcripts_document(read, store.chain))
    _fail_for(reading.problems_in(read, store.chain))


@group.command()
def search(
    words: Annotated[
        list[str], typer.Argument(metavar="TEXT", help="Upper and lower case are alike.")
    ],
    session: _SessionOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find the prompts and replies that have a text in them."""
    from nightledger.chats import reading, views
    from nightledger.chats.conversations import chosen, conversations_in
    from nightledger.cli.common import open_store, report
    from nightledger.cli.passphrase import ask_passphrase

    pattern = reading.pattern_for(" ".join(words))
    with open_store() as store:
        wanted = chosen(conversations_in(store), session)
        read = reading.read(store, wanted, ask_passphrase, "chats search")
    matches = list(reading.search(read, pattern))
    data = views.matches_json(matches) | views.chain_field(store.chain)
    report(as_json, data, lambda: views.matches_document(matches, read))
    _fail_for(reading.problems_in(read, store.chain))


@group.command()
def export(
    conversation: _ConversationId = None,
    session: _SessionOption = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Write conversations unencrypted, as Markdown or JSON. Default: all of them."""
    from nightledger.chats import reading, views
    from nightledger.chats.conversations import chosen, conversations_in
    from nightledger.chats.exporting import save_export
    from nightledger.cli.common import open_store, say
    from nightledger.cli.passphrase import ask_passphrase

    with open_store() as store:
        wanted = chosen(conversations_in(store), conversation or session)
        read = reading.read(store, wanted, ask_passphrase, "chats export")
    as_json = as_json or (output is not None and output.suffix.lower() == ".json")
    text = (views.export_json if as_json else views.export_markdown)(read, store.chain)
    if output:
        say(*save_export(store.project, output, text))
    else:
        print(text, end="")
    _fail_for(reading.problems_in(read, store.chain))


@group.command()
def prove(
    text: Annotated[str, typer.Argument(help="The whole text, or - to read standard input.")] = "-",
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="Read the text from this file.")
    ] = None,
    session: _SessionOption = None,
    seq: Annotated[int | None, typer.Option(metavar="N", help="Only this record.")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show that a text is a prompt or reply on record, even if the vault is locked or off."""
    from nightledger.chats import proof, views
    from nightledger.cli.common import open_store, report

    if file and text != "-":
        raise NightledgerError("Give the text or --file, not both.")
    if file:
        with file.open("rb") as stream:
            text = proof.read_text(stream, str(file))
    elif text == "-":
        text = proof.read_text(sys.stdin.buffer, "The input")
    with open_store() as store:
        found = proof.prove(store, text, session, seq)
    report(as_json, views.proof_json(found), lambda: views.proof_document(found))
    raise typer.Exit(0 if found.holds else 1 if store.chain.damage or not found.evidence else 2)


@group.command("import")
def import_history(
    source: Annotated[str, typer.Argument(metavar="cursor", help="Whose history to read.")],
    db: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Its User/globalStorage/state.vscdb, if that is elsewhere."
        ),
    ] = None,
    unplaced: Annotated[
        bool, typer.Option("--unplaced", help="Also take conversations that name no project.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Record this project's new turns from Cursor's history, which is only read."""
    from nightledger.chats.cursor.history import default_database
    from nightledger.chats.cursor.importing import AGENT, import_cursor
    from nightledger.chats.cursor.views import imported_json, imported_lines
    from nightledger.cli.common import open_store, say
    from nightledger.report.as_json import dumps
    from nightledger.vault.status import vault_status

    if source.lower() != AGENT:
        raise NightledgerError(f"The history of {source!r} cannot be imported. Only {AGENT}'s can.")
    with open_store(catch_up=False) as store:
        done = import_cursor(store, db or default_database(), {}, unplaced=unplaced)
    if as_json:
        print(dumps(imported_json(done, vault_status())))
    else:
        say(*imported_lines(done, vault_status()))
    if problems := done.history.problems:
        advice = "Upgrade Nightledger, or report this with your version of Cursor."
        raise NightledgerError(f"{_summary(problems)} {advice}")


@group.command()
def key(
    keychain: Annotated[
        bool, typer.Option("--keychain", help="Keep the key in the OS keychain.")
    ] = False,
    passphrase: Annotated[
        bool, typer.Option("--passphrase", help="Keep it under a passphrase, or change that.")
    ] = False,
    off: Annotated[bool, typer.Option("--off", help="Keep no new texts.")] = False,
    on: Annotated[bool, typer.Option("--on", help="Keep them again.")] = False,
    reset: Annotated[
        bool, typer.Option("--reset", help="Make a new key, which opens no earlier text.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Show or choose where the vault's key is kept. It serves all your projects.

    With no terminal, a passphrase comes from NIGHTLEDGER_PASSPHRASE or standard input.
    """
    from nightledger.chats import storage
    from nightledger.cli.common import report
    from nightledger.cli.passphrase import ask_new_passphrase, ask_passphrase
    from nightledger.report.document import Paragraph, span
    from nightledger.vault.key_file import Storage
    from nightledger.vault.status import vault_status

    if keychain + passphrase + off + on > 1:
        raise NightledgerError("Give one of --keychain, --passphrase, --off and --on.")
    if reset and not (keychain or passphrase):
        raise NightledgerError("Say where the new key goes: add --keychain or --passphrase.")
    if keychain or passphrase:
        place = Storage.KEYCHAIN if keychain else Storage.PASSPHRASE
        storage.choose(Path.cwd(), place, ask_passphrase, ask_new_passphrase, reset=reset)
    elif off or on:
        storage.switch(Path.cwd(), on=on)
    now = vault_status()
    report(as_json, now.as_json(), lambda: [Paragraph(span(f"Vault: {now.summary}"))])
    raise typer.Exit(1 if now.problem else 0)


def _fail_for(problems: list[str]) -> None:
    """After all that could be read has been shown."""
    if problems:
        raise RefusedError(_summary(problems))


def _summary(problems: list[str]) -> str:
    return problems[0] + f" There are {len(problems)} such problems." * (len(problems) > 1)
