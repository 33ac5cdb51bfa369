"""What happened, in terms that are the same for every agent."""

from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from typing import Any

from nightledger.facts.edits import EditClaim
from nightledger.ledger.records import Action


class Moment(Enum):
    SESSION_START = auto()
    SESSION_END = auto()
    PROMPT = auto()
    # The turn's closing message, where it does not come with the turn's end.
    REPLY = auto()
    TURN_END = auto()
    BEFORE_CALL = auto()
    AFTER_CALL = auto()
    # Calls that are over, including denied ones that had no closing event.
    CALLS_SETTLED = auto()
    SUBAGENT_START = auto()
    SUBAGENT_END = auto()
    # The agent is about to load its settings again.
    SETTINGS_CHANGE = auto()
    # Sent by `doctor`, and answered without being recorded.
    PROBE = auto()

    @property
    def is_call(self) -> bool:
        return self in (Moment.BEFORE_CALL, Moment.AFTER_CALL)


class Power(Flag):
    """What a reply to an event can make the agent do."""

    NONE = 0
    REFUSE = auto()
    REWRITE_CALL = auto()


class MalformedEventError(ValueError):
    """`moment` is what the start of the payload says that it is, if that much can be read."""

    moment: Moment | None = None


@dataclass(frozen=True)
class ToolUse:
    """`subject` is what the preview shows. The paths in `edits` are absolute.

    `id` is empty where the agent gives none. The call's end is then found by its arguments.

    The rest is for the rules. `replaced_arguments` names the arguments that hold text which an edit
    takes out, and `searches` has the path patterns that a search goes through. `own_notes` marks an
    edit of the plans or memory that the agent keeps outside any project.
    """

    id: str
    name: str
    action: Action
    subject: str = ""
    command: str | None = None
    edits: tuple[EditClaim, ...] = ()
    can_write: bool = False
    arguments: dict[str, Any] = field(default_factory=dict)
    replaced_arguments: tuple[str, ...] = ()
    searches: tuple[str, ...] = ()
    own_notes: bool = False


@dataclass(frozen=True)
class ToolOutcome:
    """`job` is the agent's name for a command that goes on in the background.

    With `of_job`, the call has ended that job or fetched its end: code and output are the job's.
    """

    failed: bool = False
    exit_code: int | None = None
    duration_ms: int | None = None
    output: str = ""
    job: str | None = None
    of_job: str | None = None
    # A person stopped the call.
    interrupted: bool = False


@dataclass(frozen=True)
class Event:
    """`text` is the prompt or the reply. Where that is several messages, `last_message` is given.

    `continues` marks a start or a prompt that belongs to a turn under way, and the end of a turn
    that a hook had already sent back to work. `running_jobs` is None where the agent does not say.
    With `leaves_calls_running`, a command that goes on in the background has no closing event.
    A call that `may_repeat` has probably been announced by another event, which had its id.
    `route` names the hook line that delivered the event, unless that is the project's own.
    """

    moment: Moment
    session: str
    cwd: str | None = None
    model: str | None = None
    subagent: str | None = None
    tool: ToolUse | None = None
    outcome: ToolOutcome | None = None
    text: str = ""
    last_message: str | None = None
    continues: bool = False
    settled_calls: tuple[str, ...] = ()
    finished_jobs: tuple[str, ...] = ()
    # The exit status of each finished job, where the agent gives it.
    job_statuses: tuple[tuple[str, int], ...] = ()
    running_jobs: tuple[str, ...] | None = None
    leaves_calls_running: bool = False
    may_repeat: bool = False
    route: str | None = field(default=None, compare=False)
    powers: Power = Power.REFUSE | Power.REWRITE_CALL
    # The agent's word for the error that ended the turn or the session.
    failure: str | None = None
    # Another worktree has the work that the reply's statements are about.
    judged_elsewhere: bool = False
    # The sender's name, where one adapter serves several.
    agent: str | None = None


@dataclass(frozen=True)
class Reply:
    """`message` is for the person. `refusal` tells the agent why it may not go ahead.

    A reply to a prompt, a call or a turn's end names that `moment`. It may give the agent
    `context`, and a call other `arguments`. It can never approve a call.
    """

    message: str | None = None
    refusal: str | None = None
    moment: Moment | None = None
    context: str | None = None
    arguments: dict[str, Any] | None = None
