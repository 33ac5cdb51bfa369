"""What was worked out from a long ledger, kept for the next command. Any of it may be deleted.

An entry counts only under this user's secret and for this very installation, so neither another
machine's entry nor an earlier version's is ever taken up. Its user checks that it fits the ledger.
"""

import contextlib
import functools
import hashlib
import hmac
import io
import os
import pickle
import shutil
import sys
import time
from pathlib import Path
from typing import Any, cast

from nightledger.ledger.keys import Keys, has_usable_key, load_keys
from nightledger.system.files import make_private_folder, write_atomically

# Fewer records than this are read as quickly as a cache.
WORTH_KEEPING = 2000

_SEAL_CHARS = 32
# The modules whose classes an entry may hold. To make one of those is to do no I/O.
_DATA_MODULES = (
    *(f"nightledger.{name}." for name in ("audit", "checks", "facts", "shell")),
    *(f"nightledger.ledger.{name}." for name in ("actions", "blocks", "chain", "own_runs")),
    *("nightledger.ledger.records.", "nightledger.ledger.testing.", "nightledger.recorder.state."),
    *("datetime.", "collections.", "pydantic_core._pydantic_core."),
)
_BUILT_IN = (dict, frozenset, int, list, set, tuple)
_LOADED_NS = time.time_ns()


@functools.cache
def _installation() -> bytes:
    """A process that has outlived an upgrade speaks for neither version."""
    files = sorted(
        (max(status.st_ctime_ns, status.st_mtime_ns), path, status.st_size)
        for folder, _, names in os.walk(Path(__file__).parents[1])
        for path in (f"{folder}/{name}" for name in names if name.endswith(".py"))
        for status in [os.stat(path)]
    )
    if not files or files[-1][0] >= _LOADED_NS:
        return os.urandom(32)
    return hashlib.sha256(ascii((sys.version, files)).encode()).digest()


class Cache:
    def __init__(self, folder: Path) -> None:
        """`folder` is the worktree's part of the store."""
        self._folder = folder / "cache"

    def load(self, name: str) -> Any:
        """None if there is no sound entry."""
        try:
            with self._path(name).open("rb") as file:
                seal, body = file.read(_SEAL_CHARS), file.read()
            if self._keys and hmac.compare_digest(seal, _seal(self._keys, name, body)):
                return _DataOnly(io.BytesIO(body)).load()
        except (OSError, pickle.UnpicklingError):
            pass
        return None

    def save(self, name: str, value: object) -> None:
        with contextlib.suppress(OSError):
            if self._keys and self._folder.parent.is_dir():
                body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
                make_private_folder(self._folder)
                write_atomically(self._path(name), _seal(self._keys, name, body) + body)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    @functools.cached_property
    def _keys(self) -> Keys | None:
        return load_keys() if has_usable_key() else None

    def _path(self, name: str) -> Path:
        return self._folder / hashlib.sha256(ascii(name).encode()).hexdigest()[:20]


def _seal(keys: Keys, name: str, body: bytes) -> bytes:
    covered = b"cache" + _installation() + hashlib.sha256(body).digest() + ascii(name).encode()
    return keys.digest(covered).encode()


class _DataOnly(pickle.Unpickler):
    """An agent can read the secret, so even a sealed entry must not be able to run anything."""

    def find_class(self, module: str, name: str) -> type:
        if "." not in name and (module == "builtins" or f"{module}.".startswith(_DATA_MODULES)):
            found = super().find_class(module, name)
            is_data = isinstance(found, type) and f"{found.__module__}.".startswith(_DATA_MODULES)
            if is_data or found in _BUILT_IN:
                return cast(type, found)
        raise pickle.UnpicklingError(f"{module}.{name} is no class of data")
