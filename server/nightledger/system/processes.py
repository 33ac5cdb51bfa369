"""Questions about running processes. A process is its id with its start time."""

import contextlib
import os
import re
import sys
import time
from pathlib import Path

import psutil

Identity = tuple[int, float]

# On Windows and macOS, psutil passes on some of the system's own errors.
_UNKNOWN = (psutil.Error, OSError, ValueError)
_SHELLS = frozenset({"sh", "bash", "dash", "zsh", "fish", "pwsh", "powershell", "cmd"})
_RUNS_A_LINE = re.compile(r"-[il]*c|-command|/c", re.IGNORECASE)


def identify(pid: int) -> Identity | None:
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else _identity(process)
    except _UNKNOWN:
        return None


def is_alive(identity: Identity) -> bool:
    now = identify(identity[0])
    if now is None:
        return False
    # The first release counted from boot on every system.
    starts = [now[1]] if sys.platform == "linux" else [now[1], now[1] - psutil.boot_time()]
    return any(abs(start - identity[1]) < 2 for start in starts)


def behind_shells(pid: int) -> Identity | None:
    """The program that started a hook: the first of its ancestors that is no `sh -c`."""
    with contextlib.suppress(*_UNKNOWN):
        process: psutil.Process | None = psutil.Process(pid)
        while process and _runs_a_line(process):
            process = process.parent()
        return _identity(process) if process else None
    return None


def ancestors(pid: int) -> set[int]:
    try:
        return {pid, *(parent.pid for parent in psutil.Process(pid).parents())}
    except _UNKNOWN:
        return {pid}


def arguments_of_nearest(program: str, pid: int) -> str:
    """The command line of the nearest ancestor that is this program, if there is one."""
    try:
        parents = psutil.Process(pid).parents()
        named = (it for it in parents if it.name().removesuffix(".exe") == program)
        return next((" ".join(parent.cmdline()) for parent in named), "")
    except _UNKNOWN:
        return ""


def uptime() -> float:
    """The present, on the clock of the start times."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.time()


def left_running(folder: Path, since: float, agent: int | None, hook: int) -> list[Identity]:
    """Processes that a command left at work in `folder`: the agent's children, and orphans."""
    running, ours = set(psutil.pids()), ancestors(hook) | {os.getpid()}
    found: dict[int, tuple[Identity, int]] = {}
    for pid in running - ours:
        with contextlib.suppress(*_UNKNOWN):
            process = psutil.Process(pid)
            identity = _identity(process)
            if identity[1] >= since and Path(process.cwd()).is_relative_to(folder):
                found[pid] = (identity, process.ppid())
    adopters = {1, *ancestors(agent or 1), *found}
    # On Windows nobody adopts an orphan, which goes on naming its parent.
    gone = {parent for _, parent in found.values()} - running if sys.platform == "win32" else ()
    return [it for it, parent in found.values() if parent in adopters or parent in gone]


def any_inherited(variable: str, value: str, since: float) -> bool:
    """Whether a process that began after `since` has this in its environment."""
    for process in psutil.process_iter():
        with contextlib.suppress(*_UNKNOWN):
            if _identity(process)[1] >= since and _inherited(process, variable, value):
                return True
    return False


def lower_priority() -> None:
    """Let the user's own work go first."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


def _inherited(process: psutil.Process, variable: str, value: str) -> bool:
    """macOS shows no environment of its own programs, such as `sh`. There, the folder decides."""
    environment = process.environ()
    if not environment and sys.platform == "darwin":
        return Path(process.cwd()).is_relative_to(Path.cwd())
    return environment.get(variable) == value


def _runs_a_line(process: psutil.Process) -> bool:
    name = process.name().lower().removesuffix(".exe")
    if sys.platform == "win32" and name in ("python", "nightledger"):
        # There, an environment's programs are starters that stay until the real one has ended.
        return any(word == "hook" or word.endswith("client.py") for word in process.cmdline())
    return name in _SHELLS and any(map(_RUNS_A_LINE.fullmatch, process.cmdline()))


def _identity(process: psutil.Process) -> Identity:
    """With the start time as the system keeps it, which setting the clock does not move.

    Linux counts it from boot. The others note the time of day, and move their boot time.
    """
    if sys.platform == "linux":
        started = process.create_time() - psutil.boot_time()
    elif sys.platform == "darwin":
        # The public method adds any change of the clock since psutil was loaded.
        started = process._proc.create_time(monotonic=True)  # type: ignore[attr-defined]
    else:
        started = process.create_time()
    return process.pid, round(started, 2)
