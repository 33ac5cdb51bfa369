"""Roll back, and undo a rollback."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nightledger.audit.findings import LineRange
from nightledger.audit.session import SessionAudit
from nightledger.errors import NightledgerError, RefusedError
from nightledger.history.choosing import Selection, chooser, is_chosen, others_at_work
from nightledger.history.points import session_at, start_point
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

    `to` is a point: only what came after it goes. `only` names the record of one call. `lines`
    keeps to some lines of the one file in `paths`.
    """

    session: str | None = None
    to: str | None = None
    paths: Sequence[str] = ()
    lines: LineRange | None = None
    only: int | None = None
    unclaimed: bool = False
    undo: bool = False
    apply: bool = False
    force: bool = False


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
        session: str | None
        session, plan, others = _plan(store, request)
    elif last:
        session = last.session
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
    outcome = RollbackResult(session, tuple(fitting), conflicts, plan.uncovered, others=others)
    if not request.apply or (conflicts and not request.force) or not (fitting or request.undo):
        return outcome
    cause = answer.caller or Cause(origin=Origin.ROLLBACK, sessions=(session,) if session else ())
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
    narrowed = request.paths or request.only is not None or request.unclaimed
    if request.undo and (request.to or narrowed):
        raise NightledgerError(
            "--undo reverses the last rollback as a whole. Leave out the other choices."
        )
    if request.lines and not (len(request.paths) == 1 and 0 < request.lines[0] <= request.lines[1]):
        raise NightledgerError("Lines count from 1, go from first to last, and need one path.")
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


def _plan(store: Store, request: RollbackRequest) -> tuple[str, Plan, tuple[str, ...]]:
    """The session, its plan, and the other sessions whose work since the point stays."""
    session = session_at(store, request.session, request.to or request.only)
    audit = store.audit(session)
    after = start_point(store, session, request.to or None)
    records = list(store.records(after + 1))
    changed = {change.path for record in records for change in record.facts.changes}
    guards = {path for path, g in audit.guards.items() if g.mark and g.mark.seq > after}
    for path in request.paths:
        if not any(is_chosen(other, [path]) for other in (*changed, *guards)):
            raise NightledgerError(
                f"Nothing has changed {path} since then. `nightledger debrief` lists the files."
            )
    selection = Selection(request.paths, _call(audit, request.only, records), request.unclaimed)
    choose = chooser(audit, selection, records)
    plan = plan_rollback(records, choose, store.contents, keep_moves=bool(request.lines))
    unstored = {
        path for path in guards - changed - {SETTINGS_FILE} if is_chosen(path, request.paths)
    }
    plan = replace(plan, uncovered=tuple(sorted({*plan.uncovered, *unstored})))
    if request.lines:
        plan = within_lines(plan, request.paths[0], request.lines, store.contents)
    return session, plan, others_at_work(session, records)


def _call(audit: SessionAudit, seq: int | None, records: Sequence[Record]) -> int | None:
    """The record at which a call began. A change outside any call goes by its own record."""
    if seq is None:
        return None
    for step in audit.steps.values():
        if seq in (step.seq, step.end) and step.session == audit.session:
            return step.seq
    if not any(record.seq == seq and record.facts.changes for record in records):
        raise NightledgerError(
            f"Record {seq} is no call of this session. `nightledger log` lists them."
        )
    return seq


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
