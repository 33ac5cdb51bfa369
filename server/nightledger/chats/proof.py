"""Show that a text is one that the ledger has a digest of. It needs no vault."""

from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from nightledger.chats.conversations import chosen, conversations_in
from nightledger.errors import NightledgerError
from nightledger.ledger.chain import ChainReport, ChainState
from nightledger.ledger.keys import load_keys
from nightledger.recorder.client import MAX_PAYLOAD_BYTES
from nightledger.store.messages import Message, messages_in
from nightledger.store.store import Store
from nightledger.text import decode
from nightledger.vault.entries import text_digest


class TextProof(NamedTuple):
    """If not `exact`, only the line ends differ. `redacted`: it is the text as the vault has it."""

    message: Message
    digest: str
    exact: bool
    redacted: bool


@dataclass(frozen=True)
class Proof:
    chain: ChainReport
    evidence: list[TextProof]

    @property
    def holds(self) -> bool:
        return bool(self.evidence) and self.chain.state is ChainState.INTACT


def prove(store: Store, text: str, prefix: str | None, seq: int | None) -> Proof:
    if not text.strip():
        raise NightledgerError("The text is empty. Give it in quotes, with --file, or on stdin.")
    names = {conversation.id for conversation in chosen(conversations_in(store), prefix)}
    messages = [m for m in messages_in(store) if m.chat.id in names and seq in (None, m.seq)]
    if not messages:
        raise NightledgerError(
            f"Record {seq} is no prompt or reply. `nightledger chats show` has their numbers."
        )
    keys = load_keys()
    digests = {text_digest(keys, form): form == text for form in _forms(text)}
    evidence = [
        TextProof(message, digest, digests[digest], digest != message.digest)
        for message in reversed(messages)
        for digest in digests.keys() & {message.digest, message.ref and message.ref.digest}
    ]
    return Proof(store.chain, evidence)


def read_text(stream: BinaryIO, name: str) -> str:
    data = stream.read(MAX_PAYLOAD_BYTES + 1)
    if len(data) > MAX_PAYLOAD_BYTES:
        raise NightledgerError(
            f"{name} is over {MAX_PAYLOAD_BYTES >> 20} MB, which no text can be."
        )
    try:
        text = decode(data)
    except UnicodeDecodeError:
        text = None
    # UTF-16 without its mark passes for UTF-8, with a NUL beside each letter.
    if text is None or "\0" in text[:2]:
        raise NightledgerError(f"{name} is not text in UTF-8. Save it as that, and try again.")
    return text


def _forms(text: str) -> set[str]:
    """Saving or pasting a text changes its line ends, and adds or drops the last one."""
    unix = text.replace("\r\n", "\n").replace("\r", "\n")
    bare = unix.rstrip("\n")
    endings = (unix, unix.removesuffix("\n"), bare, f"{bare}\n")
    return {text, *endings, *(form.replace("\n", "\r\n") for form in endings)}
