"""Paths as the shell's parser has them: with `/`, and from a root that is `/` on Windows too."""

import os
import re
import sys

# No name on Windows holds a colon, so a drive starts the path wherever it stands.
_BEFORE_A_DRIVE = re.compile(r".*[/\\](?=[A-Za-z]:(?:[/\\]|\Z))", re.DOTALL)
_DRIVE_IN_GIT_BASH = re.compile(r"\A[/\\]([A-Za-z])(?=[/\\]|\Z)")
_LINKED_ON_MACOS = ("/private/etc/", "/private/tmp/", "/private/var/")


def for_shell(path: str) -> str:
    if sys.platform == "win32":
        return "/" + os.path.normpath(native(path)).replace("\\", "/").lstrip("/")
    return os.path.normpath(path)


def usual_name(path: str) -> str:
    """On macOS `/etc`, `/tmp` and `/var` are links into `/private`, which people leave out."""
    return path.removeprefix("/private") if f"{path}/".startswith(_LINKED_ON_MACOS) else path


def native(path: str) -> str:
    return on_windows(path) if sys.platform == "win32" else path


def on_windows(path: str) -> str:
    """`/C:/a`, `/c/a` and `/D:/b/C:/a` all mean `C:/a`."""
    if path[1:2] != ":":
        path = _DRIVE_IN_GIT_BASH.sub(r"\1:", path)
    return _BEFORE_A_DRIVE.sub("", path, count=1)
