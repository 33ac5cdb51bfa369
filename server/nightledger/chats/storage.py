"""Whether texts are kept, and where the key to them is."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from nightledger.recorder.people import require_person
from nightledger.system.project_root import find_root
from nightledger.vault import keys
from nightledger.vault.key_file import Storage, read_key
from nightledger.vault.keychain import ATTENDED_SECONDS, UNATTENDED_SECONDS, KeychainError
from nightledger.vault.status import VaultStatus, vault_status
from nightledger.worktree.project import Project


def set_up(passphrase: str | None) -> VaultStatus:
    """Make the first key, if that can be done without asking anyone."""
    if vault_status() == VaultStatus(None):
        with contextlib.suppress(KeychainError):
            keys.create(
                passphrase if passphrase and passphrase.strip() else None, UNATTENDED_SECONDS
            )
    return vault_status()


def choose(
    folder: Path,
    storage: Storage,
    old: keys.AskPassphrase,
    new: Callable[[bool], str],
    *,
    reset: bool = False,
) -> VaultStatus:
    """Make the key or move it. `new` gives the passphrase, and is told if it replaces one."""
    _require_person(folder)
    present = None if reset else read_key()
    private = keys.unlock(old) if present else None
    replacing = present is not None and present.storage is Storage.PASSPHRASE
    passphrase = new(replacing) if storage is Storage.PASSPHRASE else None
    if private:
        keys.move(private, passphrase, ATTENDED_SECONDS)
    else:
        keys.create(passphrase, ATTENDED_SECONDS, reset=reset)
    keys.switch(on=True)
    return vault_status()


def switch(folder: Path, *, on: bool) -> VaultStatus:
    _require_person(folder)
    keys.switch(on=on)
    return vault_status()


def _require_person(folder: Path) -> None:
    if root := find_root(folder):
        require_person(Project.at(root), "chats key")
