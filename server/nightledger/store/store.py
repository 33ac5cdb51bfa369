"""A worktree's ledger, contents and sessions. It keeps up with a growing ledger at little cost."""

import contextlib
from collections.abc import Iterable

from nightledger.audit.session import SessionAudit
from nightledger.checks.judging.reach import packages_of
from nightledger.errors import NightledgerError
from nightledger.ledger.chain import ChainState
from nightledger.ledger.keys import known_public_keys
from nightledger.ledger.records import Amendment, Gap, Kind, Origin, any_tracked
from nightledger.recorder import remote
from nightledger.recorder.requests import Answer, RecorderCommand
from nightledger.recorder.spool import Spilled, Spool, gap_for
from nightledger.store.queries import LedgerQueries
from nightledger.system.files import signature_of
from nightledger.worktree.contents import Contents
from nightledger.worktree.project import Project
from nightledger.worktree.refs import ref_files
from nightledger.worktree.shelves import Shelves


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
        waiting = (event.session for event in self._spilled if event.session)
        return list(dict.fromkeys((*self.recorded_sessions(), *waiting)))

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
        recorded, waiting = set(self.recorded_sessions()), []
        for name in sessions:
            audit = self._audits.setdefault(name, SessionAudit(name))
            if name in recorded and audit.last_seq < self.last_seq:
                waiting.append((max(audit.last_seq + 1, self.start_of(name)), audit))
        for record in self.records(min(first for first, _ in waiting)) if waiting else ():
            for first, audit in waiting:
                if record.seq >= first:
                    audit.feed(record)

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
