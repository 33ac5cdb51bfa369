"""Claude Code: its hook payloads and the replies that it understands."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from nightledger.agents import payloads, replies, tools
from nightledger.agents.adapter import Obstacle, shows_signs
from nightledger.agents.events import Event, Moment, Reply, ToolOutcome, ToolUse
from nightledger.agents.hook_files import TIMEOUT_SECONDS, UserFile
from nightledger.agents.hook_shells import HookLine, HookRunner
from nightledger.agents.json_hooks import JsonHooks, Switch
from nightledger.agents.payloads import Payload, number, section, sections, text
from nightledger.facts.edits import EditClaim, Replacement
from nightledger.ledger.records import Action

_MOMENTS = {
    "SessionStart": Moment.SESSION_START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_CALL,
    "PostToolUse": Moment.AFTER_CALL,
    "PostToolUseFailure": Moment.AFTER_CALL,
    "PostToolBatch": Moment.CALLS_SETTLED,
    "SubagentStart": Moment.SUBAGENT_START,
    "SubagentStop": Moment.SUBAGENT_END,
    "Stop": Moment.TURN_END,
    "StopFailure": Moment.TURN_END,
    "ConfigChange": Moment.SETTINGS_CHANGE,
    "SessionEnd": Moment.SESSION_END,
}
_HARMLESS = tools.by_name(
    {
        Action.READ: "Read Glob Grep LS LSP NotebookRead ToolSearch BashOutput TaskOutput "
        "ListMcpResourcesTool ReadMcpResourceTool",
        Action.NET: "WebFetch WebSearch",
        Action.AGENT: "Agent Task TodoWrite TaskCreate TaskUpdate TaskList TaskGet TaskStop "
        "KillShell KillBash AskUserQuestion EnterPlanMode ExitPlanMode Skill SendMessage",
    }
)
_EDIT_TOOLS = frozenset({"Write", "Edit", "MultiEdit", "NotebookEdit"})
_SUBJECTS = ("command", "file_path", "notebook_path", "url", "pattern", "path", "subagent_type")
_SEARCH_PATTERNS = {"Glob": "pattern", "Grep": "glob"}
_NOTIFICATION = "<task-notification>"


def _entry(event: str, line: HookLine) -> Payload:
    """On Windows, Copilot and Cursor run these hooks in PowerShell, so Claude Code must too."""
    shell = {} if line.unix else {"shell": "powershell"}
    return {"type": "command", "command": line.here, "timeout": TIMEOUT_SECONDS, **shell}


class Claude:
    name = "claude"
    title = "Claude Code"
    caveat: str | None = None
    hooks = JsonHooks(
        agent="claude",
        local=".claude/settings.local.json",
        shared=".claude/settings.json",
        user=UserFile("CLAUDE_CONFIG_DIR", ".claude", "settings.json"),
        events=tuple(_MOMENTS),
        entry=_entry,
        runner=HookRunner(has_git_bash=True),
        switches=(Switch(("disableAllHooks",), True),),
    )

    def parse(self, raw: bytes) -> Event | None:
        payload, moment = payloads.load_event(raw, _MOMENTS)
        if moment is None:
            return None
        said = text(payload, "prompt", "last_assistant_message") or ""
        notified = moment is Moment.PROMPT and said.lstrip().startswith(_NOTIFICATION)
        has_failed = payload.get("hook_event_name") == "StopFailure"
        return Event(
            moment,
            payloads.session(payload, "session_id"),
            cwd=text(payload, "cwd"),
            model=text(payload, "model"),
            subagent=text(payload, "agent_id"),
            tool=_tool_use(payload) if moment.is_call else None,
            outcome=_outcome(payload) if moment is Moment.AFTER_CALL else None,
            text=said,
            continues=notified
            or payload.get("source") == "compact"
            or payload.get("stop_hook_active") is True,
            failure=(text(payload, "error", "error_type") or "unknown") if has_failed else None,
            settled_calls=_ids(payload, "tool_calls", "tool_use_id") or (),
            finished_jobs=_finished_jobs(payload, said if notified else ""),
            job_statuses=_job_statuses(said if notified else ""),
            running_jobs=_ids(payload, "background_tasks", "id", "task_id"),
        )

    def render(self, reply: Reply) -> bytes:
        return replies.encode(replies.in_claudes_form(reply))

    def is_present(self, root: Path) -> bool:
        return shows_signs(["claude"], [self.hooks.user.folder, root / ".claude"])

    def obstacles(self, root: Path, files: Sequence[Path]) -> Iterable[Obstacle]:
        """It asks whether the folder is trusted before it does anything."""
        return ()


def _tool_use(payload: Payload) -> ToolUse:
    arguments = section(payload, "tool_input")
    named = text(payload, "tool_use_id"), text(payload, "tool_name")
    tool = tools.unknown(*named, arguments, *_SUBJECTS)
    if action := _HARMLESS.get(tool.name):
        pattern = text(arguments, _SEARCH_PATTERNS.get(tool.name, ""))
        return tools.harmless(tool, action, [pattern], text(arguments, "path"))
    if tool.name in _EDIT_TOOLS:
        claim = _claim(tool.subject, tool.name, arguments, section(payload, "tool_response"))
        tool = tools.editing(tool, text(payload, "cwd"), [claim], "old_string")
        return replace(tool, own_notes=_is_own_note(tool.subject))
    if tool.name == "PowerShell":
        return tools.powershell(tool)
    return tools.shell(tool) if tool.name in ("Bash", "Monitor") else tool


def _is_own_note(path: str) -> bool:
    within = (
        Path(os.path.normpath(path))
        .as_posix()
        .removeprefix(f"{Claude.hooks.user.folder.as_posix()}/")
    )
    return re.match(r"plans/|projects/[^/]+/memory/", within) is not None


def _claim(path: str, tool: str, arguments: Payload, response: Payload) -> EditClaim:
    if response.get("userModified") is True:
        # The person changed the edit in the permission dialog, so its arguments no longer say.
        return EditClaim(path)
    if tool == "NotebookEdit":
        return EditClaim(path, text(response, "updated_file"))
    if tool == "Write":
        return EditClaim(path, text(arguments, "content") or "")
    replacements = tuple(
        Replacement(
            text(edit, "old_string") or "",
            text(edit, "new_string") or "",
            bool(edit.get("replace_all")),
        )
        for edit in sections(arguments, "edits") or [arguments]
    )
    return EditClaim(path, replacements=replacements)


def _outcome(payload: Payload) -> ToolOutcome:
    duration = number(payload, "duration_ms")
    if payload["hook_event_name"] == "PostToolUseFailure":
        error = text(payload, "error") or ""
        status = re.match(r"Exit code (\d{1,3})\b", error)
        code, stopped = int(status[1]) if status else None, payload.get("is_interrupt") is True
        return ToolOutcome(True, code, duration, error, interrupted=stopped)
    response = section(payload, "tool_response")
    if payload.get("tool_name") == "Read":
        return ToolOutcome(False, None, duration, text(section(response, "file"), "content") or "")
    if payload.get("tool_name") in ("TaskOutput", "BashOutput"):
        task = section(response, "task") or response
        output = "\n".join(filter(None, (text(task, it) for it in ("output", "stdout", "stderr"))))
        of_job = text(section(payload, "tool_input"), "task_id", "bash_id")
        return ToolOutcome(False, number(task, "exitCode"), duration, output, of_job=of_job)
    job = text(response, "backgroundTaskId", "taskId")
    if job is None and section(payload, "tool_input").get("run_in_background") is True:
        job = text(payload, "tool_use_id")
    # A status that Claude Code explains away, such as grep's 1, arrives as a success.
    unknown = job or response.get("interrupted") or "returnCodeInterpretation" in response
    output = "\n".join(part for name in ("stdout", "stderr") if (part := text(response, name)))
    return ToolOutcome(False, None if unknown else 0, duration, output, job)


def _ids(payload: Payload, name: str, *keys: str) -> tuple[str, ...] | None:
    if not isinstance(payload.get(name), list):
        return None
    return tuple(text(item, *keys) or "" for item in sections(payload, name))


def _job_statuses(notification: str) -> tuple[tuple[str, int], ...]:
    ended = r"<task-id>([^<]{1,200})<.{0,2000}?exit code (\d{1,3})\)?</summary>"
    notices = (re.search(ended, it, re.DOTALL) for it in notification.split(_NOTIFICATION)[:50])
    return tuple((notice[1], int(notice[2])) for notice in notices if notice)


def _finished_jobs(payload: Payload, notification: str) -> tuple[str, ...]:
    if payload.get("tool_name") in ("TaskStop", "KillShell", "KillBash"):
        return (text(section(payload, "tool_input"), "task_id", "shell_id") or "",)
    if "<status>" not in notification:
        return ()
    return tuple(re.findall(r"<(?:task|tool-use)-id>([^<]{1,200})<", notification))
