"""Apply the retention settings now and then, without anyone having to remember."""

import contextlib
import subprocess
import sys
import time

from nightledger.worktree.project import Project

_INTERVAL_SECONDS = 6 * 3600
_PRUNE = (sys.executable, "-E", "-P", "-m", "nightledger.history.pruning")


def prune_when_due(project: Project) -> subprocess.Popen[bytes] | None:
    """Costs one look at a file's time. The pruning runs in a process of its own."""
    stamp = project.folder / "pruned"
    with contextlib.suppress(OSError):
        if not stamp.exists():
            stamp.touch(0o600)
        elif abs(time.time() - stamp.stat().st_mtime) > _INTERVAL_SECONDS:
            stamp.touch()
            return subprocess.Popen(
                [*_PRUNE, str(project.root)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
    return None
