"""Drop old records and file contents. Run as a program, it prunes the project at ROOT."""

import contextlib
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from nightledger.audit.record_findings import chain_findings
from nightledger.errors import RefusedError
from nightledger.history.retention import LedgerFile, choose_cut
from nightledger.history.rollback import last_rollback
from nightledger.ledger.cache import Cache
from nightledger.ledger.chain import ChainState
from nightledger.ledger.files import first_seq_of, ledger_files, parse_records, split_lines
from nightledger.ledger.records import Draft, Facts, Gap, Kind, Pruned
from nightledger.ledger.times import parse_time
from nightledger.ledger.tips import Tips
from nightledger.policy.settings import Retention
from nightledger.recorder import remote
from nightledger.recorder.commands import carry_out
from nightledger.recorder.log import log_failure
from nightledger.recorder.recorder import Recorder
from nightledger.recorder.requests import RecorderCommand
from nightledger.report.catalogue import Catalogue
from nightledger.report.findings import headline
from nightledger.store.pruned import last_pruning, past_damage
from nightledger.store.store import Store
from nightledger.store.text_retention import delete_texts_of, expire, expired
from nightledger.system.files import size_of
from nightledger.system.locks import locked
from nightledger.system.processes import lower_priority
from nightledger.worktree import garbage
from nightledger.worktree.contents import flush
from nightledger.worktree.garbage import Liveness
from nightledger.worktree.packing import pack_versions
from nightledger.worktree.project import Project

# A rollback can be undone for at least this long, however short the retention.
_UNDO_DAYS = 30
_NOTHING = Pruned(records_from=0, contents_from=0)


@dataclass(frozen=True)
class Pruning:
    """The sizes are the store's, in bytes. `damage` is what was once wrong with the chain."""

    applied: bool
    kept: Pruned
    records_dropped: int
    size_before: int
    size_after: int
    limit: int
    damage: str | None = None
    worktrees_dropped: tuple[str, ...] = ()
    texts_expired: int = 0


def prune(store: Store, *, apply: bool = True) -> Pruning:
    """Apply the pinned retention to this worktree's ledger, and to those of removed worktrees."""
    project = store.project
    with _only_pruner(project):
        store.catch_up()
        if store.chain.state is not ChainState.INTACT:
            raise RefusedError(
                "The ledger fails its check, and pruning could hide why. See `nightledger verify`. "
                "`nightledger prune --all` drops the whole ledger, and records that it was damaged."
            )
        retention, damage = store.settings().retention, past_damage(store)
        before, liveness = size_of(project.store), Liveness(project.store, store.contents)
        if apply:
            pack_versions(project.store, store.contents)
        texts = expire(store) if apply else len(expired(store))
        removed = _removed_worktrees(project, retention)
        size_after = _estimator(store, liveness, removed)
        files, last = ledger_files(project.ledger), last_pruning(store)
        earlier = (last and last.facts.pruned) or _NOTHING
        spans = [LedgerFile(first_seq_of(file), _last_time(file)) for file in files]
        needed = _needed_from(store, retention)
        cut = choose_cut(spans, earlier, needed, retention, datetime.now(UTC), size_after)
        dropped = max(cut.records_from - first_seq_of(files[0]), 0)
        if apply:
            if cut != earlier:
                remote.send(
                    project,
                    RecorderCommand(draft=Draft(kind=Kind.PRUNE, facts=_facts(cut, damage))),
                )
            _delete_records(project, [f for f in files if first_seq_of(f) < cut.records_from])
            for ledger, root in removed.items():
                Tips(root, ledger).forget()
                shutil.rmtree(ledger.parent)
            garbage.collect(project.store, store.contents, liveness)
        after = size_of(project.store) if apply else size_after(cut)
    gone = tuple(str(root) for root in removed.values())
    return Pruning(apply, cut, dropped, before, after, _limit(retention), damage, gone, texts)


def prune_all(store: Store) -> Pruning:
    """Begin a new file at the present, and drop all before it. Damage stays on record."""
    project = store.project
    with _only_pruner(project):
        before = size_of(project.store)
        with contextlib.closing(Recorder(project.root)) as recorder, recorder.writing() as journal:
            if turns := carry_out(journal, RecorderCommand(), os.getpid()).turns:
                raise RefusedError(
                    f"An agent is in the middle of a turn (session {turns[0][:8]}). Stop it first."
                )
            store.refresh()
            damage = _present_damage(store) or past_damage(store)
            journal.open_file()
            first = journal.writer.head.seq
            cut = Pruned(records_from=first, contents_from=first)
            journal.append(Kind.PRUNE, {"pruned": cut, "gap": _facts(cut, damage).gap})
            files = ledger_files(project.ledger)
            _delete_records(project, [file for file in files if first_seq_of(file) != first])
            limit = _limit(journal.settings.retention)
        garbage.collect(project.store, store.contents, Liveness(project.store, store.contents))
        return Pruning(
            True, cut, store.chain.records, before, size_of(project.store), limit, damage
        )


def _present_damage(store: Store) -> str | None:
    for finding in chain_findings(store.chain) if not store.chain.lost_end else ():
        fault = headline(finding, Catalogue())
        return f"the ledger failed its check when it was dropped on {datetime.now():%F}: {fault}"
    return None


def _facts(cut: Pruned, damage: str | None) -> Facts:
    """Past damage is the record's label too, so that the list of checkpoints always shows it."""
    return Facts(pruned=cut, gap=Gap(reason=damage) if damage else None, checkpoint=damage)


def _only_pruner(project: Project) -> contextlib.AbstractContextManager[None]:
    return locked(project.store / "prune.lock", timeout=60)


def _limit(retention: Retention) -> int:
    return int(retention.max_store_mb * 2**20)


def _needed_from(store: Store, retention: Retention) -> int:
    """What stays in any case: the last file, the session to review, and the rollback to undo."""
    firsts = [store.last_seq]
    if sessions := store.sessions():
        latest = {store.find_session(None), sessions[-1]} & {*sessions}
        firsts += map(store.start_of, latest)
    undoable = timedelta(days=max(retention.max_age_days, _UNDO_DAYS))
    rollback = last_rollback(store)
    if rollback and datetime.now(UTC) - parse_time(rollback.ts) <= undoable:
        firsts.append(rollback.seq)
    return min(firsts)


def _last_time(file: Path) -> datetime:
    """Of the last event. A session that died is closed, and a change noticed, only much later."""
    records = parse_records(split_lines(file.read_bytes())[0][-50:])
    events = [
        r for r in records if r.kind not in (Kind.OBSERVED, Kind.PRUNE) and not r.facts.synthetic
    ]
    return parse_time((events or records)[-1].ts) if records else datetime.now(UTC)


def _removed_worktrees(project: Project, retention: Retention) -> dict[Path, Path]:
    """The ledgers, each with its root, of worktrees that git has forgotten and that are too old."""
    cutoff = datetime.now(UTC) - timedelta(days=retention.max_age_days)
    return {
        ledger: root
        for ledger, root in project.removed_worktrees().items()
        if any(_last_time(file) < cutoff for file in ledger_files(ledger)[-1:])
    }


def _estimator(
    store: Store, liveness: Liveness, removed: dict[Path, Path]
) -> Callable[[Pruned], int]:
    """Gives the size that the store would have after a cut."""
    project, holders = store.project, garbage.inventory(store.contents)
    sizes = {blob: size for holder in holders for blob, size in holder.blobs.items()}
    rest = size_of(project.store) - sum(sum(holder.blobs.values()) for holder in holders)
    rest -= sum(size_of(ledger.parent) for ledger in removed)
    kept = [file for file in liveness.kept_files() if file.parent not in removed]
    own = ledger_files(project.ledger)

    def size_after(cut: Pruned) -> int:
        given_up = {file for file in own if first_seq_of(file) < cut.contents_from}
        live = liveness.of(file for file in kept if file not in given_up)
        records = sum(f.stat().st_size for f in own if first_seq_of(f) < cut.records_from)
        return rest - records + sum(sizes.get(blob, 0) for blob in live)

    return size_after


def _delete_records(project: Project, files: Sequence[Path]) -> None:
    """Oldest first, once the record that allows it is on disk: a crash leaves a sound chain."""
    flush(file for file in ledger_files(project.ledger) if file not in files)
    delete_texts_of(project, files)
    if files:
        Cache(project.folder).clear()
    for file in files:
        file.unlink()


def _in_the_background(root: Path) -> None:
    lower_priority()
    with contextlib.closing(Store(Project.at(root))) as store:
        try:
            prune(store)
        except RefusedError:
            return  # Every report says that the ledger is damaged.
        except Exception as error:
            log_failure(store.project, error)


if __name__ == "__main__":
    _in_the_background(Path(sys.argv[1]))
