"""Change the settings for a person, so that the change is in force at once."""

import re
from typing import Any

from nightledger.errors import NightledgerError, RefusedError
from nightledger.names import SETTINGS_FILE
from nightledger.policy.settings_text import MAX_SETTINGS_BYTES, parse_settings, with_values
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.store.store import Store
from nightledger.system.files import read_regular


def add_to_scope(store: Store, path: str) -> str:
    """Gives the glob that was added."""
    glob = _glob_for(store, path)
    _extend(store, "scope", glob)
    return glob


def treat_as_generated(store: Store, path: str) -> str:
    """Gives the glob of the rule that was added."""
    glob = _glob_for(store, path)
    _extend(store, "generated", {"paths": [glob]})
    return glob


def trust_named_writes(store: Store) -> None:
    _write(store, _as_in_force(store, "shell_writes", None)[0], {"shell_writes": "named"})


def _glob_for(store: Store, path: str) -> str:
    """A glob that matches this path alone: a bare name would match in every folder."""
    escaped = re.sub(r"[*?\[\]{}!#]| $", r"\\\g<0>", path)
    if (store.project.root / path).is_dir():
        return f"{escaped}/**"
    return escaped if "/" in path else f"/{escaped}"


def _extend(store: Store, key: str, item: object) -> None:
    text, items = _as_in_force(store, key, [])
    if key == "scope" and not items:
        raise NightledgerError("The settings have no scope, so they allow every path already.")
    if item not in items:
        _write(store, text, {key: [*items, item]})


def _as_in_force(store: Store, key: str, default: object) -> tuple[bytes, Any]:
    """The settings file, and a key's value in it."""
    project = store.project
    remote.send(project, RecorderCommand(needs_person="accept"))
    store.refresh()
    text = read_regular(project.settings_file, MAX_SETTINGS_BYTES)
    if text is None:
        raise NightledgerError(f"{SETTINGS_FILE} is missing. Restore it first.")
    value = parse_settings(text).pinned().get(key, default)
    # A person's edit puts the whole key in force, and so would let an agent's part of it in.
    if value != store.settings().pinned().get(key, default):
        raise RefusedError(
            f"An agent's change to `{key}` in {SETTINGS_FILE} is waiting for review. "
            "Accept it or revert it first."
        )
    return text, value


def _write(store: Store, text: bytes, values: dict[str, object]) -> None:
    edited = with_values(text, values)
    parse_settings(edited)
    command = RecorderCommand(settings=(text.hex(), edited.hex()), needs_person="accept")
    remote.send(store.project, command)
