"""What the project's own pre-commit hook does."""

import contextlib
import os

from nightledger.shell.programs import names_a_fixer
from nightledger.system.files import read_regular
from nightledger.worktree.project import Project

_MAX_BYTES = 64 << 10
# Where the hook managers keep what their hook runs.
_SETTINGS = (".husky/pre-commit", ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml")


def hook_fixes(project: Project) -> bool:
    """Whether it runs a program that would have a fixer's credit if the agent ran it itself."""
    name = project.git().ask("rev-parse", "--git-path", "hooks/pre-commit")
    if not (project.repository and name and os.access(project.root / name, os.X_OK)):
        return False
    for file in (project.root / name, *(project.repository.top / name for name in _SETTINGS)):
        with contextlib.suppress(OSError):
            if names_a_fixer(os.fsdecode(read_regular(file.resolve(), _MAX_BYTES) or b"")):
                return True
    return False
