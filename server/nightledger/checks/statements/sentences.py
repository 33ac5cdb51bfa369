"""A message as sentences, each with what it stands under. Every reader of messages starts here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

MAX_MESSAGE_CHARS = 40_000
MAX_SENTENCE_CHARS = 600

_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) +|(?<=[。！？])")
_LIST_MARK = re.compile(r"(?:[-*+•]|\d{1,3}[.)]) +")
_WRAPPED = re.compile(r"(?<=[\w,]) ?\r?\n[ \t]{0,8}(?=[a-z][a-z'-]*[.,;:]?(?:\s|$))")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\((?:[^()\s]|\(\w{1,40}\)){1,400}\)")
# Its text may be a mere number, where its address says what it is.
_LINK_TO_REQUEST = re.compile(
    r"\[[\w./-]{0,80}#\d[^\[\]]{0,200}\]\((https://[^()\s]{1,200}/pull/\d+)\)"
)
_SECTION = re.compile(r"#+ |\*\*[^*.]{1,40}\*\*:?$")
_ONLY_CODE = re.compile(r"`[^`]+`\W*$")


@dataclass(frozen=True)
class MessageSentence:
    """`text` is as it was written, secrets and all.

    `section` is the heading above it, and `lead_in` the line that introduces the list, table or
    block of code that it is in, both in lower case. `opens` marks the first sentence of a line.
    """

    text: str
    previous: str = ""
    section: str = ""
    lead_in: str = ""
    opens: bool = True
    is_item: bool = False
    is_code: bool = False
    is_heading: bool = False

    @property
    def under(self) -> str:
        return self.lead_in or self.section

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("*").endswith(("?", "？"))


def plain_text(text: str) -> str:
    """Without links and emphasis. Code keeps its backticks."""
    text = (
        _LINK.sub(r"\1", _LINK_TO_REQUEST.sub(r"\1", text))
        .replace("**", "")
        .replace("’", "'")
        .replace("\ufe0f", "")
    )
    return " ".join(text.split())


def lower_case(text: str) -> str:
    """Of the same length, so that a place in one is that place in the other."""
    lowered = text.lower()
    return lowered if len(lowered) == len(text) else "".join(it.lower()[0] for it in text)


@lru_cache(maxsize=1)
def sentences(message: str) -> tuple[MessageSentence, ...]:
    """Quotations are left out, and so is the middle of a very long message."""
    if len(message) > MAX_MESSAGE_CHARS:
        half = MAX_MESSAGE_CHARS // 2
        # Whole lines only, as the cut may take a "not" away.
        start, end = message[:half].rpartition("\n")[0], message[-half:].partition("\n")[2]
        message = f"{start or message[:half]}\n{end or message[-half:]}"
    return tuple(_split(message.replace("\u00a0", " ")))


def _split(message: str) -> Iterator[MessageSentence]:
    section = lead_in = previous = ""
    fenced = False
    for raw in (
        _WRAPPED.sub(" ", message).splitlines() if "```" not in message else message.splitlines()
    ):
        line = raw.strip()
        if line.startswith(("```", "~~~")):
            fenced = not fenced
            continue
        if not line or line.startswith(">"):
            continue
        mark = _LIST_MARK.match(line)
        is_item = bool(mark or fenced or line.startswith("|") or _ONLY_CODE.match(line))
        label = line[-200:].lower().strip("#* ")
        is_heading = not is_item and _SECTION.match(line) is not None
        if is_heading:
            section, lead_in = label, ""
        follows = is_item or (line.startswith("`") and lead_in.endswith(":"))
        parts = [line] if fenced else _END.split(line[mark.end() if mark else 0 :])
        for at, text in enumerate(filter(None, parts)):
            under = lead_in if follows else ""
            yield MessageSentence(
                text, previous, section, under, not at, follows, fenced, is_heading
            )
            previous = text[-MAX_SENTENCE_CHARS:]
        if line.startswith("|") and not lead_in.startswith("|") and "| file" in label:
            lead_in = label
        elif not is_item:
            introduces = label.endswith((":", "：")) or len(line) < 25
            lead_in = parts[-1][-200:].lower().strip("#* ") if introduces and parts else ""
