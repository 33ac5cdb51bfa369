"""What earlier prunes have dropped."""

from nightledger.errors import NightledgerError
from nightledger.ledger.records import Record
from nightledger.store.store import Store


def last_pruning(store: Store) -> Record | None:
    return next(store.with_facts("pruned"), None)


def first_restorable(store: Store) -> int:
    pruning = last_pruning(store)
    return pruning.facts.pruned.contents_from if pruning and pruning.facts.pruned else 0


def check_restorable(store: Store, seq: int) -> None:
    if seq < (first := first_restorable(store)):
        raise NightledgerError(
            f"The file contents at record {seq} were pruned. "
            f"The earliest point that can be restored is record {first}."
        )


def past_damage(store: Store) -> str | None:
    """What was wrong with records that have been dropped. Each prune hands it on to the next."""
    last = last_pruning(store)
    return last.facts.gap.reason if last and last.facts.gap else None
