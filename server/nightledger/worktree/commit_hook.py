"""What the project's own pre-commit hook does."""

import contextlib
import os

from nightledger.shell.programs import names_a_fixer
from nightledger.system.files import read_regular
from nightledger.worktree.project import Project

_MAX_BYTES = 64 << 10
# Where lefthook keeps what its hook runs.
_LEFTHOOK = ("lefthook", ".lefthook", ".config/lefthook", "lefthook-local")
_SETTINGS = [f"{name}.{end}" for name in _LEFTHOOK for end in ("yml", "yaml", "toml", "json")]


def hook_fixes(project: Project) -> bool:
    """Whether it runs a program that would have a fixer's credit if the agent ran it itself."""
    name = project.git().ask("rev-parse", "--git-path", "hooks/pre-commit")
    if not (project.repository and name and os.access(project.root / name, os.X_OK)):
        return False
    hook = project.root / name
    huskys = [hook.parent.with_name(hook.name)] if hook.parent.name == "_" else []
    for file in (hook, *huskys, *(project.repository.top / name for name in _SETTINGS)):
        with contextlib.suppress(OSError):
            text = os.fsdecode(read_regular(file.resolve(), _MAX_BYTES) or b"")
            # That is how the pre-commit framework's hook says `pre-commit run`.
            if "hook-impl" in text or names_a_fixer(text):
                return True
    return False
