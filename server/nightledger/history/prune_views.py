"""The result of `prune`, as JSON and as a document."""

from nightledger.history.pruning import Pruning
from nightledger.report.as_json import Json
from nightledger.report.catalogue import size
from nightledger.report.document import Document, Paragraph, Table, span


def pruning_json(done: Pruning) -> Json:
    return {
        "applied": done.applied,
        "records_from": done.kept.records_from,
        "contents_from": done.kept.contents_from,
        "records_dropped": done.records_dropped,
        "worktrees_dropped": list(done.worktrees_dropped),
        "texts_expired": done.texts_expired,
        "bytes_before": done.size_before,
        "bytes_after": done.size_after,
        "damage": done.damage,
    }


def pruning_document(done: Pruning) -> Document:
    kept = done.kept
    rows = [
        ("Store", f"{size(done.size_before)} → {size(done.size_after)}"),
        ("Records", f"{done.records_dropped} dropped; kept from #{kept.records_from}"),
        ("Restore points", f"kept from #{kept.contents_from}"),
        *([("Vault", f"{done.texts_expired} texts expired")] if done.texts_expired else ()),
        *(
            ("Removed worktree", f"{root}: its ledger is dropped")
            for root in done.worktrees_dropped
        ),
    ]
    blocks: Document = [Table([[span(name, "dim"), span(value)] for name, value in rows])]
    if done.damage:
        blocks.append(Paragraph(span(f"It stays on record that {done.damage}", "warning")))
    if done.size_after > done.limit:
        said = (
            f"The store is still over its limit of {size(done.limit)}. It keeps the present files, "
            "the latest session, the last rollback, and what other worktrees need."
        )
        blocks.append(Paragraph(span(said)))
    if not done.applied:
        blocks.append(Paragraph(span("Nothing was deleted. Leave out --dry-run to do it.")))
    return blocks
