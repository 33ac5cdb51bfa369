"""Delete texts from the vault: by their age, and with their records."""

import time
from collections.abc import Iterable
from pathlib import Path

from nightledger.ledger.chain import ChainState
from nightledger.ledger.files import parse_records, split_lines
from nightledger.store.messages import message_of
from nightledger.store.store import Store
from nightledger.vault.entries import Vault
from nightledger.worktree.project import Project


def expired(store: Store) -> list[Path]:
    """This worktree's, and those of removed worktrees, where no command runs any more."""
    # The settings in a damaged ledger may be anyone's.
    if store.chain.state is not ChainState.INTACT:
        return []
    project = store.project
    cutoff = time.time() - store.settings().retention.chat_days * 86_400
    folders = (project.folder, *(ledger.parent for ledger in project.removed_worktrees()))
    return [path for folder in folders for path in Vault(folder).older_than(cutoff)]


def expire(store: Store) -> int:
    paths = expired(store)
    for path in paths:
        path.unlink(missing_ok=True)
    return len(paths)


def delete_texts_of(project: Project, ledger_files: Iterable[Path]) -> None:
    """Without its record, a text could be neither found nor read."""
    vault = Vault(project.folder)
    for file in ledger_files if vault.folder.is_dir() else ():
        lines = [line for line in split_lines(file.read_bytes())[0] if b'"kept":' in line]
        for message in map(message_of, parse_records(lines)):
            if message and message.ref:
                vault.path_of(message.ref).unlink(missing_ok=True)
