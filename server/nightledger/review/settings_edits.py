"""Change the settings for a person, so that the change is in force at once."""

import re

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


def _glob_for(store: Store, path: str) -> str:
    """A glob that matches this path alone: a bare name would match in every folder."""
    escaped = re.sub(r"[*?\[\]{}!#]| $", r"\\\g<0>", path)
    if (store.project.root / path).is_dir():
        return f"{escaped}/**"
    return escaped if "/" in path else f"/{escaped}"


def _extend(store: Store, key: str, item: object) -> None:
    project = store.project
    remote.send(project, RecorderCommand(needs_person="accept"))
    store.refresh()
    in_force = store.settings().pinned()
    text = read_regular(project.settings_file, MAX_SETTINGS_BYTES)
    if text is None:
        raise NightledgerError(f"{SETTINGS_FILE} is missing. Restore it first.")
    items = parse_settings(text).pinned().get(key, [])
    # A person's edit puts the whole key in force, and so would let an agent's part of it in.
    if items != in_force.get(key, []):
        raise RefusedError(
            f"An agent's change to `{key}` in {SETTINGS_FILE} is waiting for review. "
            "Accept it or roll it back first."
        )
    if key == "scope" and not items:
        raise NightledgerError("The settings have no scope, so they allow every path already.")
    if item not in items:
        edited = with_values(text, {key: [*items, item]})
        parse_settings(edited)
        remote.send(
            project, RecorderCommand(settings=(text.hex(), edited.hex()), needs_person="accept")
        )
