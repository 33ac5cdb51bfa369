"""Tell each new finding and each turn's end as it happens. It only reads, and sleeps in between."""

import contextlib
import select
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from nightledger.audit.findings import Finding, Severity
from nightledger.errors import NightledgerError
from nightledger.ledger.records import Kind, Record
from nightledger.ledger.times import parse_time
from nightledger.recorder import spool_files
from nightledger.review.live import LiveStore, sources
from nightledger.review.night import Night
from nightledger.system.project_root import tip_path
from nightledger.system.wait_for_change import LONGEST_SLEEP_SECONDS, start_waiter
from nightledger.worktree.project import Project

_POLL_SECONDS = 1.0
# A call's records and a new ledger's tip come in a burst.
_SETTLE_SECONDS = 0.1


@dataclass(frozen=True)
class News:
    """`findings` are new and above info. `turn_ends` has the records that ended a turn."""

    night: Night
    findings: list[Finding]
    turn_ends: list[Record]


def news_of(project: Project, since: datetime) -> Iterator[News]:
    """The first comes at once, with what was recorded after `since`. It never ends by itself."""
    with contextlib.ExitStack() as stack:
        store = stack.enter_context(contextlib.closing(LiveStore(project)))
        if waiter := start_waiter():
            stack.callback(waiter.close)
        reporter = _Reporter(store, since)
        spools = spool_files.folders(project.root, project.folder)
        while True:
            watched = [*sources(project), *spools, tip_path(project.root)]
            sleeps = waiter and waiter.keep(names=(), contents=watched, pids=())
            # A prune may be rewriting the ledger, and its last write is news in turn.
            with contextlib.suppress(NightledgerError, FileNotFoundError):
                yield reporter.news()
            while waiter and sleeps:
                if not select.select([waiter], [], [], LONGEST_SLEEP_SECONDS)[0]:
                    # With no recorder running, nobody else would notice that an agent has died.
                    store.catch_up()
                    break
                if waiter.take_news():
                    break
            time.sleep(_SETTLE_SECONDS if sleeps else _POLL_SECONDS)


class _Reporter:
    def __init__(self, store: LiveStore, since: datetime) -> None:
        self._store, self._since = store, since
        self._told: set[object] | None = None
        self._told_ends: set[str | None] = set()
        self._read_to: dict[Project, int] = {}

    def news(self) -> News:
        night = self._store.picture().night
        serious = [finding for finding in night.findings if finding.severity is not Severity.INFO]
        if self._told is None:
            self._told = {_identity(finding) for finding in serious if self._is_old(finding)}
        fresh = [finding for finding in serious if _identity(finding) not in self._told]
        self._told.update(map(_identity, fresh))
        ends = [end for store in self._store.all_worktrees for end in self._turn_ends(store)]
        return News(night, fresh, ends)

    def _is_old(self, finding: Finding) -> bool:
        root = finding.worktree or str(self._store.project.root)
        store = next(it for it in self._store.all_worktrees if str(it.project.root) == root)
        record = None if finding.seq is None else next(store.records(finding.seq), None)
        return record is None or parse_time(record.ts) < self._since

    def _turn_ends(self, store: LiveStore) -> Iterator[Record]:
        """Each once, though every worktree that the session has been in has a record of it."""
        first, self._read_to[store.project] = self._read_to.get(store.project), store.last_seq
        records = (
            reversed([*store.with_facts(kinds=[Kind.TURN_END])])
            if first is None
            else store.records(first + 1)
        )
        for record in (record for record in records if record.kind == Kind.TURN_END):
            is_end = not (record.facts.synthetic or record.facts.nudged)
            is_new = parse_time(record.ts) >= self._since and record.event not in self._told_ends
            if is_end and is_new:
                self._told_ends.add(record.event)
                yield record


def _identity(f: Finding) -> object:
    """One that counts something is the same as its count grows. Nor does a checkout renew one."""
    params = {name: value for name, value in f.params.items() if name not in ("count", "what")}
    seq = None if "count" in f.params else f.seq
    return f.worktree, f.session, f.code, f.key, f.path, seq, *params.items()
