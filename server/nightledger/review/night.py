"""The night: the default session, and every recent one of any worktree that nobody has reviewed.

Every front end takes its verdict, findings and counts from here, so they all say the same.
"""

import contextlib
from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from functools import cached_property
from itertools import filterfalse
from pathlib import Path

from nightledger.audit.changes import net_changes
from nightledger.audit.findings import Code, Finding, Severity, Verdict, in_report_order, verdict_of
from nightledger.audit.record_findings import chain_findings
from nightledger.errors import NightledgerError
from nightledger.ledger.chain import ChainReport, ChainState
from nightledger.names import short_name
from nightledger.report.entries import ReportEntry, entries_of
from nightledger.review.branch_receipt import ReceiptReader
from nightledger.review.debrief import Debrief, debrief_of
from nightledger.review.deeds_elsewhere import with_deeds_elsewhere
from nightledger.store.period import RECENT, parse_age, sessions_since
from nightledger.store.store import Store
from nightledger.store.worktrees import read_store, recent_worktrees

_MakeDebrief = Callable[[Store, str], Debrief]
_LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Coverage(Enum):
    NIGHT = auto()
    SESSION = auto()
    # All sessions within a length of time, reviewed or not.
    PERIOD = auto()


@dataclass(frozen=True)
class Night:
    """`root` is the worktree that was asked about, and `sessions` are oldest first.

    `chosen` is the default one among them. `further` has the findings of no session: those of the
    ledger itself, and of a receipt that the checked-out branch brings. `on_record` names all the
    sessions of that worktree, also those of other nights.
    """

    root: str
    chain: ChainReport
    sessions: tuple[Debrief, ...] = ()
    chosen: Debrief | None = None
    further: tuple[Finding, ...] = ()
    coverage: Coverage = Coverage.NIGHT
    on_record: Sequence[str] = ()

    @property
    def default(self) -> Debrief:
        if self.chosen is None:
            raise NightledgerError(
                "No session is on record, or all were pruned. Start your agent here, or "
                "restart it if it ran before `nightledger init`. `nightledger doctor` checks "
                "the hooks."
            )
        return self.chosen

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """Each once, though several sessions may share one."""
        found = (*(f for debrief in self.sessions for f in debrief.findings), *self.further)
        once: dict[object, Finding] = {}
        for finding in filterfalse(self._is_a_worktree, found):
            known = once.get(key := _identity(finding))
            is_shared = known and (known.is_shared or known.session != finding.session)
            once[key] = replace(finding, is_shared=True) if is_shared else finding
        return in_report_order(once.values())

    def _is_a_worktree(self, finding: Finding) -> bool:
        """One within another is a repository of its own there, but it has a ledger too."""
        if finding.code is not Code.NOT_COVERED or not finding.path:
            return False
        folder = str(Path(finding.worktree or self.root, finding.path))
        return any(folder == root for root, _ in self.by_worktree)

    @cached_property
    def entries(self) -> tuple[ReportEntry, ...]:
        return entries_of(self.findings)

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings)

    @property
    def counts(self) -> dict[str, int]:
        return counts_of(self.findings)

    @property
    def by_worktree(self) -> list[tuple[str, Debrief]]:
        return [(debrief.worktree or self.root, debrief) for debrief in self.sessions]

    def name_of(self, session: str | None) -> str | None:
        """As short as a command can take it, without meaning another session too."""
        short, known = short_name(session), {*self.on_record, *(it.session for it in self.sessions)}
        is_shared = any(it and it.startswith(short) for it in known - {session})
        return session if is_shared else short

    def seen_from(self, root: Path) -> "Night":
        """For a person who stands in another worktree than the one that was asked about."""
        if str(root) == self.root:
            return self
        sessions = tuple(
            in_worktree(it, None if folder == str(root) else folder)
            for folder, it in self.by_worktree
        )
        pairs = zip(sessions, self.sessions, strict=True)
        chosen = next((new for new, old in pairs if old is self.chosen), None)
        return replace(self, root=str(root), sessions=sessions, chosen=chosen)

    def replacing(self, default: Debrief) -> "Night":
        """With a newer debrief of the default session."""
        sessions = tuple(default if it is self.chosen else it for it in self.sessions)
        return replace(self, sessions=sessions, chosen=default)


def counts_of(findings: Iterable[Finding]) -> dict[str, int]:
    counts = Counter(finding.severity for finding in findings)
    return {severity.value: counts[severity] for severity in Severity}


def night_of(store: Store, session: str | None = None, since: str | None = None) -> Night:
    """With `session`, that one wherever it was. With `since`, all in that time, reviewed or not."""
    if session:
        return _one_session(store, session)
    if since:
        return _period(store, since)
    sessions = store.sessions()
    default = store.find_session(None) if sessions else None
    own = _debriefs(store, {*_unreviewed(store, RECENT), default})
    of_receipt = ReceiptReader(store.project).debrief(sessions)
    return assemble(store, default, [*own, *_elsewhere(store, RECENT)], of_receipt)


def assemble(
    store: Store, default: str | None, recent: Sequence[Debrief], of_receipt: Debrief | None
) -> Night:
    """The night, from the recent debriefs of all worktrees. `default` is a session of this one."""
    recent = with_deeds_elsewhere(recent)
    chosen = next((it for it in recent if it.session == default and not it.worktree), None)
    if chosen is None and store.chain.damage:
        chosen = _of_damage(store.chain)
    chosen = chosen or of_receipt or max(recent, key=_last_seen, default=None)
    others = [it for it in recent if it is not chosen and not it.reviewed]
    sessions = _oldest_first([*others, chosen] if chosen else others)
    further = (*chain_findings(store.chain), *(of_receipt.findings if of_receipt else ()))
    chain = chosen.chain if chosen and not store.chain.records else store.chain
    root = str(store.project.root)
    return Night(root, chain, sessions, chosen, further, on_record=store.sessions())


def in_worktree(debrief: Debrief, folder: str | None) -> Debrief:
    return replace(debrief, worktree=folder, findings=in_place(debrief.findings, folder))


def in_place(findings: Iterable[Finding], folder: str | None) -> tuple[Finding, ...]:
    return tuple(replace(finding, worktree=folder) for finding in findings)


def or_damage(debriefs: Sequence[Debrief], chain: ChainReport) -> Sequence[Debrief]:
    """A ledger that is too damaged to name a session still gets a debrief, which says so."""
    if chain.damage and all(debrief.reviewed for debrief in debriefs):
        return [*debriefs, _of_damage(chain)]
    return debriefs


def _of_damage(chain: ChainReport) -> Debrief:
    return Debrief(None, chain, in_report_order(chain_findings(chain)))


def _one_session(store: Store, prefix: str) -> Night:
    if store.chain.damage and not any(name.startswith(prefix) for name in store.sessions()):
        debrief = _of_damage(store.chain)
    else:
        debrief = debrief_of(store, store.find_session(prefix))
    parts = [debrief]
    for project in recent_worktrees(store.project, RECENT):
        with contextlib.closing(read_store(project)) as other:
            if debrief.session and debrief.session in other.sessions():
                other.catch_up()
                parts.append(in_worktree(debrief_of(other, debrief.session), str(project.root)))
    parts = with_deeds_elsewhere(parts)
    debrief, sessions = parts[0], _oldest_first(parts)
    root = str(store.project.root)
    return Night(root, store.chain, sessions, debrief, (), Coverage.SESSION, store.sessions())


def _period(store: Store, since: str) -> Night:
    age = parse_age(since)
    own = or_damage(_debriefs(store, {*sessions_since(store, age)}), store.chain)
    sessions = _oldest_first(with_deeds_elsewhere([*own, *_elsewhere(store, age, _as_left)]))
    if not sessions:
        raise NightledgerError(
            f"No session ran in the last {since}. `nightledger sessions` lists earlier ones."
        )
    chains = {debrief.worktree: debrief.chain for debrief in sessions}.values()
    state = next((c.state for c in chains if c.state is not ChainState.INTACT), ChainState.INTACT)
    chain = ChainReport(state, sum(c.records for c in chains), all(c.signed for c in chains))
    root = str(store.project.root)
    return Night(root, chain, sessions, sessions[-1], (), Coverage.PERIOD, store.sessions())


def _unreviewed(store: Store, age: timedelta) -> set[str]:
    """Most that were reviewed are left out here, so that their records need not be read."""
    reviewed = store.reviewed_sessions() - {*store.spooled_sessions()}
    return {*sessions_since(store, age)} - reviewed


def _as_left(store: Store, session: str) -> Debrief:
    """A look back over a period also tells what went with a worktree that was removed."""
    debrief = debrief_of(store, session)
    if store.project.root.is_dir():
        return debrief
    kept = {change.path for change in debrief.changes}
    gone = tuple(it for it in net_changes(store.audit(session)) if it.path not in kept)
    return debrief_of(store, session, gone) if gone else debrief


def _debriefs(
    store: Store, wanted: Container[str | None], make: _MakeDebrief = debrief_of
) -> list[Debrief]:
    names = [name for name in store.sessions() if name in wanted]
    store.fold(names)
    return [make(store, name) for name in names]


def _elsewhere(store: Store, age: timedelta, make: _MakeDebrief = debrief_of) -> list[Debrief]:
    """A worktree that was removed is covered too."""
    debriefs = []
    for project in recent_worktrees(store.project, age):
        with contextlib.closing(Store(project)) as other:
            other.catch_up()
            found = or_damage(_debriefs(other, {*sessions_since(other, age)}, make), other.chain)
            debriefs += [in_worktree(debrief, str(project.root)) for debrief in found]
    return debriefs


def _oldest_first(debriefs: Iterable[Debrief]) -> tuple[Debrief, ...]:
    """One with no time is only in the spool so far, or stands for damage."""
    return tuple(sorted(debriefs, key=lambda it: (it.started is None, it.started or _LONG_AGO)))


def _last_seen(debrief: Debrief) -> datetime:
    return debrief.last_seen or _LONG_AGO


def _identity(f: Finding) -> object:
    return f.code, f.key, f.path, f.lines, f.seq, f.branch, f.worktree, *f.params.items()
