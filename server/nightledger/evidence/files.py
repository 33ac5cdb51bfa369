"""Read a project's files as evidence. No path leads out of the project, not even by a link."""

import hashlib
import os
import stat
from pathlib import Path, PureWindowsPath

from nightledger.errors import NightledgerError
from nightledger.system.files import read_regular
from nightledger.text import decode

_SAVE = "Save it as UTF-8 text."


class UnreadableError(NightledgerError):
    """`problem` completes a sentence about the file, and names no absolute path."""

    def __init__(self, path: str, problem: str, advice: str = "Put that right first.") -> None:
        super().__init__(f"{path} {problem}. {advice}")
        self.problem = problem


class AbsentError(UnreadableError):
    def __init__(self, path: str) -> None:
        super().__init__(path, "does not exist", "Check its name.")


def checked_path(path: str) -> str:
    """A path that was given as data, as the register spells it. Raises ValueError."""
    parts = [part for part in path.split("/") if part not in ("", ".")]
    as_on_windows = PureWindowsPath(path)
    if as_on_windows.anchor or ".." in as_on_windows.parts:
        raise ValueError("must be relative to the project and stay inside it")
    if not parts or len(path) > 4096 or "\0" in path or path != _well_formed(path):
        raise ValueError("is not the name of a file")
    return "/".join(parts)


def located(root: Path, path: str) -> Path:
    """Where a regular file of the project really is."""
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root):
        raise UnreadableError(path, "leads outside the project")
    try:
        mode = real.stat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        raise AbsentError(path) from None
    except OSError as error:
        raise _unreadable(path, error) from None
    if not stat.S_ISREG(mode):
        raise UnreadableError(path, "is not a regular file")
    return real


def sha256_of(root: Path, path: str) -> str:
    try:
        with located(root, path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise _unreadable(path, error) from None


def read_bytes(root: Path, path: str, max_mb: int) -> bytes:
    try:
        data = read_regular(located(root, path), max_mb * 2**20) or b""
    except OSError as error:
        raise _unreadable(path, error) from None
    if len(data) > max_mb * 2**20:
        raise UnreadableError(path, f"is over {max_mb} MB", "Make it smaller.")
    return data


def read_text(root: Path, path: str, max_mb: int) -> str:
    return decoded(read_bytes(root, path, max_mb), path)


def decoded(data: bytes, path: str) -> str:
    try:
        text = decode(data)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableError(path, f"is not UTF-8 text, at line {line}", _SAVE) from None
    # As UTF-16 without its byte-order mark has.
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise UnreadableError(path, f"has a NUL byte, at line {line}", _SAVE)
    return text


def _well_formed(text: str) -> str:
    return text.encode(errors="replace").decode()


def _unreadable(path: str, error: OSError) -> UnreadableError:
    return UnreadableError(path, f"cannot be read ({error.strerror})")
