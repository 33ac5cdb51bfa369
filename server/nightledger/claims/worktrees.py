"""The worktrees that share one register, and the agents at work in them."""

import contextlib
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import takewhile

from nightledger.claims.session_day import day_of
from nightledger.errors import RefusedError
from nightledger.ledger.records import Record
from nightledger.recorder.people import require_person
from nightledger.store.store import Store
from nightledger.store.worktrees import worktrees_of
from nightledger.worktree.project import Project


def require_person_anywhere(project: Project, command: str) -> None:
    """An agent's call is known only in its own worktree, and it can change folders."""
    for worktree in worktrees_of(project):
        if worktree.root.is_dir():
            require_person(worktree, command)


def stores_of(project: Project) -> Iterator[Store]:
    """One for each worktree, up to date. Nothing is drawn from a ledger that fails its check."""
    for worktree in worktrees_of(project):
        with contextlib.closing(Store(worktree)) as store:
            store.catch_up()
            if store.chain.damage:
                raise RefusedError(
                    f"The ledger of {worktree.root} is {store.chain.state}, so its sessions "
                    "cannot be trusted. Run `nightledger verify` there."
                )
            yield store


def records_between(store: Store, first: date, last: date) -> Iterator[Record]:
    """Of these days in the user's time zone, oldest first. None is held in memory."""
    in_any_zone = (first + timedelta(days) for days in range(-1, (last - first).days + 2))
    found = store.dated(in_any_zone)
    seqs = {record.seq for record in found if first <= day_of(record) <= last}
    end = max(seqs, default=-1)
    records = takewhile(lambda it: it.seq <= end, store.records(min(seqs)) if seqs else ())
    return (record for record in records if record.seq in seqs)
