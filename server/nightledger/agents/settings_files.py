"""Read and write an agent's JSON settings, and leave the user's layout and comments as they are."""

import codecs
import json
from pathlib import Path
from typing import Any

from nightledger.agents.json_edits import (
    CommentInTheWayError,
    was_filled,
    with_value,
    without_comments,
)
from nightledger.errors import NightledgerError
from nightledger.system.files import read_regular, rewrite

MAX_BYTES = 4 * 2**20

SettingsDocument = dict[str, Any]


class UnreadableHooksError(NightledgerError):
    def __init__(self, path: Path | str, problem: str) -> None:
        super().__init__(f"{path} was left alone, because {problem}. Fix it, then try again.")


def read(path: Path) -> bytes:
    try:
        return read_regular(path, MAX_BYTES) or b""
    except OSError as error:
        raise UnreadableHooksError(path, f"it cannot be read ({error.strerror})") from None


def read_or_empty(path: Path) -> SettingsDocument:
    try:
        return parse(read(path), path, has_comments=True)
    except UnreadableHooksError:
        return {}


def parse(data: bytes, path: Path | str, *, has_comments: bool) -> SettingsDocument:
    if len(data) > MAX_BYTES:
        raise UnreadableHooksError(path, f"it is over {MAX_BYTES // 2**20} MB")
    try:
        text = without_comments(_decoded(data)) if has_comments else _decoded(data)
        document = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno} is not valid JSON ({error.msg})"
        raise UnreadableHooksError(path, problem) from None
    except (ValueError, RecursionError):
        problem = "it is not JSON in UTF-8, or is nested too deeply"
        raise UnreadableHooksError(path, problem) from None
    if not isinstance(document, dict):
        raise UnreadableHooksError(path, "it is not a JSON object")
    return document


def holds_users_text(original: bytes) -> bool:
    """Whether the file has comments, or brackets that were there before they held any hook."""
    text = _decoded(original)
    return without_comments(text) != text or was_filled(text)


def edited(path: Path, original: bytes, document: SettingsDocument) -> bytes:
    """The file's new bytes. Only the parts that differ are touched."""
    try:
        text = with_value(_decoded(original), document)
    except CommentInTheWayError as error:
        raise UnreadableHooksError(path, f'the comments within "{error}" would be lost') from None
    mark = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    return mark + text.encode(errors="backslashreplace")


def write(path: Path, original: bytes, document: SettingsDocument) -> None:
    rewrite(path, edited(path, original, document))


def _decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data))
