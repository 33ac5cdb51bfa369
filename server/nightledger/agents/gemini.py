"""Gemini CLI: calls have no ids, and a command's exit code is a line of its output."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nightledger.agents import payloads, replies, tools, transcripts
from nightledger.agents.adapter import Obstacle, shows_signs
from nightledger.agents.events import Event, Moment, Reply, ToolOutcome, ToolUse
from nightledger.agents.hook_files import TIMEOUT_SECONDS, UserFile
from nightledger.agents.hook_shells import HookLine, HookRunner, HookShell
from nightledger.agents.json_hooks import JsonHooks, Switch
from nightledger.agents.payloads import Payload, number, section, text, texts
from nightledger.agents.settings_files import read_or_empty
from nightledger.facts import edits
from nightledger.facts.edits import EditClaim, Replacement
from nightledger.ledger.records import Action

_MOMENTS = {
    "SessionStart": Moment.SESSION_START,
    "BeforeAgent": Moment.PROMPT,
    "BeforeTool": Moment.BEFORE_CALL,
    "AfterTool": Moment.AFTER_CALL,
    "AfterAgent": Moment.TURN_END,
    "SessionEnd": Moment.SESSION_END,
}
_ANSWERED = {Moment.PROMPT: "BeforeAgent", Moment.BEFORE_CALL: "BeforeTool"}
_HARMLESS = tools.by_name(
    {
        Action.READ: "read_file read_many_files list_directory glob grep_search "
        "search_file_content list_background_processes read_background_output get_internal_docs "
        "list_mcp_resources read_mcp_resource",
        Action.NET: "web_fetch google_web_search",
        Action.AGENT: "invoke_agent complete_task write_todos update_topic save_memory ask_user "
        "activate_skill enter_plan_mode exit_plan_mode",
    }
)
_SUBJECTS = ("command", "file_path", "pattern", "dir_path", "url", "agent_name")
_SEARCH_PATTERNS = {"glob": "pattern", "grep_search": "include_pattern"}
_HOOK_NAME = "nightledger"
_STATUS_LINE = re.compile(r"(Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_IN_BACKGROUND = re.compile(r"Command (?:moved to|is running in) background\W+PID: (\d+)")


def _entry(event: str, line: HookLine) -> Payload:
    milliseconds = TIMEOUT_SECONDS * 1000
    return {"name": _HOOK_NAME, "type": "command", "command": line.here, "timeout": milliseconds}


class Gemini:
    name = "gemini"
    title = "Gemini CLI"
    caveat: str | None = (
        "Start Gemini CLI in this very folder, and trust it: it loads no hooks from a folder "
        "above. `nightledger init --user` covers subfolders too."
    )
    hooks = JsonHooks(
        agent="gemini",
        local=".gemini/settings.json",
        shared=".gemini/settings.json",
        user=UserFile("GEMINI_CLI_HOME", ".gemini", "settings.json", names_home=True),
        events=tuple(_MOMENTS),
        entry=_entry,
        runner=HookRunner(HookShell.BASH),
        switches=(
            Switch(("hooksConfig", "enabled"), False),
            Switch(("hooksConfig", "disabled"), _HOOK_NAME),
        ),
        has_comments=True,
    )

    def parse(self, raw: bytes) -> Event | None:
        payload, moment = payloads.load_event(raw, _MOMENTS)
        if moment is None:
            return None
        cwd, tool = text(payload, "cwd"), _tool_use(payload) if moment.is_call else None
        cwd = tools.folder_of(tool, cwd, "dir_path") if tool else cwd
        said = text(payload, "prompt_response" if moment is Moment.TURN_END else "prompt") or ""
        last = _last_message(payload, said) if moment is Moment.TURN_END else {}
        return Event(
            moment,
            payloads.session(payload, "session_id"),
            cwd=cwd,
            model=text(last, "model"),
            tool=tool,
            outcome=_outcome(payload, tool) if tool and moment is Moment.AFTER_CALL else None,
            text=said,
            last_message=text(last, "content"),
            continues=payload.get("stop_hook_active") is True,
        )

    def render(self, reply: Reply) -> bytes:
        fields: Payload = {"systemMessage": reply.message}
        if reply.refusal:
            return replies.encode(fields | {"decision": "deny", "reason": reply.refusal})
        specific = {"additionalContext": reply.context, "tool_input": reply.arguments}
        return replies.encode(fields | replies.specific_part(reply, _ANSWERED, specific))

    def is_present(self, root: Path) -> bool:
        return shows_signs(["gemini"], [self.hooks.user.folder, root / ".gemini"])

    def obstacles(self, root: Path, files: Sequence[Path]) -> Iterator[Obstacle]:
        """It asks about a folder that it does not know, so only a refusal goes unnoticed."""
        rules = read_or_empty(self.hooks.user.folder / "trustedFolders.json")
        nearest = next((rules[str(f)] for f in (root, *root.parents) if str(f) in rules), None)
        if nearest == "DO_NOT_TRUST" and os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") != "true":
            fix = "Start Gemini CLI in this folder, and trust it with `/permissions`."
            yield Obstacle("Gemini CLI does not trust this folder, so it skips the hooks", fix)


def _tool_use(payload: Payload) -> ToolUse:
    arguments = section(payload, "tool_input")
    tool = tools.unknown(None, text(payload, "tool_name"), arguments, *_SUBJECTS)
    if action := _HARMLESS.get(tool.name):
        pattern = text(arguments, _SEARCH_PATTERNS.get(tool.name, ""))
        patterns = (pattern, *texts(arguments, "include"))
        return tools.harmless(tool, action, patterns, text(arguments, "dir_path"))
    if tool.name in ("write_file", "replace"):
        shown = section(section(payload, "tool_response"), "returnDisplay")
        claim = _as_carried_out(_claim(tool.name, arguments), shown)
        return tools.editing(tool, text(payload, "cwd"), [claim], "old_string", "instruction")
    return tools.systems_shell(tool) if tool.name == "run_shell_command" else tool


def _claim(tool: str, arguments: Payload) -> EditClaim:
    path = text(arguments, "file_path") or ""
    if tool == "write_file":
        return EditClaim(path, text(arguments, "content") or "")
    everywhere = arguments.get("allow_multiple") is True
    everywhere |= (number(arguments, "expected_replacements") or 0) > 1
    old, new = (text(arguments, name) or "" for name in ("old_string", "new_string"))
    return EditClaim(path, replacements=(Replacement(old, new, everywhere),))


def _as_carried_out(claim: EditClaim, shown: Payload) -> EditClaim:
    """Gemini CLI repairs an edit that does not fit, and then shows what it wrote instead."""
    original, written = text(shown, "originalContent") or "", text(shown, "newContent")
    if written is None:
        return claim
    before, after = (part.encode(errors="replace") for part in (original, written))
    wanted = edits.expected(claim, before)
    is_as_asked = wanted is not None and edits.fulfils(before, wanted, after)
    return claim if is_as_asked else EditClaim(claim.path, written)


def _outcome(payload: Payload, tool: ToolUse) -> ToolOutcome:
    response = section(payload, "tool_response")
    failed = bool(response.get("error"))
    if tool.command is None:
        return ToolOutcome(failed)
    told = (text(response, "llmContent") or "").removeprefix("<untrusted_context>\n")
    told = told.removesuffix("\n</untrusted_context>")
    if job := _IN_BACKGROUND.match(told):
        return ToolOutcome(job=job[1])
    output, status = _split_output(told, text(response, "returnDisplay") or "")
    if code := re.fullmatch(r"\d{1,3}", status.get("Exit Code", "")):
        return ToolOutcome(code[0] != "0", int(code[0]), output=output)
    # No line stands for 0, but one that was cancelled or timed out has none either.
    ended = told.startswith("Output:") and "Signal" not in status and not failed
    return ToolOutcome(failed, 0 if ended else None, output=output)


def _split_output(told: str, shown: str) -> tuple[str, dict[str, str]]:
    """What the person was `shown` is the output alone, so no line of it passes for a status."""
    lines = told.removeprefix("Output: ").split("\n")
    known = shown.count("\n") + 1 if shown and told.startswith(f"Output: {shown}") else 0
    status: dict[str, str] = {}
    while len(lines) > known and (line := _STATUS_LINE.fullmatch(lines[-1])):
        status.setdefault(line[1], line[2])
        lines.pop()
    return "\n".join(lines), status


def _last_message(payload: Payload, all_said: str) -> Payload:
    """The payload runs all of the turn's messages together."""
    entries = transcripts.latest(text(payload, "transcript_path"), '"gemini"')
    last = next((entry for entry in entries if entry.get("type") == "gemini"), {})
    return last if all_said.rstrip().endswith((text(last, "content") or "").rstrip()) else {}
