"""What an editor shows of a project, kept up to date with a growing ledger."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from nightledger.agents.registry import HOOKED
from nightledger.audit.changes import FileChange
from nightledger.audit.findings import Code, Finding, ProjectFindings, in_report_order
from nightledger.audit.own_runs import OwnRuns
from nightledger.audit.record_findings import chain_findings
from nightledger.audit.session import SessionAudit
from nightledger.ledger.chain import ChainReport, ChainState
from nightledger.ledger.files import ledger_files
from nightledger.ledger.keys import has_usable_key
from nightledger.ledger.records import Record
from nightledger.names import BASELINE_FILE
from nightledger.review.branch_receipt import ReceiptReader
from nightledger.review.debrief import Debrief, debrief_of
from nightledger.review.increments import is_routine
from nightledger.review.night import Night, assemble, in_worktree, or_damage
from nightledger.review.status import hooks_of
from nightledger.store.period import RECENT, sessions_since
from nightledger.store.store import Store
from nightledger.store.worktrees import recent_worktrees
from nightledger.system.files import signature_of
from nightledger.worktree.project import Project
from nightledger.worktree.refs import ref_files

_NO_CHAIN = ChainReport(ChainState.UNKNOWN, 0)


@dataclass(frozen=True)
class Picture:
    """A project at one moment. `debriefs` has this worktree's recent sessions, newest first.

    `agents` says for each agent whether its hooks are installed. `times` has the time of each
    record that changed a file.
    """

    chain: ChainReport = _NO_CHAIN
    recording: bool = False
    agents: dict[str, bool] = field(default_factory=lambda: dict.fromkeys(HOOKED, False))
    debriefs: tuple[Debrief, ...] = ()
    default: str | None = None
    times: Mapping[int, datetime] = field(default_factory=dict)
    of_receipt: tuple[Finding, ...] = ()
    standing: ProjectFindings = field(default_factory=ProjectFindings)
    night: Night = field(default_factory=lambda: Night("", _NO_CHAIN))

    @cached_property
    def shown(self) -> tuple[Debrief, ...]:
        return tuple(d for d in self.debriefs if not d.reviewed or d.session == self.default)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The night's, and those of the project that belong to no session."""
        found = self.night.findings if self.night.root else self.of_receipt
        known = {(f.code, f.key, f.path) for f in found}
        further = (f for f in self.standing.findings if (f.code, f.key, f.path) not in known)
        return in_report_order((*found, *further))

    @cached_property
    def drawn(self) -> tuple[Finding, ...]:
        """Those that have a place among this worktree's files."""
        here = (finding for finding in self.findings if finding.is_here)
        return tuple(f for f in here if not (f.code is Code.NOT_COVERED and f.seq is None))

    def changes_at(self, path: str) -> list[tuple[Debrief, FileChange]]:
        """What each shown session did to a file, newest first."""
        return self._changes.get(path, [])

    @cached_property
    def _changes(self) -> dict[str, list[tuple[Debrief, FileChange]]]:
        by_path: dict[str, list[tuple[Debrief, FileChange]]] = {}
        for debrief in self.shown:
            for change in (it for it in debrief.changes if not it.branch):
                by_path.setdefault(change.path, []).append((debrief, change))
        return by_path


class LiveStore(Store):
    """Audits a week of sessions at the cost of little more than the one that is running."""

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._recent: set[str] = set()
        self._debriefs: dict[str, Debrief] = {}
        self._basis: object = None
        self._next_seq = 0
        self._receipts = ReceiptReader(project)
        self._others: dict[Project, LiveStore] = {}

    def picture(self) -> Picture:
        """This only reads: it asks nothing of the recorder."""
        debriefs, default = self._current()
        times = ChainMap(*(audit.times for audit in self._audits.values()))
        agents = hooks_of(self)[0]
        recording = any(agents.values()) and has_usable_key() and not self._spilled
        receipt = self._receipts.debrief(self.sessions())
        night = assemble(self, default, [*reversed(debriefs), *self._elsewhere()], receipt)
        of_receipt = receipt.findings if receipt else ()
        return Picture(
            self.chain, recording, agents, debriefs, default, times, of_receipt, night=night
        )

    @property
    def all_worktrees(self) -> list["LiveStore"]:
        """As of the last picture."""
        return [self, *self._others.values()]

    def close(self) -> None:
        for other in self._others.values():
            other.close()
        super().close()

    def _current(self) -> tuple[tuple[Debrief, ...], str | None]:
        """This worktree's recent sessions, newest first, and the default one."""
        self.refresh()
        self._take_news()
        sessions = self.sessions()
        default = self.find_session(None) if sessions else None
        names = [name for name in reversed(sessions) if name in self._recent or name == default]
        stale = [name for name in names if name not in self._debriefs]
        self.fold(stale)
        self._debriefs |= {name: debrief_of(self, name) for name in stale}
        debriefs = (replace(self._debriefs[name], chain=self.chain) for name in names)
        return tuple(it for it in debriefs if it.session == default or _is_recent(it)), default

    def _elsewhere(self) -> Iterator[Debrief]:
        earlier, self._others = self._others, {}
        for project in recent_worktrees(self.project, RECENT):
            other = earlier.pop(project) if project in earlier else LiveStore(project)
            self._others[project] = other
            recent = [it for it in reversed(other._current()[0]) if _is_recent(it)]
            yield from (in_worktree(it, str(project.root)) for it in or_damage(recent, other.chain))
        for other in earlier.values():
            other.close()

    def _take_news(self) -> None:
        """Drop the debriefs that are out of date."""
        manifest = signature_of(self.project.root / BASELINE_FILE)
        damage = chain_findings(self.chain)
        basis = (self.rewrites, self._amendments, self._spilled, damage, manifest, self.shelves)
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
        if not is_routine(record):
            self._debriefs = {}
        for name in [*self._debriefs]:
            if name not in self._audits or _concerns(record, self._audits[name]):
                del self._debriefs[name]


def sources(project: Project) -> list[Path]:
    """The ledgers of all worktrees, and git's refs. The store's folder shows a new worktree."""
    folders = (*project.store.glob("main*"), *project.store.glob("worktree-*"))
    ledgers = [folder / "ledger" for folder in folders]
    files = [file for ledger in ledgers for file in ledger_files(ledger)[-1:]]
    return [project.store, *ledgers, *files, *ref_files(project)]


def _is_recent(debrief: Debrief) -> bool:
    return debrief.last_seen is None or debrief.last_seen >= datetime.now(UTC) - RECENT


def _concerns(record: Record, audit: SessionAudit) -> bool:
    """Whether a routine record matters to a session. To one that has ended, few do."""
    if review := record.facts.review:
        return audit.reviews.concerns(review)
    return (
        audit.is_open
        or audit.own_runs != OwnRuns()
        or record.session == audit.session
        or any(
            c.path in audit.attribution.files or audit.session in c.cause.sessions
            for c in record.facts.changes
        )
    )
