"""Every project that this user records."""

from nightledger.ledger.tips import all_roots
from nightledger.worktree.project import Project
from nightledger.worktree.siblings import main_root


def recorded_projects() -> list[Project]:
    """One worktree of each, the first if that is recorded. Folders that are gone are left out."""
    projects = [Project.at(root) for root in sorted(all_roots()) if root.is_dir()]
    projects.sort(key=lambda project: main_root(project) != project.root)
    chosen = {project.register: project for project in reversed(projects)}
    return sorted(chosen.values(), key=lambda project: project.root)
