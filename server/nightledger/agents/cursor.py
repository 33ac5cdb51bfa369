"""Cursor. Built from its documentation, as it cannot be run in a test."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from nightledger.agents import patches, payloads, replies, tools
from nightledger.agents.adapter import Obstacle, shows_signs
from nightledger.agents.events import (
    Event,
    MalformedEventError,
    Moment,
    Power,
    Reply,
    ToolOutcome,
    ToolUse,
)
from nightledger.agents.hook_files import TIMEOUT_SECONDS, UserFile
from nightledger.agents.hook_shells import HookLine, HookRunner, HookShell
from nightledger.agents.json_hooks import JsonHooks
from nightledger.agents.payloads import Payload, number, section, sections, text, texts
from nightledger.facts.edits import EditClaim, Replacement
from nightledger.ledger.records import Action

_MOMENTS = {
    "sessionStart": Moment.SESSION_START,
    "beforeSubmitPrompt": Moment.PROMPT,
    "preToolUse": Moment.BEFORE_CALL,
    "postToolUse": Moment.AFTER_CALL,
    "postToolUseFailure": Moment.AFTER_CALL,
    "beforeShellExecution": Moment.BEFORE_CALL,
    "afterShellExecution": Moment.AFTER_CALL,
    "beforeReadFile": Moment.BEFORE_CALL,
    "afterFileEdit": Moment.AFTER_CALL,
    "subagentStart": Moment.SUBAGENT_START,
    "subagentStop": Moment.SUBAGENT_END,
    "afterAgentResponse": Moment.REPLY,
    "stop": Moment.TURN_END,
    "sessionEnd": Moment.SESSION_END,
}
# To Claude Code's hooks it may give that agent's names for the events.
_NAMED = {
    **_MOMENTS,
    **{name[0].upper() + name[1:]: moment for name, moment in _MOMENTS.items()},
    "UserPromptSubmit": Moment.PROMPT,
}
# The older events, each for one tool, with the fields that are its arguments. Most repeat what
# `preToolUse` and `postToolUse` say, but some versions send nothing else.
_OF_ONE_TOOL = {
    "beforeShellExecution": ("Shell", ("command",)),
    "afterShellExecution": ("Shell", ("command",)),
    "beforeReadFile": ("Read", ("file_path",)),
    "afterFileEdit": ("Write", ("file_path", "edits")),
}
_HARMLESS = tools.by_name(
    {
        Action.READ: "Read Grep Glob List LS SemanticSearch ReadLints ListMcpResources",
        Action.NET: "Fetch WebFetch WebSearch",
        Action.AGENT: "Task TodoWrite AskQuestion SwitchMode CreatePlan Await",
    }
)
_EDITORS = frozenset({"Write", "Edit", "StrReplace", "MultiEdit", "EditNotebook", "Delete"})
_PATHS = ("file_path", "path", "target_file", "target_notebook")
_PATCH = ("patch", "input")


def _entry(event: str, line: HookLine) -> Payload:
    return {"command": line.here, "timeout": TIMEOUT_SECONDS}


class Cursor:
    name = "cursor"
    title = "Cursor"
    caveat: str | None = "Trust this workspace in Cursor, which runs no hooks of a project before."
    hooks = JsonHooks(
        agent="cursor",
        local=".cursor/hooks.json",
        shared=".cursor/hooks.json",
        user=UserFile(None, ".cursor", "hooks.json"),
        events=tuple(_MOMENTS),
        entry=_entry,
        runner=HookRunner(HookShell.USERS, in_the_line=True),
        is_flat=True,
        has_comments=True,
    )

    @staticmethod
    def has_sent(payload: Payload, hook: str) -> bool:
        return "cursor_version" in payload

    def parse(self, raw: bytes) -> Event | None:
        payload, moment = payloads.load_event(raw, _NAMED)
        if moment is None:
            return None
        names = ("parent_conversation_id", "conversation_id", "session_id")
        arguments, roots = _object(payload, "tool_input"), texts(payload, "workspace_roots")
        if not arguments and (patch := text(payload, "tool_input")):
            arguments = {_PATCH[0]: patch}
        # On Windows the roots are spelled as in a URI: /c:/Users.
        cwd = re.sub(r"^/(?=[A-Za-z]:/)", "", text(payload, "cwd") or next(iter(roots), ""))
        event = Event(
            moment,
            payloads.session(payload, *names),
            cwd=tools.absolute(cwd, text(arguments, "working_directory", "cwd") or "") or None,
            model=text(payload, "model"),
            subagent=text(payload, "subagent_id"),
            text=text(payload, "prompt", "text") or "",
            # Neither a turn that was sent back already nor one that the person stopped goes on.
            continues=moment is Moment.TURN_END
            and (bool(payload.get("loop_count")) or payload.get("status") in ("aborted", "error")),
            failure="error"
            if moment is Moment.TURN_END and payload.get("status") == "error"
            else None,
        )
        return _as_call(event, payload, arguments) if moment.is_call else event

    def render(self, reply: Reply) -> bytes:
        """Never `permission: allow`, which could stand in for the user's own approval."""
        fields: Payload = {"user_message": reply.message or reply.refusal}
        if reply.moment is Moment.TURN_END and reply.refusal:
            fields = {"followup_message": reply.refusal}
        elif reply.moment is Moment.PROMPT:
            fields["continue"] = not reply.refusal
        elif reply.refusal:
            fields |= {"permission": "deny", "agent_message": reply.refusal}
        else:
            fields |= {"agent_message": reply.context, "updated_input": reply.arguments}
        # Some versions take an empty reply for a broken one.
        return replies.encode(fields) or b"{}\n"

    def is_present(self, root: Path) -> bool:
        return shows_signs(["cursor", "cursor-agent"], [self.hooks.user.folder, root / ".cursor"])

    def obstacles(self, root: Path, files: Sequence[Path]) -> Iterable[Obstacle]:
        return ()


def _as_call(event: Event, payload: Payload, arguments: Payload) -> Event:
    name = text(payload, "tool_name")
    if older := _OF_ONE_TOOL.get(payload["hook_event_name"]):
        name, arguments = older[0], {field: payload.get(field) for field in older[1]}
        event = replace(event, may_repeat=True, powers=Power.REFUSE)
    tool = tools.unknown(text(payload, "tool_use_id"), name, arguments, "command", *_PATHS, "url")
    if payload.get("failure_type") == "permission_denied":
        return replace(event, moment=Moment.CALLS_SETTLED, settled_calls=(tool.id,))
    outcome = _outcome(payload) if event.moment is Moment.AFTER_CALL else None
    return replace(event, tool=_classified(tool, event.cwd), outcome=outcome)


def _classified(tool: ToolUse, cwd: str | None) -> ToolUse:
    if action := _HARMLESS.get(tool.name):
        return tools.harmless(tool, action, [text(tool.arguments, "glob", "glob_pattern")])
    if tool.name in _EDITORS:
        return tools.editing(tool, cwd, [_claim(tool.name, tool.arguments)], "old_string")
    if tool.name == "ApplyPatch":
        patch = text(tool.arguments, *_PATCH) or ""
        return tools.editing(tool, cwd, patches.claims_of(patch), *_PATCH)
    return tools.systems_shell(tool) if tool.name in ("Shell", "Bash") else tool


def _claim(tool: str, arguments: Payload) -> EditClaim:
    path = text(arguments, *_PATHS) or ""
    if tool in ("Delete", "EditNotebook"):
        return EditClaim(path, deletes=tool == "Delete")
    replacements = tuple(
        Replacement(text(edit, "old_string") or "", new, edit.get("replace_all") is True)
        for edit in sections(arguments, "edits") or [arguments]
        if (new := text(edit, "new_string")) is not None
    )
    if len(replacements) == 1 and not replacements[0].old:
        return EditClaim(path, replacements[0].new)
    content = None if replacements else text(arguments, "content", "contents")
    return EditClaim(path, content, replacements)


def _outcome(payload: Payload) -> ToolOutcome:
    result = _object(payload, "tool_output")
    parts = [text(result, name) for name in ("output", "stdout", "stderr")]
    plain = None if result else text(payload, "tool_output", "output", "error_message")
    code = number(result, "exitCode")
    failed = bool(code) or payload["hook_event_name"].endswith("Failure")
    output = "\n".join(filter(None, (*parts, plain)))
    return ToolOutcome(failed, code, number(payload, "duration"), output)


def _object(payload: Payload, name: str) -> Payload:
    """An object that may come as JSON in a string."""
    with contextlib.suppress(MalformedEventError):
        return payloads.load((text(payload, name) or "").encode(errors="replace"))
    return section(payload, name)
