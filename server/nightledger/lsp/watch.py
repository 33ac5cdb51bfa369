"""Notice when anything changes that a project's picture is made from."""

import asyncio
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from nightledger.agents.registry import HOOKED
from nightledger.ledger.files import ledger_files
from nightledger.ledger.keys import signing_path
from nightledger.names import RECEIPTS_FOLDER, SETTINGS_FILE
from nightledger.recorder import spool_files
from nightledger.review import live
from nightledger.system.files import signature_of
from nightledger.system.project_root import is_too_wide, tip_path
from nightledger.system.wait_for_change import LONGEST_SLEEP_SECONDS, start_waiter
from nightledger.worktree.project import Project

_POLL_SECONDS = 0.25


def fingerprint(project: Project) -> object:
    """Differs whenever the picture may. It takes a few `stat` calls."""
    paths = [*ledger_files(project.ledger), *_beside_ledger(project), *live.sources(project)]
    # With the hour, as sessions drop out of the last week.
    return time.time() // 3600, [(path, signature_of(path)) for path in paths]


def _beside_ledger(project: Project) -> list[Path]:
    hooks = (adapter.hooks for adapter in HOOKED.values())
    return [
        *spool_files.folders(project.root, project.folder),
        *(path for files in hooks for path in files.settings(project.root).values()),
        tip_path(project.root),
        signing_path(),
    ]


class WatchedFiles(NamedTuple):
    """What a waiter needs to know. `pids` has the recorder's."""

    names: tuple[Path, ...]
    contents: tuple[Path, ...]
    pids: tuple[int, ...]


def sources_of(
    folder: Path, project: Project | None, further: Iterable[Path], recorder: int | None
) -> WatchedFiles:
    """A folder with no project has only the files that would make it part of one."""
    roots = [root for root in (folder, *folder.parents) if not is_too_wide(root)]
    names = [path for root in roots for path in (root / SETTINGS_FILE, tip_path(root))]
    contents = [*further]
    if project:
        names += [project.root, project.root / ".git", project.root / RECEIPTS_FOLDER]
        contents += [project.ledger, project.folder / "recorder.pid", *_beside_ledger(project)]
        contents += live.sources(project)
    if project and project.repository:
        contents += [project.repository.git_dir / name for name in ("HEAD", "logs/HEAD")]
    return WatchedFiles(tuple(names), tuple(contents), (recorder,) if recorder else ())


class Watch:
    """Sets `touched` as soon as one of the sources changes."""

    def __init__(self, touched: asyncio.Event) -> None:
        self.pause = _POLL_SECONDS
        self._touched, self._waiter = touched, start_waiter()
        if self._waiter:
            asyncio.get_running_loop().add_reader(self._waiter.fileno(), self._on_events)

    def keep(self, sources: WatchedFiles) -> None:
        """Sets `pause`, the time after which the sources must be looked at in any case."""
        sees_all = self._waiter and self._waiter.keep(**sources._asdict())
        self.pause = LONGEST_SLEEP_SECONDS if sees_all else _POLL_SECONDS

    def close(self) -> None:
        if self._waiter:
            asyncio.get_running_loop().remove_reader(self._waiter.fileno())
            self._waiter.close()

    def _on_events(self) -> None:
        if self._waiter and self._waiter.take_news():
            self._touched.set()
