"""Roll back, and undo a rollback."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from nightledger.audit.findings import LineRange
from nightledger.errors import NightledgerError, RefusedError
from nightledger.history.choosing import (
    Picked,
    Selection,
    chooser,
    is_chosen,
    picked_record,
    picked_turn,
    sessions_at_work,
)
from nightledger.history.points import record_number, session_at, start_point, turn_number
from nightledger.history.reversal import Conflict, Plan, plan_rollback, plan_undo, within_lines
from nightledger.ledger.files import ledger_files
from nightledger.ledger.records import (
    Cause,
    Draft,
    Facts,
    Kind,
    Origin,
    Record,
    Restore,
    Rollback,
    any_tracked,
)
from nightledger.names import SETTINGS_FILE
from nightledger.recorder import remote
from nightledger.recorder.requests import Answer, RecorderCommand
from nightledger.store.pruned import check_restorable
from nightledger.store.store import Store
from nightledger.worktree import restore
from nightledger.worktree.contents import flush


@dataclass(frozen=True)
class RollbackRequest:
    """What to take back. By default, all that the session's agent did.

    `to` is a point: only what came after it goes. `only` names calls by a record's number,
    and turns as `turn:N`. `lines` keeps to some lines of the one file in `paths`, as it is now.
    `all_sessions` takes back what any session did after the point.
    """

    session: str | None = None
    to: str | None = None
    paths: Sequence[str] = ()
    lines: LineRange | None = None
    only: Sequence[str] = ()
    unclaimed: bool = False
    undo: bool = False
    apply: bool = False
    force: bool = False
    all_sessions: bool = False


@dataclass(frozen=True)
class RollbackResult:
    """`left_alone` has the changed paths that are not stored. `seq` is the rollback's record.

    `others` has the other sessions that changed files since the point. Their work stays.
    """

    session: str | None
    restores: tuple[Restore, ...]
    conflicts: tuple[Conflict, ...]
    left_alone: tuple[str, ...]
    applied: bool = False
    seq: int | None = None
    others: tuple[str, ...] = ()

    def failed(self, request: RollbackRequest) -> bool:
        """Force settles a conflict of content, but nothing that cannot be saved is overwritten."""
        return any(not request.force or c.reason in restore.OBSTACLES for c in self.conflicts)

    @property
    def files(self) -> list[Restore]:
        return [r for r in self.restores if any_tracked(r.before, r.after)]


def rollback(store: Store, request: RollbackRequest) -> RollbackResult:
    root = store.project.root
    answer = remote.send(store.project, RecorderCommand())
    store.refresh()
    _check(store, request, answer)
    last = last_rollback(store)
    earlier = last.facts.rollback.restores if last and last.facts.rollback else ()
    if request.apply:
        restore.sweep(root, (r.path for r in earlier))
    others: tuple[str, ...] = ()
    if not request.undo:
        sessions, plan, others = _plan(store, request)
    elif last and last.facts.rollback:
        cause = last.facts.rollback.cause
        own = (last.session,) if last.session else ()
        sessions = cause.sessions if cause.origin == Origin.ROLLBACK else own
        check_restorable(store, last.seq)
        plan = plan_undo(earlier, store.records(last.seq + 1), store.contents)
    else:
        raise NightledgerError(
            "There is no rollback to undo. `nightledger log` shows what was done."
        )
    fitting, blocked = restore.fit_to_disk(root, plan.restores)
    conflicts = (
        *(conflict for conflict in plan.conflicts if conflict.path not in blocked),
        *(Conflict(path, reason) for path, reason in sorted(blocked.items())),
    )
    session = sessions[-1] if sessions else None
    outcome = RollbackResult(session, tuple(fitting), conflicts, plan.uncovered, others=others)
    if not request.apply or (conflicts and not request.force) or not (fitting or request.undo):
        return outcome
    cause = answer.caller or Cause(origin=Origin.ROLLBACK, sessions=sessions)
    undoes = last.seq if last and request.undo else None
    facts = Rollback(restores=outcome.restores, cause=cause, undoes=undoes)
    return replace(outcome, applied=True, seq=_apply(store, session, facts))


def last_rollback(store: Store) -> Record | None:
    """The latest rollback that has not been undone. An undo that was cut short does not count."""
    undone: set[int] = set()
    for record in store.with_facts("rollback"):
        facts = record.facts.rollback
        if facts and facts.undoes is None and record.seq not in undone:
            return record
        if facts and facts.undoes is not None and _was_finished(store, record.seq, facts):
            undone.add(facts.undoes)
    return None


def _check(store: Store, request: RollbackRequest, answer: Answer) -> None:
    narrowed = request.paths or request.only or request.unclaimed or request.all_sessions
    if request.undo and (request.to or narrowed):
        raise NightledgerError(
            "--undo reverses the last rollback as a whole. Leave out the other choices."
        )
    if request.lines and not (len(request.paths) == 1 and 0 < request.lines[0] <= request.lines[1]):
        raise NightledgerError(
            "--lines needs one file and a range from 1 up, as in --path src/app.py --lines 10-12."
        )
    if request.lines and (store.project.root / request.paths[0]).is_dir():
        raise NightledgerError(f"{request.paths[0]} is a folder. --lines needs one file.")
    if request.all_sessions and not (request.to or request.session):
        raise NightledgerError(
            "--all-sessions needs a point to go back to, as in `nightledger rollback evening "
            "--all-sessions`. `nightledger checkpoints` lists the points."
        )
    if request.force or not request.apply:
        return
    if answer.turns:
        raise RefusedError(
            f"An agent is in the middle of a turn (session {answer.turns[0][:8]}), and may write "
            "over the rollback. Stop it first, or add --force."
        )
    if store.chain.damage:
        raise RefusedError(
            "The ledger fails its check, so it may not say truly what the files were. "
            "See `nightledger verify`. To go on all the same, add --force."
        )


def _plan(store: Store, request: RollbackRequest) -> tuple[tuple[str, ...], Plan, tuple[str, ...]]:
    """The sessions, their plan, and the other sessions whose work since the point stays."""
    points: Sequence[str | None] = [request.to] if request.to else request.only or [None]
    sessions = tuple(dict.fromkeys(session_at(store, request.session, it) for it in points))
    after = min(start_point(store, session, request.to or None) for session in sessions)
    records = list(store.records(after + 1))
    at_work = sessions_at_work(records)
    if request.all_sessions:
        sessions = at_work or sessions
    audits = [store.audit(session) for session in sessions]
    changed = {change.path for record in records for change in record.facts.changes}
    guards = {p for it in audits for p, g in it.guards.items() if g.mark and g.mark.seq > after}
    for path in request.paths:
        if not any(is_chosen(other, [path]) for other in (*changed, *guards)):
            raise NightledgerError(
                f"Nothing has changed {path} since then. A path is relative to the current "
                "folder, and `nightledger debrief` lists the files."
            )
    picks = [_picked(store, request, name, records) for name in request.only]
    selection = Selection(request.paths, reduce(or_, picks) if picks else None, request.unclaimed)
    choose = chooser(audits, selection, records)
    plan = plan_rollback(records, choose, store.contents, keep_moves=bool(request.lines))
    unstored = {
        path for path in guards - changed - {SETTINGS_FILE} if is_chosen(path, request.paths)
    }
    plan = replace(plan, uncovered=tuple(sorted({*plan.uncovered, *unstored})))
    if request.lines:
        plan = within_lines(plan, request.paths[0], request.lines, store.contents)
    return sessions, plan, tuple(name for name in at_work if name not in sessions)


def _picked(store: Store, request: RollbackRequest, name: str, records: Sequence[Record]) -> Picked:
    point = request.to if request.to and not request.all_sessions else name
    audit = store.audit(session_at(store, request.session, point))
    if (seq := record_number(name)) is not None:
        return picked_record(audit, seq, records)
    if (turn := turn_number(name)) is not None:
        return picked_turn(audit, turn, records)
    raise NightledgerError(
        f"--only takes a record's number or turn:N, not {name!r}. `nightledger log` lists them."
    )


def _was_finished(store: Store, seq: int, facts: Rollback) -> bool:
    unwritten = {r.path for r in facts.restores}
    records = store.records(seq + 1)
    while unwritten and (record := next(records, None)):
        unwritten -= {change.path for change in record.facts.changes}
    return not unwritten


def _apply(store: Store, session: str | None, facts: Rollback) -> int:
    """Announce, write, observe. What is overwritten is in the store before the first write."""
    entries = (entry for r in facts.restores for entry in (r.before, r.after))
    blobs = {entry.id for entry in entries if entry and entry.stored}
    for blob in blobs:
        store.contents.get(blob)
    draft = Draft(
        kind=Kind.ROLLBACK,
        session=session,
        facts=Facts(rollback=facts, checkpoint="before rollback"),
    )
    seq = remote.send(store.project, RecorderCommand(draft=draft)).seq
    if len(facts.restores) <= restore.MAX_DURABLE:
        saved = (r.before.id for r in facts.restores if r.before and r.before.stored)
        flush((*map(store.contents.loose_path, saved), *ledger_files(store.project.ledger)[-1:]))
    try:
        restore.write(store.project.root, facts.restores, store.contents)
    finally:
        remote.send(store.project, RecorderCommand())
        store.refresh()
    return seq
