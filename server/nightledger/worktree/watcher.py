"""Tell the observer which paths to look at again. This only saves time: a scan is the truth."""

import contextlib
import errno
import json
import os
import select
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from nightledger.system.abilities import CAN_WATCH, HAS_INOTIFY
from nightledger.system.descriptors import wakeup_pipe
from nightledger.system.files import open_descriptor
from nightledger.worktree import watchfiles_process


class Watcher(Protocol):
    def watch(self, folder: str) -> None:
        """Called for each covered folder, before it is listed."""

    def drain(self) -> set[str] | None:
        """Every path touched up to this moment and since the last call, or None if in doubt."""

    def fileno(self) -> int:
        """Becomes readable when something was touched."""

    def close(self) -> None: ...


def start_watcher(root: Path, scratch: Path) -> Watcher | None:
    with contextlib.suppress(OSError):
        if HAS_INOTIFY and os.environ.get("NIGHTLEDGER_WATCHER") != "watchfiles":
            return InotifyWatcher(root)
        if CAN_WATCH:
            return CookieWatcher(root, scratch)
    return None


class InotifyWatcher:
    """The kernel queues an event before the write returns, so reading the queue is a barrier."""

    def __init__(self, root: Path) -> None:
        from inotify_simple import INotify, flags

        self._root = root
        self._inotify = INotify(nonblocking=True)
        self._folders: dict[int, str] = {}
        self._exhausted = False
        self._doubt, self._dropped = int(flags.Q_OVERFLOW | flags.UNMOUNT), int(flags.IGNORED)
        self._mask = int(
            flags.MODIFY
            | flags.ATTRIB
            | flags.CLOSE_WRITE
            | flags.CREATE
            | flags.DELETE
            | flags.MOVED_FROM
            | flags.MOVED_TO
            | flags.MOVE_SELF
            | flags.ONLYDIR
            | flags.DONT_FOLLOW
        )

    def watch(self, folder: str) -> None:
        # A walk from the top tries every folder again, so a shortage of watches can end.
        self._exhausted &= bool(folder)
        try:
            descriptor = self._inotify.add_watch(f"{self._root}/{folder}", self._mask)
        except OSError as error:
            self._exhausted |= error.errno in (errno.ENOSPC, errno.ENOMEM)
        else:
            self._folders[descriptor] = f"{folder}/" if folder else ""

    def drain(self) -> set[str] | None:
        touched: set[str] = set()
        doubt = self._exhausted
        for descriptor, mask, _, name in self._inotify.read(timeout=0):
            if mask & self._doubt:
                doubt = True
            elif mask & self._dropped:
                self._folders.pop(descriptor, None)
            elif name and descriptor in self._folders:
                touched.add(self._folders[descriptor] + name)
        return None if doubt else touched

    def fileno(self) -> int:
        return int(self._inotify.fileno())

    def close(self) -> None:
        self._inotify.close()


class CookieWatcher:
    """For macOS, where events come late: write a cookie file, and wait for its event."""

    _PATIENCE_SECONDS = 0.25

    def __init__(self, root: Path, scratch: Path) -> None:
        self._scratch = scratch.resolve()
        # With the second end kept open here, the first never wakes anyone for a process that died.
        self._readable, self._writable = wakeup_pipe()
        self._unread = b""
        self._process = subprocess.Popen(
            [sys.executable, "-E", "-P", "-m", watchfiles_process.__name__, root, self._scratch],
            stdin=subprocess.PIPE,
            stdout=self._writable,
            stderr=subprocess.DEVNULL,
        )

    def watch(self, folder: str) -> None:
        """The whole tree is watched already."""

    def drain(self) -> set[str] | None:
        cookie = self._scratch / f"{watchfiles_process.COOKIE_PREFIX}{time.monotonic_ns():020}"
        touched: set[str] | None = set()
        try:
            os.close(open_descriptor(cookie, os.O_CREAT | os.O_WRONLY))
            # An answer to an earlier cookie came too late, and what it names is still news.
            for name, paths in self._answers():
                touched = None if touched is None or paths is None else touched.union(paths)
                if name == cookie.name:
                    return touched
        except OSError:
            pass
        finally:
            with contextlib.suppress(OSError):
                cookie.unlink()
        return None

    def fileno(self) -> int:
        return self._readable

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()
        os.close(self._readable)
        os.close(self._writable)

    def _answers(self) -> Iterator[tuple[str, list[str] | None]]:
        """One error ends watchfiles for good. With no answers, each drain asks for a scan."""
        patience = self._PATIENCE_SECONDS if self._process.poll() is None else 0
        deadline = time.monotonic() + patience
        while select.select([self], [], [], max(deadline - time.monotonic(), 0))[0]:
            *lines, self._unread = (self._unread + os.read(self._readable, 1 << 16)).split(b"\n")
            said = [json.loads(line) for line in lines]
            # A wake that was read along with an answer is put back, for whoever waits on it.
            if len(said) > 1 and said[-1] == watchfiles_process.WAKE:
                os.write(self._writable, lines[-1] + b"\n")
            yield from (answer for answer in said if answer != watchfiles_process.WAKE)
