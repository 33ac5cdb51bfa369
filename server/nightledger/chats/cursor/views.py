"""The result of an import, as JSON and as lines."""

from collections import Counter

from nightledger.chats.cursor.importing import CursorImport
from nightledger.ledger.records import HitOutcome
from nightledger.report.as_json import Json
from nightledger.vault.status import VaultStatus


def imported_json(done: CursorImport, keeping: VaultStatus) -> Json:
    hits = [
        {"session": draft.facts.chat.id, "rule": hit.rule, "outcome": hit.outcome}
        for draft in done.new
        for hit in draft.facts.hits
        if draft.facts.chat
    ]
    return {
        "imported": len(done.new),
        "known": done.known,
        "too_old": done.too_old,
        "unplaced_conversations": done.history.unplaced,
        "hits": hits,
        "problems": done.history.problems,
        "vault": keeping.as_json(),
    }


def imported_lines(done: CursorImport, keeping: VaultStatus) -> list[str]:
    hits = Counter(
        hit.rule
        for draft in done.new
        for hit in draft.facts.hits
        if hit.outcome != HitOutcome.UNCHECKED
    )
    listed = ", ".join(f"{rule} ({count})" for rule, count in hits.most_common())
    unplaced = done.history.unplaced
    lines = {
        f"Messages imported: {len(done.new)}. Already recorded: {done.known}.": True,
        f"Rule hits, already sent: {listed}. `nightledger chats list` shows where.": hits,
        f"Left out, as older than the pruned ledger: {done.too_old}.": done.too_old,
        f"Conversations that name no project: {unplaced}. --unplaced takes them too.": unplaced,
        f"Vault: {keeping.summary}": done.new and not keeping.keeps_text,
    }
    return [line for line, applies in lines.items() if applies]
