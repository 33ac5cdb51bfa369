"""Keep a project's recorder running while an editor is attached."""

import contextlib
import math
import subprocess
import time

from nightledger.recorder.launcher import may_be_resident, start_resident
from nightledger.system import processes
from nightledger.worktree.project import Project

_FIRST_DELAY_SECONDS, _LONGEST_DELAY_SECONDS = 0.5, 300.0
_POLL_SECONDS = 0.1


class Keeper:
    """Only a recorder that died is started again. One that was stopped has removed its pid file."""

    def __init__(self, project: Project) -> None:
        self.running = self.died = False
        self.pid: int | None = None
        # While a recorder is starting, ending or yet to be started: the time to the next check.
        self.pause = math.inf
        self._project = project
        self._child: subprocess.Popen[bytes] | None = None
        self._has_run = False
        self._delay = _FIRST_DELAY_SECONDS
        self._next_start = 0.0

    def check(self, *, wanted: bool) -> None:
        now, pid = time.monotonic(), self._pid()
        if self._child and self._child.poll() is not None:
            # It exits with 0 if it was stopped, or if another was there.
            self._has_run |= self._child.returncode == 0
            self._child = None
        was_running, self.running = self.running, bool(pid and processes.identify(pid))
        self._has_run |= self.running
        self.died = wanted and self._has_run and pid is not None and not self.running
        if not wanted:
            self._has_run = False
        elif self.running:
            if now > self._next_start + _LONGEST_DELAY_SECONDS:
                self._delay = _FIRST_DELAY_SECONDS
        # Not in the check that finds it dead, so that the status tells of the death.
        elif (self.died or not self._has_run) and not was_running and now >= self._next_start:
            self._start(now)
        self.pid = pid if self.running else None
        to_start = wanted and may_be_resident() and (self.died or not self._has_run)
        if self.running or not (to_start or self._child):
            self.pause = math.inf
        else:
            self.pause = max(0 if self._child else self._next_start - now, _POLL_SECONDS)

    def close(self) -> None:
        """A recorder outlives the editor, but one that is not up yet has nothing to finish."""
        if self._child and self._pid() != self._child.pid:
            self._child.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._child.wait(2)

    def _start(self, now: float) -> None:
        if self._child is None and may_be_resident():
            self._next_start = now + self._delay
            self._delay = min(self._delay * 2, _LONGEST_DELAY_SECONDS)
            with contextlib.suppress(OSError):
                self._child = start_resident(self._project.root)

    def _pid(self) -> int | None:
        try:
            return int((self._project.folder / "recorder.pid").read_text())
        except (OSError, ValueError):
            return None
