"""A connection that only this user can make, for Windows, where Python has no Unix sockets.

Any user can open a port, so each side first shows a secret. Both secrets are new for each
listener, and stand with the port in a file of the user's own. Standard library only.
"""

import hmac
import os
import socket
from pathlib import Path

from nightledger.system.files import write_atomically

_HOST = "127.0.0.1"
_SECRET_BYTES = 32
# A caller sends its secret at once, and nobody else may keep the listener waiting.
_GREETING_SECONDS = 0.5


class LoopbackListener:
    def __init__(self, address: Path) -> None:
        self.socket = socket.socket()
        if exclusive := getattr(socket, "SO_EXCLUSIVEADDRUSE", None):
            self.socket.setsockopt(socket.SOL_SOCKET, exclusive, 1)
        self.socket.bind((_HOST, 0))
        self.socket.listen(128)
        self._callers, self._own = os.urandom(_SECRET_BYTES), os.urandom(_SECRET_BYTES)
        port = self.socket.getsockname()[1]
        write_atomically(address, self._callers + self._own + b"%d" % port)

    def greet(self, connection: socket.socket) -> bool:
        connection.settimeout(_GREETING_SECONDS)
        if is_the_user := hmac.compare_digest(_secret_from(connection), self._callers):
            connection.sendall(self._own)
        return is_the_user


def connect(address: Path, patience: float) -> socket.socket:
    """Raises ConnectionError if the listener has gone, or another has taken its port."""
    data = address.read_bytes()
    callers, listeners = data[:_SECRET_BYTES], data[_SECRET_BYTES : 2 * _SECRET_BYTES]
    if not (port := data[2 * _SECRET_BYTES :]).isdigit():
        raise ConnectionError(f"{address} names no port")
    connection = socket.create_connection((_HOST, int(port)), patience)
    try:
        connection.sendall(callers)
        if not hmac.compare_digest(_secret_from(connection), listeners):
            raise ConnectionError("another program has the port")
    except OSError:
        connection.close()
        raise
    return connection


def _secret_from(connection: socket.socket) -> bytes:
    secret = b""
    while len(secret) < _SECRET_BYTES and (part := connection.recv(_SECRET_BYTES - len(secret))):
        secret += part
    return secret
