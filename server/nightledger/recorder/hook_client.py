"""The hook client: it hands standard input to the project's recorder.

It runs twice for each tool call, so it imports only built-in modules. The rest is in `launcher`.
"""

import _socket
import sys

_FOLDER = __file__[: -len("hook_client.py")]
_PACKAGES = _FOLDER[: -len("/nightledger/recorder/")]
if sys.platform == "win32":
    sys.path.append(_PACKAGES)
    from nightledger.system import windows as posix
else:
    import posix

MAX_PAYLOAD_BYTES = 64 << 20
PATIENCE_SECONDS = 5.0


def socket_path(root: bytes) -> bytes:
    state = posix.environ.get(b"XDG_STATE_HOME", b"")
    if state[:1] != b"/":
        state = posix.environ.get(b"HOME", b"") + b"/.local/state"
    return b"%s/nightledger/run/%x" % (state, int.from_bytes(root) % 0xFFFFFFFFFFFFFFC5)


def exchange(root: bytes, *request: bytes, patience: float = PATIENCE_SECONDS) -> bytes:
    """Send the parts of one request. The answer starts with `+` if it was carried out."""
    if sys.platform == "win32":  # There, `launcher` does it.
        raise FileNotFoundError
    path, link = socket_path(root), b""
    if len(path) > 100:  # Too long for a socket's address.
        link = b"/tmp/nightledger-" + posix.urandom(8).hex().encode()
        posix.symlink(path, link)
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(patience)
        connection.connect(link or path)
        for part in (b"%s\0%s" % (root, request[0]), *request[1:]):
            connection.sendall(part)
        connection.shutdown(_socket.SHUT_WR)
        return b"".join(iter(lambda: connection.recv(1 << 16), b""))
    finally:
        connection.close()
        if link:
            posix.unlink(link)


def hook_request(agent: str) -> list[bytes]:
    """In parts, as joining a long one takes as long as sending it."""
    chunks, size = [], 0
    while chunk := posix.read(0, 1 << 16):
        size += len(chunk)
        if size <= MAX_PAYLOAD_BYTES:
            chunks.append(chunk)
    get = posix.environ.get
    fields = (
        f"{_FOLDER}client.py".encode(errors="surrogateescape"),
        agent.encode(),
        posix.urandom(6).hex().encode(),
        b"%d" % posix.getpid(),
        (agent[:6] == "claude" and get(b"CLAUDE_PID")) or b"%d" % posix.getppid(),
        get(b"NIGHTLEDGER_GOAL", b""),
        get(b"NIGHTLEDGER_SCOPE", b""),
    )
    return [b"\0".join((b"1", *fields, b"".join(chunks[:1]))), *chunks[1:]]


def project_around(path: bytes) -> bytes:
    while path and not (
        posix.access(socket_path(path), 0) or posix.access(path + b"/.nightledger.yaml", 0)
    ):
        path = path.rpartition(b"/")[0]
    return path


def is_in_linked_worktree(path: bytes) -> bool:
    """There, `.git` is a file."""
    while path and not posix.access(path + b"/.git", 0):
        path = path.rpartition(b"/")[0]
    return bool(path) and not posix.access(path + b"/.git/HEAD", 0)


def run(agent: str) -> bytes:
    request, stuck = hook_request(agent), False
    try:
        named = posix.environ.get(b"CLAUDE_PROJECT_DIR", b"")
        root = project_around(named) or project_around(posix.getcwdb())
        if named and not root:  # That may be the top of a repository that holds the project.
            cwd = b"".join(request).partition(b'"cwd":')[2][:4096]
            root = project_around(cwd.lstrip(b' "').split(b'"')[0])
        is_users = agent[-5:] == ":user" and sys.platform != "win32"
        if is_users and not (root or is_in_linked_worktree(posix.getcwdb())):
            return b""
        if posix.environ.get(b"NIGHTLEDGER_RESIDENT") != b"0":
            answer = exchange(root, *request)
            if answer[:1] == b"+":
                return answer[1:]
    except OSError as error:
        stuck = isinstance(error, TimeoutError)
    sys.path.append(_PACKAGES)
    from nightledger.recorder.launcher import deliver

    return deliver(b"".join(request), stuck=stuck)


def main(agent: str) -> None:
    try:
        posix.write(1, run(agent))
    except BaseException:
        posix.write(
            1, b'{"systemMessage": "Nightledger is not recording: run `nightledger doctor`."}'
        )
    finally:
        posix._exit(0)
