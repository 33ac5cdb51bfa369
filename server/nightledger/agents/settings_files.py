"""Read and write an agent's JSON settings, and leave the user's layout and comments as they are."""

import codecs
import json
import re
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
# What a file with a flat layout must hold beside its hooks.
VERSION = {"version": 1}
# Two marks in white space let `uninstall` give the user's bytes back: a `version` that was added
# to the user's file, and the end of a file that was there though it held nothing.
_ADDED_VERSION, _WAS_THERE = '"version"  : 1', " \n"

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
    except UnicodeDecodeError:
        raise UnreadableHooksError(path, "it is not saved as UTF-8") from None
    except (ValueError, RecursionError):
        raise UnreadableHooksError(path, "it is too large or nested too deeply") from None
    if not isinstance(document, dict):
        raise UnreadableHooksError(path, "it is not a JSON object")
    return document


def edited(path: Path, original: bytes, document: SettingsDocument) -> str:
    """The file's new text. Only the parts that differ are touched."""
    try:
        return with_value(_decoded(original), document)
    except CommentInTheWayError as error:
        raise UnreadableHooksError(path, f'the comments within "{error}" would be lost') from None


def write(path: Path, original: bytes, document: SettingsDocument) -> None:
    """For a document that gains hooks, or keeps them."""
    text, old = edited(path, original, document), parse(original, path, has_comments=True)
    if path.exists() and "version" in document.keys() - old.keys():
        text = _ADDED_VERSION.join(text.rsplit('"version": 1', 1))
    if path.exists() and old in ({}, VERSION) and not was_filled(text):
        text += _WAS_THERE
    _save(path, original, text)


def restore(path: Path, original: bytes, document: SettingsDocument) -> None:
    """For a document that has lost its hooks. A file that was made for them goes."""
    old = _decoded(original)
    if _ADDED_VERSION in old:
        document = {name: value for name, value in document.items() if name != "version"}
    text = edited(path, original, document)
    if document in ({}, VERSION) and not was_filled(old):
        if old.endswith(_WAS_THERE):
            text = re.sub(r"\A\{\s*\}\r?\n", "", text.removesuffix(_WAS_THERE))
        elif without_comments(old) == old and not path.is_symlink():
            return path.unlink()
    return _save(path, original, text)


def _save(path: Path, original: bytes, text: str) -> None:
    mark = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    rewrite(path, mark + text.encode(errors="backslashreplace"))


def _decoded(data: bytes) -> str:
    return data.decode("utf-8-sig")
