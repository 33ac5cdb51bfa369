"""The resident recorder: a Recorder kept warm behind a socket, watching between events."""

import contextlib
import gc
import json
import os
import re
import select
import signal
import socket
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from nightledger import __version__
from nightledger.agents.registry import HOOKED
from nightledger.recorder import channel, client, remote, sessions
from nightledger.recorder.hook_recorder import HookRecorder
from nightledger.recorder.intake import Nudge
from nightledger.recorder.log import log_failure
from nightledger.recorder.requests import Answer, RecorderCommand
from nightledger.recorder.state import OpenSession
from nightledger.recorder.update_hooks import update_hooks
from nightledger.recorder.wire import COMMAND, Request
from nightledger.system import processes
from nightledger.system.files import keep_private, make_private_folder, signature_of
from nightledger.system.locks import BusyError, locked
from nightledger.system.wait_for_change import LONGEST_SLEEP_SECONDS, ChangeWaiter, start_waiter
from nightledger.worktree.project import Project
from nightledger.worktree.upkeep import prune_when_due
from nightledger.worktree.watcher import Watcher

IDLE_EXIT_SECONDS = 30 * 60
# A burst of changes is recorded once it has paused, or has gone on for the longer time.
_QUIET_SECONDS, _BURST_SECONDS = 0.4, 5.0
_JOB_POLL_SECONDS, _TURN_POLL_SECONDS, _IDLE_POLL_SECONDS = 0.1, 1.0, 5.0
_HANDOVER_TRIES, _HANDOVER_PAUSE_SECONDS = 20, 0.05


def serve(root: Path, nudge: Nudge) -> None:
    address = channel.address_of(root)
    make_private_folder(address.parent)
    keep_private(address.parent)
    os.chdir(address.parent)
    # The lock's holder may be on its way out. One that answers is not, and to wait for it would
    # be to take over after `nightledger stop`.
    for _ in range(_HANDOVER_TRIES):
        with contextlib.suppress(BusyError), locked(address.with_suffix(".lock"), timeout=0):
            return _run(_Resident(root, address, nudge))
        if remote.ping(Project.at(root)):
            break
        time.sleep(_HANDOVER_PAUSE_SECONDS)
    return None


def _run(resident: "_Resident") -> None:
    signal.signal(signal.SIGTERM, lambda *_: resident.stop())
    with contextlib.closing(resident):
        resident.run()


class _Resident:
    def __init__(self, root: Path, address: Path, nudge: Nudge) -> None:
        self._root, self._address = root, address
        self._recorder = HookRecorder(root, watch=True, nudge=nudge)
        self._listener = channel.Listener(root)
        self._identity = self._whereabouts()
        self._running = True
        self._last_request = time.monotonic()
        self._next_check = 0.0
        self._burst: tuple[float, float] | None = None
        self._waiter = start_waiter()
        self._is_behind = False

    def run(self) -> None:
        self._is_behind = not self._recorder.catch_up()
        update_hooks(self._recorder)
        # Without one, the successor of a recorder that was killed would read every file again.
        if journal := self._recorder.journal:
            journal.finder.observer.save_memo()
        with contextlib.suppress(OSError):
            make_private_folder(self._recorder.project.folder)
            (self._recorder.project.folder / "recorder.pid").write_text(f"{os.getpid()}\n")
        # The tree's entries live for long. Scanning them for cycles would stall a hook.
        gc.freeze()
        gc.set_threshold(20_000)
        while self._running:
            journal = self._recorder.journal
            watcher = journal and journal.finder.watcher
            # During a burst the watcher is only asked now and then, however many events it has.
            sources: list[channel.Listener | Watcher | ChangeWaiter] = [
                self._listener,
                *([self._waiter] if self._waiter else []),
                *([watcher] if watcher and not self._burst else []),
            ]
            pause = 0 if self._recorder.has_chores else max(self._next_check - time.monotonic(), 0)
            ready = select.select(sources, [], [], pause)[0]
            if self._listener in ready:
                self._answer()
            elif self._waiter and self._waiter in ready:
                if self._waiter.take_news():
                    self._check_soon()
            elif ready:
                self._notice_changes()
            elif self._recorder.has_chores:
                self._recorder.do_chores()
            if self._running and time.monotonic() >= self._next_check:
                self._check()

    def stop(self) -> None:
        self._running = False
        self._listener.wake()

    def close(self) -> None:
        if self._whereabouts()[0] == self._identity[0]:
            with contextlib.suppress(OSError):
                self._address.unlink()
        self._listener.close()
        if self._waiter:
            self._waiter.close()
        with contextlib.suppress(OSError):
            (self._recorder.project.folder / "recorder.pid").unlink()
        self._recorder.close()

    def _answer(self) -> None:
        connection = self._listener.accept()
        send = partial(_send_early, connection)
        with connection, contextlib.suppress(OSError):
            if request := self._listener.request_from(connection, partial(self._hear_start, send)):
                connection.sendall(self._handle(request, send))
        self._last_request = time.monotonic()
        self._next_check = min(self._next_check, self._last_request + self._poll_seconds())

    def _hear_start(self, send: Callable[[bytes], None], start: bytes) -> None:
        # Whatever is wrong with it is reported once the whole has come.
        with contextlib.suppress(Exception):
            request = Request.decode(start)
            if request.agent != COMMAND and not self._is_outdated(request):
                self._recorder.answer_from_start(request, send)

    def _is_outdated(self, request: Request) -> bool:
        return self._whereabouts() != self._identity or _is_newer(request.sender)

    def _handle(self, data: bytes, send: Callable[[bytes], None]) -> bytes:
        """An answer that does not start with `+` makes the sender do the work some other way."""
        try:
            request = Request.decode(data)
        except ValueError:
            self._running = False
            return b"-"
        if self._is_outdated(request):
            self._running = False
            return b"-"
        try:
            if request.agent != COMMAND:
                return b"+" + self._recorder.hook(request, send)
            command = RecorderCommand.model_validate(json.loads(request.payload))
            return b"+" + json.dumps(self._command(command, request.pid).model_dump()).encode()
        except Exception as error:
            log_failure(self._recorder.project, error)
            return b"-"

    def _command(self, command: RecorderCommand, pid: int) -> Answer:
        self._running = not command.stop
        if not (command.stop or command.ping):
            return self._recorder.command(command, pid)
        journal = self._recorder.journal
        watching = journal is not None and journal.finder.observer.watched
        return Answer(pid=os.getpid(), version=__version__, watching=watching)

    def _notice_changes(self) -> None:
        journal, now = self._recorder.journal, time.monotonic()
        if journal and journal.finder.observer.take_events():
            self._burst = (now, now)
            self._check_soon()

    def _check_soon(self) -> None:
        """Not at once, as the file that was touched may be half written."""
        self._next_check = min(self._next_check, time.monotonic() + _QUIET_SECONDS / 4)

    def _check(self) -> None:
        now, sees_all = time.monotonic(), self._keep_waiter()
        journal, known = self._recorder.journal, self._sessions()
        busy = any(session.in_turn or session.jobs for session in known)
        patience = IDLE_EXIT_SECONDS * (24 if busy else 1)
        is_quiet = now - self._last_request > _JOB_POLL_SECONDS
        if self._whereabouts() != self._identity or now - self._last_request > patience:
            self._running = False
        elif journal:
            has_ended = any(sessions.has_died(s) or sessions.ended_jobs(s) for s in known)
            unhooked = busy and journal.finder.hook_settings_changed(journal.state)
            if self._burst_is_over(now) or has_ended or unhooked or self._is_behind:
                self._is_behind = not self._recorder.catch_up()
            if is_quiet:
                journal.sync()
            if not busy:
                prune_when_due(self._recorder.project)
        else:
            self._burst, self._is_behind = None, False
        may_sleep = sees_all and is_quiet and not (self._burst or self._is_behind)
        pause = LONGEST_SLEEP_SECONDS if may_sleep else self._poll_seconds()
        self._next_check = time.monotonic() + pause

    def _keep_waiter(self) -> bool:
        """Have all that `_check` looks at wake this process. False if some of it must be polled."""
        if self._waiter is None:
            return False
        known = self._sessions()
        awaited = [s.process for s in known if s.process and s.steady and not s.ended]
        awaited += [process for s in known for job in s.jobs.values() for process in job.processes]
        hooks = [adapter.hooks for adapter in HOOKED.values()]
        return self._waiter.keep(
            names=(self._address, self._root, Path(client.__file__)),
            contents=[path for files in hooks for path in files.settings(self._root).values()],
            pids={p.pid for p in awaited if processes.is_alive((p.pid, p.started))},
        )

    def _sessions(self) -> list[OpenSession]:
        journal = self._recorder.journal
        return list(journal.state.sessions.values()) if journal else []

    def _burst_is_over(self, now: float) -> bool:
        journal = self._recorder.journal
        watcher = journal and journal.finder.watcher
        if not (self._burst and journal and watcher):
            self._burst = None
            return False
        if select.select([watcher], [], [], 0)[0]:
            journal.finder.observer.take_events()
            self._burst = (self._burst[0], now)
        began, latest = self._burst
        if now - latest < _QUIET_SECONDS and now - began < _BURST_SECONDS:
            return False
        self._burst = None
        return True

    def _poll_seconds(self) -> float:
        running = self._sessions()
        if self._burst or any(job.processes for s in running for job in s.jobs.values()):
            return _JOB_POLL_SECONDS
        recent = time.monotonic() - self._last_request < _TURN_POLL_SECONDS
        return (
            _TURN_POLL_SECONDS if recent or any(s.in_turn for s in running) else _IDLE_POLL_SECONDS
        )

    def _whereabouts(self) -> tuple[object, ...]:
        """Changes when the socket or the project is gone, or this package was replaced."""
        address, root = signature_of(self._address), signature_of(self._root)
        return address and address[3], root and root[3], signature_of(client.__file__)


def _send_early(connection: socket.socket, reply: bytes) -> None:
    with contextlib.suppress(OSError):
        connection.sendall(b"+" + reply)
        connection.shutdown(socket.SHUT_WR)


def _is_newer(sender: str) -> bool:
    """Whether a request comes from another installation, of a later version."""
    if sender == client.__file__:
        return False
    try:
        source = (Path(sender).parent.parent / "__init__.py").read_text()
    except (OSError, ValueError):
        return False
    theirs = re.search(r'__version__ = "(.*)"', source)
    return theirs is not None and _numbers(theirs[1]) > _numbers(__version__)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]
