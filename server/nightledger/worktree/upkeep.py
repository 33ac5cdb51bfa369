"""Start the store's slow upkeep in processes of its own, without anyone having to remember."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

from nightledger.worktree.project import Project

_INTERVAL_SECONDS = 6 * 3600


def prune_when_due(
    project: Project, interval: float = _INTERVAL_SECONDS
) -> subprocess.Popen[bytes] | None:
    """Costs one look at a file's time."""
    stamp = project.folder / "pruned"
    with contextlib.suppress(OSError):
        if not stamp.exists():
            stamp.touch(0o600)
        if abs(time.time() - stamp.stat().st_mtime) >= interval:
            stamp.touch()
            return _start("nightledger.history.pruning", project.root)
    return None


def start_packing(project: Project) -> subprocess.Popen[bytes]:
    return _start("nightledger.worktree.packing", project.store)


def _start(module: str, folder: Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-E", "-P", "-m", module, str(folder)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )
