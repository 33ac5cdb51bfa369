"""Open the texts of conversations, and search them."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey

from nightledger.chats.conversations import Conversation
from nightledger.errors import NightledgerError
from nightledger.ledger.chain import ChainReport
from nightledger.ledger.keys import load_keys
from nightledger.recorder.people import require_person
from nightledger.store.messages import Message
from nightledger.store.store import Store
from nightledger.store.text_retention import expire
from nightledger.vault import keys
from nightledger.vault.entries import UnreadableEntryError, Vault

_EXCERPT_MARGIN_CHARS = 60


class TextState(StrEnum):
    KEPT = "kept"
    NOT_KEPT = "not-kept"
    # By the retention settings, or by hand.
    DELETED = "deleted"
    DAMAGED = "damaged"


@dataclass(frozen=True)
class OpenedMessage:
    """`problem` says what is wrong with a damaged entry."""

    message: Message
    state: TextState
    text: str | None = None
    problem: str | None = None


class Transcript(NamedTuple):
    conversation: Conversation
    opened: Sequence[OpenedMessage]


class Match(NamedTuple):
    message: Message
    excerpt: str


def read(
    store: Store, conversations: Iterable[Conversation], ask: keys.AskPassphrase, command: str
) -> list[Transcript]:
    """The key is unlocked once, and only if there is a text to open."""
    require_person(store.project, command)
    expire(store)
    opener = _Opener(Vault(store.project.folder), ask)
    return [Transcript(it, list(map(opener.open, it.messages))) for it in conversations]


def problems_in(transcripts: Iterable[Transcript], chain: ChainReport) -> list[str]:
    damaged = [it.problem for _, opened in transcripts for it in opened if it.problem]
    return [f"The ledger is {chain.state}. See `nightledger verify`."] if chain.damage else damaged


def pattern_for(words: str) -> re.Pattern[str]:
    """Finds the words in any case, with any spacing between them."""
    parts = unicodedata.normalize("NFC", words).split()
    if not parts:
        raise NightledgerError("There is nothing to search for. Give a word or several.")
    return re.compile(r"\s+".join(map(re.escape, parts)), re.IGNORECASE)


def search(transcripts: Iterable[Transcript], pattern: re.Pattern[str]) -> Iterator[Match]:
    """Each message's first match."""
    for opened in (it for transcript in transcripts for it in transcript.opened):
        text = unicodedata.normalize("NFC", opened.text or "")
        if found := pattern.search(text):
            start = max(found.start() - _EXCERPT_MARGIN_CHARS, 0)
            end = found.end() + _EXCERPT_MARGIN_CHARS
            excerpt = " ".join(text[start:end].split())
            yield Match(opened.message, "…" * (start > 0) + excerpt + "…" * (end < len(text)))


class _Opener:
    def __init__(self, vault: Vault, ask: keys.AskPassphrase) -> None:
        self._vault, self._ask, self._keys = vault, ask, load_keys()

    def open(self, message: Message) -> OpenedMessage:
        if message.ref is None:
            return OpenedMessage(message, TextState.NOT_KEPT)
        if not self._vault.has(message.ref):
            return OpenedMessage(message, TextState.DELETED)
        try:
            text = self._vault.open(message.ref, self._private, self._keys)
        except UnreadableEntryError as error:
            return OpenedMessage(message, TextState.DAMAGED, problem=str(error))
        return OpenedMessage(message, TextState.DELETED if text is None else TextState.KEPT, text)

    @functools.cached_property
    def _private(self) -> X25519PrivateKey:
        return keys.unlock(self._ask)
