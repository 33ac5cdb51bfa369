"""What a file's change time can tell."""

import os
import sys
import time

_FINE_CLOCK_NS = 50_000_000
_COARSE_CLOCK_NS = 2_000_000_000


def is_settled(status: os.stat_result) -> bool:
    """Whether the next write will show. One within the same tick of the clock would not."""
    changed = changed_ns(status)
    tick = _FINE_CLOCK_NS if changed % 1_000_000_000 else _COARSE_CLOCK_NS
    return time.time_ns() - changed > tick


def changed_ns(status: os.stat_result) -> int:
    """On Windows, Python gives the time of creation in place of the change time."""
    if sys.platform == "win32":
        return max(status.st_ctime_ns, status.st_mtime_ns)
    return status.st_ctime_ns


def arrived_by_ns(status: os.stat_result) -> int:
    """By when a file had come to its place. On Windows, a move leaves no time behind."""
    return time.time_ns() if sys.platform == "win32" else status.st_ctime_ns


def change_times(folder: str, names: list[bytes]) -> tuple[int, ...]:
    """Raises OSError where the system cannot look a name up from an open folder."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        return tuple([os.lstat(name, dir_fd=descriptor).st_ctime_ns for name in names])
    finally:
        os.close(descriptor)
