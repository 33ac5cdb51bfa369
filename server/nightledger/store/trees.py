"""The files as they were at a record."""

from collections.abc import Iterable

from nightledger.ledger.records import Change, Tree
from nightledger.store.store import Store


def advance(tree: Tree, changes: Iterable[Change]) -> None:
    for change in changes:
        if change.after is None:
            tree.pop(change.path, None)
        else:
            tree[change.path] = change.after


def present_tree(store: Store) -> Tree:
    tree: Tree = {}
    for record in store.records(store.start_of_file_with(store.last_seq)):
        if record.facts.opening:
            tree = store.contents.get_snapshot(record.facts.opening.snapshot)
        advance(tree, record.facts.changes)
    return tree
