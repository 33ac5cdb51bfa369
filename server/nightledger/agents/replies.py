"""The reply format that Claude Code set, and that other agents follow in most things."""

import json
from collections.abc import Mapping

from nightledger.agents.events import Moment, Reply
from nightledger.agents.payloads import Payload

NEUTRAL_VERSION = 1
SPECIFIC = "hookSpecificOutput"
_ANSWERED = {Moment.PROMPT: "UserPromptSubmit", Moment.BEFORE_CALL: "PreToolUse"}


def in_claudes_form(reply: Reply) -> Payload:
    fields: Payload = {"systemMessage": reply.message}
    specific: Payload = {"additionalContext": reply.context}
    if reply.refusal and reply.moment is Moment.BEFORE_CALL:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": reply.refusal}
    elif reply.refusal:
        fields |= {"decision": "block", "reason": reply.refusal}
    else:
        # With no decision: "allow" would skip the user's own permission prompt.
        specific["updatedInput"] = reply.arguments
    return fields | specific_part(reply, _ANSWERED, specific)


def in_neutral_form(reply: Reply) -> bytes:
    """For `emit`, and for the plugins that Nightledger writes itself."""
    answer = {
        "v": NEUTRAL_VERSION,
        "refusal": reply.refusal,
        "arguments": reply.arguments,
        "context": reply.context,
        "message": reply.message,
    }
    return json.dumps(answer).encode() + b"\n"


def specific_part(reply: Reply, events: Mapping[Moment, str], fields: Payload) -> Payload:
    if reply.moment is None or reply.moment not in events or not _given(fields):
        return {}
    return {SPECIFIC: {"hookEventName": events[reply.moment], **_given(fields)}}


def encode(fields: Payload) -> bytes:
    """Fields that are None are left out. With none left, the reply is empty."""
    return json.dumps(_given(fields)).encode() + b"\n" if _given(fields) else b""


def _given(fields: Payload) -> Payload:
    return {name: value for name, value in fields.items() if value is not None}
