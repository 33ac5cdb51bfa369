"""Work out what a rollback would write, and what it leaves."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import or_

from nightledger.errors import NightledgerError
from nightledger.facts.paths import is_within
from nightledger.history import choosing, surroundings
from nightledger.history.choosing import Picked, Selection, is_chosen, with_other_names
from nightledger.history.doubts import Doubt, KeptBecause
from nightledger.history.only_copy import Homecoming, OnlyCopies
from nightledger.history.points import record_number, session_at, start_point, turn_number
from nightledger.history.request import RollbackRequest
from nightledger.history.reversal import (
    Choice,
    Chooser,
    Conflict,
    Plan,
    plan_rollback,
    within_lines,
)
from nightledger.ledger.records import (
    UNCLAIMED,
    Cause,
    Change,
    Entry,
    Origin,
    Record,
    Restore,
    any_tracked,
)
from nightledger.names import SETTINGS_FILE
from nightledger.store.store import Store
from nightledger.worktree.contents import MissingContentError
from nightledger.worktree.repair import repair

_CONFLICT_MARKER = re.compile(rb"^<{7} ", re.MULTILINE)


@dataclass(frozen=True)
class Intention:
    """`kept` has the files that stay as they may be the only copy, and `unsure` those that go
    though that cannot be ruled out. `others` has the sessions whose work stays, `pulled` the files
    that other people's commits changed, and `branches` those that hold more of the work but are
    not checked out.
    """

    sessions: tuple[str, ...]
    plan: Plan
    kept: Mapping[str, Doubt] = field(default_factory=dict)
    unsure: Mapping[str, Doubt] = field(default_factory=dict)
    homecomings: tuple[Homecoming, ...] = ()
    others: tuple[str, ...] = ()
    pulled: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()


def intention_for(store: Store, request: RollbackRequest) -> Intention:
    points: Sequence[str | None] = [request.to] if request.to else request.only or [None]
    sessions = tuple(dict.fromkeys(session_at(store, request.session, it) for it in points))
    after = min(start_point(store, session, request.to or None) for session in sessions)
    records = list(store.records(after + 1))
    at_work = choosing.sessions_at_work(records)
    if request.all_sessions:
        sessions = at_work or sessions
    audits = [store.audit(session) for session in sessions]
    changed = {change.path for record in records for change in record.facts.changes}
    guards = {p for it in audits for p, g in it.guards.items() if g.mark and g.mark.seq > after}
    _check_paths(request.paths, changed | guards)
    picks = [_picked(store, request, name, records) for name in request.only]
    only = reduce(or_, picks) if picks else None
    selection = Selection(request.paths, only, request.unclaimed, request.force)
    rewinds = {seq for seq, note in surroundings.notes_of(store, records).items() if note.rewound}
    choose = choosing.chooser(audits, selection, records, rewinds)

    def is_taken_back(call: Record) -> bool:
        return call.session in sessions and (not selection.only or call.seq in selection.only.calls)

    copies = surroundings.only_copies(store, sessions, records, choose, is_taken_back)
    pulled = {path for _, path in choosing.brought_in(records, rewinds)}
    while True:
        sparing = _Sparing(choose, copies, request)
        plan, kept = _spared_plan(store, request, records, sparing, pulled)
        if not copies.lookalikes.leave({*kept, *plan.uncovered}):
            break
    if not selection.is_pointed:
        kept = _written_late(records, sessions, request.paths) | kept
    if request.unclaimed and not request.lines:
        plan = within_lines(
            plan,
            choosing.open_lines(audits, with_other_names(request.paths, records)),
            store.contents,
        )
    unstored = (p for p in guards - changed - {SETTINGS_FILE} if is_chosen(p, request.paths))
    returning = {it.home.path for it in sparing.homecomings.values()}
    return Intention(
        sessions,
        replace(plan, uncovered=tuple(sorted({*plan.uncovered, *unstored} - returning))),
        dict(sorted(kept.items())),
        copies.traced(sparing.unsure, plan.restores),
        tuple(sparing.homecomings.values()),
        tuple(name for name in at_work if name not in sessions),
        tuple(sorted(path for path in pulled if is_chosen(path, request.paths))),
        tuple(surroundings.branches_with_work(store, records, sessions)),
    )


class _Sparing:
    """A chooser that keeps what may be the only copy, and remembers what it has kept."""

    def __init__(self, choose: Chooser, copies: OnlyCopies, request: RollbackRequest) -> None:
        self.regardless = choose
        self.doubts: dict[str, Doubt] = {}
        self.homecomings: dict[str, Homecoming] = {}
        self.unsure: list[tuple[Change, Doubt]] = []
        self._copies, self._request = copies, request
        self._named = {record_number(name) for name in request.only} - {None}

    def __call__(self, seq: int, change: Change, cause: Cause) -> Choice:
        choice = self.regardless(seq, change, cause)
        if choice is Choice.KEEP:
            return choice
        doubt = None if self._request.force else self._copies.doubt(seq, change, cause)
        if homecoming := self._copies.homecomings.get((seq, change.path)):
            if not self._request.lines:
                self.homecomings[homecoming.home.path] = homecoming
            elif not self._request.force:
                doubt = Doubt(KeptBecause.SOURCE_GONE, homecoming.home.path)
        if doubt is None or (doubt.is_about_a_person and self._is_singled_out(seq, cause)):
            return choice
        if not doubt.keeps:
            self.unsure.append((change, doubt))
            return choice
        self.doubts.setdefault(change.path, doubt)
        return Choice.KEEP

    def _is_singled_out(self, seq: int, cause: Cause) -> bool:
        """Someone who names the very change has looked at it, and knows if it is their own."""
        request = self._request
        is_named = seq in self._named and not cause.calls
        return bool(request.lines or is_named or (self._named and request.paths))


def _spared_plan(
    store: Store,
    request: RollbackRequest,
    records: Sequence[Record],
    sparing: _Sparing,
    pulled: set[str],
) -> tuple[Plan, dict[str, Doubt]]:
    """A file in which the kept content cannot be told from the rest is left as a whole."""
    plan_with = partial(_plan, store, request, records)
    plan, kept, whole = plan_with(sparing), {}, set[str]()
    if sparing.doubts:
        forced = plan_with(sparing.regardless)
        differing = {*forced.restores} ^ {*plan.restores}
        paths = {it.path for it in differing if any_tracked(it.before, it.after)}
        whole = {it.path for it in plan.conflicts} - {it.path for it in forced.conflicts}
        for path in paths | whole:
            names = [path] if path in sparing.doubts else with_other_names([path], records)
            doubts = (sparing.doubts[name] for name in names if name in sparing.doubts)
            kept[path] = next(doubts, None) or next(iter(sparing.doubts.values()))
    written = pulled & {it.path for it in plan.restores}
    # Whoever picks lines or a call has chosen among the merged ones, as long as no marker returns.
    clashed = set() if request.lines or request.only else _clashed(store, records, written)
    for it in () if request.force else plan.restores:
        if it.path in clashed or (it.path in pulled and _gains_markers(store, it)):
            kept[it.path] = Doubt(KeptBecause.MERGED)
            whole.add(it.path)
    left = with_other_names(whole, records)
    for it in plan.restores:
        if it.path in left and it.path not in kept and any_tracked(it.before):
            namesakes = with_other_names([it.path], records) & whole
            kept[it.path] = Doubt(KeptBecause.SOURCE_GONE, min(namesakes or whole))
    restores = tuple(it for it in plan.restores if it.path not in left)
    conflicts = tuple(it for it in plan.conflicts if it.path not in left)
    return Plan(restores, conflicts, plan.uncovered), kept


def _written_late(
    records: Sequence[Record], sessions: Sequence[str], paths: Sequence[str]
) -> dict[str, Doubt]:
    is_late, found = choosing.lateness(records, sessions), dict[str, Doubt]()
    for record in records:
        for change in record.facts.changes:
            if not any_tracked(change.after):
                found.pop(change.path, None)
            elif change.cause.origin in UNCLAIMED and is_late(record.seq, change.cause):
                found[change.path] = Doubt(KeptBecause.NO_CALL)
    return {path: doubt for path, doubt in found.items() if is_chosen(path, paths)}


def _plan(
    store: Store, request: RollbackRequest, records: Sequence[Record], choose: Chooser
) -> Plan:
    """A file is left out if a version that it needs is damaged or thinned, and is nowhere else."""
    unreadable: set[str] = set()

    def choose_readable(seq: int, change: Change, cause: Cause) -> Choice:
        return Choice.KEEP if change.path in unreadable else choose(seq, change, cause)

    while True:
        try:
            plan = plan_rollback(
                records, choose_readable, store.contents, keep_moves=bool(request.lines)
            )
            if request.lines:
                around = (it for it in plan.restores if is_within(request.paths[0], it.path))
                conflicts = (it for it in plan.conflicts if it.path == request.paths[0])
                plan = Plan(tuple(around), tuple(conflicts), plan.uncovered)
                plan = within_lines(plan, {request.paths[0]: [request.lines]}, store.contents)
            for it in plan.restores:
                _read(store, it.after)
            break
        except MissingContentError as error:
            paths = _paths_with(error.blob, records)
            if not repair(store.project, store.contents, {error.blob: paths}):
                if paths <= unreadable:
                    raise
                unreadable |= with_other_names(paths, records)
    thinned = {path for r in records if r.facts.thinned for path in r.facts.thinned.paths}
    damaged = (Conflict(path, "damaged") for path in sorted(unreadable - thinned))
    plan = replace(plan, uncovered=(*plan.uncovered, *(unreadable & thinned)))
    return replace(plan, conflicts=(*plan.conflicts, *damaged))


def _paths_with(blob: str, records: Sequence[Record]) -> set[str]:
    changes = (change for record in records for change in record.facts.changes)
    return {c.path for c in changes if any(it and it.id == blob for it in (c.before, c.after))}


def _read(store: Store, entry: Entry | None) -> bytes:
    return store.contents.get(entry.id) if entry and entry.stored else b""


def _clashed(store: Store, records: Sequence[Record], paths: set[str]) -> set[str]:
    """Those in which a merge stopped at a conflict."""
    changes = (c for record in records for c in record.facts.changes if c.path in paths)
    return {c.path for c in changes if c.cause.origin == Origin.VCS and _gains_markers(store, c)}


def _gains_markers(store: Store, step: Change | Restore) -> bool:
    return _has_markers(store, step.after) and not _has_markers(store, step.before)


def _has_markers(store: Store, entry: Entry | None) -> bool:
    return bool(entry and _CONFLICT_MARKER.search(store.contents.find(entry.id) or b""))


def _check_paths(paths: Sequence[str], changed: set[str]) -> None:
    for path in paths:
        if not any(is_chosen(other, [path]) for other in changed):
            raise NightledgerError(
                f"Nothing has changed {path} since then. A path is relative to the current folder. "
                "`nightledger debrief` lists the files, and --session chooses an earlier session."
            )


def _picked(store: Store, request: RollbackRequest, name: str, records: Sequence[Record]) -> Picked:
    point = request.to if request.to and not request.all_sessions else name
    audit = store.audit(session_at(store, request.session, point))
    if (seq := record_number(name)) is not None:
        return choosing.picked_record(audit, seq, records)
    if (turn := turn_number(name)) is not None:
        return choosing.picked_turn(audit, turn, records)
    raise NightledgerError(
        f"--only takes a record's number or turn:N, not {name!r}. `nightledger log` lists them."
    )
