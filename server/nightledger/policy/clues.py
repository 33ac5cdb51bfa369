"""The words of which each match of a pattern has one. They compile ten times as fast as it does.

Only `python -m nightledger.policy.packs` runs this.
"""

import re
from collections.abc import Set
from re import _parser  # type: ignore[attr-defined]
from typing import Any

_MAX_WORDS, _TELLING_CHARS = 40, 8


def clue_of(pattern: str) -> str:
    words = "|".join(sorted({re.escape(word[:12]) for word in _words(_parser.parse(pattern))}))
    return f"(?i){words}" if "(?i" in pattern else words


def _words(parts: Any, before: Set[str] = frozenset({""})) -> set[str]:
    """Of the sets of words that would do, the one whose shortest word is longest."""
    runs, others = [{*before}], []
    for kind, value in parts:
        endings = _spellings(kind.name, value)
        if endings and len(runs[-1]) * len(endings) <= _MAX_WORDS:
            runs[-1] = {start + end for start in runs[-1] for end in endings}
            continue
        if kind.name == "BRANCH":
            others.append({word for way in value[1] for word in _words(way, runs[-1])})
        elif kind.name == "SUBPATTERN" or (kind.name.endswith("REPEAT") and value[0]):
            others.append(_words(value[-1]))
        runs.append(endings or {""})
    return max(runs + others, key=lambda it: (min(_TELLING_CHARS, *map(len, it)), -len(it)))


def _spellings(kind: str, value: Any) -> set[str]:
    """All that a part can match, if that is a few plain texts."""
    if kind == "LITERAL":
        return {chr(value)}
    if kind == "IN" and all(item.name == "LITERAL" for item, _ in value):
        return {chr(code) for _, code in value}
    if kind == "BRANCH" and all(item.name == "LITERAL" for way in value[1] for item, _ in way):
        return {"".join(chr(code) for _, code in way) for way in value[1]}
    return set()
