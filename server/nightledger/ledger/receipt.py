"""What a receipt says, in format version 1. docs/receipt-format.md describes it."""

from dataclasses import dataclass

from nightledger.ledger.deltas import Blob
from nightledger.ledger.model import Model

# The origin of content that the ledger never saw being written.
UNSEEN = "unseen"

_Ranges = tuple[tuple[int, int], ...]


class ReceiptPart(Model):
    """One origin's share in a file's change. `lines` and `removed_at` are places in `after`.

    `rules` names the settings' `generated` rules that the origin rests on, if any.
    """

    origin: str
    sessions: tuple[str, ...] = ()
    lines: _Ranges = ()
    removed_at: _Ranges = ()
    accepted: bool = False
    declared: str | None = None
    rules: tuple[str, ...] = ()


class ReceiptFile(Model):
    """One change to a path. If it was moved, `before` is what the base has at `source`."""

    path: str
    source: str | None = None
    before: Blob | None = None
    after: Blob | None = None
    digest: str | None = None
    parts: tuple[ReceiptPart, ...]


class ReceiptSession(Model):
    """`scope` is the task's own, if it had one."""

    id: str
    agent: str | None = None
    model: str | None = None
    scope: tuple[str, ...] | None = None


class ReceiptTip(Model):
    chain: str
    seq: int
    hash: str


class LastRun(Model):
    runner: str
    outcome: str


class OpenFinding(Model):
    """A finding above info that nobody had accepted. `record` is its number in the ledger."""

    code: str
    kind: str | None = None
    path: str | None = None
    lines: _Ranges = ()
    session: str | None = None
    record: int | None = None


class Summary(Model):
    """`commits` says, by each commit's mark, whether a session made it."""

    created: str
    version: str
    base: str
    head: str
    tips: tuple[ReceiptTip, ...] = ()
    sessions: tuple[ReceiptSession, ...] = ()
    commits: dict[str, bool] = {}
    tests: LastRun | None = None
    findings: tuple[OpenFinding, ...] = ()


@dataclass(frozen=True)
class Receipt:
    summary: Summary
    files: tuple[ReceiptFile, ...]
