"""OpenCode, through a plugin: `plugins/opencode.js`."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from nightledger.agents import patches, plugin_events, replies, tools
from nightledger.agents.adapter import Obstacle, shows_signs
from nightledger.agents.events import Event, Reply, ToolOutcome, ToolUse
from nightledger.agents.hook_files import UserFile
from nightledger.agents.payloads import Payload, number, section, text
from nightledger.agents.plugin_files import PluginFiles
from nightledger.facts.edits import EditClaim, Replacement
from nightledger.ledger.records import Action

_HARMLESS = tools.by_name(
    {
        Action.READ: "read glob grep list lsp",
        Action.NET: "webfetch websearch codesearch",
        Action.AGENT: "task todowrite todoread skill question plan_enter plan_exit invalid",
    }
)
_SEARCH_PATTERNS = {"glob": "pattern", "grep": "include"}
_USER = UserFile("XDG_CONFIG_HOME", ".config", "opencode/plugins/nightledger.js")


class OpenCode:
    name = "opencode"
    title = "OpenCode"
    caveat: str | None = None
    hooks = PluginFiles(
        agent="opencode",
        local=".opencode/plugins/nightledger.js",
        shared=".opencode/plugins/nightledger.js",
        user=_USER,
        earlier=("25e63b66e4154197b5ba55f1a9fa2d81",),
    )

    def parse(self, raw: bytes) -> Event | None:
        return plugin_events.parse(raw, _tool_use, _outcome)

    def render(self, reply: Reply) -> bytes:
        return replies.in_neutral_form(reply)

    def is_present(self, root: Path) -> bool:
        in_project = (root / name for name in (".opencode", "opencode.json", "opencode.jsonc"))
        return shows_signs(["opencode"], [_USER.folder / "opencode", *in_project])

    def obstacles(self, root: Path, files: Sequence[Path]) -> Iterable[Obstacle]:
        """It loads every plugin that it finds."""
        return ()


def _tool_use(payload: Payload) -> ToolUse:
    arguments, cwd = section(payload, "tool_input"), text(payload, "cwd")
    named = text(payload, "tool_use_id"), text(payload, "tool_name")
    tool = tools.unknown(
        *named, arguments, "filePath", "url", "pattern", "subagent_type", "command"
    )
    if action := _HARMLESS.get(tool.name):
        pattern = text(arguments, _SEARCH_PATTERNS.get(tool.name, ""))
        return tools.harmless(tool, action, [pattern], text(arguments, "path"))
    if tool.name == "write":
        return tools.editing(tool, cwd, [EditClaim(tool.subject, text(arguments, "content") or "")])
    if tool.name == "edit":
        return tools.editing(tool, cwd, [_edit(tool.subject, arguments)], "oldString")
    if tool.name == "apply_patch":
        claims = patches.claims_of(text(arguments, "patchText") or "")
        return tools.editing(tool, cwd, claims, "patchText")
    return tools.systems_shell(tool) if tool.name == "bash" else tool


def _edit(path: str, arguments: Payload) -> EditClaim:
    old, new = text(arguments, "oldString"), text(arguments, "newString") or ""
    if not old:
        return EditClaim(path, new)
    return EditClaim(path, None, (Replacement(old, new, arguments.get("replaceAll") is True),))


def _outcome(payload: Payload, tool: ToolUse) -> ToolOutcome:
    response = section(payload, "tool_response")
    code = number(response, "exit")
    return ToolOutcome(
        bool(code) or "error" in payload, code, output=text(response, "output") or ""
    )
