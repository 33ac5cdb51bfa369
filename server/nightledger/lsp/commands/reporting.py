"""Commands that tell what happened."""

import asyncio
from dataclasses import replace

from pydantic import PositiveInt

from nightledger.agents.registry import ADAPTERS
from nightledger.errors import NightledgerError
from nightledger.gate.verify_views import verify_json
from nightledger.gate.verifying import verify_copy, verify_ledger
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.options import Text
from nightledger.lsp.commands.rerunning import find_proof, rerun
from nightledger.lsp.folder import Folder
from nightledger.lsp.uris import path_or_uri
from nightledger.recorder.own_output import save_report
from nightledger.report.as_json import Json, chain_json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import plain
from nightledger.report.findings import chain_line, headline
from nightledger.report.markdown import to_markdown
from nightledger.review.as_json import debrief_json, night_json
from nightledger.review.debrief import Debrief
from nightledger.review.document import night_document
from nightledger.review.night import Night, counts_of, night_of
from nightledger.review.own_run_views import proof_document, proof_json
from nightledger.store.store import Store

MAX_LISTED = 200


async def debrief(
    call: CommandCall,
    *,
    session: Text = None,
    since: Text = None,
    verify: bool = False,
    last_n: PositiveInt | None = None,
    md: Text = None,
    html: Text = None,
    markdown: bool = False,
) -> Json:
    words, folder = call.words, call.folder
    found = await _night(call, session, since, verify, last_n)

    def render(store: Store) -> tuple[Json, str]:
        # What is saved or handed on is as the command line makes it.
        usual, title, read = Catalogue(call.lang), words.text("title"), store.contents.find
        if md:
            text = to_markdown(night_document(found, usual, read, full=True), title)
            save_report(store.project, folder.root / path_or_uri(md), text)
        if html:
            save_report(store.project, folder.root / path_or_uri(html), _html(store, found, usual))
        return night_json(found, usual), to_markdown(
            night_document(found, words, read, full=True), title
        )

    data, text = await folder.work(render)
    call.show("debrief.md", text)
    return data | {"markdown": text} if markdown else data


async def page(
    call: CommandCall,
    *,
    session: Text = None,
    since: Text = None,
    verify: bool = False,
    last_n: PositiveInt | None = None,
    buttons: bool = False,
) -> Json:
    night, words = call.folder.picture.night, call.words
    # A page with buttons is asked for again with every change, and has what the lenses have.
    if not (buttons and night.sessions) or session or since or verify or last_n:
        night = await _night(call, session, since, verify, last_n)
    acts_in = call.folder if buttons else None
    return {"html": await call.folder.work(lambda store: _html(store, night, words, acts_in))}


async def verify(call: CommandCall, *, ledger: Text = None, pubkey: Text = None) -> Json:
    folder, words = call.folder, call.words
    copy, key = (folder.root / path_or_uri(name) if name else None for name in (ledger, pubkey))
    async with call.progress("Verifying the ledger"):
        if copy:
            found = await asyncio.to_thread(verify_copy, copy, words, key)
        else:
            found = await asyncio.to_thread(verify_ledger, folder.project, words, key, None)
    said = plain(words.line("verify", chain=list(chain_line(found.chain, words))))
    more = [headline(finding, words) for finding in found.findings] or map(plain, found.notes)
    call.say(" ".join([said, *more]), warn=bool(found.findings))
    return verify_json(found, Catalogue(call.lang))


async def prove(call: CommandCall, *, session: Text = None, max_runs: PositiveInt = 40) -> Json:
    async with call.progress("Finding the changes that no test notices") as report:
        found = await find_proof(call.folder.project, session, max(max_runs, 2), report)
    if found.failure:
        raise NightledgerError(
            f"`{found.proved.command}` does not pass with every change in place. Fix that first."
        )
    call.show_document("proof", proof_document(found.proved, call.words))
    return proof_json(found.proved) | {"runs": found.runs}


async def overview(call: CommandCall) -> Json:
    folders = [call.folder] if call.named else call.server.folders
    return {"folders": [_folder_json(folder, call.words) for folder in folders]}


async def _night(
    call: CommandCall, session: Text, since: Text, verify: bool, last_n: int | None
) -> Night:
    folder = call.folder
    if since and session:
        raise NightledgerError("`since` covers every session in that time. Leave out `session`.")
    if (since and verify) or (last_n and not verify):
        raise NightledgerError("`verify` is for one session, and `last_n` goes with it.")

    def audit(store: Store) -> Night:
        store.catch_up()
        return night_of(store, session, since)

    async with call.progress("Debriefing") as report:
        found = await folder.work(audit)
        if verify:
            found = found.replacing(await rerun(folder.project, found.default, last_n, report))
    return found


def _html(store: Store, night: Night, words: Catalogue, acts_in: Folder | None = None) -> str:
    # The templates take a while to load, and many sessions in an editor never need them.
    from nightledger.lsp.page_buttons import page_hunks
    from nightledger.review.page import to_html

    hunks = page_hunks(store, str(acts_in.path), night, words) if acts_in else None
    return to_html(night, words, store.contents.find, hunks)


def _folder_json(folder: Folder, words: Catalogue) -> Json:
    picture = folder.picture
    return {
        "folder": str(folder.path),
        "setUp": folder.set_up,
        "recording": picture.recording,
        "recorder": {"running": folder.recorder_running, "died": folder.recorder_died},
        "chain": chain_json(picture.chain),
        "agents": [
            {"name": name, "title": ADAPTERS[name].title, "installed": installed}
            for name, installed in picture.agents.items()
        ],
        "sessions": [_session_json(found, words) for found in picture.debriefs],
    }


def _session_json(whole: Debrief, words: Catalogue) -> Json:
    findings = whole.findings[:MAX_LISTED]
    flagged = {finding.path for finding in findings}
    kept = sorted(whole.changes, key=lambda change: change.path not in flagged)[:MAX_LISTED]
    capped = replace(whole, findings=findings, changes=tuple(sorted(kept, key=lambda c: c.path)))
    data = debrief_json(capped, words)
    data["scope"]["within"], data["scope"]["files"] = whole.scope_ratio
    return data | {
        "reviewed": whole.reviewed,
        "counts": counts_of(whole.findings),
        "totals": {"findings": len(whole.findings), "changes": len(whole.changes)},
    }
