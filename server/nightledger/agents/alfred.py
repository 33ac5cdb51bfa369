"""Alfred (BeamusWayne/Alfred), from version 0.7. Built from its source, and never run in a test."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from nightledger.agents import plugin_events, replies, settings_files, tools
from nightledger.agents.adapter import Obstacle, shows_signs
from nightledger.agents.events import Event, Reply, ToolOutcome, ToolUse
from nightledger.agents.hook_files import TIMEOUT_SECONDS, HookFiles
from nightledger.agents.hook_shells import HookLine, HookRunner, HookShell
from nightledger.agents.payloads import Payload, section, text
from nightledger.agents.settings_files import SettingsDocument, UnreadableHooksError
from nightledger.facts.edits import EditClaim, Replacement
from nightledger.ledger.records import Action

_HARMLESS = tools.by_name(
    {Action.READ: "file_read glob grep memory_search", Action.NET: "web_fetch"}
    | {Action.AGENT: "load_skill"}
)
_SEARCH_PATTERNS = {"glob": "pattern", "grep": "glob"}
_REFUSED = "Refused:"
# Alfred takes a refusal only as status 2 with a reason, and a hook line always exits 0.
_PASS_ON = (
    f'case "$reply" in {_REFUSED}*) printf %s "$reply" >&2; exit 2;; esac; printf %s "$reply"'
)


class _HookList(HookFiles):
    """One list for all events, in which each entry names its own."""

    def check(self, path: Path) -> None:
        self._read(path)

    def installed(self, path: Path) -> dict[str, str]:
        hooks = (it for it in self._read(path)[0]["hooks"] if it.get("toolPattern", "*") == "*")
        return {str(hook.get("event")): hook["command"] for hook in hooks if _is_ours(hook)}

    def command_for(self, line: HookLine) -> str:
        return f"reply=$({line.unix or line.windows}); {_PASS_ON}"

    def install(self, path: Path, line: HookLine) -> None:
        document, original = self._read(path)
        entry = {"command": self.command_for(line), "timeoutMs": TIMEOUT_SECONDS * 1000}
        ours = [{"event": event, **entry} for event in self.events]
        if ours != list(filter(_is_ours, document["hooks"])):
            settings_files.write(path, original, document | {"hooks": _others(document) + ours})

    def remove(self, path: Path) -> bool:
        document, original = self._read(path)
        remaining = document | {"hooks": _others(document)}
        if remaining == document:
            return False
        if not remaining["hooks"]:
            del remaining["hooks"]
        settings_files.restore(path, original, remaining)
        return True

    def _read(self, path: Path) -> tuple[SettingsDocument, bytes]:
        data = settings_files.read(path)
        document = settings_files.parse(data, path, has_comments=False)
        hooks = document.setdefault("hooks", [])
        if not (isinstance(hooks, list) and all(isinstance(hook, dict) for hook in hooks)):
            raise UnreadableHooksError(path, 'its "hooks" is not a list of objects')
        return document, data


def _is_ours(hook: SettingsDocument) -> bool:
    return "nightledger hook alfred" in (text(hook, "command") or "")


def _others(document: SettingsDocument) -> list[SettingsDocument]:
    return [hook for hook in document["hooks"] if not _is_ours(hook)]


class Alfred:
    name = "alfred"
    title = "Alfred"
    caveat: str | None = (
        "Use Alfred 0.7 or later, and start it in this very folder. These hooks are untested."
    )
    hooks = _HookList(
        agent="alfred",
        local=".alfred/hooks.json",
        shared=".alfred/hooks.json",
        user=None,
        events=tuple(plugin_events.MOMENTS),
        runner=HookRunner(HookShell.SH, HookShell.SH),
    )

    def parse(self, raw: bytes) -> Event | None:
        return plugin_events.parse(raw, _tool_use, _outcome, "cwd")

    def render(self, reply: Reply) -> bytes:
        if reply.refusal:
            return f"{_REFUSED} {reply.refusal}".encode(errors="replace")
        return replies.encode({"systemMessage": reply.message, "updatedInput": reply.arguments})

    def is_present(self, root: Path) -> bool:
        """Not by its program, as others have that name too."""
        return shows_signs([], [root / ".alfred"])

    def obstacles(self, root: Path, files: Sequence[Path]) -> Iterable[Obstacle]:
        return ()


def _tool_use(payload: Payload) -> ToolUse:
    arguments, cwd = section(payload, "tool_input"), text(payload, "cwd")
    subjects = ("command", "pattern", "path", "url")
    tool = tools.unknown(None, text(payload, "tool_name"), arguments, *subjects)
    if action := _HARMLESS.get(tool.name):
        pattern = text(arguments, _SEARCH_PATTERNS.get(tool.name, ""))
        return tools.harmless(tool, action, [pattern], text(arguments, "path"))
    if tool.name == "file_write":
        return tools.editing(tool, cwd, [EditClaim(tool.subject, text(arguments, "content") or "")])
    if tool.name == "file_edit":
        old, new = (text(arguments, name) or "" for name in ("old_string", "new_string"))
        replacement = Replacement(old, new, arguments.get("replace_all") is True)
        claim = EditClaim(tool.subject, None, (replacement,))
        return tools.editing(tool, cwd, [claim], "old_string")
    return tools.shell(tool) if tool.name == "bash" else tool


def _outcome(payload: Payload, tool: ToolUse) -> ToolOutcome:
    if tool.command is None:
        return ToolOutcome()
    told = text(payload, "tool_response") or ""
    failure = re.match(r"\[exit (\d{1,3})\]\n?", told)
    code = int(failure[1]) if failure else 0
    return ToolOutcome(bool(failure), code, output=told[failure.end() :] if failure else told)
