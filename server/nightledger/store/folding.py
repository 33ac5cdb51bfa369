"""Bring the audits of many sessions up to date in one pass, going on from the cache if it fits.

Only the fold is kept, which depends on nothing but the records. Inspections always run afresh.
"""

from collections.abc import Iterable, Sequence

from nightledger.audit.session import SessionAudit
from nightledger.ledger.cache import Cache
from nightledger.ledger.records import Amendment, Record

# Facts that tell only how their own session is getting on. Any other may concern every session.
_OWN_AFFAIRS = frozenset(
    {"call", "result", "process", "task", "synthetic", "route", "checkpoint", "assertions"}
)


def feed_together(audits: Iterable[tuple[int, SessionAudit]], records: Iterable[Record]) -> None:
    """Each audit comes with the first record that it needs, and `records` start at the least.

    One whose session is over is spared the later sessions' own affairs, which are most records.
    """
    waiting = sorted(audits, key=lambda pair: -pair[0])
    begun: dict[str, SessionAudit] = {}
    listening: dict[str, SessionAudit] = {}
    seq = -1
    for record in records:
        seq = record.seq
        while waiting and waiting[-1][0] <= seq:
            audit = waiting.pop()[1]
            begun[audit.session] = listening[audit.session] = audit
        if record.session in begun:
            listening[record.session] = begun[record.session]
        is_own_affair = record.session and record.facts.model_fields_set <= _OWN_AFFAIRS
        for audit in [*(listening if is_own_affair else begun).values()]:
            audit.feed(record)
            if audit.started and not audit.is_open:
                listening.pop(audit.session, None)
    for audit in begun.values():
        audit.last_seq = max(audit.last_seq, seq)


class KeptAudits:
    """An entry has the last record that went in. Its `prev` stands for all the earlier ones."""

    def __init__(self, cache: Cache, amendments: Sequence[Amendment]) -> None:
        self._cache, self._amendments = cache, amendments

    def load(self, session: str, first: int) -> tuple[SessionAudit, Record] | None:
        """The audit holds only if the ledger still has that record."""
        if entry := self._cache.load(f"audit {session}"):
            audit, last, basis = entry
            return (audit, last) if basis == self._basis(first, last) else None
        return None

    def save(self, audit: SessionAudit, first: int, last: Record) -> None:
        self._cache.save(f"audit {audit.session}", (audit, last, self._basis(first, last)))

    def _basis(self, first: int, last: Record) -> object:
        return first, [it for it in self._amendments if first <= it.seq <= last.seq]
