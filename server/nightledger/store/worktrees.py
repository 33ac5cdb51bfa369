"""A project's ledgers: this worktree's and those of its other worktrees."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.ledger.chain import head_of
from nightledger.ledger.files import chain_id, ledger_files, split_lines
from nightledger.ledger.receipt import ReceiptTip
from nightledger.ledger.tips import roots_in
from nightledger.store.store import Store
from nightledger.system.project_root import tip_path
from nightledger.worktree.project import Project
from nightledger.worktree.siblings import sibling_roots


def read_store(project: Project) -> Store:
    store = Store(project)
    store.refresh()
    return store


def other_ledgers(project: Project) -> list[Store]:
    """Those that are sound. A worktree that was removed still has its ledger."""
    stores = (read_store(it) for it in worktrees_of(project) if it.ledger != project.ledger)
    return [store for store in stores if store.chain.signed]


def tips_of(project: Project) -> Iterator[ReceiptTip]:
    """Each record as the tip that it once was, latest first."""
    for file in reversed(ledger_files(project.ledger)):
        lines = split_lines(file.read_bytes())[0]
        for head in filter(None, map(head_of, reversed(lines))):
            yield ReceiptTip(chain=chain_id(lines[0]) or "", seq=head.seq, hash=head.hash)


def worktrees_of(project: Project) -> Iterator[Project]:
    """Each that has a ledger in the project's store, even if it was removed."""
    return _projects(project, roots_in(project.store) | {project.ledger: project.root})


def recent_worktrees(project: Project, age: timedelta) -> Iterator[Project]:
    """The others in which something was recorded within that time. No older ledger is read."""
    cutoff = time.time() - age.total_seconds()
    roots = {
        ledger: root
        for ledger, root in roots_in(project.store).items()
        if ledger != project.ledger and _last_recorded(root) >= cutoff
    }
    return _projects(project, roots)


def project_at(project: Project, folder: Path | str) -> Project:
    """The worktree with that top folder, even if it was removed."""
    wanted = Path(folder).resolve()
    if found := next((it for it in worktrees_of(project) if it.root == wanted), None):
        return found
    raise NightledgerError(
        f"Nothing is recorded for a worktree at {wanted}. `nightledger debrief` names the "
        "worktree of each finding."
    )


def project_with(project: Project, prefix: str) -> Project:
    """The worktree that has a session whose id starts so. This one, if it or none has."""
    others = [it for it in worktrees_of(project) if it.ledger != project.ledger]
    for candidate in (project, *others) if others else ():
        if any(name.startswith(prefix) for name in read_store(candidate).sessions()):
            return candidate
    return project


def _last_recorded(root: Path) -> float:
    try:
        return tip_path(root).stat().st_mtime
    except OSError:
        # Its folder was taken over by another chain, so its age cannot be told.
        return time.time()


def _projects(project: Project, roots: Mapping[Path, Path]) -> Iterator[Project]:
    for ledger, root in sorted(roots.items()):
        other = Project.at(root) if root.is_dir() else None
        if other is None or other.ledger != ledger:
            moved = (it for it in map(Project.at, sibling_roots(project)) if it.ledger == ledger)
            other = next(moved, None) or _removed(project, root, ledger.parent.name)
        # Another project in the same repository is no worktree of this one.
        if other.register == project.register:
            yield other


def _removed(project: Project, root: Path, name: str) -> Project:
    repository = project.repository
    if repository:
        depth = len(project.root.relative_to(repository.top).parts)
        repository = replace(repository, top=Path(*root.parts[: max(len(root.parts) - depth, 1)]))
    return replace(project, root=root, name=name, repository=repository)
