"""A worktree's ledger, contents and sessions. It keeps up with a growing ledger at little cost."""

import contextlib
import functools
from collections.abc import Iterable
from datetime import datetime

from nightledger.audit.session import SessionAudit
from nightledger.checks.judging.reach import packages_of
from nightledger.errors import NightledgerError
from nightledger.ledger import cache
from nightledger.ledger.chain import ChainState
from nightledger.ledger.keys import known_public_keys
from nightledger.ledger.records import Amendment, Gap, Kind, Origin, Record, any_tracked
from nightledger.recorder import remote
from nightledger.recorder.requests import Answer, RecorderCommand
from nightledger.recorder.spool import Spilled, Spool, gap_for
from nightledger.store.folding import KeptAudits, feed_together
from nightledger.store.queries import LedgerQueries
from nightledger.system.files import signature_of
from nightledger.worktree.contents import Contents
from nightledger.worktree.project import Project
from nightledger.worktree.refs import ref_files
from nightledger.worktree.shelves import Shelves

_AUDITS_PER_PARSE = 10


class Store(LedgerQueries):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.contents = Contents(project.contents)
        # Known once `catch_up` has had an answer.
        self.is_asked_by_person = False
        self.shelves: Shelves | None = None
        self._refs: object = None
        self._spilled: list[Spilled] = []
        self._audits: dict[str, SessionAudit] = {}
        self._packages: dict[str, set[str]] = {}

    def refresh(self, pending: Iterable[Amendment] = ()) -> None:
        """Read what is in the ledger and the spool now. `pending` is about to be recorded."""
        self._spilled, before = Spool(self.project).read()[0], (self._amendments, self.rewrites)
        self._reader.refresh(known_public_keys())
        self._amendments = [*self._reader.amendments(), *pending]
        if (self._amendments, self.rewrites) != before:
            self._audits = {}
        refs = [self.project.root.is_dir(), *map(signature_of, ref_files(self.project))]
        if refs != self._refs and self.project.repository:
            self._refs, self.shelves = refs, Shelves(self.project)

    def catch_up(self) -> Answer | None:
        """Have the recorder look at the worktree first. A damaged ledger is only read."""
        self.refresh()
        answer = None
        if self.chain.state is ChainState.INTACT and self.project.root.is_dir():
            # What keeps the recorder from writing shows in the report, as waiting events.
            with contextlib.suppress(NightledgerError):
                answer = remote.send(self.project, RecorderCommand())
                self.is_asked_by_person = answer.caller is None
            self.refresh()
        return answer

    def close(self) -> None:
        self.contents.close()

    def sessions(self) -> list[str]:
        """Oldest first, with those that are only in the spool so far."""
        return list(dict.fromkeys((*self.recorded_sessions(), *self.spooled_sessions())))

    def spooled_sessions(self) -> list[str]:
        return [event.session for event in self._spilled if event.session]

    def find_session(self, prefix: str | None) -> str:
        """With no prefix: the latest session that changed a file, else the latest."""
        sessions = self.sessions()
        if not sessions:
            raise NightledgerError(
                "No session is on record, or all were pruned. Start your agent here, or "
                "restart it if it ran before `nightledger init`. `nightledger doctor` checks "
                "the hooks."
            )
        if prefix is None:
            waiting = next((e.session for e in reversed(self._spilled) if e.session), None)
            return waiting or self._latest_to_change(sessions) or sessions[-1]
        matching = [prefix] if prefix in sessions else [s for s in sessions if s.startswith(prefix)]
        if len(matching) != 1:
            problem = "Several sessions start" if matching else "No session starts"
            raise NightledgerError(f"{problem} with {prefix!r}. `nightledger sessions` lists them.")
        return matching[0]

    def audit(self, session: str) -> SessionAudit:
        self.fold([session])
        return self._audits[session]

    def fold(self, sessions: Iterable[str]) -> None:
        """Bring the audits up to date. Each needs all records from its start: they share a pass."""
        last, kept = self.last_seq, KeptAudits(self.cache, self._amendments)
        is_sound = self.chain.state is ChainState.INTACT
        waiting, to_keep = [], []
        record_at = functools.cache(self._record_at)
        names = dict.fromkeys(sessions)
        # A record is parsed once, but may go into every audit.
        worth = cache.WORTH_KEEPING / max(len(names) / _AUDITS_PER_PARSE, 1)
        for name in names:
            is_new = name not in self._audits
            audit = self._audits.setdefault(name, SessionAudit(name))
            if audit.last_seq >= last or not self._reader.has_session(name):
                continue
            start = self.start_of(name)
            may_be_kept = is_new and is_sound and last - start >= worth
            found = kept.load(name, start) if may_be_kept else None
            if found and found[1] == record_at(found[1].seq):
                audit = self._audits[name] = found[0]
            waiting.append((first := max(audit.last_seq + 1, start), audit))
            if may_be_kept and last - first >= worth:
                to_keep.append((audit, start))
        if waiting:
            feed_together(waiting, self.records(min(first for first, _ in waiting)))
        if to_keep and (record := self._record_at(last)):
            for audit, start in to_keep:
                kept.save(audit, start, record)

    def reviewed_sessions(self) -> set[str]:
        """Those that a person has marked as reviewed since their last record."""
        reviews = ((it.ts, it.facts.review) for it in self.with_facts("review"))
        return {
            name
            for time, review in reviews
            for name in (review.sessions if review and review.accepted else ())
            if self._reader.has_session(name) and self._reader.last_time_of(name) < time
        }

    def has_no_record_since(self, session: str, time: datetime) -> bool:
        """Told without parsing any. A damaged time may be any."""
        with contextlib.suppress(ValueError, TypeError):
            return datetime.fromisoformat(self._reader.last_time_of(session)) < time
        return False

    def forget(self, session: str) -> None:
        self._audits.pop(session, None)

    def waiting(self, session: str) -> Gap | None:
        """The session's events that are still in the spool."""
        events = [event for event in self._spilled if event.session in (None, session)]
        return gap_for(events, ()) if events else None

    def packages(self, audit: SessionAudit) -> set[str]:
        """The folders that held a package's manifest during the session."""
        snapshot = audit.snapshot or ""
        if snapshot not in self._packages:
            self._packages[snapshot] = set()
            with contextlib.suppress(NightledgerError):
                self._packages[snapshot] = packages_of(self.contents.get_snapshot(snapshot))
        return self._packages[snapshot] | packages_of(audit.attribution.files)

    def _record_at(self, seq: int) -> Record | None:
        return next(self.records(seq), None)

    def _latest_to_change(self, sessions: list[str]) -> str | None:
        """A gap counts as a change, as it may hide one."""
        for record in self.blaming_sessions():
            facts = record.facts
            files = (c for c in facts.changes if any_tracked(c.before, c.after))
            causes = [*(c.cause for c in files), *(guard.cause for guard in facts.guards)]
            named = {name for c in causes if c.origin != Origin.ROLLBACK for name in c.sessions}
            named |= {*facts.gap.sessions} if record.kind == Kind.GAP and facts.gap else set()
            if latest := next((name for name in reversed(sessions) if name in named), None):
                return latest
        return None
