"""Copilot: its CLI, and VS Code's agent mode.

The CLI's own payloads are in camel case and do not name their event. VS Code's look like Claude
Code's, and so do those that the CLI gives to Claude Code's hooks, which it runs as well.
"""

import contextlib
import os
import re
import time
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

from nightledger.agents import copilot_tools, payloads, replies, transcripts
from nightledger.agents.adapter import Obstacle, shows_signs
from nightledger.agents.events import Event, MalformedEventError, Moment, Reply
from nightledger.agents.hook_files import TIMEOUT_SECONDS, UserFile
from nightledger.agents.hook_shells import HookLine, HookRunner, HookShell
from nightledger.agents.json_hooks import JsonHooks, Switch
from nightledger.agents.payloads import Payload, number, section, text, texts
from nightledger.agents.settings_files import read_or_empty
from nightledger.system.project_root import repository_top

_MOMENTS = {
    "sessionStart": Moment.SESSION_START,
    "userPromptSubmitted": Moment.PROMPT,
    "preToolUse": Moment.BEFORE_CALL,
    "postToolUse": Moment.AFTER_CALL,
    "postToolUseFailure": Moment.AFTER_CALL,
    "subagentStart": Moment.SUBAGENT_START,
    "subagentStop": Moment.SUBAGENT_END,
    "agentStop": Moment.TURN_END,
    "sessionEnd": Moment.SESSION_END,
}
_NAMED = {
    **_MOMENTS,
    **{name[0].upper() + name[1:]: moment for name, moment in _MOMENTS.items()},
    "UserPromptSubmit": Moment.PROMPT,
    "Stop": Moment.TURN_END,
}
# An unnamed event is the first of these whose fields it has.
_SHAPES = (
    ({"tool_name", "tool_result"}, Moment.AFTER_CALL),
    ({"tool_name", "error"}, Moment.AFTER_CALL),
    ({"tool_name"}, Moment.BEFORE_CALL),
    ({"agent_name", "stop_reason"}, Moment.SUBAGENT_END),
    ({"stop_reason"}, Moment.TURN_END),
    ({"agent_name"}, Moment.SUBAGENT_START),
    ({"prompt"}, Moment.PROMPT),
    ({"source"}, Moment.SESSION_START),
    ({"reason"}, Moment.SESSION_END),
)
_FAILURES = ("error", "timeout")
_NOTIFICATION = "<system_notification>"
_TRANSCRIPT_SECONDS = 3.0


def _entry(event: str, line: HookLine) -> Payload:
    forms = {name: form for name, form in zip(("bash", "powershell"), line, strict=True) if form}
    return {"type": "command", **forms, "timeoutSec": TIMEOUT_SECONDS}


class Copilot:
    name = "copilot"
    title = "Copilot"
    caveat: str | None = None
    hooks = JsonHooks(
        agent="copilot",
        local=".github/hooks/nightledger.json",
        shared=".github/hooks/nightledger.json",
        user=UserFile("COPILOT_HOME", ".copilot", "hooks/nightledger.json"),
        events=tuple(_MOMENTS),
        entry=_entry,
        runner=HookRunner(HookShell.BASH),
        is_flat=True,
        switches=(Switch(("disableAllHooks",), True),),
        other_settings=(".github/copilot/settings.json", ".github/copilot/settings.local.json"),
        has_comments=True,
    )

    def parse(self, raw: bytes) -> Event | None:
        try:
            payload = payloads.in_snake_case(payloads.load(raw))
        except MalformedEventError as error:
            error.moment = payloads.named_in(raw, _NAMED) or _moment_of_cut_off(raw)
            raise
        moment = _moment(payload)
        if moment is None:
            return None
        session, subagent = payloads.session(payload, "session_id"), text(payload, "agent_id")
        if subagent == session and (parent := text(payload, "parent_agent_id")):
            if not moment.is_call:
                # Its task was an argument of the parent's call, and its end has another event.
                return None
            session = parent
        reply = _last_message(payload) if moment is Moment.TURN_END else {}
        said = text(reply, "content") or text(payload, "prompt", "last_assistant_message") or ""
        notified = moment is Moment.PROMPT and said.lstrip().startswith(_NOTIFICATION)
        tool = copilot_tools.tool_use(payload) if moment.is_call else None
        ending = tool if moment is Moment.AFTER_CALL else None
        outcome = copilot_tools.outcome(payload, ending) if ending else None
        jobs = re.findall(r"\(shellId: ([^)]{1,100})\)", said) if notified else []
        reason = text(payload, "reason")
        return Event(
            moment,
            session,
            cwd=text(payload, "cwd"),
            model=text(payload, "model") or text(reply, "model"),
            subagent=subagent,
            tool=tool,
            outcome=outcome,
            text=said,
            continues=notified or payload.get("stop_hook_active") is True,
            failure=reason if moment is Moment.SESSION_END and reason in _FAILURES else None,
            finished_jobs=(outcome.of_job,) if outcome and outcome.of_job else tuple(jobs),
        )

    def render(self, reply: Reply) -> bytes:
        fields: Payload = {"systemMessage": reply.message}
        if not reply.refusal:
            fields |= {"additionalContext": reply.context, "modifiedArgs": reply.arguments}
        elif reply.moment is Moment.BEFORE_CALL:
            fields |= {"permissionDecision": "deny", "permissionDecisionReason": reply.refusal}
        else:
            fields |= {"decision": "block", "reason": reply.refusal}
        return replies.encode(fields)

    def is_present(self, root: Path) -> bool:
        in_project = (root / ".github" / name for name in ("copilot-instructions.md", "hooks"))
        return shows_signs(["copilot"], [self.hooks.user.folder, *in_project]) or _is_in_vscode()

    def obstacles(self, root: Path, files: Sequence[Path]) -> Iterator[Obstacle]:
        folder = self.hooks.user.folder
        configs = {p: read_or_empty(p) for p in (folder / "config.json", folder / "settings.json")}
        for path, config in configs.items():
            if config.get("disableAllHooks") is True:
                yield Obstacle(
                    f"{path} switches all hooks off", "Remove `disableAllHooks` from it."
                )
        has_only_vscode = _is_in_vscode() and not shows_signs(["copilot"], configs)
        if self.hooks.user.path in files or has_only_vscode:
            return
        trusted = (
            name
            for config in configs.values()
            for key in ("trustedFolders", "trusted_folders")
            for name in texts(config, key)
        )
        if (top := repository_top(str(root))) not in (None, str(root)):
            yield Obstacle(
                f"Copilot CLI takes a project's hooks from {top}, the top of its repository",
                "Run `nightledger init --user`, or Copilot CLI is not recorded in this subfolder.",
            )
        elif os.getenv("COPILOT_ALLOW_ALL") != "true" and not any(
            map(root.is_relative_to, trusted)
        ):
            yield Obstacle(
                "Copilot CLI does not trust this folder, so it skips the hooks",
                "Start `copilot` in this folder, and trust it for future sessions too.",
            )


class CopilotInClaudesForm(Copilot):
    @staticmethod
    def has_sent(payload: Payload, hook: str) -> bool:
        """`hook` is the agent whose hook line has received the payload."""
        if hook == Copilot.name:
            return "hook_event_name" in payload or "hookEventName" in payload
        transcript = (text(payload, "transcript_path") or "").replace("\\", "/")
        only_claudes = payload.keys() & {"prompt_id", "permission_mode"}
        is_claudes = only_claudes or re.search(r"/projects/[^/]+/[^/]+\.jsonl$", transcript)
        return "timestamp" in payload and not is_claudes

    def render(self, reply: Reply) -> bytes:
        """The CLI reads what Claude Code does, and VS Code wants two of the refusals elsewhere."""
        fields = replies.in_claudes_form(reply)
        if reply.refusal and reply.moment is Moment.PROMPT:
            fields |= {"continue": False, "stopReason": reply.refusal}
        elif reply.refusal and reply.moment is Moment.TURN_END:
            refusal = {"decision": "block", "reason": reply.refusal}
            fields |= replies.specific_part(reply, {Moment.TURN_END: "Stop"}, refusal)
        return replies.encode(fields)


def _is_in_vscode() -> bool:
    return any(Path.home().glob(".vscode*/extensions/github.copilot*"))


def _moment(payload: Payload) -> Moment | None:
    if name := text(payload, "hook_event_name", "hook_name"):
        return _NAMED.get(name)
    return next((moment for fields, moment in _SHAPES if fields <= payload.keys()), None)


def _moment_of_cut_off(raw: bytes) -> Moment | None:
    field = re.search(rb'"(toolName|prompt)":', raw[:10_000])
    return field and (Moment.PROMPT if field[1] == b"prompt" else Moment.BEFORE_CALL)


def _last_message(payload: Payload) -> Payload:
    """It is only in the transcript."""
    transcript = text(payload, "transcript_path")
    if transcript and "stop_reason" in payload:
        _wait_until_written(transcript, _milliseconds(payload))
    for entry in transcripts.latest(transcript, ".message"):
        if entry.get("type") == "user.message" and "agentId" not in entry:
            break
        if entry.get("type") == "assistant.message" and "agentId" not in entry:
            return section(entry, "data")
    return {}


def _wait_until_written(transcript: str, since: float) -> None:
    """The CLI writes in batches, a tenth of a second late. It logs the start of this hook too."""
    deadline = time.monotonic() + _TRANSCRIPT_SECONDS
    while os.path.isdir(os.path.dirname(transcript)) and time.monotonic() < deadline:
        hook = next(transcripts.latest(transcript, '"hook.start"'), {})
        if _milliseconds(section(section(hook, "data"), "input")) >= since:
            return
        time.sleep(0.02)


def _milliseconds(payload: Payload) -> float:
    with contextlib.suppress(ValueError, OverflowError):
        return round(datetime.fromisoformat(text(payload, "timestamp") or "").timestamp() * 1000)
    return number(payload, "timestamp") or 0
