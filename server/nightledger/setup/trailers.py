"""Put the step that adds commit trailers into git's hooks, and take it out again."""

import os
import sys
from pathlib import Path

from nightledger.worktree import exclude, trailer_hook
from nightledger.worktree.project import Project, Repository
from nightledger.worktree.trailer_hook import repository_for_trailers


def install(project: Project) -> list[str]:
    """Gives the paths that were written, as the ledger names them."""
    repository = repository_for_trailers(project)
    hook = trailer_hook.hook_file(project)
    is_new = not os.path.lexists(hook)
    command = [sys.executable, "-E", "-P", "-m", "nightledger.api.gate.trailers"]
    written = trailer_hook.install(project, repository, command)
    name = _ledger_name(project, repository, hook)
    if is_new and not name.startswith(".git/"):
        exclude.add(project, name)
    return [_ledger_name(project, repository, file) for file in written]


def remove(project: Project) -> list[str]:
    """Gives the paths that were written, as the ledger names them."""
    repository = project.repository
    if repository is None:
        return []
    names = [_ledger_name(project, repository, f) for f in trailer_hook.remove(project, repository)]
    if names and not names[0].startswith(".git/"):
        exclude.remove(project, names[0])
    return names


def check(project: Project) -> list[tuple[str, str | None]]:
    """For `doctor`, if trailers were asked for: how they stand, and the fix if one is needed."""
    if not (project.repository and trailer_hook.is_wanted(project.repository)):
        return []
    name = _ledger_name(project, project.repository, trailer_hook.hook_file(project))
    if trailer_hook.is_in_place(project):
        return [(name, None)]
    problem = f"commits get none, because {name} was replaced or git no longer runs it"
    return [(problem, "Run `nightledger init --trailers` again.")]


def _ledger_name(project: Project, repository: Repository, file: Path) -> str:
    if file.parent == repository.common_dir / "hooks":
        return f".git/hooks/{file.name}"
    return project.relative(file) or f".git/hooksPath/{file.name}"
