"""A session's work that is not in the worktree, but that a branch or the stash still holds.

Git only says which version of a file lies there. Who wrote its lines is known from the ledger,
which has seen that version.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from nightledger.audit.attribution import FileHistory, FileState
from nightledger.audit.changes import FileChange, Part, net_changes
from nightledger.audit.findings import Finding
from nightledger.audit.session import SessionAudit
from nightledger.ledger.records import Origin
from nightledger.review.inspections import INSPECTIONS
from nightledger.review.view import SessionView
from nightledger.store.store import Store
from nightledger.worktree.shelves import Shelf, Shelves


class ShelvedWork(NamedTuple):
    changes: tuple[FileChange, ...]
    findings: list[Finding]


def shelved_work(store: Store, here: SessionView, found_here: Sequence[Finding]) -> ShelvedWork:
    """Each change counts once: in the worktree if it is there, else on the shortest branch."""
    audit, shelves = here.audit, store.shelves
    if not (shelves and audit.started and audit.attribution.files):
        return ShelvedWork((), [])
    counted = {_origin(part) for change in here.changes for part in change.parts}
    known = {(f.code, f.key, f.path, f.seq) for f in found_here}
    changes: list[FileChange] = []
    findings: list[Finding] = []
    for shelf in shelves.since(audit.started.timestamp(), audit.course.commits):
        versions = dict(_versions_on(shelf, audit, shelves, store))
        there = _as_if_checked_out(audit, versions)
        new = [
            replace(change, parts=parts, branch=shelf.name)
            for change in net_changes(there, only=versions)
            if (
                parts := tuple(p for p in change.parts if _is_work(p) and _origin(p) not in counted)
            )
        ]
        counted |= {_origin(part) for change in new for part in change.parts}
        view, paths = replace(here, audit=there, changes=new), {change.path for change in new}
        changes += new
        findings += [
            replace(f, branch=shelf.name)
            for inspect in (INSPECTIONS if new else ())
            for f in inspect(view)
            if f.path in paths and (f.code, f.key, f.path, f.seq) not in known
        ]
    return ShelvedWork(tuple(changes), findings)


def _versions_on(
    shelf: Shelf, audit: SessionAudit, shelves: Shelves, store: Store
) -> Iterator[tuple[str, FileState]]:
    """For each of the session's files, the latest version there that the ledger has seen."""
    files = audit.attribution.files
    found: set[str] = set()
    for diff in shelf.diffs:
        for path in (diff.keys() & files.keys()) - found:
            if state := _version(files[path], diff[path][1], shelves, store):
                found.add(path)
                yield path, state


def _version(
    history: FileHistory, blob: str | None, shelves: Shelves, store: Store
) -> FileState | None:
    if blob is None:
        return next((state for state in history.states() if state.entry is None), None)
    if state := history.version(blob):
        return state
    # Git may keep other line ends than the worktree has, or name its blobs by another hash.
    committed = shelves.read(blob)
    for state in history.states() if committed is not None else ():
        seen = store.contents.find(state.entry.id) if state.entry and state.entry.stored else None
        if seen is not None and committed in (seen, seen.replace(b"\r\n", b"\n")):
            return state
    return None


def _as_if_checked_out(audit: SessionAudit, versions: dict[str, FileState]) -> SessionAudit:
    there, files = copy.copy(audit), audit.attribution.files
    there.attribution = copy.copy(audit.attribution)
    there.attribution.files = files | {p: replace(files[p], now=now) for p, now in versions.items()}
    return there


def _is_work(part: Part) -> bool:
    return part.mark.own and part.mark.origin != Origin.VCS


def _origin(part: Part) -> tuple[int, str, str]:
    return part.mark.seq, part.mark.path, part.mark.origin
