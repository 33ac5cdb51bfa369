"""Which calls could have written a path, where several things were at work at once."""

from collections.abc import Iterable, Iterator

from nightledger.facts.paths import is_within
from nightledger.ledger.records import UNCLAIMED, Amendment, Cause, Origin, Record

_OWN_OUTPUT = Cause(origin=Origin.GENERATED)


class Writers:
    """A call that is not among the records may have written anything."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._writes: dict[int, tuple[str, ...] | None] = {}
        self._sessions: dict[int, str | None] = {}
        for record in records:
            facts = record.facts
            if facts.call:
                self._writes[record.seq] = facts.call.writes
                self._sessions[record.seq] = record.session
            # A command that runs tests announces no writes, but the tests may make any.
            if facts.result and facts.tests:
                self._writes[facts.result.call] = None

    def names(self, call: int) -> tuple[str, ...] | None:
        """All that the call can write. None means anything."""
        return self._writes.get(call)

    def able(self, cause: Cause, path: str) -> list[int]:
        """The cause's calls that could have written the path, or made a folder on the way to it."""
        return [
            call
            for call in cause.calls
            if (writes := self._writes.get(call)) is None
            or any(is_within(path, name) or is_within(name, path) for name in writes)
        ]

    def sessions(self, cause: Cause, path: str) -> tuple[str, ...]:
        """The cause's sessions, without those whose calls could not have written the path."""
        able = {self._sessions.get(call) for call in self.able(cause, path)}
        if not able or None in able:
            return cause.sessions
        return tuple(session for session in cause.sessions if session in able)


def as_own_output(records: Iterable[Record], writers: Writers) -> Iterator[Amendment]:
    """Take over the unclaimed changes in records made while Nightledger itself ran a command.

    What one of an agent's calls or jobs could have written stays theirs.
    """
    for record in records:
        facts = record.facts
        caused = [(guard.path, guard.cause) for guard in facts.guards]
        for change in facts.changes:
            causes = (change.cause, *(hunk.cause for hunk in change.hunks if hunk.cause))
            caused += [(change.path, cause) for cause in causes]
        for path, cause in dict.fromkeys(caused):
            if cause.origin in UNCLAIMED and not writers.able(cause, path):
                yield Amendment(seq=record.seq, was=cause, now=_OWN_OUTPUT, path=path)
