"""The JSON values in Cursor's databases, any of which may have another shape tomorrow."""

import json

import apsw

from nightledger.agents.payloads import Payload


def as_object(value: object) -> Payload | None:
    try:
        parsed = json.loads(value) if isinstance(value, str | bytes) else None
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def value_of(database: apsw.Connection, table: str, key: str) -> bytes:
    """Empty if there is none. `table` is one of the two that map keys to values."""
    rows = database.execute(f"SELECT CAST(value AS BLOB) FROM {table} WHERE key = ?", (key,))
    return next((value for (value,) in rows.fetchall() if isinstance(value, bytes)), b"")


def tables_of(database: apsw.Connection) -> set[str]:
    return {str(name) for (name,) in database.execute("SELECT name FROM sqlite_master")}
