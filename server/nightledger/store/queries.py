"""Named questions about one worktree's ledger. The fast search of raw lines stays behind them."""

import json
from collections.abc import Collection, Iterable, Iterator
from datetime import date

from nightledger.audit.amendments import as_amended
from nightledger.ledger.cache import Cache
from nightledger.ledger.chain import ChainReport
from nightledger.ledger.reader import Reader
from nightledger.ledger.records import Amendment, Facts, Kind, Pin, Record, Role
from nightledger.policy.settings import Settings
from nightledger.worktree.project import Project

# Beyond this many calls, one pass over all of them is quicker than a search for each.
_MAX_SEARCHED = 20


class LedgerQueries:
    """Every record comes with its causes as last amended. A search parses only what it finds."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.cache = Cache(project.folder)
        self._reader = Reader(project.root, project.ledger, self.cache)
        self._amendments: list[Amendment] = []

    @property
    def chain(self) -> ChainReport:
        return self._reader.chain

    @property
    def last_seq(self) -> int:
        return self._reader.last_seq

    @property
    def rewrites(self) -> int:
        """How often the ledger has changed in any way but growing."""
        return self._reader.rewrites

    def recorded_sessions(self) -> list[str]:
        """Oldest first."""
        return self._reader.sessions()

    def start_of(self, session: str) -> int:
        """The first record of the first ledger file that has the session."""
        return self._reader.start_of(session)

    def start_of_file_with(self, seq: int) -> int:
        return self._reader.start_of_file_with(seq)

    def records(self, first: int = 0) -> Iterator[Record]:
        """Oldest first, from the number `first` on."""
        return as_amended(self._reader.records(first), self._amendments)

    def session_records(self, session: str) -> Iterator[Record]:
        """The session's own, and those of no session from its start to the next one's file."""
        if session not in self.recorded_sessions():
            return
        within = False
        for record in self.records(self.start_of(session)):
            within = record.session == session or (within and record.kind != Kind.OPEN)
            if within and record.session in (None, session):
                yield record

    def last_event(self, session: str) -> Record | None:
        """The latest that the session's agent really sent."""
        own = self._reader.of_session(session)
        return next((record for record in own if record.agent and not record.facts.synthetic), None)

    def with_facts(self, *names: str, kinds: Collection[Kind] = ()) -> Iterator[Record]:
        """Latest first: the records that have one of these fields of `Facts`, or these kinds."""
        assert Facts.model_fields.keys() >= {*names}
        markers = (*(f'"{name}":' for name in names), *(f'"kind":"{kind}"' for kind in kinds))
        return (
            record
            for record in self._search(markers)
            if record.kind in kinds or any(getattr(record.facts, name) for name in names)
        )

    def with_texts(self) -> Iterator[Record]:
        """Latest first: those that may have the digest of a prompt or a reply."""
        return self._search(f'"{role}":"' for role in Role)

    def blaming_sessions(self) -> Iterator[Record]:
        """Latest first: those that may charge a session with a change or a gap."""
        return self._search(['"sessions":'])

    def changing(self, paths: Collection[str]) -> Iterator[Record]:
        """Latest first."""
        found = self._search(map(json.dumps, paths))
        return (it for it in found if any(change.path in paths for change in it.facts.changes))

    def dated(self, days: Iterable[date]) -> Iterator[Record]:
        """Latest first. The days are those of UTC."""
        return self._search(f'"ts":"{day}T' for day in days)

    def call_starts(self, seqs: Collection[int]) -> Iterator[Record]:
        many = len(seqs) > _MAX_SEARCHED
        markers = ['"kind":"call_start"'] if many else [f'"seq":{seq},' for seq in seqs]
        return (record for record in self._search(markers) if record.seq in seqs)

    def last_pin(self) -> Pin | None:
        return next((record.facts.pin for record in self.with_facts("pin")), None)

    def pin_in_force(self) -> Pin:
        """Before anything is recorded, the files on disk count."""
        from nightledger.recorder.rule_files import RuleFiles

        return self.last_pin() or RuleFiles(self.project).on_disk()

    def settings(self) -> Settings:
        """Those in force, which an agent's edit of the file does not change."""
        pin = self.last_pin()
        return Settings.from_pin(pin.settings if pin else {})

    def _search(self, markers: Iterable[str]) -> Iterator[Record]:
        wanted = [marker.encode() for marker in markers]
        return as_amended(self._reader.search(*wanted) if wanted else (), self._amendments)
