"""Work out, from the store, what there is to say about a branch's changes."""

import contextlib
import heapq
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from nightledger import __version__
from nightledger.audit.branches.fingerprint import fingerprint
from nightledger.audit.branches.replay import WorktreeReplay, paths_behind
from nightledger.errors import NightledgerError
from nightledger.gate.branch_texts import BranchTexts
from nightledger.gate.file_parts import ShareFinder, Shares, parts_of
from nightledger.gate.open_findings import open_findings
from nightledger.ledger.deltas import Delta
from nightledger.ledger.keys import load_keys
from nightledger.ledger.receipt import (
    UNSEEN,
    LastRun,
    Receipt,
    ReceiptFile,
    ReceiptPart,
    ReceiptSession,
    Summary,
)
from nightledger.ledger.records import Record
from nightledger.ledger.testing import Outcome
from nightledger.store.store import Store
from nightledger.store.worktrees import other_ledgers, tips_of
from nightledger.system.clock import timestamp
from nightledger.worktree.branch import Base, Checkout
from nightledger.worktree.commits import commits_in, commits_named, fetched_paths
from nightledger.worktree.contents import Contents
from nightledger.worktree.uncommitted import on_disk

_FACTS = ("opening", "changes", "guards", "review", "pin", "task", "tests", "commits", "checkpoint")


@dataclass(frozen=True)
class Vouched:
    """The receipt covers both the last commit and the worktree, where those differ."""

    receipt: Receipt
    committed: list[Delta]
    on_disk: list[Delta]

    def publishable(self) -> Receipt:
        """Without home paths, and without uncommitted files of which nothing is known."""
        committed = {delta.path for delta in self.committed}
        files = (
            file.model_copy(update={"parts": tuple(map(_without_home, file.parts))})
            for file in self.receipt.files
            if file.path in committed or any(p.accepted or p.origin != UNSEEN for p in file.parts)
        )
        return Receipt(self.receipt.summary, tuple(files))


def vouch(store: Store, checkout: Checkout, base: Base, leave_out: str | None = None) -> Vouched:
    """The store has caught up. `leave_out` is the path of the receipt itself."""
    committed, disk = (
        [delta for delta in deltas if delta.path != leave_out]
        for deltas in (checkout.committed(base), on_disk(checkout, base))
    )
    ledgers = [store, *other_ledgers(store.project)]
    histories = [_history(ledger) for ledger in ledgers]
    records = list(heapq.merge(*histories, key=lambda record: record.ts))
    texts = BranchTexts(checkout, base, store.contents, disk)
    paths = paths_behind((delta.path for delta in (*committed, *disk)), records)
    blobs = [blob.id for it in (*committed, *disk) for blob in (it.before, it.after) if blob]
    replays = [_replay(history, paths, blobs, store.contents) for history in histories]
    finder = ShareFinder(replays, texts, load_keys().line_secret())
    describer = _Describer(finder, texts, fetched_paths(checkout, base))
    files = describer.files(disk)
    if committed != disk:
        files += [file for file in describer.files(committed) if file not in files]

    sessions = {name for file in files for part in file.parts for name in part.sessions}
    made = commits_named(checkout.git, {c.id for r in records for c in r.facts.commits})
    by_agents = {commit.mark for commit in made}
    commits = commits_in(checkout.git, f"{base.fork}..{base.head}")
    marks = {commit.mark for commit in commits}
    committers = {
        r.session for r in records if r.session and marks & {c.mark for c in r.facts.commits}
    }
    summary = Summary(
        created=timestamp(),
        version=__version__,
        base=base.fork,
        head=base.head,
        tips=tuple(
            next(tips_of(ledger.project))
            for ledger in ledgers
            if ledger is ledgers[0] or sessions & {*ledger.recorded_sessions()}
        ),
        sessions=_sessions(records, sessions),
        commits={commit.mark: commit.mark in by_agents for commit in commits},
        tests=_last_run(records, sessions),
        findings=open_findings(ledgers, sessions | committers, paths),
    )
    return Vouched(Receipt(summary, tuple(files)), committed, disk)


def _history(store: Store) -> list[Record]:
    """Oldest first: the records that bear on a receipt, with those that a review names."""
    records = {record.seq: record for record in store.with_facts(*_FACTS)}
    reviews = [record.facts.review for record in records.values() if record.facts.review]
    for seq in {seq for review in reviews for seq in review.seqs} - records.keys():
        records |= {record.seq: record for record in islice(store.records(seq), 1)}
    return [records[seq] for seq in sorted(records)]


def _replay(
    history: Sequence[Record], paths: Collection[str], blobs: Sequence[str], contents: Contents
) -> WorktreeReplay:
    replay = WorktreeReplay(paths, kept=blobs)
    if opening := next((r.facts.opening for r in history if r.facts.opening), None):
        # Without the snapshot, each path begins at its first recorded change.
        with contextlib.suppress(NightledgerError):
            replay.begin(contents.get_snapshot(opening.snapshot), opening.guards)
    for record in history:
        replay.feed(record)
    return replay


@dataclass(frozen=True)
class _Describer:
    finder: ShareFinder
    texts: BranchTexts
    fetched: Collection[str]

    def files(self, deltas: Sequence[Delta]) -> list[ReceiptFile]:
        """A file that was moved is one entry, so that it follows the base's changes to it."""
        shares = {delta.path: self.finder.shares(delta) for delta in deltas}
        deleted = {delta.path: delta for delta in deltas if delta.after is None}
        files = []
        for delta in deltas:
            if delta.after:
                home = None if delta.before else deleted.pop(shares[delta.path].source or "", None)
                files.append(self._file(delta, home, shares))
        files += [self._file(delta, None, shares) for delta in deleted.values()]
        return sorted(files, key=lambda file: file.path)

    def _file(self, delta: Delta, home: Delta | None, shares: dict[str, Shares]) -> ReceiptFile:
        before, after = (home or delta).before, delta.after
        paths = [delta.path, *([home.path] if home else [])]
        fetched = any(path in self.fetched for path in paths)
        parts = parts_of([shares[path] for path in paths], fetched=fetched)
        old = self.texts.cleaned(delta.path, before) if before else b""
        new = self.texts.cleaned(delta.path, after) if after else b""
        return ReceiptFile(
            path=delta.path,
            source=home.path if home else None,
            before=before,
            after=after,
            digest=None if old is None or new is None else fingerprint(old, new),
            parts=parts,
        )


def _without_home(part: ReceiptPart) -> ReceiptPart:
    why = part.declared and re.sub(rf"{re.escape(str(Path.home()))}\b", "~", part.declared)
    return part.model_copy(update={"declared": why})


def _sessions(records: Sequence[Record], names: Collection[str]) -> tuple[ReceiptSession, ...]:
    sessions: dict[str, ReceiptSession] = {}
    for record in records:
        if record.session and record.session in names:
            known = sessions.get(record.session, ReceiptSession(id=record.session))
            sessions[record.session] = ReceiptSession(
                id=record.session,
                agent=record.agent or known.agent,
                model=record.model or known.model,
                scope=record.facts.task.scope if record.facts.task else known.scope,
            )
    return tuple(sessions.values())


def _last_run(records: Sequence[Record], sessions: Collection[str]) -> LastRun | None:
    runs = [run for record in records if record.session in sessions for run in record.facts.tests]
    ended = [run for run in runs if run.outcome in (Outcome.PASSED, Outcome.FAILED)]
    return LastRun(runner=ended[-1].runner, outcome=ended[-1].outcome) if ended else None
