"""What was asked for in a change's turn, and what the agent said of the file, from the vault."""

import contextlib
import posixpath
import re
import time

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from nightledger.errors import NightledgerError
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import Role
from nightledger.recorder.people import require_person
from nightledger.store.messages import Message, messages_in
from nightledger.store.store import Store
from nightledger.vault import keys
from nightledger.vault.entries import UnreadableEntryError, Vault
from nightledger.worktree.project import Project

_MAX_CHARS = 300
_KEYCHAIN_SECONDS, _RETRY_SECONDS = 2, 300
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")


class VaultAccess:
    """The vault is open if the keychain gives its key, or once the person gave the passphrase."""

    def __init__(self) -> None:
        self._key: X25519PrivateKey | None = None
        self._next_try = 0.0

    def unlock(self, project: Project, passphrase: str | None = None) -> bool:
        """It never asks, and may take a moment."""

        def given() -> str:
            if passphrase is None:
                raise NightledgerError("The vault is locked.")
            return passphrase

        if not self._key and (passphrase or time.monotonic() >= self._next_try):
            self._next_try = time.monotonic() + _RETRY_SECONDS
            with contextlib.suppress(NightledgerError):
                key = keys.unlock(given, _KEYCHAIN_SECONDS)
                require_person(project, "chats show")
                self._key = key
        return self._key is not None

    def lock(self) -> None:
        self._key, self._next_try = None, 0

    def around(self, store: Store, session: str, seq: int, path: str) -> tuple[str, str]:
        """The prompt before a record, and the first words about a file after it."""
        prompt = None
        replies: list[Message] = []
        for message in (it for it in messages_in(store) if it.chat.id == session):
            if message.seq >= seq and message.role is Role.REPLY:
                replies.insert(0, message)
            elif message.seq < seq and message.role is Role.PROMPT and not message.automatic:
                prompt = message
                break
        name = re.compile(rf"(?<![\w.-]){re.escape(posixpath.basename(path))}(?!\w)")
        texts = (self._text(store, reply) for reply in replies)
        about = (" ".join(filter(name.search, _SENTENCE_END.split(text))) for text in texts)
        asked = self._text(store, prompt) if prompt else ""
        return _shortened(asked), _shortened(next(filter(None, about), ""))

    def _text(self, store: Store, message: Message) -> str:
        vault = Vault(store.project.folder)
        if not (self._key and message.ref and vault.has(message.ref)):
            return ""
        with contextlib.suppress(UnreadableEntryError):
            return vault.open(message.ref, self._key, load_keys()) or ""
        return ""


def _shortened(text: str) -> str:
    line = " ".join(text[: 10 * _MAX_CHARS].split())
    return line if len(line) <= _MAX_CHARS else f"{line[:_MAX_CHARS]}…"
