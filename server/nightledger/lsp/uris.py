"""File URIs, for any name that a file can have."""

import functools
import os
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from nightledger.system.shell_paths import native


def to_path(uri: str) -> Path | None:
    parts = urlsplit(uri)
    is_local = parts.scheme == "file" and parts.path.startswith("/") and "%00" not in parts.path
    return Path(native(os.fsdecode(unquote_to_bytes(parts.path)))) if is_local else None


def path_or_uri(text: str) -> Path:
    return (to_path(text) if text.startswith("file:") else None) or Path(text)


@functools.lru_cache(maxsize=4096)
def uri_within(folder: Path, path: str) -> str:
    """Asked for every file with a finding, whenever one of them changes."""
    return (folder / path).as_uri()
