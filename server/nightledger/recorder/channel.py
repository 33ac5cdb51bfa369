"""The way to a project's resident recorder: a Unix socket, or on Windows `system.loopback`.

The hook's slow path uses it, so it imports the standard library alone.
"""

import contextlib
import os
import socket
from collections.abc import Callable
from pathlib import Path

from nightledger.recorder import hook_client
from nightledger.system import loopback
from nightledger.system.abilities import CAN_WATCH, HAS_UNIX_SOCKETS
from nightledger.system.descriptors import unix_socket
from nightledger.system.files import keep_private
from nightledger.system.folders import name_for, state_folder

_READ_SECONDS = 2.0
_LONG_BYTES = 1 << 15
# Without a watcher, each event waits for a scan.
_PATIENCE_SECONDS = hook_client.PATIENCE_SECONDS * (1 if CAN_WATCH else 3)


def address_of(root: Path) -> Path:
    if HAS_UNIX_SOCKETS:
        return Path(os.fsdecode(hook_client.socket_path(os.fsencode(root))))
    return state_folder() / "run" / name_for(root)


def exchange(root: Path, request: bytes, patience: float = _PATIENCE_SECONDS) -> bytes:
    """Send one request. The answer starts with `+` if it was carried out."""
    if HAS_UNIX_SOCKETS:
        return hook_client.exchange(os.fsencode(root), request, patience=patience)
    with loopback.connect(address_of(root), patience) as connection:
        connection.sendall(b"%s\0%s" % (os.fsencode(root), request))
        connection.shutdown(socket.SHUT_WR)
        return b"".join(iter(lambda: connection.recv(1 << 20), b""))


class Listener:
    """Made in the address's folder: a relative name gets round the limit on a socket's path."""

    def __init__(self, root: Path) -> None:
        self._root, address = root, address_of(root)
        address.unlink(missing_ok=True)
        self._guard = None if HAS_UNIX_SOCKETS else loopback.LoopbackListener(address)
        self._socket = self._guard.socket if self._guard else unix_socket()
        if not self._guard:
            self._socket.bind(address.name)
            keep_private(address)
            self._socket.listen(128)

    def fileno(self) -> int:
        return self._socket.fileno()

    def accept(self) -> socket.socket:
        return self._socket.accept()[0]

    def request_from(self, connection: socket.socket, on_long: Callable[[bytes], None]) -> bytes:
        """Empty unless it comes from this user, and is for this project.

        The start of a long one goes to `on_long` while the rest is still on its way.
        """
        if self._guard and not self._guard.greet(connection):
            return b""
        connection.settimeout(_READ_SECONDS)
        with connection.makefile("rb") as incoming:
            root, _, start = (first := incoming.read(_LONG_BYTES)).partition(b"\0")
            if root != os.fsencode(self._root):
                return b""
            if len(first) < _LONG_BYTES:
                return start
            on_long(start)
            return b"".join((start, *iter(lambda: incoming.read1(1 << 16), b"")))

    def wake(self) -> None:
        with contextlib.suppress(OSError), socket.socket(self._socket.family) as waker:
            waker.connect(self._socket.getsockname())

    def close(self) -> None:
        self._socket.close()
