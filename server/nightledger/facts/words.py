"""Recognise a text that was put into other words, without keeping it."""

import re
import zlib
from itertools import islice

_WORD = re.compile(r"[^\W_]{4,}|\d{2,}")
_MAX_WORDS = 300


def sketch_of(data: bytes) -> tuple[int, ...]:
    """Two bytes for each of the first words, which is too little to tell what a word was."""
    return tuple(sorted({*map(_key, islice(_words(data), _MAX_WORDS))}))


def keys_of(data: bytes) -> set[int]:
    return {*map(_key, _words(data))}


def has_most_of(keys: set[int], sketch: tuple[int, ...]) -> bool:
    return bool(sketch) and 2 * len(keys.intersection(sketch)) > len(sketch)


def _words(data: bytes) -> dict[str, None]:
    return dict.fromkeys(_WORD.findall(data.decode(errors="replace").lower()))


def _key(word: str) -> int:
    return zlib.crc32(word.encode()) & 0xFFFF
