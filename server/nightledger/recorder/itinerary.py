"""Which worktrees a running session has been in. All recorders of a repository share this.

It is a hint, and goes with the session. Without it, each worktree sees only its own events.
"""

import contextlib
import functools
import time
from pathlib import Path

from nightledger.ledger.model import Model
from nightledger.system.files import make_private_folder, write_atomically
from nightledger.worktree.project import Project

_FORGOTTEN_AFTER_SECONDS = 7 * 24 * 3600


class Itinerary(Model):
    """`host` had the latest prompt. `lead` has the latest work, by which statements are judged."""

    host: str
    lead: str
    visited: tuple[str, ...]


def read_itinerary(project: Project, session: str) -> Itinerary | None:
    try:
        return Itinerary.model_validate_json(_path(project, session).read_bytes())
    except (OSError, ValueError):
        return None


def save_itinerary(project: Project, session: str, itinerary: Itinerary) -> None:
    with contextlib.suppress(OSError, ValueError):
        make_private_folder(_path(project, session).parent)
        write_atomically(_path(project, session), itinerary.model_dump_json().encode())


def forget_itinerary(project: Project, session: str) -> None:
    """Also those that sessions have left behind by crashing."""
    own = _path(project, session)
    with contextlib.suppress(OSError):
        for path in own.parent.iterdir():
            if path == own or time.time() - path.stat().st_mtime > _FORGOTTEN_AFTER_SECONDS:
                path.unlink()


def is_host(project: Project, session: str) -> bool:
    itinerary = read_itinerary(project, session)
    return itinerary is None or itinerary.host == str(project.root)


@functools.lru_cache(maxsize=8)
def _path(project: Project, session: str) -> Path:
    return project.store / "itineraries" / f"{session}.{project.register.name}"
