"""Conversations as JSON, as documents and as Markdown."""

from collections.abc import Iterable, Sequence

from nightledger.chats.conversations import Conversation
from nightledger.chats.proof import Proof
from nightledger.chats.reading import Match, OpenedMessage, TextState, Transcript
from nightledger.ledger.chain import ChainReport, ChainState
from nightledger.ledger.records import Role
from nightledger.report.as_json import Json, chain_json, dumps, time_json
from nightledger.report.catalogue import date_and_time
from nightledger.report.document import (
    Document,
    Heading,
    Line,
    Paragraph,
    Quote,
    Span,
    Table,
    span,
)
from nightledger.report.markdown import to_markdown
from nightledger.store.messages import Message
from nightledger.vault.entries import Vault
from nightledger.vault.status import VaultStatus

EXPORT_VERSION = 1

_ABSENCES = {
    TextState.NOT_KEPT: "The text was not kept.",
    TextState.DELETED: "The text has expired or was deleted.",
}
_SHORTEST_ID_CHARS = 8


def list_json(conversations: Iterable[Conversation], vault: Vault, keeping: VaultStatus) -> Json:
    listed = [_conversation_json(it) | {"texts": _texts(it, vault)} for it in conversations]
    return {"conversations": listed, "vault": keeping.as_json()}


def list_document(
    conversations: Sequence[Conversation], vault: Vault, keeping: VaultStatus
) -> Document:
    short = _short_ids(it.id for it in conversations)
    rows = [
        (
            short[it.id],
            date_and_time(it.messages[0].time),
            it.agent + " (imported)" * it.messages[0].chat.imported,
            _count(it, Role.PROMPT),
            _count(it, Role.REPLY),
            _texts(it, vault),
            _hits(it),
        )
        for it in conversations
    ]
    header = ("Conversation", "Started", "Agent", "Prompts", "Replies", "Texts kept", "Rule hits")
    blocks: Document = [
        Table([[span(cell) for cell in row] for row in rows], header)
        if rows
        else Paragraph(span("No conversation has been recorded here yet."))
    ]
    if not keeping.keeps_text:
        blocks.append(Paragraph(span(f"Vault: {keeping.summary}", "warning")))
    return blocks


def transcript_json(transcript: Transcript) -> Json:
    messages = [
        _message_json(it.message) | {"state": it.state, "text": it.text, "problem": it.problem}
        for it in transcript.opened
    ]
    return _conversation_json(transcript.conversation) | {"messages": messages}


def transcripts_document(transcripts: Iterable[Transcript], chain: ChainReport) -> Document:
    blocks = _chain_warning(chain)
    for conversation, opened in transcripts:
        blocks.append(Heading(f"Conversation {conversation.id} with {conversation.agent}"))
        for each in opened:
            blocks += [Paragraph(_title(each.message)), _body(each)]
    return blocks


def export_markdown(transcripts: Iterable[Transcript], chain: ChainReport) -> str:
    return to_markdown(transcripts_document(transcripts, chain), "Nightledger conversations")


def export_json(transcripts: Iterable[Transcript], chain: ChainReport) -> str:
    conversations = list(map(transcript_json, transcripts))
    return dumps({"v": EXPORT_VERSION, **chain_field(chain), "conversations": conversations}) + "\n"


def chain_field(chain: ChainReport) -> Json:
    return {"chain": chain_json(chain)}


def matches_json(matches: Iterable[Match]) -> Json:
    return {"matches": [_message_json(m) | {"excerpt": excerpt} for m, excerpt in matches]}


def matches_document(matches: Sequence[Match], transcripts: Sequence[Transcript]) -> Document:
    short = _short_ids(transcript.conversation.id for transcript in transcripts)
    rows = [
        [
            span(cell)
            for cell in (short[m.chat.id], f"#{m.seq}", date_and_time(m.time), m.role, text)
        ]
        for m, text in matches
    ]
    blocks: Document = [Table(rows) if rows else Paragraph(span("Nothing matches."))]
    if absent := sum(it.text is None for _, opened in transcripts for it in opened):
        blocks.append(Paragraph(span(f"Messages with no text to search: {absent}.", "dim")))
    return blocks


def proof_json(proof: Proof) -> Json:
    matches = [
        _message_json(it.message)
        | {"digest": it.digest, "exact": it.exact, "redacted": it.redacted}
        for it in proof.evidence
    ]
    return {"proven": proof.holds, **chain_field(proof.chain), "matches": matches}


def proof_document(proof: Proof) -> Document:
    blocks = _chain_warning(proof.chain)
    for message, digest, exact, redacted in proof.evidence:
        form = " as the vault keeps it, redacted" * redacted + ", apart from line ends" * (
            not exact
        )
        said = (
            f" the {message.role} in record #{message.seq}{form}: conversation {message.chat.id}, "
            f"{date_and_time(message.time)}, digest {digest}."
        )
        blocks.append(Paragraph([Span("Matches", "good" if proof.holds else ""), Span(said)]))
    if not proof.evidence:
        said = " in the ledger. It must be a whole prompt or reply, letter for letter."
        blocks.append(Paragraph([Span("The text matches no digest", "error"), Span(said)]))
    return blocks


def _conversation_json(conversation: Conversation) -> Json:
    first, last = conversation.messages[0], conversation.messages[-1]
    return {
        "session": conversation.id,
        "agent": conversation.agent,
        "imported": first.chat.imported,
        "started": time_json(first.time),
        "last_seen": time_json(last.time),
        "prompts": _count(conversation, Role.PROMPT),
        "replies": _count(conversation, Role.REPLY),
        "hits": _hits(conversation),
    }


def _message_json(message: Message) -> Json:
    return {
        "session": message.chat.id,
        "seq": message.seq,
        "time": time_json(message.time),
        "role": message.role,
        "digest": message.digest,
        "refused": message.chat.refused,
        "automatic": message.automatic,
        "redacted": message.redacted,
        "rules": [hit.rule for hit in message.hits],
    }


def _title(message: Message) -> Line:
    notes = {
        "not typed by a person": message.automatic,
        "refused": message.chat.refused,
        "redacted": message.redacted,
        **{f"hit the rule {hit.rule}": True for hit in message.hits},
    }
    return [
        Span(message.role.capitalize(), "strong"),
        Span(f" {date_and_time(message.time)}, record {message.seq}", "dim"),
        *(Span(f", {note}", "warning") for note, applies in notes.items() if applies),
    ]


def _body(opened: OpenedMessage) -> Quote | Paragraph:
    if opened.text is not None:
        return Quote(opened.text)
    if opened.problem:
        return Paragraph(span(opened.problem, "error"))
    return Paragraph(span(_ABSENCES[opened.state], "dim"))


def _chain_warning(chain: ChainReport) -> Document:
    said = f"The ledger is {chain.state}, so it vouches for none of this. See `nightledger verify`."
    return [] if chain.state is ChainState.INTACT else [Paragraph(span(said, "error"))]


def _count(conversation: Conversation, role: Role) -> int:
    return sum(message.role is role for message in conversation.messages)


def _hits(conversation: Conversation) -> int:
    return sum(len(message.hits) for message in conversation.messages)


def _texts(conversation: Conversation, vault: Vault) -> int:
    return sum(vault.has(message.ref) for message in conversation.messages if message.ref)


def _short_ids(names: Iterable[str]) -> dict[str, str]:
    ids, length = set(names), _SHORTEST_ID_CHARS
    while len({name[:length] for name in ids}) < len(ids):
        length += 1
    return {name: name[:length] for name in ids}
