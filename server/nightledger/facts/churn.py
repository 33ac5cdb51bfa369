"""Choose the versions to give up when a file that keeps changing fills the store."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from nightledger.ledger.records import PERSONAL, Entry, Record


def versions_to_drop(
    records: Iterable[Record], sizes: Mapping[str, int], *, excess: int, worth: int
) -> dict[str, set[str]]:
    """By path, those that cost most first, until `excess` bytes are free. A path must free `worth`.

    What stays is all that rolling back a whole session, or undoing a rollback, can need: a file's
    first and last version, and each one at which it passed from one author to another.
    """
    passing: dict[str, set[str]] = defaultdict(set)
    needed: set[str] = set()
    last: dict[str, tuple[object, set[str]]] = {}
    for record in records:
        for restore in record.facts.rollback.restores if record.facts.rollback else ():
            needed |= _ids(restore.before, restore.after)
        for change in record.facts.changes:
            cause = change.cause
            author = cause.origin in PERSONAL or cause.sessions
            earlier, versions = last.get(change.path, (None, set()))
            if author != earlier or change.source or change.after is None:
                needed |= versions | _ids(change.before)
            passing[change.path] |= _ids(change.before) & sizes.keys()
            last[change.path] = (author, _ids(change.after))
    needed = needed.union(*(versions for _, versions in last.values()))
    costs = {path: sum(sizes[b] for b in blobs - needed) for path, blobs in passing.items()}
    chosen = {}
    for path in sorted(costs, key=lambda path: -costs[path]):
        if excess > 0 and costs[path] >= max(worth, 1):
            chosen[path], excess = passing[path] - needed, excess - costs[path]
    return chosen


def _ids(*entries: Entry | None) -> set[str]:
    return {entry.id for entry in entries if entry and entry.stored}
