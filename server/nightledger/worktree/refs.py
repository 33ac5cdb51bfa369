"""The files in which git keeps where HEAD, the branches and the stash stand."""

import os
from pathlib import Path

from nightledger.worktree.project import Project


def ref_files(project: Project) -> list[Path]:
    """One of them changes whenever any of those moves. A ref is replaced, so its folder does."""
    repository = project.repository
    if repository is None:
        return []
    common = repository.common_dir
    return [
        *(repository.git_dir / name for name in ("HEAD", "logs/HEAD", "reftable")),
        *(common / name for name in ("packed-refs", "logs/refs/stash", "reftable")),
        *(Path(folder) for folder, _, _ in os.walk(common / "refs" / "heads")),
    ]
