"""The agents that can be recorded."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from nightledger.agents import payloads
from nightledger.agents.adapter import Adapter, HookedAdapter
from nightledger.agents.alfred import Alfred
from nightledger.agents.claude import Claude
from nightledger.agents.codex import Codex
from nightledger.agents.copilot import Copilot, CopilotInClaudesForm
from nightledger.agents.cursor import Cursor
from nightledger.agents.events import Event, MalformedEventError, Moment
from nightledger.agents.gemini import Gemini
from nightledger.agents.neutral import Neutral
from nightledger.agents.openclaw import OpenClaw
from nightledger.agents.opencode import OpenCode
from nightledger.errors import NightledgerError

_WITH_HOOKS: tuple[HookedAdapter, ...] = (
    Claude(),
    Codex(),
    Copilot(),
    Cursor(),
    Gemini(),
    OpenClaw(),
    OpenCode(),
    Alfred(),
)
HOOKED: dict[str, HookedAdapter] = {adapter.name: adapter for adapter in _WITH_HOOKS}
ADAPTERS: dict[str, Adapter] = {**HOOKED, Neutral.name: Neutral()}

DEFAULT_AGENT = Claude.name
# What `doctor` sends through any agent's hook line.
PROBE = b'{"hook_event_name": "NightledgerProbe"}'

# For an agent's hook lines: who else calls them, by a field that their payloads have.
_GUESTS: dict[str, dict[bytes, Cursor | CopilotInClaudesForm]] = {
    Claude.name: {b'"cursor_version"': Cursor(), b'"timestamp"': CopilotInClaudesForm()},
    Copilot.name: {
        mark: CopilotInClaudesForm() for mark in (b'"hook_event_name"', b'"hookEventName"')
    },
}
_Found = TypeVar("_Found")


@dataclass(frozen=True)
class Delivery:
    """A payload, with the adapter of the agent that has really sent it."""

    adapter: Adapter
    payload: bytes
    route: str | None

    def parse(self) -> Event | None:
        # A shell may add a byte-order mark and a line end.
        if PROBE in self.payload[: len(PROBE) + 8]:
            return Event(Moment.PROBE, "")
        event = self.adapter.parse(self.payload) if self.payload.strip() else None
        return replace(event, route=self.route) if event and self.route else event


def delivered(line: str, payload: bytes) -> Delivery:
    """`line` is the hook's argument: an agent's name, with `:user` after it in the user's hooks."""
    adapter = host = adapter_for(line.partition(":")[0])
    with contextlib.suppress(MalformedEventError):
        guests = (guest for mark, guest in _GUESTS.get(host.name, {}).items() if mark in payload)
        adapter = next((g for g in guests if g.has_sent(payloads.load(payload), host.name)), host)
    return Delivery(adapter, payload, None if line == adapter.name else line)


def adapter_for(name: str) -> Adapter:
    return _named(name, ADAPTERS)


def hooked_adapter(name: str) -> HookedAdapter:
    return _named(name, HOOKED)


def _named(name: str, adapters: Mapping[str, _Found]) -> _Found:
    if name.lower() not in adapters:
        known = ", ".join(HOOKED)
        raise NightledgerError(f"This version cannot record the agent {name!r}. It knows: {known}.")
    return adapters[name.lower()]
