"""Apply what later records found out about earlier ones: another cause, or a review taken back."""

from collections.abc import Iterable, Iterator, Sequence

from nightledger.ledger.records import Amendment, Cause, Change, Record


def as_amended(records: Iterable[Record], amendments: Iterable[Amendment]) -> Iterator[Record]:
    by_seq: dict[int, list[Amendment]] = {}
    for amendment in amendments:
        by_seq.setdefault(amendment.seq, []).append(amendment)
    for record in records:
        yield _amended(record, by_seq[record.seq]) if record.seq in by_seq else record


def _amended(record: Record, amendments: Sequence[Amendment]) -> Record:
    no_reformats = {amendment.path for amendment in amendments if amendment.not_a_reformat}

    def corrected(path: str, cause: Cause) -> Cause:
        for amendment in amendments:
            if amendment.was == cause and amendment.path in (None, path):
                cause = amendment.now
        return cause

    def corrected_change(change: Change) -> Change:
        hunks = tuple(
            hunk.model_copy(update={"cause": hunk.cause and corrected(change.path, hunk.cause)})
            for hunk in change.hunks
        )
        cause = corrected(change.path, change.cause)
        rewords = change.rewords and change.path not in no_reformats
        return change.model_copy(update={"cause": cause, "hunks": hunks, "rewords": rewords})

    facts = record.facts
    update: dict[str, object] = {
        "changes": tuple(map(corrected_change, facts.changes)),
        "guards": tuple(
            g.model_copy(update={"cause": corrected(g.path, g.cause)}) for g in facts.guards
        ),
    }
    if any(amendment.withdraws for amendment in amendments):
        update["review"] = None
    return record.model_copy(update={"facts": facts.model_copy(update=update)})
