"""The debriefs of all sessions, in all worktrees, within a stretch of time."""

import re
from datetime import UTC, datetime, timedelta

from nightledger.errors import NightledgerError
from nightledger.ledger.times import parse_time
from nightledger.store.store import Store

# The sessions that editors show, and that a review looks for its paths in.
RECENT = timedelta(days=7)

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def parse_age(text: str) -> timedelta:
    match = re.fullmatch(r"(\d{1,4}(?:\.\d+)?) ?([smhdw])", text.strip().lower())
    if match is None:
        raise NightledgerError(f"{text!r} is not a length of time. Write it like 90m, 12h or 7d.")
    return timedelta(**{_UNITS[match[2]]: float(match[1])})


def sessions_since(store: Store, age: timedelta) -> list[str]:
    """The sessions that had an event in that time, oldest first."""
    cutoff, recorded = datetime.now(UTC) - age, set(store.recorded_sessions())

    def is_recent(name: str) -> bool:
        last = None if store.has_no_record_since(name, cutoff) else store.last_event(name)
        return last is not None and parse_time(last.ts) >= cutoff

    return [name for name in store.sessions() if name not in recorded or is_recent(name)]
