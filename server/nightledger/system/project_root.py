"""Which folder is the project."""

import contextlib
import os
import re
from pathlib import Path

from nightledger.names import SETTINGS_FILE
from nightledger.system.files import read_regular
from nightledger.system.folders import name_for, state_folder
from nightledger.system.spelling import as_on_disk


def tip_path(root: Path) -> Path:
    return state_folder() / "tips" / f"{name_for(root)}.json"


def find_root(start: Path) -> Path | None:
    """The nearest folder that has settings, or a chain: an agent can delete the settings."""
    start = Path(as_on_disk(str(start.resolve())))
    for folder in (start, *start.parents):
        if not is_too_wide(folder) and (
            (folder / SETTINGS_FILE).is_file() or tip_path(folder).exists()
        ):
            return folder
    return None


def repository_top(folder: str) -> str | None:
    """What `git rev-parse --show-toplevel` prints there, without the time that git takes."""
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        real = Path(folder).resolve()
        return next((str(top) for top in (real, *real.parents) if (top / ".git").exists()), None)
    return None


def in_main_worktree(folder: Path) -> Path | None:
    """For a folder in a linked worktree: the same place in the repository's first one."""
    with contextlib.suppress(OSError, ValueError):
        top = repository_top(str(folder))
        link = os.fsdecode(read_regular(f"{top}/.git", 4096) or b"") if top else ""
        if top and (main := re.match(r"gitdir: (.*)/\.git/worktrees/", link)):
            return Path(top, main[1], folder.resolve().relative_to(top)).resolve()
    return None


def is_too_wide(folder: Path) -> bool:
    """The home folder and all above it, which hold far more than a project."""
    return Path.home().resolve().is_relative_to(folder)
