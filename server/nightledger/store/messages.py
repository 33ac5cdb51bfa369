"""The prompts and replies that a ledger has digests of."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from nightledger.ledger.records import KEPT, Chat, Hit, Kind, Record, Role
from nightledger.ledger.times import parse_time
from nightledger.store.store import Store
from nightledger.vault.entries import Ref


@dataclass(frozen=True)
class Message:
    """`digest` is of the text as it was said. `ref` names its entry, if one was written.

    An `automatic` prompt is one that no person typed.
    """

    seq: int
    time: datetime
    role: Role
    chat: Chat
    digest: str
    ref: Ref | None
    hits: tuple[Hit, ...]
    automatic: bool

    @property
    def redacted(self) -> bool:
        return self.ref is not None and self.ref.digest != self.digest


def messages_in(store: Store) -> Iterable[Message]:
    """Latest first, with every version of each."""
    return filter(None, map(message_of, store.with_texts()))


def message_of(record: Record) -> Message | None:
    role = next((role for role in Role if role in record.digests), None)
    if role is None:
        return None
    chat = record.facts.chat or Chat(
        id=record.session or "",
        agent=record.agent or "",
        label=record.event or "",
        refused=record.kind == Kind.PROMPT_REFUSED,
    )
    return Message(
        seq=record.seq,
        time=parse_time(chat.time or record.ts),
        role=role,
        chat=chat,
        digest=record.digests[role],
        ref=Ref(record.digests[KEPT], chat.label) if KEPT in record.digests else None,
        hits=record.facts.hits,
        automatic=role is Role.PROMPT and (record.facts.synthetic or bool(record.subagent)),
    )
