"""Tell a key that a machine made from a name that a person made."""

import re

_KIND_CHANGES = re.compile(r"(?=[a-z][A-Z0-9]|[A-Z][0-9]|[0-9][A-Za-z])")
_WORD = re.compile(r"[A-Z]?[a-z]{4,}|[A-Z]{4,}(?![a-z])")
_UNSPEAKABLE = re.compile(r"(?i)[^aeiouy]{4}|^[a-f]+$|q[^u]|[jvwxz][^aeiouy]")


def looks_random(text: str) -> bool:
    """It often changes between letters, capitals and digits, and little of it can be read aloud."""
    text = text[:200]
    if not re.search(r"\d", text) and len(text) < 24:
        return False
    spoken = sum(len(word) for word in _WORD.findall(text) if not _UNSPEAKABLE.search(word))
    changes = len(_KIND_CHANGES.findall(text))
    return changes >= max(3, len(text) / 8) and spoken < len(text) * 0.35 and len({*text}) > 5
