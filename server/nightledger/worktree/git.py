"""The one place that runs git."""

import contextlib
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.system.programs import find_program

# The other GIT_ variables name a repository or an index, and were meant for another command.
_KEPT = (
    *("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES"),
    *("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_SSH", "GIT_ASKPASS", "GIT_SSL_"),
)
_FIXED = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_FLUSH": "1",
    "LC_ALL": "C",
}
# A repository's own settings must not make git start a program. Nor may a folder among a clone's
# files pass for a repository, whose settings would then be the clone's to choose.
_DISTRUST = ("-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit")
_TIMEOUT_SECONDS = 300


class GitError(NightledgerError):
    pass


class Git:
    """Runs git in a folder. Only `receipt --commit` and `anchor` write to the user's repository."""

    def __init__(self, folder: Path, *options: str) -> None:
        self._folder = folder
        self._command = ("git", *_DISTRUST, *options)

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        process = self.start(*arguments, stderr=subprocess.PIPE)
        try:
            output, errors = process.communicate(stdin, _TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            output, errors = process.communicate()
        if process.returncode:
            reason = errors.decode(errors="replace").strip() or "no reason given"
            raise GitError(f"`git {arguments[0]}` failed in {self._folder}: {reason}")
        return output

    def ask(self, *arguments: str) -> str | None:
        """Git's answer, or None where it has none."""
        try:
            return os.fsdecode(self.run(*arguments)).removesuffix("\n")
        except GitError:
            return None

    def start(self, *arguments: str, stderr: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
        inherited = {k: v for k, v in os.environ.items() if k.startswith(_KEPT) or k[:4] != "GIT_"}
        program = find_program("git")
        if program is None:
            raise NightledgerError("git is not on PATH. Install git, then try again.")
        return subprocess.Popen(
            (*self._command, *arguments),
            executable=program,
            cwd=self._folder,
            env=inherited | _FIXED,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
        )


class GitPipe:
    """A long-lived git process that answers questions, started when first asked."""

    def __init__(self, git: Git, *arguments: str, restarts: bool = True) -> None:
        """`restarts` is False where what was sent before would be lost with the process."""
        self._git, self._arguments, self._restarts = git, arguments, restarts
        self._process: subprocess.Popen[bytes] | None = None

    def send(self, data: bytes) -> None:
        if self._process is None or (self._restarts and self._process.poll() is not None):
            self.close()
            self._process = self._git.start(*self._arguments)
        assert self._process.stdin
        self._process.stdin.write(data)
        self._process.stdin.flush()

    def read_blob(self, name: str) -> bytes | None:
        """Ask `cat-file --batch` for an object."""
        [data] = self.read_blobs([name])
        return data

    def read_blobs(self, names: Sequence[str]) -> Iterator[bytes | None]:
        """All are asked for at once, so the names must fit a pipe, and every answer be taken."""
        self.send("".join(f"{name}\n" for name in names).encode())
        assert self._process and self._process.stdout
        for _ in names:
            header = self._process.stdout.readline().split()
            yield self._process.stdout.read(int(header[2]) + 1)[:-1] if len(header) == 3 else None

    def read_fields(self, count: int) -> Sequence[bytes]:
        """Read `count` answers that each end in a NUL."""
        assert self._process and self._process.stdout
        data = b""
        while data.count(b"\0") < count:
            chunk = os.read(self._process.stdout.fileno(), 65536)
            if not chunk:
                raise GitError(f"`git {self._arguments[0]}` stopped. Check `git status` here.")
            data += chunk
        return data.split(b"\0")[:count]

    def close(self) -> int:
        """End the process, and give its exit status."""
        process, self._process = self._process, None
        if process is None:
            return 0
        with contextlib.suppress(OSError, ValueError):
            process.communicate()
        return process.wait()
