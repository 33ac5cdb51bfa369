"""Read and write an agent's JSON settings, and leave the user's layout and comments as they are."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from nightledger.errors import NightledgerError
from nightledger.system.files import read_regular, rewrite

MAX_BYTES = 4 * 2**20
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]++|\\.)*+"?|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.DOTALL)

SettingsDocument = dict[str, Any]


class UnreadableHooksError(NightledgerError):
    def __init__(self, path: Path | str, problem: str) -> None:
        super().__init__(f"{path} was left alone, because {problem}. Fix it, then try again.")


class _Member(NamedTuple):
    """Where a member of the outermost object starts, where its value does, and where both end."""

    name: str
    start: int
    value: int
    end: int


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
        text = _without_comments(_decoded(data)) if has_comments else _decoded(data)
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


def holds_comments(data: bytes) -> bool:
    return _without_comments(_decoded(data)) != _decoded(data)


def edited(path: Path, original: bytes, document: SettingsDocument) -> bytes:
    """The file's new bytes, in the indentation and line ends that it had."""
    text = _decoded(original).replace("\r\n", "\n")
    found = re.search(r'\n([ \t]+)"', text)
    indent = found[1] if found else "  "
    if not holds_comments(original):
        text = json.dumps(document, indent=indent, ensure_ascii=False) + "\n"
    else:
        text += "" if _without_comments(text).strip() else "\n{\n}\n"
        before = parse(original, path, has_comments=True)
        for name in sorted(before.keys() | document.keys()):
            if before.get(name) != document.get(name):
                text = _with_member(path, text, name, document.get(name), indent)
    ending = "\r\n" if b"\r\n" in original else "\n"
    return text.replace("\n", ending).encode(errors="backslashreplace")


def write(path: Path, original: bytes, document: SettingsDocument) -> None:
    rewrite(path, edited(path, original, document))


def _decoded(data: bytes) -> str:
    return data.decode(json.detect_encoding(data))


def _without_comments(text: str) -> str:
    """At the same length, with the same lines."""
    return _STRING_OR_COMMENT.sub(
        lambda found: found[0] if found[0][0] == '"' else re.sub(r"[^\n]", " ", found[0]), text
    )


def _with_member(path: Path, text: str, name: str, value: object, indent: str) -> str:
    """A value of None takes the member out."""
    bare = _without_comments(text)
    members = list(_members(bare))
    member = next((member for member in reversed(members) if member.name == name), None)
    shown = json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", f"\n{indent}")
    if member is None:
        at = bare.index("{") + 1
        return f'{text[:at]}\n{indent}"{name}": {shown}{"," if members else ""}{text[at:]}'
    if text[member.start : member.end] != bare[member.start : member.end]:
        raise UnreadableHooksError(path, f'the comments within "{name}" would be lost')
    if value is not None:
        return text[: member.value] + shown + text[member.end :]
    has_next = member is not members[-1]
    comma = bare.find(",", member.end) if has_next else bare.rfind(",", 0, member.start)
    if len(members) > 1:
        text = text[:comma] + "\0" + text[comma + 1 :]
    head, tail = (part.replace("\0", "") for part in (text[: member.start], text[member.end :]))
    return (head.rstrip() if tail[:1] == "\n" else head) + tail


def _members(bare: str) -> Iterator[_Member]:
    decoder, token = json.JSONDecoder(), re.compile(r"[^\s,:]")
    end = bare.index("{") + 1
    while (key := token.search(bare, end)) and key[0] == '"':
        name, after = decoder.raw_decode(bare, key.start())
        value = token.search(bare, after)
        assert value
        end = decoder.raw_decode(bare, value.start())[1]
        yield _Member(name, key.start(), value.start(), end)
