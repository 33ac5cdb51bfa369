"""The neutral event that `emit` takes. See docs/emit.md."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from nightledger.agents import payloads, replies, tools
from nightledger.agents.events import (
    Event,
    MalformedEventError,
    Moment,
    Power,
    ToolOutcome,
    ToolUse,
)
from nightledger.facts.edits import EditClaim, Replacement
from nightledger.ledger.records import Action

VERSION = replies.NEUTRAL_VERSION
_MOMENTS = {
    "session_start": Moment.SESSION_START,
    "prompt": Moment.PROMPT,
    "call_start": Moment.BEFORE_CALL,
    "call_end": Moment.AFTER_CALL,
    "turn_end": Moment.TURN_END,
    "session_end": Moment.SESSION_END,
}
_Name = Annotated[str, Field(min_length=1, max_length=100)]
_Path = Annotated[str, Field(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]


class _Strict(BaseModel):
    """A misspelt field would otherwise turn a claimed change into an unclaimed one, unnoticed."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class Edit(_Strict):
    """What a tool writes to one file: `content`, or `old` and `new`, or `delete`."""

    path: _Path
    content: str | None = None
    old: str | None = None
    new: str | None = None
    everywhere: bool = False
    delete: bool = False

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        forms = (self.content is not None, self.old is not None, self.delete)
        if sum(forms) != 1 or (self.old is None) != (self.new is None):
            raise ValueError("give `content`, or `old` and `new`, or `delete`")
        return self

    def claim(self, cwd: str) -> EditClaim:
        replacing = Replacement(self.old or "", self.new or "", self.everywhere)
        replacements = () if self.old is None else (replacing,)
        path = tools.absolute(cwd, self.path)
        return EditClaim(path, self.content, replacements, deletes=self.delete)


class Call(_Strict):
    """A tool call: a shell `command`, some `edits`, or any other tool with its `arguments`."""

    tool: _Name
    id: _Name | None = None
    command: str | None = None
    edits: list[Edit] = []
    arguments: dict[str, Any] = {}
    action: Literal["read", "net", "agent"] | None = Field(
        None, description="Marks a tool that never writes to the project."
    )

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if sum((self.command is not None, bool(self.edits), self.action is not None)) > 1:
            raise ValueError("give only one of `command`, `edits` and `action`")
        return self

    def use(self, cwd: str) -> ToolUse:
        claims = tuple(edit.claim(cwd) for edit in self.edits)
        own = self.model_dump(include={"command", "edits"}, exclude_defaults=True)
        named = payloads.text(self.arguments, "path", "url") or ""
        return ToolUse(
            self.id or "",
            self.tool,
            Action(self.action or (Action.WRITE if claims else Action.EXEC)),
            self.command or (claims[0].path if claims else named),
            self.command,
            claims,
            can_write=self.action is None,
            arguments=self.arguments | own,
            replaced_arguments=("old",) if claims else (),
        )


class Result(_Strict):
    """How a call ended. `background` says that it may have left processes running."""

    exit_code: int | None = Field(None, ge=-255, le=2**32)
    failed: bool = False
    output: str = ""
    duration_ms: int | None = Field(None, ge=0, lt=2**53)
    background: bool = False


class NeutralEvent(_Strict):
    """One event for `nightledger emit`."""

    v: Literal[1]
    event: Literal["session_start", "prompt", "call_start", "call_end", "turn_end", "session_end"]
    session: _Name
    agent: str = Field("emit", pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$")
    model: _Name | None = None
    subagent: _Name | None = None
    cwd: _Path | None = None
    text: str = Field("", description="The prompt, or at a turn's end the closing message.")
    call: Call | None = None
    result: Result | None = None
    enforces: bool = Field(False, description="Whether the harness does what the answer says.")

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        if (self.call is not None) != self.event.startswith("call_"):
            raise ValueError(
                "`call_start` and `call_end` need a `call`, and no other event has one"
            )
        if self.result and self.event != "call_end":
            raise ValueError("only `call_end` has a `result`")
        return self


def read_event(raw: bytes) -> NeutralEvent:
    payload = payloads.load(raw)
    if type(version := payload.get("v")) is int and version > VERSION:
        raise MalformedEventError(f"it has version {version}, and this Nightledger reads {VERSION}")
    try:
        return NeutralEvent.model_validate(payload)
    except ValidationError as error:
        raise MalformedEventError("; ".join(map(_problem, error.errors()[:3]))) from None


def _problem(error: Any) -> str:
    known = {"extra_forbidden": "there is no such field", "missing": "this field is needed"}
    what: str = known.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    where = ".".join(map(str, error["loc"]))[:100]
    return f"`{where}`: {what[0].lower()}{what[1:]}" if where else what


def event_of(raw: bytes) -> Event:
    given = read_event(raw)
    moment, result = _MOMENTS[given.event], given.result or Result()
    outcome = ToolOutcome(
        result.failed or bool(result.exit_code),
        result.exit_code,
        result.duration_ms,
        result.output,
        job=given.call.id or given.call.tool if given.call and result.background else None,
    )
    return Event(
        moment,
        given.session,
        cwd=given.cwd,
        model=given.model,
        subagent=given.subagent,
        tool=given.call.use(given.cwd or "") if given.call else None,
        outcome=outcome if moment is Moment.AFTER_CALL else None,
        text=given.text,
        # A harness that ignores the answer cannot be sent back to work.
        continues=moment is Moment.TURN_END and not given.enforces,
        powers=Power.REFUSE | Power.REWRITE_CALL if given.enforces else Power.NONE,
        agent=given.agent,
    )
