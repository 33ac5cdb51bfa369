"""The other worktrees of a project's repository, read from git's own files: hooks ask often."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from nightledger.system.files import read_regular
from nightledger.system.project_root import is_too_wide
from nightledger.system.shell_paths import native
from nightledger.worktree.project import Project

_MAX_PATH_BYTES = 8192


def main_root(project: Project) -> Path | None:
    """Where the project is in the repository's first worktree. A bare repository has none."""
    repository = project.repository
    if repository is None or repository.common_dir.name != ".git":
        return None
    return repository.common_dir.parent / project.root.relative_to(repository.top)


def sibling_roots(project: Project) -> list[Path]:
    """Where the project is in each other worktree that exists now."""
    repository, tops = project.repository, []
    if repository is None:
        return []
    with contextlib.suppress(OSError):
        for entry in os.scandir(f"{repository.common_dir}/worktrees"):
            if named := read_regular(f"{entry.path}/gitdir", _MAX_PATH_BYTES):
                tops.append(Path(entry.path, os.fsdecode(named).strip()).resolve())
    if not (tops and project.store.is_relative_to(repository.common_dir)):
        return []
    within = project.root.relative_to(repository.top)
    roots = [main_root(project), *(link.parent / within for link in tops if link.is_file())]
    return [r for r in roots if r and r != project.root and r.is_dir() and not is_too_wide(r)]


def root_around(path: str, roots: Iterable[Path]) -> Path | None:
    """The innermost, as one worktree may lie in another."""
    try:
        real = Path(os.path.realpath(native(path)))
    except ValueError:
        return None
    return max(filter(real.is_relative_to, roots), key=lambda root: len(root.parts), default=None)
