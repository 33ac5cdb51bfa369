"""Accept or revert one hunk at a time, and take such decisions back."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nightledger.audit.findings import Code
from nightledger.errors import NightledgerError, RefusedError
from nightledger.history.rollback import RollbackRequest, last_rollback, rollback
from nightledger.history.rollback_views import rollback_json
from nightledger.review import (
    ReviewHunk,
    accept,
    accept_lines,
    debrief_of,
    last_accept,
    undo_accept,
)
from nightledger.store.store import Store
from nightledger.store.worktrees import project_at, read_store

_GO_WITH_THE_CHANGE = (Code.UNCLAIMED_CHANGE, Code.DECLARED_CHANGE, Code.OUT_OF_SCOPE)


class RiskyRevertError(RefusedError):
    """It may cost someone's work, and a person can say that it should go on all the same."""


class HunkDecision(NamedTuple):
    """`seqs` are the records of its accepts or rollbacks."""

    hunks: Sequence[ReviewHunk]
    is_revert: bool
    seqs: list[int | None]


class Decisions:
    """Each takes effect at once. `made` has those that were not taken back, the latest last.

    Hunks that are decided together must be of one worktree.
    """

    def __init__(self) -> None:
        self.made: list[HunkDecision] = []

    def accept(self, store: Store, *hunks: ReviewHunk) -> None:
        if refused := next((hunk for hunk in hunks if not hunk.can_accept), None):
            raise NightledgerError(f"Accepting does not settle {refused.first.code}.")
        with store_of(store, hunks[0]) as its, self._noted(hunks, is_revert=False) as seqs:
            for hunk in hunks:
                seqs += _accept(its, hunk)

    def revert(self, store: Store, *hunks: ReviewHunk, force: bool = False) -> None:
        if not all(hunk.can_revert for hunk in hunks):
            raise NightledgerError("This is no change to a file here, so it cannot be reverted.")
        with store_of(store, hunks[0]) as its, self._noted(hunks, is_revert=True) as seqs:
            # From the bottom up, so that no revert moves the lines of another.
            for hunk in sorted(hunks, key=lambda it: it.lines or (0, 0), reverse=True):
                seqs.append(_roll_back(its, replace(_request(hunk), force=force)))

    def undo(self, store: Store, *, force: bool = False) -> None:
        if not self.made:
            raise NightledgerError("There is no decision to undo.")
        last = self.made.pop()
        with store_of(store, last.hunks[0]) as its:
            try:
                while last.seqs:
                    _take_back(its, last, force)
                    last.seqs.pop()
            except RefusedError:
                # It may be tried again. One that cannot be undone must not bar the earlier ones.
                self.made.append(last)
                raise

    @contextlib.contextmanager
    def _noted(self, hunks: Sequence[ReviewHunk], *, is_revert: bool) -> Iterator[list[int | None]]:
        """What was done before a failure can be undone too."""
        # Each decision makes a new debrief, and a long review would keep them all.
        decision = HunkDecision([replace(it, debrief=None) for it in hunks], is_revert, [])
        try:
            yield decision.seqs
        finally:
            if decision.seqs:
                self.made.append(decision)


@contextlib.contextmanager
def store_of(store: Store, hunk: ReviewHunk) -> Iterator[Store]:
    """The one whose ledger has the hunk's records."""
    if worktree := hunk.first.worktree:
        with contextlib.closing(read_store(project_at(store.project, worktree))) as other:
            yield other
    else:
        yield store


def _accept(store: Store, hunk: ReviewHunk) -> Iterator[int | None]:
    """Gives the record of each accept that this takes."""
    session = hunk.first.session if hunk.first.session in store.sessions() else None
    # A pinned file is accepted by its content, whoever changed it.
    is_pinned = any(finding.code is Code.BASELINE_MISMATCH for finding in hunk.findings)
    of_a_change = [f for f in hunk.findings if f.code is not Code.CHANGE_UNNOTICED and f.path]
    # Where calls of several sessions overlapped, the night shows their one change once.
    parts = hunk.change.parts if hunk.change else ()
    is_shared = any(it.mark.sessions[1:] and it.mark.seq in hunk.records for it in parts)
    whose = None if is_shared else session
    if hunk.path and of_a_change:
        if hunk.lines and hunk.parts:
            accept_lines(store, hunk.path, hunk.lines, whose)
        else:
            accept(store, [hunk.path], hunk.records if session and not is_pinned else [], whose)
        yield last_accept(store)
    # Some findings are about a record, though they name a file.
    left = [f for f in hunk.findings if f.code not in _GO_WITH_THE_CHANGE and f.seq is not None]
    if left and of_a_change:
        still = debrief_of(store, session).findings if session else ()
        left = [finding for finding in left if finding in still]
    if left:
        accept(store, (), sorted({f.seq or 0 for f in left}), session, [f.code for f in left])
        yield last_accept(store)


def _take_back(store: Store, decision: HunkDecision, force: bool) -> None:
    """Its last record."""
    store.refresh()
    if not decision.is_revert:
        undo_accept(store, decision.seqs[-1])
    elif (latest := last_rollback(store)) and latest.seq == decision.seqs[-1]:
        _roll_back(store, RollbackRequest(undo=True, apply=True, force=force))
    else:
        raise NightledgerError("That revert is undone, or a rollback has followed it.")


def _request(hunk: ReviewHunk) -> RollbackRequest:
    request = RollbackRequest(hunk.first.session, paths=[hunk.path or ""], apply=True)
    if hunk.parts:
        return replace(request, lines=hunk.lines, unclaimed=hunk.is_unclaimed)
    return replace(request, only=[str(seq) for seq in hunk.records])


def _roll_back(store: Store, request: RollbackRequest) -> int | None:
    """Force overrules every objection, so the person is told of all of them at once."""
    objections = []
    try:
        outcome = rollback(store, request)
    except RefusedError as refusal:
        objections.append(str(refusal).partition(". ")[0] + ".")
        outcome = rollback(store, replace(request, apply=False))
    if outcome.applied:
        return outcome.seq
    told = rollback_json(outcome, store.contents.get)
    objections += [f"{it['path']}: {it['message']}." for it in told["conflicts"] + told["kept"]]
    if objections:
        raise (NightledgerError if request.force else RiskyRevertError)(" ".join(objections))
    raise NightledgerError("Nothing was written: what was there before is not stored.")
