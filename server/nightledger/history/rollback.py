"""Roll back, and undo a rollback."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from nightledger.errors import NightledgerError, RefusedError
from nightledger.history import surroundings
from nightledger.history.doubts import Doubt
from nightledger.history.only_copy import Homecoming
from nightledger.history.planning import Intention, intention_for
from nightledger.history.request import RollbackRequest as RollbackRequest
from nightledger.history.reversal import Conflict, plan_undo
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
from nightledger.recorder import remote
from nightledger.recorder.requests import Answer, RecorderCommand
from nightledger.store.pruned import check_restorable
from nightledger.store.store import Store
from nightledger.worktree import restore
from nightledger.worktree.contents import MissingContentError, flush
from nightledger.worktree.repair import repair


@dataclass(frozen=True)
class RollbackResult:
    """`left_alone` has the changed paths that are not stored. `seq` is the rollback's record.

    The fields after that are those of `Intention`.
    """

    session: str | None
    restores: tuple[Restore, ...]
    conflicts: tuple[Conflict, ...]
    left_alone: tuple[str, ...]
    applied: bool = False
    seq: int | None = None
    others: tuple[str, ...] = ()
    kept: Mapping[str, Doubt] = field(default_factory=dict)
    unsure: Mapping[str, Doubt] = field(default_factory=dict)
    homecomings: tuple[Homecoming, ...] = ()
    pulled: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()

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
    if request.apply and last and last.facts.rollback:
        restore.sweep(root, (r.path for r in last.facts.rollback.restores))
    intention = _undoing(store, last) if request.undo else intention_for(store, request)
    plan, sessions = intention.plan, intention.sessions
    fitting, blocked = restore.fit_to_disk(root, plan.restores)
    conflicts = (
        *(conflict for conflict in plan.conflicts if conflict.path not in blocked),
        *(Conflict(path, reason) for path, reason in sorted(blocked.items())),
    )
    _save_again(store, fitting)
    outcome = RollbackResult(
        sessions[-1] if sessions else None,
        tuple(fitting),
        conflicts,
        plan.uncovered,
        others=intention.others,
        kept=intention.kept,
        unsure={path: it for path, it in intention.unsure.items() if path not in blocked},
        homecomings=intention.homecomings,
        pulled=intention.pulled,
        branches=intention.branches,
    )
    has_work = fitting or outcome.homecomings or request.undo
    if not (request.apply and has_work) or (conflicts and not request.force):
        return outcome
    cause = answer.caller or Cause(origin=Origin.ROLLBACK, sessions=sessions)
    undone = last if request.undo else None
    return replace(outcome, applied=True, seq=_apply(store, outcome, cause, undone))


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
    if request.force or request.despite_refusal or not request.apply:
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


def _undoing(store: Store, last: Record | None) -> Intention:
    if not (last and (facts := last.facts.rollback)):
        raise NightledgerError(
            "There is no rollback to undo. `nightledger log` shows what was done."
        )
    check_restorable(store, last.seq)
    own = (last.session,) if last.session else ()
    sessions = facts.cause.sessions if facts.cause.origin == Origin.ROLLBACK else own
    plan = plan_undo(facts.restores, store.records(last.seq + 1), store.contents)
    return Intention(sessions, plan)


def _save_again(store: Store, restores: Sequence[Restore]) -> None:
    """What is about to be overwritten must be in the store, and is still on disk if it is not."""
    paths = {r.before.id: [r.path] for r in restores if r.before and r.before.stored}
    damaged = store.contents.damaged(paths)
    whole = repair(store.project, store.contents, {blob: paths[blob] for blob in damaged})
    for blob in damaged - whole:
        raise MissingContentError(blob)


def _was_finished(store: Store, seq: int, facts: Rollback) -> bool:
    unwritten = {r.path for r in facts.restores}
    records = store.records(seq + 1)
    while unwritten and (record := next(records, None)):
        unwritten -= {change.path for change in record.facts.changes}
    return not unwritten


def _apply(store: Store, outcome: RollbackResult, cause: Cause, undone: Record | None) -> int:
    """Announce, write, observe. What is overwritten is in the store before the first write."""
    restores, project = outcome.restores, store.project
    for entry in (*(r.after for r in restores), *(it.entry for it in outcome.homecomings)):
        if entry and entry.stored:
            store.contents.get(entry.id)
    note = surroundings.note_of_return(project.root, outcome.homecomings).encode()
    facts = Facts(
        rollback=Rollback(restores=restores, cause=cause, undoes=undone.seq if undone else None),
        checkpoint="before rollback",
        sources=store.contents.put(note) if note else None,
    )
    draft = Draft(kind=Kind.ROLLBACK, session=outcome.session, facts=facts)
    seq = remote.send(project, RecorderCommand(draft=draft)).seq
    if len(restores) <= restore.MAX_DURABLE:
        saved = (r.before.id for r in restores if r.before and r.before.stored)
        flush((*map(store.contents.loose_path, saved), *ledger_files(project.ledger)[-1:]))
    try:
        surroundings.put_back(store, outcome.homecomings)
        restore.write(project.root, restores, store.contents)
        if undone:
            surroundings.take_in_again(store, undone, restores)
    finally:
        remote.send(project, RecorderCommand())
        store.refresh()
    return seq
