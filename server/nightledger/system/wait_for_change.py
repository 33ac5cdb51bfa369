"""Sleep until a path changes or a process ends, so that waiting costs no processor time."""

# Only Linux has epoll and pidfd_open, and only there is a Vigil made.
# mypy: disable-error-code="attr-defined"

import contextlib
import os
import select
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

# What a waiter misses, such as a change on a network drive, is noticed after this long.
LONGEST_SLEEP_SECONDS = 300.0


def start_waiter() -> "ChangeWaiter | None":
    """None where the system has no means for it, or none to spare. The caller then polls."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            return ChangeWaiter()
    return None


class ChangeWaiter:
    def __init__(self) -> None:
        from inotify_simple import INotify, flags

        self._inotify, self._poller = INotify(nonblocking=True), select.epoll()
        self._poller.register(self._inotify, select.EPOLLIN)
        entries = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
        self._names_mask = int(entries | flags.MOVE_SELF | flags.MASK_ADD)
        self._contents_mask = self._names_mask | int(flags.MODIFY | flags.ATTRIB)
        # For each watch, the names in it that matter. None stands for all.
        self._watches: dict[int, set[str | None]] = {}
        self._processes: list[int] = []

    def keep(
        self, *, names: Iterable[Path], contents: Collection[Path], pids: Iterable[int]
    ) -> bool:
        """Watch these from now on, and no others. False if not all of them can be watched.

        For `names` it is news that they come or go; for `contents`, also any change in them.
        Look at them after this call, not before it, or a change in between is missed.
        """
        earlier, self._watches = self._watches, {}
        self._forget_processes()
        try:
            for path in (*names, *contents):
                self._watch_name(path)
            for path in contents:
                self._watch(path, self._contents_mask, None)
            for pid in pids:
                self._processes.append(os.pidfd_open(pid))
                self._poller.register(self._processes[-1], select.EPOLLIN | select.EPOLLONESHOT)
        # Some builds of Python have no pidfd_open.
        except (OSError, AttributeError):
            return False
        finally:
            for watch in earlier.keys() - self._watches.keys():
                with contextlib.suppress(OSError):
                    self._inotify.rm_watch(watch)
        return True

    def fileno(self) -> int:
        """Becomes readable when there may be news."""
        return int(self._poller.fileno())

    def take_news(self) -> bool:
        has_ended = any(source in self._processes for source, _ in self._poller.poll(0))
        events = self._inotify.read(timeout=0)
        return has_ended or any(self._matters(event.wd, event.name) for event in events)

    def close(self) -> None:
        self._forget_processes()
        self._poller.close()
        self._inotify.close()

    def _matters(self, watch: int, name: str) -> bool:
        wanted = self._watches.get(watch)
        has_overflowed = watch < 0
        return has_overflowed or bool(wanted and (not name or wanted & {name, None}))

    def _watch_name(self, path: Path) -> None:
        """If its folder is not there yet, wait for that. It may be made at this very moment."""
        if not self._watch(path.parent, self._names_mask, path.name):
            self._watch_name(path.parent)
            self._watch(path.parent, self._names_mask, path.name)

    def _watch(self, path: Path, mask: int, name: str | None) -> bool:
        try:
            self._watches.setdefault(self._inotify.add_watch(path, mask), set()).add(name)
        except (FileNotFoundError, NotADirectoryError):
            return False
        return True

    def _forget_processes(self) -> None:
        while self._processes:
            os.close(self._processes.pop())
