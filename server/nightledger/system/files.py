"""Careful reading and writing of files."""

import contextlib
import os
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path

# The observer passes over names with this prefix, so a half-written file is never a change.
TEMPORARY_PREFIX = ".nightledger-tmp-"

_REPLACE_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0) if sys.platform == "win32" else ()

Signature = tuple[int, int, int, int, int]

if sys.platform == "win32":
    # Without the first flag it rewrites line ends. It syncs only what was opened for writing.
    _ALWAYS, _NEVER_WAIT, _FOR_SYNC = os.O_BINARY, 0, os.O_WRONLY
else:
    _ALWAYS, _NEVER_WAIT, _FOR_SYNC = 0, os.O_NONBLOCK, os.O_RDONLY


def signature(status: os.stat_result) -> Signature:
    """What changes whenever a file does. No program can set the change time back."""
    return (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode)


def signature_of(path: Path | str) -> Signature | None:
    try:
        return signature(os.stat(path))
    except OSError:
        return None


def folders_above(path: str) -> list[str]:
    """The folders of a project's path, from the inside out."""
    parts = path.split("/")
    return ["/".join(parts[:length]) for length in range(len(parts) - 1, 0, -1)]


def is_there(path: str) -> bool:
    """Whether anything has this name, a dangling link included. Quicker than `lexists`."""
    if sys.platform == "win32":
        return os.path.lexists(path)
    return os.access(path, os.F_OK, follow_symlinks=False)


def open_descriptor(path: Path | str, flags: int) -> int:
    """`os.open` for raw bytes. A file that it creates is the user's alone."""
    return os.open(path, flags | _ALWAYS, 0o600)


def sync_file(path: Path) -> None:
    """Wait until the file is on disk, and would outlast a power cut."""
    descriptor = open_descriptor(path, _FOR_SYNC)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_private_folder(path: Path) -> None:
    """Create a folder, and any missing parents, that only the user can enter."""
    if not path.is_dir():
        make_private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def keep_private(path: Path) -> None:
    """Take back what a copy, a backup or `chmod -R` has granted to other users."""
    with contextlib.suppress(OSError):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & ~0o077)


def temporary_beside(path: Path) -> Path:
    return path.with_name(TEMPORARY_PREFIX + os.urandom(6).hex())


def write_atomically(path: Path, data: bytes, mode: int = 0o600, *, durable: bool = False) -> None:
    """Replace whatever is at `path`, a symlink included, in one step."""
    temporary = temporary_beside(path)
    try:
        with open(open_descriptor(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL), "wb") as file:
            file.write(data)
            file.flush()
            # Windows knows only "read-only", and neither replaces nor deletes such a file.
            if sys.platform != "win32":
                os.fchmod(file.fileno(), mode)
            if durable:
                os.fsync(file.fileno())
        _replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise


def _replace(source: Path, target: Path) -> None:
    """Windows refuses while another program has the file open, which is mostly for a moment."""
    for pause in _REPLACE_PAUSES:
        with contextlib.suppress(PermissionError):
            return os.replace(source, target)
        time.sleep(pause)
    return os.replace(source, target)


def rewrite(path: Path, data: bytes) -> None:
    """Replace the content of one of the user's own files, keeping its mode and any link to it."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o644
    write_atomically(target, data, mode, durable=True)


def read_regular(path: Path | str, limit: int) -> bytes | None:
    """At most `limit` + 1 bytes of a regular file, or None. A FIFO cannot make this hang."""
    try:
        descriptor = open_descriptor(path, os.O_RDONLY | _NEVER_WAIT)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except PermissionError:
        # That is all that Windows says of a folder.
        if os.path.isdir(path):
            return None
        raise
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            return None
        return os.read(descriptor, min(status.st_size, limit) + 1)
    finally:
        os.close(descriptor)


def allow_deleting(path: Path) -> None:
    """Windows deletes no file that is read-only, as git's packs are. `path` may be a folder."""
    if sys.platform == "win32":
        for file in (path, *path.rglob("*")):
            with contextlib.suppress(OSError):
                if stat.S_ISREG(file.lstat().st_mode):
                    file.chmod(stat.S_IREAD | stat.S_IWRITE)


def size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(OSError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


def lines_from_end(path: str, limit: int) -> Iterator[bytes]:
    """The lines in a regular file's last `limit` bytes, the last first. It reads as it goes."""
    with open(open_descriptor(path, os.O_RDONLY | _NEVER_WAIT), "rb") as file:
        status = os.fstat(file.fileno())
        end = status.st_size if stat.S_ISREG(status.st_mode) else 0
        first, step, rest = max(end - limit, 0), 1 << 16, b""
        while end > first:
            start = file.seek(max(end - step, first))
            rest, *lines = (file.read(end - start) + rest).split(b"\n")
            yield from reversed(lines)
            end, step = start, step * 2
        yield rest
