"""The sockets and pipes that a resident recorder waits on. Windows does without."""

import errno
import os
import socket
import sys


def unix_socket() -> socket.socket:
    if sys.platform == "win32":
        raise OSError(errno.EAFNOSUPPORT, "Windows has no Unix sockets")
    return socket.socket(socket.AF_UNIX)


def wakeup_pipe() -> tuple[int, int]:
    """The two ends of a pipe that `select` can wait on. Reading from it never blocks."""
    if sys.platform == "win32":
        raise OSError(errno.ENOTSOCK, "Windows cannot wait on a pipe")
    readable, writable = os.pipe()
    os.set_blocking(readable, False)
    return readable, writable
