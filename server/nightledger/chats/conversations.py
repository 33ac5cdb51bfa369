"""The conversations in a ledger. None of this needs the vault's key."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nightledger.errors import NightledgerError
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import Role
from nightledger.store.messages import Message, messages_in
from nightledger.store.store import Store
from nightledger.vault.entries import text_digest


@dataclass(frozen=True)
class Conversation:
    """A session's conversation has the session's id."""

    id: str
    messages: Sequence[Message]

    @property
    def agent(self) -> str:
        return self.messages[0].chat.agent


def conversations_in(store: Store) -> list[Conversation]:
    """The one with the latest message comes last."""
    nothing = text_digest(load_keys(), "")
    latest_first = (message for message in messages_in(store) if message.digest != nothing)
    return group(reversed(list(latest_first)))


def group(messages: Iterable[Message]) -> list[Conversation]:
    """A reply that was imported half-written gives way to its later version."""
    found: dict[str, dict[object, Message]] = {}
    for message in messages:
        chat = message.chat
        version = None if chat.imported and message.role is Role.REPLY else message.digest
        found.setdefault(chat.id, {})[chat.label or message.seq, message.role, version] = message
    conversations = (
        Conversation(name, sorted(versions.values(), key=lambda message: message.time))
        for name, versions in found.items()
    )
    return sorted(conversations, key=lambda it: it.messages[-1].time)


def find(conversations: Sequence[Conversation], prefix: str | None) -> Conversation:
    """With no prefix, the latest."""
    if not conversations:
        raise NightledgerError(
            "No conversation is on record, or all were pruned. "
            "`nightledger doctor` checks the hooks."
        )
    if prefix is None:
        return conversations[-1]
    matching = [it for it in conversations if it.id == prefix] or [
        it for it in conversations if it.id.startswith(prefix)
    ]
    if len(matching) != 1:
        problem = "Several conversations start" if matching else "No conversation starts"
        raise NightledgerError(f"{problem} with {prefix!r}. `nightledger chats list` lists them.")
    return matching[0]


def chosen(conversations: Sequence[Conversation], prefix: str | None) -> Sequence[Conversation]:
    """With no prefix, all of them."""
    one = find(conversations, prefix)
    return conversations if prefix is None else [one]
