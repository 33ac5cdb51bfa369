"""Commands that tell what happened."""

import asyncio
from dataclasses import replace

from nightledger.agents.registry import ADAPTERS
from nightledger.errors import NightledgerError
from nightledger.gate.verify_views import verify_json
from nightledger.gate.verifying import verify_copy, verify_ledger
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.rerunning import rerun
from nightledger.lsp.folder import Folder
from nightledger.lsp.uris import path_or_uri
from nightledger.recorder.own_output import save_report
from nightledger.report.as_json import Json, chain_json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import plain
from nightledger.report.findings import chain_line, headline
from nightledger.report.markdown import to_markdown
from nightledger.review.as_json import debrief_json, period_json
from nightledger.review.debrief import Debrief
from nightledger.review.document import debrief_document, period_document
from nightledger.review.night import debriefs_since, default_debrief
from nightledger.review.status_views import counts_json
from nightledger.store.store import Store

MAX_LISTED = 200

# Each with its worktree.
Debriefs = list[tuple[str, Debrief]]


async def debrief(call: CommandCall) -> Json:
    options, words, folder = call.options, call.words, call.folder
    debriefs = await _debriefs(call)

    def render(store: Store) -> tuple[Json, str]:
        first = debriefs[0][1]
        if options.since:
            data, document = period_json(debriefs, words), period_document(debriefs, words)
        else:
            data, document = debrief_json(first, words), debrief_document(first, words)
        markdown = to_markdown(document, words.text("title"))
        if options.md:
            save_report(store.project, folder.root / path_or_uri(options.md), markdown)
        if options.html:
            html = _html(store, debriefs, words)
            save_report(store.project, folder.root / path_or_uri(options.html), html)
        return data, markdown

    data, markdown = await folder.work(render)
    call.show("debrief.md", markdown)
    return data | {"markdown": markdown} if options.markdown else data


async def page(call: CommandCall) -> Json:
    debriefs, words = await _debriefs(call), call.words
    return {"html": await call.folder.work(lambda store: _html(store, debriefs, words))}


async def verify(call: CommandCall) -> Json:
    folder, words = call.folder, call.words
    ledger, pubkey = (
        folder.root / path_or_uri(name) if name else None
        for name in (call.options.ledger, call.options.pubkey)
    )
    async with call.progress("Verifying the ledger"):
        if ledger:
            found = await asyncio.to_thread(verify_copy, ledger, words, pubkey)
        else:
            found = await asyncio.to_thread(verify_ledger, folder.project, words, pubkey, None)
    said = plain(words.line("verify", chain=list(chain_line(found.chain, words))))
    more = [headline(finding, words) for finding in found.findings] or map(plain, found.notes)
    call.say(" ".join([said, *more]), warn=bool(found.findings))
    return verify_json(found, words)


async def overview(call: CommandCall) -> Json:
    folders = [call.folder] if call.options.folder else call.server.folders
    return {"folders": [_folder_json(folder, call.words) for folder in folders]}


async def _debriefs(call: CommandCall) -> Debriefs:
    options, folder = call.options, call.folder
    if options.since and options.session:
        raise NightledgerError("`since` covers every session in that time. Leave out `session`.")
    if (options.since and options.verify) or (options.last_n and not options.verify):
        raise NightledgerError("`verify` is for one session, and `last_n` goes with it.")

    def audit(store: Store) -> Debrief:
        store.catch_up()
        return default_debrief(store, options.session)

    async with call.progress("Debriefing") as report:
        if options.since:
            return await asyncio.to_thread(debriefs_since, folder.project, options.since)
        found = await folder.work(audit)
        if options.verify:
            found = await rerun(folder.project, found, options.last_n, report)
    return [(str(folder.root), found)]


def _html(store: Store, debriefs: Debriefs, words: Catalogue) -> str:
    from nightledger.review.page import to_html

    return to_html(debriefs, words, store.contents.find)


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
        "counts": counts_json(whole.findings),
        "totals": {"findings": len(whole.findings), "changes": len(whole.changes)},
    }
