"""The events that Nightledger's plugins send, and Alfred too: Claude Code's names and fields."""

from collections.abc import Callable

from nightledger.agents import payloads, tools
from nightledger.agents.events import Event, Moment, ToolOutcome, ToolUse
from nightledger.agents.payloads import Payload, text

MOMENTS = {
    "SessionStart": Moment.SESSION_START,
    "UserPromptSubmit": Moment.PROMPT,
    "PreToolUse": Moment.BEFORE_CALL,
    "PostToolUse": Moment.AFTER_CALL,
    "Stop": Moment.TURN_END,
    "SessionEnd": Moment.SESSION_END,
}


def parse(
    raw: bytes,
    tool_use: Callable[[Payload], ToolUse],
    outcome_of: Callable[[Payload, ToolUse], ToolOutcome],
    folder_argument: str = "workdir",
) -> Event | None:
    """Only the tools differ from one agent to the next."""
    payload, moment = payloads.load_event(raw, MOMENTS)
    if moment is None:
        return None
    cwd, tool = text(payload, "cwd"), tool_use(payload) if moment.is_call else None
    outcome = outcome_of(payload, tool) if tool and moment is Moment.AFTER_CALL else None
    return Event(
        moment,
        payloads.session(payload, "session_id"),
        cwd=tools.folder_of(tool, cwd, folder_argument) if tool else cwd,
        model=text(payload, "model"),
        subagent=text(payload, "agent_id"),
        tool=tool,
        outcome=outcome,
        text=text(payload, "prompt", "last_assistant_message") or "",
        continues=moment is Moment.TURN_END and payload.get("can_go_on") is not True,
        finished_jobs=(outcome.of_job,) if outcome and outcome.of_job else (),
        failure=text(payload, "failure"),
    )
