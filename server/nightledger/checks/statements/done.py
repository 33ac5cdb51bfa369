"""The names of code that a closing message presents as finished."""

import re
from collections.abc import Sequence

from nightledger.checks.statements.sentences import MAX_SENTENCE_CHARS, MessageSentence
from nightledger.checks.statements.wording import pattern

MAX_NAMES = 60

_UNFINISHED = (
    r"\b(?:stub\w*|placeholder|skeleton|scaffold\w*|to-?do|unimplemented|unfinished"
    r"|notimplemented\w*"
    r"|not (?:yet|implemented|done|finished)|for (?:now|later)|left|remain\w*|next steps?"
    r"|still needs?"
    r"|will|should|could)\b|n't|未实现|尚未|占位|待办"
)
_NAME = (
    r"`([A-Za-z_][\w.]{0,60})(?:\([^`]{0,80}\))?`|\b([a-z]+(?:_[a-z\d]+)+"
    r"|[a-z]+(?:[A-Z][a-z\d]+)+)\b"
)
# "I implemented the CSV export" may be `export_csv` or `csvExport`.
_IN_WORDS = (
    r"(?i)\b(?:implemented|added|finished|completed) (?:the |an? )?([a-z]{2,20})"
    r"(?: ([a-z]{2,20}))?\b"
)


def names_called_done(said: Sequence[MessageSentence]) -> list[str]:
    """A name that any sentence calls unfinished is left out."""
    done: dict[str, None] = {}
    unfinished: set[str] = set()
    for sentence in said:
        text = sentence.text[:MAX_SENTENCE_CHARS]
        names = [part for pair in pattern(_NAME).findall(text) for part in "".join(pair).split(".")]
        for words in pattern(_IN_WORDS).findall(text):
            one, two = (word.lower() for word in words)
            pairs = ((one, two), (two, one)) if two and not re.fullmatch(_SMALL, two) else ()
            names += [it for a, b in pairs for it in (f"{a}_{b}", a + b.title())] or [one]
        if pattern(_UNFINISHED).search(f"{sentence.under} {text.lower()}") or sentence.is_question:
            unfinished.update(names)
        elif not sentence.is_code:
            done |= dict.fromkeys(names)
    return [name for name in done if name and name not in unfinished][:MAX_NAMES]


_SMALL = r"and|in|to|for|with|as|of|that|so"
