"""OpenClaw, through a plugin: `plugins/openclaw.js`. The project is the agent's workspace."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from nightledger.agents import patches, plugin_events, replies, settings_files, tools
from nightledger.agents.adapter import Obstacle, shows_signs
from nightledger.agents.events import Event, Reply, ToolOutcome, ToolUse
from nightledger.agents.hook_files import UserFile
from nightledger.agents.payloads import Payload, number, section, sections, text
from nightledger.agents.plugin_files import PluginFiles
from nightledger.errors import NightledgerError
from nightledger.facts.edits import EditClaim, Replacement
from nightledger.ledger.records import Action

_HARMLESS = tools.by_name(
    {
        Action.READ: "read ls tool_search tool_describe memory_search memory_get session_status",
        Action.NET: "web_fetch web_search",
        Action.AGENT: "sessions_list sessions_history sessions_send sessions_spawn sessions_yield "
        "subagents update_plan",
    }
)
_USER = UserFile("OPENCLAW_STATE_DIR", ".openclaw", "extensions/nightledger/index.js")
_MANIFEST = {
    "id": "nightledger",
    "activation": {"onStartup": True},
    "configSchema": {"type": "object", "additionalProperties": False},
}
_ENTRY = "plugins.entries.nightledger"
_NEEDED = ("enabled", "hooks.allowConversationAccess")
# The settings are JSON5, in which a key may lack its quotes.
_OUR_ENTRY = re.compile(r"""nightledger["']?\s*:\s*\{((?:[^{}]|\{[^{}]*+\})*+)\}""")


class OpenClaw:
    name = "openclaw"
    title = "OpenClaw"
    caveat: str | None = (
        "Make this folder the workspace of an OpenClaw agent. `openclaw agent exec` runs no "
        "plugin's hooks, so use the Gateway or `openclaw agent --local`."
    )
    hooks = PluginFiles(
        agent="openclaw",
        local=".openclaw/extensions/nightledger/index.js",
        shared=".openclaw/extensions/nightledger/index.js",
        user=_USER,
        beside={"openclaw.plugin.json": json.dumps(_MANIFEST, indent=2) + "\n"},
    )

    def parse(self, raw: bytes) -> Event | None:
        return plugin_events.parse(raw, _tool_use, _outcome)

    def render(self, reply: Reply) -> bytes:
        return replies.in_neutral_form(reply)

    def is_present(self, root: Path) -> bool:
        return shows_signs(["openclaw"], [_USER.folder, root / ".openclaw"])

    def obstacles(self, root: Path, files: Sequence[Path]) -> Iterator[Obstacle]:
        path = Path(os.environ.get("OPENCLAW_CONFIG_PATH") or _USER.folder / "openclaw.json")
        try:
            entry = _OUR_ENTRY.search(settings_files.read(path).decode(errors="replace"))
        except NightledgerError as error:
            yield Obstacle(str(error), "Correct that file.")
            return
        is_on = {*re.findall(r"""(\w+)["']?\s*:\s*true""", entry[1] if entry else "")}
        if missing := [key for key in _NEEDED if key.rpartition(".")[2] not in is_on]:
            commands = " and ".join(f"`openclaw config set {_ENTRY}.{it} true`" for it in missing)
            yield Obstacle(f"{path} does not let the plugin hear of runs", f"Run {commands}.")


def _tool_use(payload: Payload) -> ToolUse:
    arguments, cwd = section(payload, "tool_input"), text(payload, "cwd")
    named = text(payload, "tool_use_id"), text(payload, "tool_name")
    tool = tools.unknown(*named, arguments, "command", "path", "file_path", "url", "action")
    if action := _HARMLESS.get(tool.name):
        return tools.harmless(tool, action)
    if tool.name == "process" and tool.subject in ("list", "poll", "log"):
        return tools.harmless(tool, Action.READ)
    if tool.name == "write":
        return tools.editing(tool, cwd, [EditClaim(tool.subject, text(arguments, "content") or "")])
    if tool.name == "edit":
        replacements = tuple(
            Replacement(text(edit, "oldText") or "", text(edit, "newText") or "")
            for edit in sections(arguments, "edits") or [arguments]
        )
        return tools.editing(tool, cwd, [EditClaim(tool.subject, None, replacements)], "oldText")
    if tool.name == "apply_patch":
        return tools.editing(tool, cwd, patches.claims_of(text(arguments, "input") or ""), "input")
    return tools.systems_shell(tool) if tool.name == "exec" else tool


def _outcome(payload: Payload, tool: ToolUse) -> ToolOutcome:
    details = section(payload, "tool_response")
    code, job = number(details, "exitCode"), text(details, "sessionId")
    outcome = ToolOutcome(
        bool(code) or "error" in payload,
        code,
        number(details, "durationMs"),
        text(details, "aggregated") or text(payload, "error") or "",
    )
    if text(details, "status") == "running":
        return replace(outcome, job=job if tool.command else None)
    return replace(outcome, of_job=job) if tool.name == "process" else outcome
