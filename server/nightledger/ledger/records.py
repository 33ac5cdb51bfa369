"""The ledger's record format, version 1. docs/ledger-format.md describes it.

The vocabularies are plain strings in the models, so that a reader skips a kind that a later
version added instead of refusing it.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, with_config

from nightledger.ledger.actions import ActionTaken, EarlierWork
from nightledger.ledger.model import Model
from nightledger.ledger.own_runs import Proved, Verified
from nightledger.ledger.testing import CheckRun, ClosingSummary, Statement

FORMAT_VERSION = 1
LINE_KEY_CHARS = 8
# Starts the id of a call that the agent gave none.
UNNAMED = "~"
# Names, among a record's digests, that of the text which the vault was given.
KEPT = "kept"
MAX_TEXT_LINES = 2**25

# A damaged ledger is audited too. A record with values that no recorder writes is left out of that.
_Lines = Annotated[int, Field(ge=0, le=MAX_TEXT_LINES)]


class Kind(StrEnum):
    OPEN = "open"
    SETUP = "setup"
    SESSION_START = "session_start"
    SESSION_END = "session_end"
    TURN_START = "turn_start"
    TURN_END = "turn_end"
    CALL_START = "call_start"
    CALL_END = "call_end"
    SUBAGENT_START = "subagent_start"
    SUBAGENT_END = "subagent_end"
    OBSERVED = "observed"
    REVIEW = "review"
    CHECKPOINT = "checkpoint"
    ROLLBACK = "rollback"
    GAP = "gap"
    PRUNE = "prune"
    PROMPT_REFUSED = "prompt_refused"
    REPLY = "reply"
    MESSAGE = "message"


class Role(StrEnum):
    """What a text is in its conversation, and the name of its digest in a record."""

    PROMPT = "prompt"
    REPLY = "reply"


class Origin(StrEnum):
    """Where a change came from, least trusted first."""

    BACKGROUND = "background"
    SHELL = "shell"
    IDLE = "idle"
    HUMAN = "human"
    VCS = "vcs"
    GENERATED = "generated"
    EDIT = "edit"
    ROLLBACK = "rollback"


UNCLAIMED = frozenset({Origin.SHELL, Origin.BACKGROUND})
# What an agent wrote itself, and that together with what its tools generated.
WRITTEN = UNCLAIMED | {Origin.EDIT}
WRITTEN_OR_GENERATED = WRITTEN | {Origin.GENERATED}
PERSONAL = frozenset({Origin.IDLE, Origin.HUMAN})


class Action(StrEnum):
    READ = "read"
    WRITE = "write"
    EXEC = "exec"
    NET = "net"
    VCS = "vcs"
    AGENT = "agent"


class EntryKind(StrEnum):
    FILE = "file"
    LINK = "link"
    FOLDER = "folder"
    # Tracked by size and time, not stored.
    LARGE = "large"
    LFS = "lfs"
    UNREADABLE = "unreadable"
    # Only known to exist.
    REPOSITORY = "repository"
    SPECIAL = "special"
    IGNORED = "ignored"


STORED = frozenset({EntryKind.FILE, EntryKind.LINK})
STAMPED = frozenset({EntryKind.LARGE, EntryKind.LFS, EntryKind.UNREADABLE})


@with_config(ConfigDict(extra="ignore"))
@dataclass(frozen=True, slots=True)
class Entry:
    """What is at a path. `id` is a blob id for stored kinds, and size and time for stamped ones.

    It is no Model, because the recorder holds one for every file in the project.
    """

    kind: str
    id: Annotated[str, Field(pattern="^[ -~]*$")] = ""
    mode: Annotated[str, Field(pattern="^[0-7]*$")] = ""

    @property
    def is_folder(self) -> bool:
        return self.kind == EntryKind.FOLDER

    @property
    def stored(self) -> bool:
        return self.kind in STORED

    @property
    def restorable(self) -> bool:
        return self.stored or self.is_folder

    @property
    def tracked(self) -> bool:
        return self.kind in STORED or self.kind in STAMPED

    @property
    def executable(self) -> bool:
        return self.kind != EntryKind.LINK and bool(int(self.mode or "0", 8) & 0o100)


Tree = dict[str, Entry]


def is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.is_folder


def any_tracked(*entries: Entry | None) -> bool:
    return any(entry and entry.tracked for entry in entries)


class Cause(Model):
    """Who made a change. Several calls or sessions mean that it could have been any of them."""

    origin: str
    calls: tuple[int, ...] = ()
    sessions: tuple[str, ...] = ()


class Hunk(Model):
    """`removed` lines from line `at` (from 0, in the old text) gave way to `added` lines.

    The keys are short keyed digests of those lines, joined. They let the audit recognise a line
    that comes back without ever seeing it. `cause` overrides that of the change.
    """

    at: _Lines
    removed: _Lines
    added: _Lines
    removed_keys: str = ""
    added_keys: str = ""
    cause: Cause | None = None


class Change(Model):
    """One path's step from `before` to `after`. None stands for nothing at that path.

    A move is a deletion and a second change whose `source` names the deleted path; its hunks
    then start from the source's text. `lines` counts the text that the hunks start from, and is
    None for content that has no lines. `rewords` marks a change of form alone, under which
    every line keeps its origin. `reveals` marks a file that was there all along, but not covered.
    """

    path: str
    before: Entry | None = None
    after: Entry | None = None
    cause: Cause
    source: str | None = None
    lines: _Lines | None = None
    hunks: tuple[Hunk, ...] = ()
    rewords: bool = False
    reveals: bool = False


class GuardChange(Model):
    """A guard file's step between two keyed digests."""

    path: str
    before: str | None = None
    after: str | None = None
    cause: Cause
    manager: str | None = None
    restored: bool = False


class Amendment(Model):
    """A later event showed that some changes in record `seq` had another cause than was thought.

    One that `withdraws` takes back that record's review instead.
    """

    seq: int
    was: Cause
    now: Cause
    path: str | None = None
    withdraws: bool = False
    not_a_reformat: bool = False


class AssumedReformat(Model):
    """A change that is on record as a reformat, though no parser has confirmed that yet.

    `before` and `after` are blob ids. If it is none, its text has the cause `otherwise`. `seq` is
    the change's record, where that is not the one with this fact.
    """

    path: str
    before: str
    after: str
    assumed: Cause
    otherwise: Cause
    seq: int | None = None


class Thinning(Model):
    """Versions of `paths` from before this record are given up. Each blob id is cut short."""

    paths: tuple[str, ...]
    blobs: tuple[str, ...]


class Process(Model):
    """A process id with its start time, which tells it from a later process with that id."""

    pid: int
    started: float


class Task(Model):
    goal: str | None = None
    scope: tuple[str, ...] | None = None


class ToolCall(Model):
    """A tool call. `edits` marks an edit tool, and `shell` a command, which began in `folder`.

    `writes` lists every path that it is known to write; None means that it may write any.
    A `nested` call is a subagent's. `outside` has the files beyond the project that it edits.
    """

    id: str
    tool: str
    can_write: bool = False
    edits: bool = False
    shell: bool = False
    nested: bool = False
    folder: str | None = None
    writes: tuple[str, ...] | None = None
    outside: tuple[str, ...] = ()
    at_stake: EarlierWork | None = None

    @property
    def is_named(self) -> bool:
        return not self.id.startswith(UNNAMED)


class CallResult(Model):
    """The end of the call that began at record `call`.

    Commands that failed in the same way have the same `error`, a keyed digest. One that `waited`
    slept or asked whether something is ready. A person stopped one that was `interrupted`.
    """

    call: int
    failed: bool = False
    exit_code: int | None = None
    duration_ms: int | None = None
    error: str | None = None
    waited: bool = False
    interrupted: bool = False


class Job(Model):
    """Work that a call left running. `id` is the agent's name for it, where it has one."""

    call: int
    id: str | None = None
    processes: tuple[Process, ...] = ()


class Commit(Model):
    """A commit that a session made. `mark` stands for its author time and subject."""

    id: str
    mark: str


class PinnedRule(Model):
    paths: tuple[str, ...]
    command: str | None = None


class PinnedTask(Model):
    """The part of the pinned settings by which changes are judged."""

    goal: str | None = None
    scope: tuple[str, ...] = ()
    generated: tuple[PinnedRule, ...] = ()


def _fit_to_audit(settings: dict[str, Any]) -> dict[str, Any]:
    PinnedTask.model_validate(settings)
    return settings


class Pin(Model):
    """The settings in force.

    `offered` holds the file's settings where they differ from those in force, because an agent
    wrote them. `refused` lists the digests of such versions of the file. `problem` says why the
    file cannot be read. `included` has a pin of its own for each further file of rules.
    """

    settings: Annotated[dict[str, Any], AfterValidator(_fit_to_audit)]
    offered: dict[str, Any] | None = None
    refused: tuple[str, ...] = ()
    problem: str | None = None
    included: dict[str, "Pin"] = {}

    @cached_property
    def task(self) -> PinnedTask:
        return PinnedTask.model_validate(self.settings)


class HitOutcome(StrEnum):
    BLOCKED = "blocked"
    REDACTED = "redacted"
    WARNED = "warned"
    LOGGED = "logged"
    # The rule could not be checked, and the prompt or call went on.
    UNCHECKED = "unchecked"
    # The rule would have stopped or changed it, but the agent gave no chance to.
    UNENFORCED = "unenforced"


class Hit(Model):
    """A rule that a prompt or a call ran into. It never holds what was matched.

    `source` is the rule's file or pack. `note` says why the outcome is not the rule's `action`.
    """

    rule: str
    source: str
    detector: str
    action: str
    severity: str
    outcome: str
    note: str | None = None


class Chat(Model):
    """Places a text that came by another way than a recorded hook. It makes no session.

    `label` tells it from the conversation's other texts. `time` is when it was said, if not now.
    """

    id: str
    agent: str
    label: str
    time: str | None = None
    imported: bool = False
    refused: bool = False


class Asserted(StrEnum):
    """What a sentence says of the work."""

    DELIVERED = "delivered"
    VERIFIED = "verified"
    CONFIDENT = "confident"
    # It gives a hash, a commit or a field's value.
    CHECKABLE = "checkable"
    CAUSE = "cause"
    ADMITTED = "admitted"


class Assertion(Model):
    """A redacted preview of a sentence from a closing message, for the register of claims."""

    text: str
    kinds: tuple[str, ...]


class Opening(Model):
    """What a reader needs to start at this file."""

    chain: str
    version: str
    snapshot: str
    guards: dict[str, str] = {}
    uncovered: dict[str, str] = {}


class Review(Model):
    """An acceptance, or a declaration with its reason, of what is there at this record.

    `baselines` has a keyed digest for each of its pinned files that differs from the manifest.
    It may be narrowed: to `only_session`, to `lines` of the file with the blob id `content`, or
    to the findings with some `codes` at its records. `submodules` has the commit of each.
    """

    accepted: bool
    paths: tuple[str, ...] = ()
    seqs: tuple[int, ...] = ()
    sessions: tuple[str, ...] = ()
    why: str | None = None
    baselines: dict[str, str] = {}
    only_session: str | None = None
    lines: tuple[int, int] | None = None
    content: str | None = None
    codes: tuple[str, ...] = ()
    submodules: dict[str, str] = {}

    def covers(self, *, named: bool, numbered: bool) -> bool:
        """With both paths and records, only what those records did to those paths."""
        if self.lines or self.codes:
            return False
        return named and numbered if self.paths and self.seqs else named or numbered


class Restore(Model):
    path: str
    before: Entry | None = None
    after: Entry | None = None


class Rollback(Model):
    """What a rollback is about to write. `undoes` is the rollback record that it reverses.

    Its changes get `cause`.
    """

    restores: tuple[Restore, ...]
    cause: Cause
    undoes: int | None = None


class Gap(Model):
    """Events that are missing from the ledger, or that reached it late through the spool."""

    reason: str
    events: int = 0
    spilled: bool = False
    sessions: tuple[str, ...] = ()
    previews: tuple[str, ...] = ()


class Pruned(Model):
    """The first record that is still kept, and the first whose file contents are."""

    records_from: int
    contents_from: int


class Facts(Model):
    opening: Opening | None = None
    pin: Pin | None = None
    agents: tuple[str, ...] | None = None
    process: Process | None = None
    task: Task | None = None
    synthetic: bool = False
    interrupted: bool = False
    failure: str | None = None
    call: ToolCall | None = None
    result: CallResult | None = None
    abandoned: tuple[int, ...] = ()
    job: Job | None = None
    jobs_ended: tuple[int, ...] = ()
    changes: tuple[Change, ...] = ()
    guards: tuple[GuardChange, ...] = ()
    amendments: tuple[Amendment, ...] = ()
    commits: tuple[Commit, ...] = ()
    sources: str | None = None
    unjudged: tuple[AssumedReformat, ...] = ()
    judged: bool = False
    thinned: Thinning | None = None
    reflog: Annotated[str, Field(pattern="^[0-9]{1,15}(:|$)")] | None = None
    tests: tuple[CheckRun, ...] = ()
    checks: tuple[CheckRun, ...] = ()
    statements: tuple[Statement, ...] = ()
    summary: ClosingSummary | None = None
    assertions: tuple[Assertion, ...] = ()
    nudged: bool = False
    checkpoint: str | None = None
    review: Review | None = None
    rollback: Rollback | None = None
    gap: Gap | None = None
    pruned: Pruned | None = None
    hits: tuple[Hit, ...] = ()
    actions: tuple[ActionTaken, ...] = ()
    earlier: EarlierWork | None = None
    route: str | None = None
    chat: Chat | None = None
    verified: Verified | None = None
    proved: Proved | None = None


class Draft(Model):
    """A record before it has a place in the chain."""

    kind: str
    session: str | None = None
    agent: str | None = None
    model: str | None = None
    subagent: str | None = None
    action: str | None = None
    preview: str | None = None
    event: str | None = None
    digests: dict[str, str] = {}
    facts: Facts = Facts()


class Record(Draft):
    v: int
    seq: int
    ts: Annotated[str, Field(pattern="^[1-8]")]
    key: str
    prev: str
