"""Codex: Claude Code's events, with patches for edits and the exit codes in a transcript."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from nightledger.agents import patches, payloads, replies, tools, transcripts
from nightledger.agents.adapter import Obstacle, shows_signs
from nightledger.agents.events import Event, Moment, Reply, ToolOutcome, ToolUse
from nightledger.agents.hook_files import TIMEOUT_SECONDS, UserFile
from nightledger.agents.hook_shells import HookLine, HookRunner, HookShell
from nightledger.agents.json_hooks import JsonHooks
from nightledger.agents.payloads import Payload, number, section, text
from nightledger.ledger.records import Action

_MOMENTS = {
    "SessionStart": Moment.SESSION_START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_CALL,
    "PostToolUse": Moment.AFTER_CALL,
    "SubagentStart": Moment.SUBAGENT_START,
    "SubagentStop": Moment.SUBAGENT_END,
    "Stop": Moment.TURN_END,
    "SessionEnd": Moment.SESSION_END,
}
_HARMLESS = tools.by_name(
    {
        Action.READ: "view_image read_file list_dir grep_files tool_search list_mcp_resources "
        "list_mcp_resource_templates read_mcp_resource",
        Action.NET: "web_search",
        Action.AGENT: "update_plan request_user_input spawn_agent wait_agent send_input "
        "send_message followup_task list_agents list_agent_models resume_agent close_agent "
        "interrupt_agent",
    }
)
_TURN_EVENTS = ("task_started", "task_complete", "turn_aborted")
# Codex warns at every start about a longer one.
_SESSION_END_SECONDS = 3


def _entry(event: str, line: HookLine) -> Payload:
    timeout = _SESSION_END_SECONDS if event == "SessionEnd" else TIMEOUT_SECONDS
    windows = {"commandWindows": line.windows} if line.unix and line.windows else {}
    return {"type": "command", "command": line.unix or line.windows, **windows, "timeout": timeout}


class Codex:
    name = "codex"
    title = "Codex"
    caveat: str | None = (
        "Codex runs these hooks in its own worktrees only if git has a .codex folder. Commit any "
        "file there, such as an empty config.toml, or run `nightledger init --user`."
    )
    hooks = JsonHooks(
        agent="codex",
        local=".codex/hooks.json",
        shared=".codex/hooks.json",
        user=UserFile("CODEX_HOME", ".codex", "hooks.json"),
        events=tuple(_MOMENTS),
        entry=_entry,
        runner=HookRunner(HookShell.USERS, HookShell.CMD),
        trusts_each_line=True,
    )

    def parse(self, raw: bytes) -> Event | None:
        payload, moment = payloads.load_event(raw, _MOMENTS)
        if moment is None:
            return None
        cwd, tool = text(payload, "cwd"), _tool_use(payload) if moment.is_call else None
        # A shell command that is only a patch is handed on to that tool, and never ends itself.
        outer = text(payload, "parent_tool_use_id") if tool and tool.edits else None
        return Event(
            moment,
            payloads.session(payload, "session_id"),
            cwd=tools.folder_of(tool, cwd) if tool else cwd,
            model=text(payload, "model"),
            subagent=text(payload, "agent_id"),
            tool=tool,
            outcome=_outcome(payload, tool) if tool and moment is Moment.AFTER_CALL else None,
            text=text(payload, "prompt", "last_assistant_message") or "",
            continues=payload.get("source") == "compact"
            or payload.get("stop_hook_active") is True
            or (moment is Moment.PROMPT and "agent_id" in payload),
            failure=_failure(payload) if moment is Moment.SESSION_END else None,
            settled_calls=(outer,) if outer else (),
            leaves_calls_running=True,
        )

    def render(self, reply: Reply) -> bytes:
        fields = replies.in_claudes_form(reply)
        if "updatedInput" in fields.get(replies.SPECIFIC, ()):
            # Codex runs the original unless it is told this, and still asks the user if it would.
            fields[replies.SPECIFIC]["permissionDecision"] = "allow"
        return replies.encode(fields)

    def is_present(self, root: Path) -> bool:
        return shows_signs(["codex"], [self.hooks.user.folder, root / ".codex"])

    def obstacles(self, root: Path, files: Sequence[Path]) -> Iterable[Obstacle]:
        from nightledger.agents.codex_trust import obstacles

        return obstacles(self.hooks, root, files)


def _tool_use(payload: Payload) -> ToolUse:
    arguments = section(payload, "tool_input")
    named = text(payload, "tool_use_id"), text(payload, "tool_name")
    tool = tools.unknown(*named, arguments, "command", "path", "url", "task_name")
    if action := _HARMLESS.get(tool.name.removeprefix("collaboration")):
        return tools.harmless(tool, action)
    if tool.name == "apply_patch":
        return tools.editing(tool, text(payload, "cwd"), patches.claims_of(tool.subject), "command")
    return tools.systems_shell(tool) if tool.name == "Bash" else tool


def _outcome(payload: Payload, tool: ToolUse) -> ToolOutcome:
    output = text(payload, "tool_response") or ""
    if tool.command is None:
        return ToolOutcome(failed=bool(tool.edits and re.match(r"Exit code: [1-9]", output)))
    code = _exit_code(text(payload, "transcript_path"), tool.id) if tool.id else None
    return ToolOutcome(bool(code), code, output=output)


def _failure(payload: Payload) -> str | None:
    """A turn that fails has no hook of its own."""
    entries = transcripts.latest(text(payload, "transcript_path"), '"event_msg"')
    events = (section(entry, "payload") for entry in entries)
    last = next((it for it in events if it.get("type") in _TURN_EVENTS), {})
    error = section(last, "error")
    return (text(error, "codex_error_info") or "error") if error else None


def _exit_code(transcript: str | None, call: str) -> int | None:
    for entry in transcripts.latest(transcript, call):
        item = section(section(entry, "payload"), "item")
        if (item.get("type"), item.get("id")) == ("CommandExecution", call):
            return number(item, "exit_code")
    return None
