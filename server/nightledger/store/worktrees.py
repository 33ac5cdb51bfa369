"""A project's ledgers: this worktree's and those of its other worktrees."""

from collections.abc import Iterator
from dataclasses import replace

from nightledger.ledger.chain import head_of
from nightledger.ledger.files import chain_id, ledger_files, split_lines
from nightledger.ledger.receipt import ReceiptTip
from nightledger.ledger.tips import roots_in
from nightledger.store.store import Store
from nightledger.worktree.project import Project


def read_store(project: Project) -> Store:
    store = Store(project)
    store.refresh()
    return store


def other_ledgers(project: Project) -> list[Store]:
    """Those that are sound. A worktree that was removed still has its ledger."""
    stores = (read_store(it) for it in worktrees_of(project) if it.ledger != project.ledger)
    return [store for store in stores if store.chain.signed]


def tips_of(project: Project) -> Iterator[ReceiptTip]:
    """Each record as the tip that it once was, latest first."""
    for file in reversed(ledger_files(project.ledger)):
        lines = split_lines(file.read_bytes())[0]
        for head in filter(None, map(head_of, reversed(lines))):
            yield ReceiptTip(chain=chain_id(lines[0]) or "", seq=head.seq, hash=head.hash)


def worktrees_of(project: Project) -> Iterator[Project]:
    """Each that has a ledger in the project's store, even if it was removed."""
    roots = roots_in(project.store) | {project.ledger: project.root}
    for ledger, root in sorted(roots.items()):
        other = Project.at(root) if root.is_dir() else None
        if other is None or other.ledger != ledger:
            other = replace(project, root=root, name=ledger.parent.name)
        # Another project in the same repository is no worktree of this one.
        if other.register == project.register:
            yield other
