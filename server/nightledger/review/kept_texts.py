"""What was asked and answered, from the vault, where that opens without a question."""

import contextlib
import functools

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from nightledger.audit.run_course import KeptText
from nightledger.errors import NightledgerError
from nightledger.ledger.keys import load_keys
from nightledger.review.debrief import Debrief
from nightledger.store.store import Store
from nightledger.store.text_retention import expire
from nightledger.store.worktrees import project_at
from nightledger.vault import keys
from nightledger.vault.entries import Ref, Vault
from nightledger.vault.key_file import Storage
from nightledger.vault.keychain import UNATTENDED_SECONDS
from nightledger.vault.status import vault_status


class KeptTexts:
    """It stays shut for an agent's call, and where the recorder could not tell who is asking."""

    def __init__(self, store: Store, passphrase: str | None = None) -> None:
        self._store, self._passphrase = store, passphrase

    def __call__(self, debrief: Debrief, text: KeptText) -> str | None:
        project = self._store.project
        with contextlib.suppress(NightledgerError, OSError):
            if private := self._private:
                where = project_at(project, debrief.worktree) if debrief.worktree else project
                return Vault(where.folder).open(Ref(*text), private, load_keys())
        return None

    @functools.cached_property
    def _private(self) -> X25519PrivateKey | None:
        is_open = self._passphrase or vault_status().storage is Storage.KEYCHAIN
        with contextlib.suppress(NightledgerError):
            if is_open and self._store.is_asked_by_person:
                expire(self._store)
                return keys.unlock(lambda: self._passphrase or "", UNATTENDED_SECONDS)
        return None
