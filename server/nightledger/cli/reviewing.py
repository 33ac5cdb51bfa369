"""Commands that judge a session's work."""

from pathlib import Path
from typing import Annotated

import typer

from nightledger.cli import options
from nightledger.errors import NightledgerError


def debrief(
    session: options.SessionOption = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="12h", help="Cover all sessions and worktrees in this time."),
    ] = None,
    verify: Annotated[bool, typer.Option("--verify", help="Run the recorded tests again.")] = False,
    last_n: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="With --verify: only the last N test commands."),
    ] = None,
    lang: options.Language = "en",
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write one HTML page.")
    ] = None,
    md: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write Markdown.")] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Cut no list short, and show each session's timeline.")
    ] = False,
    worktree: options.WorktreeOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show what the agents really did, in every session that you have not reviewed yet."""
    from nightledger.cli.common import here, open_store, report
    from nightledger.cli.passphrase import preset_passphrase
    from nightledger.recorder.own_output import save_report
    from nightledger.report.catalogue import Catalogue
    from nightledger.report.markdown import to_markdown
    from nightledger.review.as_json import night_json
    from nightledger.review.document import night_document
    from nightledger.review.kept_texts import KeptTexts
    from nightledger.review.night import night_of

    words = Catalogue(lang)
    if since and session:
        raise NightledgerError("--since covers every session in that time. Leave out --session.")
    if (since and verify) or (last_n and not verify):
        raise NightledgerError("--verify is for one session, and --last-n goes with it.")
    with open_store(session=session, worktree=worktree) as store:
        night = night_of(store, session, since)
        if verify:
            from nightledger.cli.rerunning import rerun_with_progress

            night = night.replacing(rerun_with_progress(store, night.default, last_n))
        night = night.seen_from(here().root)
        # Asked first, as it is what says that there is no session.
        data = night_json(night, words) if as_json or not night.chosen else {}
        if html:
            from nightledger.review.page import to_html

            save_report(store.project, html, to_html(night, words, store.contents.find))
        if md:
            document = night_document(night, words, store.contents.find, full=True)
            save_report(store.project, md, to_markdown(document, words.text("title")))
        # What the vault holds is for this terminal alone, and goes into no file.
        read, texts = store.contents.find, KeptTexts(store, preset_passphrase())
        report(as_json, data, lambda: night_document(night, words, read, texts, full=full))


def verify(
    ledger: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check this ledger file or folder instead.")
    ] = None,
    pubkey: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Trust this public key alone.")
    ] = None,
    remote: Annotated[
        str | None, typer.Option(metavar="NAME", help="Also check the anchors on this git remote.")
    ] = None,
    lang: options.Language = "en",
    as_json: options.JsonOption = False,
) -> None:
    """Check the ledger's chain and signatures."""
    from nightledger.cli.common import here, report
    from nightledger.gate.verify_views import verify_document, verify_json
    from nightledger.gate.verifying import verify_copy, verify_ledger
    from nightledger.report.catalogue import Catalogue

    words = Catalogue(lang)
    if ledger and remote:
        raise NightledgerError("--remote is for this project's own ledger. Leave out --ledger.")
    found = (
        verify_copy(ledger, words, pubkey)
        if ledger
        else verify_ledger(here(), words, pubkey, remote)
    )
    report(as_json, verify_json(found, words), lambda: verify_document(found, words))
    raise typer.Exit(1 if found.chain.damage else 2 if found.findings else 0)
