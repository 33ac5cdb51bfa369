"""The agents that can be recorded."""

import contextlib
from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

from nightledger.agents import payloads
from nightledger.agents.adapter import Adapter, HookedAdapter
from nightledger.agents.alfred import Alfred
from nightledger.agents.claude import Claude
from nightledger.agents.codex import Codex
from nightledger.agents.copilot import Copilot, CopilotInClaudesForm
from nightledger.agents.cursor import Cursor
from nightledger.agents.emit import Emit
from nightledger.agents.events import Event, MalformedEventError, Moment
from nightledger.agents.gemini import Gemini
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
ADAPTERS: dict[str, Adapter] = {**HOOKED, Emit.name: Emit()}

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


class Delivery(NamedTuple):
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
    adapter = host = ADAPTERS[_known(line.partition(":")[0], ADAPTERS)]
    with contextlib.suppress(MalformedEventError):
        guests = (guest for mark, guest in _GUESTS.get(host.name, {}).items() if mark in payload)
        adapter = next((g for g in guests if g.has_sent(payloads.load(payload), host.name)), host)
    return Delivery(adapter, payload, None if line == adapter.name else line)


def hooked_adapter(name: str) -> HookedAdapter:
    return HOOKED[_known(name, HOOKED)]


def _known(name: str, names: Container[str]) -> str:
    if name.lower() not in names:
        known = ", ".join(HOOKED)
        raise NightledgerError(f"This version cannot record the agent {name!r}. It knows: {known}.")
    return name.lower()
