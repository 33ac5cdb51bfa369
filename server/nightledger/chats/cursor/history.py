"""Read a project's conversations from Cursor's database."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import apsw

from nightledger.agents.payloads import Payload, text
from nightledger.chats.cursor.places import OLD_CHATS, Places
from nightledger.chats.cursor.values import as_object, tables_of, value_of
from nightledger.errors import NightledgerError
from nightledger.ledger.records import Role
from nightledger.system.folders import editor_folder
from nightledger.system.foreign_sqlite import read_database

_TABLE, _CONVERSATION = "cursorDiskKV", "composerData:"
_ROLES = {1: Role.PROMPT, 2: Role.REPLY}
# A step of the agent's that has one of these needs no text.
_WORDLESS = frozenset({"toolFormerData", "thinking", "capabilityType"})
_WITHIN = f"FROM {_TABLE} WHERE key >= ?1 || ':' AND key < ?1 || ';'"


class Bubble(NamedTuple):
    """Cursor's name for a message."""

    id: str
    role: Role
    text: str
    time: datetime | None


@dataclass
class CursorHistory:
    """`stamps` change with their conversations. `unplaced` counts those that name no project."""

    conversations: dict[str, list[Bubble]] = field(default_factory=dict)
    stamps: dict[str, object] = field(default_factory=dict)
    unplaced: int = 0
    problems: list[str] = field(default_factory=list)


class _UnknownLayoutError(Exception):
    pass


def default_database() -> Path:
    return editor_folder("Cursor") / "User" / "globalStorage" / "state.vscdb"


def read_history(
    path: Path, root: Path, seen: Mapping[str, object], *, unplaced: bool
) -> CursorHistory:
    """Conversations whose stamp is as in `seen` are not read."""
    if not path.is_file():
        raise NightledgerError(
            f"Cursor's history is not at {path}. If it is elsewhere, name it with "
            "`nightledger chats import cursor --db FILE`."
        )
    places = Places(path.resolve(), root)
    history = read_database(path, lambda database: _read(database, places, seen, unplaced))
    unknown = (
        f"{path} has a layout that this version does not know: {p}." for p in history.problems
    )
    history.problems = [*places.problems, *unknown]
    return history


def _read(
    database: apsw.Connection, places: Places, seen: Mapping[str, object], unplaced: bool
) -> CursorHistory:
    history = CursorHistory()
    if _TABLE not in tables_of(database):
        return CursorHistory(problems=[f"it has no table {_TABLE}"])
    places.read_index(database)
    keys = database.execute(f"SELECT key {_WITHIN}", (_CONVERSATION[:-1],)).fetchall()
    if not keys and database.execute(f"SELECT 1 FROM {_TABLE} LIMIT 1").fetchall():
        return CursorHistory(problems=[f"it has no key that starts with {_CONVERSATION}"])
    for name in (str(key).removeprefix(_CONVERSATION) for (key,) in keys):
        if places.here.get(name) is False:
            continue
        history.stamps[name] = (_stamp(database, name), places.here.get(name))
        if seen.get(name) == history.stamps[name]:
            continue
        if not (value := value_of(database, _TABLE, _CONVERSATION + name)):
            continue
        data = as_object(value)
        is_here = places.here.get(name) or places.judge(data or {})
        if is_here is None and not (unplaced or not places.knows_any):
            history.unplaced += 1
        elif is_here is not False:
            try:
                history.conversations[name] = list(_bubbles(database, name, data))
            except _UnknownLayoutError as error:
                history.problems.append(f"the conversation {name} {error}")
    unread = places.unread & {OLD_CHATS} if keys else places.unread
    if unread and not any(map(places.here.get, history.stamps)):
        history.problems.append(f"this project's prompts are only under {min(unread)}")
    return history


def _stamp(database: apsw.Connection, name: str) -> object:
    """It reads no value. Writing a key again gives its row a new number."""
    measures = "SELECT count(*), max(rowid), sum(octet_length(value))"
    return database.execute(
        f"{measures} {_WITHIN} UNION ALL {measures} FROM {_TABLE} WHERE key = ?2",
        (f"bubbleId:{name}", _CONVERSATION + name),
    ).fetchall()


def _bubbles(database: apsw.Connection, name: str, data: Payload | None) -> Iterator[Bubble]:
    if data is None:
        raise _UnknownLayoutError("is no JSON object")
    time = _time(data.get("createdAt"))
    for number, bubble in enumerate(_stored_bubbles(database, name, data)):
        kind, said = bubble.get("type"), bubble.get("text")
        if not isinstance(kind, int) or kind not in _ROLES:
            raise _UnknownLayoutError("has a message that is of neither type 1 nor type 2")
        if not isinstance(said, str) and not _WORDLESS & bubble.keys():
            raise _UnknownLayoutError("has a message without `text`")
        # Many have no time of their own, and the order of the list is what counts.
        time = max(filter(None, (time, _time(bubble.get("createdAt")))), default=None)
        if isinstance(said, str) and said.strip():
            yield Bubble(text(bubble, "bubbleId") or str(number), _ROLES[kind], said, time)


def _stored_bubbles(database: apsw.Connection, name: str, data: Payload) -> Iterator[Payload]:
    headers, inline = data.get("fullConversationHeadersOnly"), data.get("conversation")
    listed = headers or inline or []
    is_known = isinstance(listed, list) and (headers, inline) != (None, None)
    if not is_known or not all(isinstance(item, dict) for item in listed):
        raise _UnknownLayoutError("has no list of messages")
    if not headers:
        yield from listed
        return
    found = False
    for header in listed:
        # Cursor lists a message before it has saved it.
        if value := value_of(database, _TABLE, f"bubbleId:{name}:{header.get('bubbleId')}"):
            found = True
            yield header | (as_object(value) or {})
    if len(listed) > 2 and not found:
        raise _UnknownLayoutError("lists messages that are not there")


def _time(value: object) -> datetime | None:
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000, UTC)
        if isinstance(value, str):
            return datetime.fromisoformat(value).astimezone(UTC)
    return None
