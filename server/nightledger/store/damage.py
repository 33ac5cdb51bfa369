"""Find the stored contents that are damaged, and repair those that exist elsewhere."""

import contextlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from nightledger.errors import NightledgerError
from nightledger.store.pruned import first_restorable
from nightledger.store.store import Store
from nightledger.worktree.garbage import Liveness
from nightledger.worktree.repair import repair


@dataclass(frozen=True)
class ContentCheck:
    """`repaired` and `lost` name the files that had a damaged version."""

    repaired: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()


def check_contents(store: Store) -> ContentCheck:
    """Read every content that a restore point of this worktree needs."""
    paths = _paths_by_blob(store)
    liveness = Liveness(store.project.store, store.contents)
    own = (file for file in liveness.kept_files() if file.parent == store.project.ledger)
    needed = paths.keys() & liveness.of(own)
    damaged = store.contents.damaged(needed)
    whole = repair(store.project, store.contents, {blob: paths[blob] for blob in damaged})

    def names(blobs: Collection[str]) -> tuple[str, ...]:
        return tuple(sorted({min(paths[blob]) for blob in blobs}))

    return ContentCheck(names(whole), names(damaged - whole))


def _paths_by_blob(store: Store) -> dict[str, set[str]]:
    paths: dict[str, set[str]] = defaultdict(set)
    chunks: set[str] = set()
    for record in store.records(first_restorable(store)):
        facts = record.facts
        if facts.opening:
            name = f"the list of files at record {record.seq}"
            paths[facts.opening.snapshot].add(name)
            with contextlib.suppress(NightledgerError):
                for chunk in {*store.contents.snapshot_chunks(facts.opening.snapshot)} - chunks:
                    chunks.add(chunk)
                    paths[chunk].add(name)
        if facts.sources:
            paths[facts.sources].add(f"the note of record {record.seq}")
        for change in facts.changes:
            for entry in (change.before, change.after):
                if entry and entry.stored:
                    paths[entry.id].add(change.path)
    for chunk in chunks:
        with contextlib.suppress(NightledgerError):
            for path, entry in store.contents.chunk_entries([chunk]):
                if entry.stored:
                    paths[entry.id].add(path)
    return paths
