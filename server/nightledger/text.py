"""Bytes as text, for files that people and their editors save."""

import codecs

_WIDE = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def encoding_of(data: bytes) -> str:
    """UTF-8, or the UTF-16 that Windows PowerShell writes, which always has its mark."""
    return _WIDE.get(data[:2], "utf-8")


def decode(data: bytes, errors: str = "strict") -> str:
    return data.decode(encoding_of(data), errors).removeprefix("\ufeff")
