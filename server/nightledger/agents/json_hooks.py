"""Add Nightledger's hooks to an agent's JSON settings, and take them out again."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nightledger.agents import settings_files
from nightledger.agents.hook_files import HookFiles, UserFile
from nightledger.agents.hook_shells import HookLine
from nightledger.agents.payloads import text
from nightledger.agents.settings_files import VERSION, SettingsDocument, UnreadableHooksError

# Older settings have these among the events.
_NO_EVENTS = ("enabled", "disabled", "notifications")
_OUR_PROGRAM = r"""nightledger(['"]? hook|.recorder.client\.py')"""


class Switch(NamedTuple):
    """A setting that turns the hooks off by being `off`, or by listing it."""

    keys: tuple[str, ...]
    off: object

    def is_off(self, document: SettingsDocument) -> bool:
        value = self._holder(document).get(self.keys[-1])
        return self.off in value if isinstance(value, list) else value is self.off

    def turn_on(self, document: SettingsDocument) -> None:
        holder, key = self._holder(document), self.keys[-1]
        if isinstance(holder[key], list):
            holder[key] = [item for item in holder[key] if item != self.off]
        else:
            del holder[key]

    def _holder(self, document: SettingsDocument) -> SettingsDocument:
        for key in self.keys[:-1]:
            document = document[key] if isinstance(document.get(key), dict) else {}
        return document


class Placed(NamedTuple):
    """One of Nightledger's hooks, with its place under its event."""

    event: str
    group: int
    position: int
    hook: SettingsDocument


@dataclass(kw_only=True, eq=False, repr=False)
class JsonHooks(HookFiles):
    """`entry` makes the hook for an event and a line. It goes into a group, unless `is_flat`."""

    user: UserFile
    entry: Callable[[str, HookLine], SettingsDocument]
    is_flat: bool = False
    switches: tuple[Switch, ...] = ()
    has_comments: bool = False

    def check(self, path: Path) -> None:
        document, original = self._read(path)
        if not self.covers([path]):
            settings_files.edited(path, original, self._with_ours(document, HookLine()))

    def ours(self, path: Path) -> Iterator[Placed]:
        """Those that run for every tool."""
        for event, groups in _events(self._read(path)[0]).items():
            for number, group in enumerate(groups):
                for position, hook in enumerate(self._hooks_of(group)):
                    if self._is_ours(hook) and not group.get("matcher", "").strip("*"):
                        yield Placed(event, number, position, hook)

    def installed(self, path: Path) -> dict[str, str]:
        return {placed.event: _command(placed.hook) for placed in self.ours(path)}

    def command_for(self, line: HookLine) -> str:
        return _command(self.entry(self.events[0], line))

    def switched_off_by(self, path: Path) -> str | None:
        document = self._read(path)[0]
        return next((".".join(s.keys) for s in self.switches if s.is_off(document)), None)

    def install(self, path: Path, line: HookLine) -> None:
        document, original = self._read(path)
        wanted = sorted((event, self.entry(event, line)) for event in self.events)
        found = sorted(((p.event, p.hook) for p in self.ours(path)), key=lambda pair: pair[0])
        if found != wanted:
            settings_files.write(path, original, self._with_ours(document, line))

    def switch_on(self, path: Path) -> None:
        document, original = self._read(path)
        if off := [switch for switch in self.switches if switch.is_off(document)]:
            for switch in off:
                switch.turn_on(document)
            settings_files.write(path, original, document)

    def remove(self, path: Path) -> bool:
        document, original = self._read(path)
        hooks = self._without_ours(document)
        if hooks == document.get("hooks", {}):
            return False
        document["hooks"] = hooks
        if not hooks:
            del document["hooks"]
        settings_files.restore(path, original, document)
        return True

    def guarded_part(self, data: bytes) -> bytes | None:
        """The hooks alone: the agent's own program writes permissions into the same file."""
        try:
            document = self._parse(data, "")
        except UnreadableHooksError:
            return data
        keys = ("hooks", *(switch.keys[0] for switch in self.switches))
        part = {key: document[key] for key in keys if document.get(key)}
        if part and self.is_flat:
            part["version"] = document.get("version")
        return json.dumps(part, sort_keys=True).encode() if part else None

    def _read(self, path: Path) -> tuple[SettingsDocument, bytes]:
        data = settings_files.read(path)
        return self._parse(data, path), data

    def _parse(self, data: bytes, path: Path | str) -> SettingsDocument:
        document = settings_files.parse(data, path, has_comments=self.has_comments)
        if not (isinstance(document.get("hooks", {}), dict) and _is_table(_events(document))):
            problem = 'it is not an object whose "hooks" has a list for each event'
            raise UnreadableHooksError(path, problem)
        return document

    def _hooks_of(self, group: SettingsDocument) -> list[SettingsDocument]:
        return [group] if self.is_flat else group.get("hooks", [])

    def _is_ours(self, hook: SettingsDocument) -> bool:
        return bool(re.search(rf"{_OUR_PROGRAM} {self.agent}\b", _command(hook)))

    def _with_ours(self, document: SettingsDocument, line: HookLine) -> SettingsDocument:
        hooks = self._without_ours(document)
        for event in self.events:
            entry = self.entry(event, line)
            hooks.setdefault(event, []).append(entry if self.is_flat else {"hooks": [entry]})
        return (VERSION if self.is_flat else {}) | document | {"hooks": hooks}

    def _without_ours(self, document: SettingsDocument) -> SettingsDocument:
        """Only the groups and events that this empties are dropped."""
        remaining: SettingsDocument = dict(document.get("hooks", {}))
        for event, groups in _events(document).items():
            kept = []
            for group in groups:
                hooks = self._hooks_of(group)
                others = [hook for hook in hooks if not self._is_ours(hook)]
                if others == hooks:
                    kept.append(group)
                elif others:
                    kept.append(group | {"hooks": others})
            remaining[event] = kept
            if groups and not kept:
                del remaining[event]
        return remaining


def _events(document: SettingsDocument) -> SettingsDocument:
    return {
        name: item for name, item in document.get("hooks", {}).items() if name not in _NO_EVENTS
    }


def _command(hook: SettingsDocument) -> str:
    unix, windows = text(hook, "command", "bash"), text(hook, "commandWindows", "powershell")
    return HookLine(unix, windows).here


def _is_table(events: SettingsDocument) -> bool:
    return all(
        _is_list_of_objects(groups)
        and all(
            _is_list_of_objects(g.get("hooks", [])) and isinstance(g.get("matcher", ""), str)
            for g in groups
        )
        for groups in events.values()
    )


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
