"""The records that a rollback looks back on, with what it asks of their calls."""

from collections.abc import Mapping, Sequence

from nightledger.audit.writers import Writers
from nightledger.ledger.records import Kind, Record
from nightledger.ledger.sources import Sources
from nightledger.ledger.times import parse_time

_NO_NOTE = Sources()


class Timeline:
    def __init__(self, records: Sequence[Record], notes: Mapping[int, Sources]) -> None:
        self.records = {record.seq: record for record in records}
        self.notes, self.writers = notes, Writers(records)
        self.ends = {r.facts.result.call: r.seq for r in records if r.facts.result}
        self.ends |= {it: r.seq for r in records if r.kind == Kind.GAP for it in r.facts.abandoned}
        self._unsure = {(seq, path) for seq, note in notes.items() for path in note.unsure}

    def note(self, seq: int) -> Sources:
        return self.notes.get(seq, _NO_NOTE)

    def runs_anything(self, call: int) -> bool:
        """Whether the call's text leaves open which files it writes."""
        return self.writers.names(call) is None

    def is_unsure(self, seq: int, path: str) -> bool:
        return (seq, path) in self._unsure

    def preview(self, call: int) -> str:
        start = self.records.get(call)
        return (start and (start.preview or (start.facts.call and start.facts.call.tool))) or ""

    def ran_at(self, call: int, time_ns: int) -> bool:
        """A file's date comes from a clock that may lag by a tick."""
        if call not in self.records or call not in self.ends:
            return False
        first, last = (
            parse_time(self.records[it].ts).timestamp() for it in (call, self.ends[call])
        )
        return first - 0.01 <= time_ns / 1e9 <= last
