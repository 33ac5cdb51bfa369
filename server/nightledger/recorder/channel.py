"""The way to a project's resident recorder: a Unix socket, or on Windows `system.loopback`.

The hook's slow path uses it, so it imports the standard library alone.
"""

import contextlib
import os
import socket
from pathlib import Path

from nightledger.recorder import hook_client
from nightledger.system import loopback
from nightledger.system.abilities import CAN_WATCH, HAS_UNIX_SOCKETS
from nightledger.system.descriptors import unix_socket
from nightledger.system.files import keep_private
from nightledger.system.folders import name_for, state_folder

_READ_SECONDS = 2.0
# Without a watcher, each event waits for a scan.
_PATIENCE_SECONDS = hook_client.PATIENCE_SECONDS * (1 if CAN_WATCH else 3)


def address_of(root: Path) -> Path:
    if HAS_UNIX_SOCKETS:
        return Path(os.fsdecode(hook_client.socket_path(os.fsencode(root))))
    return state_folder() / "run" / name_for(root)


def exchange(root: Path, request: bytes, patience: float = _PATIENCE_SECONDS) -> bytes:
    """Send one request. The answer starts with `+` if it was carried out."""
    if HAS_UNIX_SOCKETS:
        return hook_client.exchange(os.fsencode(root), request, patience)
    with loopback.connect(address_of(root), patience) as connection:
        connection.sendall(b"%s\0%s" % (os.fsencode(root), request))
        connection.shutdown(socket.SHUT_WR)
        return _all_from(connection)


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

    def request_from(self, connection: socket.socket) -> bytes:
        """Empty unless it comes from this user, and is for this project."""
        if self._guard and not self._guard.greet(connection):
            return b""
        connection.settimeout(_READ_SECONDS)
        root, _, request = _all_from(connection).partition(b"\0")
        return request if root == os.fsencode(self._root) else b""

    def wake(self) -> None:
        with contextlib.suppress(OSError), socket.socket(self._socket.family) as waker:
            waker.connect(self._socket.getsockname())

    def close(self) -> None:
        self._socket.close()


def _all_from(connection: socket.socket) -> bytes:
    return b"".join(iter(lambda: connection.recv(1 << 20), b""))
