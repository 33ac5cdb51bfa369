"""Feed one worktree's records, of all its sessions, to the attribution that the debrief uses."""

import posixpath
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from nightledger.audit.attribution import Attribution
from nightledger.audit.branches.gate import rule_names
from nightledger.audit.line_history import Mark
from nightledger.audit.reviews import Reviews
from nightledger.ledger.receipt import UNSEEN
from nightledger.ledger.records import (
    UNCLAIMED,
    Cause,
    Change,
    Entry,
    EntryKind,
    GuardChange,
    Origin,
    Record,
)
from nightledger.policy.settings import GeneratedRule, Settings


class Author(NamedTuple):
    """What a receipt says of a mark."""

    origin: str
    sessions: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    accepted: bool = False
    declared: str | None = None


class WorktreeReplay:
    """Follows some paths. The versions with a blob id in `kept` are never forgotten."""

    def __init__(self, paths: Collection[str], kept: Iterable[str] = ()) -> None:
        self.attribution = Attribution()
        self.attribution.kept.update(kept)
        self._reviews, self._paths = Reviews(self.attribution), paths
        self._rules: Sequence[GeneratedRule] = ()
        self._rules_behind: dict[tuple[int, str], tuple[str, ...]] = {}
        self._call_ended_by: dict[int, int] = {}
        # No record has a submodule's commit, but a review that names it. By path and commit.
        self.submodules: dict[tuple[str, str], Author] = {}

    def begin(self, tree: Mapping[str, Entry], guards: Mapping[str, str]) -> None:
        """Start from what was there when the ledger began."""
        for path in self._paths:
            self.attribution.begin(path, _secret(path, guards.get(path)) or tree.get(path))

    def feed(self, record: Record) -> None:
        facts, seq = record.facts, record.seq
        secrets = filter(None, map(_secret_change, facts.guards))
        changes = [change for change in (*facts.changes, *secrets) if change.path in self._paths]
        self.attribution.apply(seq, self._unrecorded(changes))
        self.attribution.apply(seq, changes, committed=bool(facts.commits))
        for change in changes if self._rules else ():
            if not change.rewords:
                self._rules_behind[seq, change.path] = rule_names(self._rules, change.path)
        if facts.pin:
            self._rules = Settings.from_pin(facts.pin.settings).generated
        if facts.result:
            self._call_ended_by[seq] = facts.result.call
        if review := facts.review:
            self._reviews.add(review, {self._call_ended_by.get(n, n) for n in review.seqs})
            author = Author(Origin.SHELL, accepted=review.accepted, declared=review.why)
            for named in review.submodules.items():
                if review.accepted or named not in self.submodules:
                    self.submodules[named] = author

    def author(self, path: str, mark: Mark | None, line_id: int = 0) -> Author:
        """No mark stands for what the file had when the ledger began."""
        if mark is None:
            return Author(UNSEEN, accepted=path in self._reviews.whole_files)
        review = self._reviews.of(mark, line_id)
        is_generated = mark.origin == Origin.GENERATED
        return Author(
            mark.origin,
            mark.sessions,
            self._rules_behind.get((mark.seq, mark.path), ()) if is_generated else (),
            accepted=bool(review and review.accepted),
            declared=review.why if review and mark.origin in UNCLAIMED else None,
        )

    def _unrecorded(self, changes: list[Change]) -> list[Change]:
        """What became of these files out of the ledger's sight, as while they were ignored."""
        missed = []
        for path, change in {change.path: change for change in reversed(changes)}.items():
            found = change.after if change.reveals else change.before
            history = self.attribution.files.get(path)
            if history and found and found.tracked:
                known = history.now.entry
                if known is None or known.id != found.id:
                    cause = Cause(origin=UNSEEN)
                    missed.append(Change(path=path, before=known, after=found, cause=cause))
        return missed


def paths_behind(paths: Iterable[str], records: Iterable[Record]) -> set[str]:
    """The paths, and all that their content was moved to or from."""
    found = set(paths)
    moves = [(c.source, c.path) for record in records for c in record.facts.changes if c.source]
    for move in (*moves, *reversed(moves)):
        if not found.isdisjoint(move):
            found.update(move)
    return found


def _secret_change(guard: GuardChange) -> Change | None:
    before, after = _secret(guard.path, guard.before), _secret(guard.path, guard.after)
    if not (before or after):
        return None
    return Change(path=guard.path, before=before, after=after, cause=guard.cause)


def _secret(path: str, digest: str | None) -> Entry | None:
    """An .env file is recorded as a guard, by its digest alone."""
    is_secret = posixpath.basename(path).startswith(".env")
    return Entry(EntryKind.UNREADABLE, digest) if digest and is_secret else None
