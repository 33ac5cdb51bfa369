"""What an editor shows of a project, kept up to date with a growing ledger."""

from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

from nightledger.agents.registry import HOOKED
from nightledger.audit.changes import FileChange
from nightledger.audit.findings import Code, Finding, ProjectFindings, in_report_order
from nightledger.audit.own_runs import OwnRuns
from nightledger.audit.record_findings import chain_findings
from nightledger.audit.session import SessionAudit
from nightledger.ledger.chain import ChainReport, ChainState
from nightledger.ledger.keys import has_usable_key
from nightledger.ledger.records import Record
from nightledger.names import BASELINE_FILE
from nightledger.recorder.installed_hooks import agents_in_use
from nightledger.review.branch_receipt import ReceiptReader
from nightledger.review.debrief import Debrief, debrief_of
from nightledger.review.increments import paths_touched, updated_changes
from nightledger.store.period import RECENT, sessions_since
from nightledger.store.store import Store
from nightledger.system.files import signature_of
from nightledger.worktree.project import Project


@dataclass(frozen=True)
class Picture:
    """A project at one moment. `debriefs` has the last week's sessions, newest first.

    `agents` says for each agent whether its hooks are installed. `times` has the time of each
    record that changed a file.
    """

    chain: ChainReport = field(default_factory=lambda: ChainReport(ChainState.UNKNOWN, 0))
    recording: bool = False
    agents: dict[str, bool] = field(default_factory=lambda: dict.fromkeys(HOOKED, False))
    debriefs: tuple[Debrief, ...] = ()
    default: str | None = None
    times: Mapping[int, datetime] = field(default_factory=dict)
    of_receipt: tuple[Finding, ...] = ()
    standing: ProjectFindings = field(default_factory=ProjectFindings)

    @cached_property
    def shown(self) -> tuple[Debrief, ...]:
        return tuple(d for d in self.debriefs if not d.reviewed or d.session == self.default)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Each once, though several sessions may share one."""
        found = (*chain_findings(self.chain), *(f for d in self.shown for f in d.findings))
        found += self.of_receipt + self.standing.findings
        return in_report_order(
            {
                (f.code, f.key, f.path or f.params.get("path"), f.lines, f.seq): f
                for f in reversed(found)
                if not (f.code is Code.NOT_COVERED and f.seq is None)
            }.values()
        )

    def changes_at(self, path: str) -> list[tuple[Debrief, FileChange]]:
        """What each shown session did to a file, newest first."""
        return self._changes.get(path, [])

    @cached_property
    def _changes(self) -> dict[str, list[tuple[Debrief, FileChange]]]:
        by_path: dict[str, list[tuple[Debrief, FileChange]]] = {}
        for debrief in self.shown:
            for change in debrief.changes:
                by_path.setdefault(change.path, []).append((debrief, change))
        return by_path


class LiveStore(Store):
    """Audits a week of sessions at the cost of little more than the one that is running."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._recent: set[str] = set()
        self._debriefs: dict[str, Debrief] = {}
        # For each debrief that is a little out of date, the paths that have changed since.
        self._touched: dict[str, set[str]] = {}
        self._basis: object = None
        self._next_seq = 0
        self._receipts = ReceiptReader(project)

    def picture(self) -> Picture:
        """This only reads: it asks nothing of the recorder."""
        self.refresh()
        self._take_news()
        sessions = self.sessions()
        default = self.find_session(None) if sessions else None
        names = [name for name in reversed(sessions) if name in self._recent or name == default]
        stale = [name for name in names if name in self._touched or name not in self._debriefs]
        self._feed_together(stale)
        self._debriefs |= {name: self._renewed(name) for name in stale}
        cutoff = datetime.now(UTC) - RECENT
        debriefs = tuple(
            replace(debrief, chain=self.chain)
            for debrief in (self._debriefs[name] for name in names)
            if debrief.session == default or (debrief.last_seen or cutoff) >= cutoff
        )
        times = ChainMap(*(audit.times for audit in self._audits.values()))
        agents = agents_in_use(self.project)
        recording = any(agents.values()) and has_usable_key() and not self._spilled
        receipt = self._receipts.debrief(sessions)
        of_receipt = receipt.findings if receipt else ()
        return Picture(self.chain, recording, agents, debriefs, default, times, of_receipt)

    def _take_news(self) -> None:
        """Find out which debriefs are out of date."""
        manifest = signature_of(self.project.root / BASELINE_FILE)
        damage = chain_findings(self.chain)
        basis = (self.rewrites, self._amendments, self._spilled, damage, manifest)
        if basis != self._basis:
            self._basis, self._debriefs = basis, {}
            self._recent = set(sessions_since(self, RECENT))
        else:
            for record in self.records(self._next_seq):
                if record.session and record.agent and not record.facts.synthetic:
                    self._recent.add(record.session)
                self._note(record)
        self._next_seq = self.last_seq + 1

    def _note(self, record: Record) -> None:
        paths = paths_touched(record)
        if paths is None:
            self._debriefs = {}
            return
        for name, audit in self._audits.items():
            if _concerns(record, audit):
                self._touched.setdefault(name, set()).update(paths)

    def _renewed(self, name: str) -> Debrief:
        touched, earlier = self._touched.pop(name, None), self._debriefs.pop(name, None)
        if touched is None or earlier is None:
            return debrief_of(self, name)
        return debrief_of(self, name, updated_changes(earlier.changes, self.audit(name), touched))

    def _feed_together(self, names: list[str]) -> None:
        """Each audit needs all records from its start on. This parses them once for all."""
        waiting = []
        for name in set(names) & set(self.recorded_sessions()):
            audit = self._audits.setdefault(name, SessionAudit(name))
            waiting.append((max(audit.last_seq + 1, self.start_of(name)), audit))
        for record in self.records(min(first for first, _ in waiting)) if waiting else ():
            for first, audit in waiting:
                if record.seq >= first:
                    audit.feed(record)


def _concerns(record: Record, audit: SessionAudit) -> bool:
    """Whether a routine record matters to a session. To one that has ended, few do."""
    return (
        audit.is_open
        or audit.own_runs != OwnRuns()
        or record.session == audit.session
        or any(
            c.path in audit.attribution.files or audit.session in c.cause.sessions
            for c in record.facts.changes
        )
    )
