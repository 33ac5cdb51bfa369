"""Runs Linux's git for `git.c`, which stands in for git under Wine.

Both directions carry frames: a letter for the kind, four bytes for the length, and the data.
"""

import contextlib
import re
import socketserver
import subprocess
import threading
from typing import IO

# Always free, as the network namespace is new.
PORT = 8401


def on_linux(text: str) -> str:
    path, drives = re.subn(r"\b[Zz]:(?=[\\/])", "", text)
    return path.replace("\\", "/") if drives else text


class Git(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self._sending = threading.Lock()
        given: dict[bytes, list[str]] = {b"a": [], b"v": [], b"c": []}
        while not given[b"c"]:
            kind, data = self._receive()
            given[kind].append(on_linux(data.decode()))
        env = dict(pair.split("=", 1) for pair in given[b"v"] if pair.startswith(("GIT_", "LC_")))
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        git = subprocess.Popen(
            ["/usr/bin/git", *given[b"a"]], cwd=given[b"c"][0], env=env, bufsize=0, **pipes
        )
        threading.Thread(target=self._feed, args=[git.stdin], daemon=True).start()
        errors = threading.Thread(target=self._pass_on, args=[b"e", git.stderr])
        errors.start()
        self._pass_on(b"o", git.stdout)
        errors.join()
        self._send(b"x", bytes([git.wait() & 0xFF]))

    def _feed(self, stdin: IO[bytes]) -> None:
        with contextlib.suppress(OSError, ValueError), stdin:
            while data := self._receive()[1]:
                stdin.write(data)

    def _pass_on(self, kind: bytes, stream: IO[bytes]) -> None:
        with stream:
            while data := stream.read(1 << 16):
                self._send(kind, data)

    def _receive(self) -> tuple[bytes, bytes]:
        kind = self.rfile.read(1)
        return kind, self.rfile.read(int.from_bytes(self.rfile.read(4), "little"))

    def _send(self, kind: bytes, data: bytes) -> None:
        with self._sending, contextlib.suppress(OSError):
            self.wfile.write(kind + len(data).to_bytes(4, "little") + data)


def serve_git() -> None:
    server = socketserver.ThreadingTCPServer(("127.0.0.1", PORT), Git)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
