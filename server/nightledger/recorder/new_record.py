"""The parts of a record while the recorder gathers them. They are validated once, on appending."""

from collections.abc import Sequence
from typing import TypedDict

from nightledger.ledger.actions import ActionTaken, EarlierWork
from nightledger.ledger.own_runs import Proved, Verified
from nightledger.ledger.records import (
    Amendment,
    Assertion,
    AssumedReformat,
    CallResult,
    Change,
    Chat,
    Commit,
    Gap,
    GuardChange,
    Hit,
    Job,
    Opening,
    Pin,
    Process,
    Pruned,
    Review,
    Rollback,
    Task,
    Thinning,
    ToolCall,
)
from nightledger.ledger.testing import CheckRun, ClosingSummary, Statement


class NewFacts(TypedDict, total=False):
    """The fields of `Facts`."""

    opening: Opening | None
    pin: Pin | None
    agents: Sequence[str] | None
    process: Process | None
    task: Task | None
    synthetic: bool
    interrupted: bool
    failure: str | None
    call: ToolCall | None
    result: CallResult | None
    abandoned: Sequence[int]
    job: Job | None
    jobs_ended: Sequence[int]
    changes: Sequence[Change]
    guards: Sequence[GuardChange]
    amendments: Sequence[Amendment]
    commits: Sequence[Commit]
    sources: str | None
    unjudged: Sequence[AssumedReformat]
    judged: bool
    thinned: Thinning | None
    reflog: str | None
    tests: Sequence[CheckRun]
    checks: Sequence[CheckRun]
    statements: Sequence[Statement]
    summary: ClosingSummary | None
    assertions: Sequence[Assertion]
    nudged: bool
    checkpoint: str | None
    review: Review | None
    rollback: Rollback | None
    gap: Gap | None
    pruned: Pruned | None
    hits: Sequence[Hit]
    actions: Sequence[ActionTaken]
    earlier: EarlierWork | None
    route: str | None
    chat: Chat | None
    verified: Verified | None
    proved: Proved | None


class NewFields(TypedDict, total=False):
    """The other fields of a `Draft`."""

    session: str | None
    agent: str | None
    model: str | None
    subagent: str | None
    action: str | None
    preview: str | None
    event: str | None
    digests: dict[str, str]
