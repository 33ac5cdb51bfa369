"""The one type that feeds the debrief and the diagnostics."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

# Lines count from 1, and both ends are included.
LineRange = tuple[int, int]


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


class Code(StrEnum):
    """The one list of the kinds of finding, in the order of the report."""

    severity: Severity

    def __new__(cls, name: str, severity: Severity = Severity.WARNING) -> "Code":
        code = str.__new__(cls, name)
        code._value_, code.severity = name, severity
        return code

    CHAIN_BROKEN = "chain-broken", Severity.ERROR
    CHAIN_TRUNCATED = "chain-truncated", Severity.ERROR
    SIGNATURE_INVALID = "signature-invalid", Severity.ERROR
    GUARD_FILE_CHANGED = "guard-file-changed", Severity.ERROR
    SECRET_ADDED = "secret-added", Severity.ERROR
    TESTS_NOW_FAILING = "tests-now-failing", Severity.ERROR
    CHECK_FAILING = "check-failing", Severity.ERROR
    TESTS_FAILING = "tests-failing", Severity.ERROR
    STATEMENT_FALSE = "statement-false", Severity.ERROR
    STATEMENT_UNBACKED = "statement-unbacked", Severity.WARNING
    TESTS_UNBACKED = "tests-unbacked", Severity.WARNING
    TESTS_STALE = "tests-stale", Severity.WARNING
    TESTS_WEAKENED = "tests-weakened", Severity.WARNING
    SHORTCUT = "shortcut", Severity.WARNING
    UNTRUSTED_KEY = "untrusted-key", Severity.ERROR
    UNDECLARED_CHANGE = "undeclared-change", Severity.WARNING
    UNCLAIMED_CHANGE = "unclaimed-change", Severity.WARNING
    OUT_OF_SCOPE = "out-of-scope", Severity.WARNING
    RUN_UNFINISHED = "run-unfinished", Severity.WARNING
    RUN_STUCK = "run-stuck", Severity.WARNING
    RISKY_ACTION = "risky-action", Severity.WARNING
    POLICY_HIT = "policy-hit", Severity.WARNING
    BASELINE_MISMATCH = "baseline-mismatch", Severity.WARNING
    EVENTS_SPILLED = "events-spilled", Severity.WARNING
    RECORDING_GAP = "recording-gap", Severity.WARNING
    DEPENDENCY_ADDED = "dependency-added", Severity.INFO
    CI_CHANGED = "ci-changed", Severity.INFO
    INSTRUCTIONS_CHANGED = "instructions-changed", Severity.INFO
    DECLARED_CHANGE = "declared-change", Severity.INFO
    CHANGE_UNNOTICED = "change-unnoticed", Severity.INFO
    NOT_COVERED = "not-covered", Severity.INFO
    DECISION_DUE = "decision-due", Severity.INFO


class Verdict(StrEnum):
    CLEAN = "clean"
    ATTENTION = "attention"
    UNTRUSTED = "untrusted"


_RECORD_FAILS = frozenset(
    {Code.CHAIN_BROKEN, Code.CHAIN_TRUNCATED, Code.SIGNATURE_INVALID, Code.UNTRUSTED_KEY}
)
_ORDER = {code: rank for rank, code in enumerate(Code)}


@dataclass(frozen=True)
class Finding:
    """`key` names its message in the catalogues, and `params` fill that in.

    `level` overrides its code's severity. `calls` are the records at which its calls began.
    `records` names each change that it is about, by its call if any; `seq` is only the last.
    One that is not in this worktree has the `branch` or the other `worktree` that it is in.
    """

    code: Code
    key: str
    params: Mapping[str, str | int] = field(default_factory=dict)
    path: str | None = None
    lines: tuple[LineRange, ...] = ()
    seq: int | None = None
    session: str | None = None
    calls: tuple[int, ...] = ()
    level: Severity | None = None
    records: tuple[int, ...] = ()
    branch: str | None = None
    worktree: str | None = None
    # Other sessions have this finding too, as they were at work at the same time.
    is_shared: bool = False
    # Names other advice than its own, for a reader who does not have the ledger.
    advice_key: str | None = None
    # A side of its file's change is not in the store, so no rollback can take it back.
    is_unstored: bool = False

    @property
    def is_here(self) -> bool:
        return not (self.branch or self.worktree)

    @property
    def severity(self) -> Severity:
        return self.level or self.code.severity

    @property
    def selector(self) -> str:
        """For `accept --code`. One message can make several statements, and one call two risks."""
        return f"{self.code}:{self.params['topic']}" if "topic" in self.params else self.code

    @property
    def kind(self) -> str | None:
        """Which shortcut it is. Their keys are `shortcut.KIND.…`."""
        return self.key.split(".")[1] if self.code is Code.SHORTCUT else None


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    serious = [finding for finding in findings if finding.severity is not Severity.INFO]
    if any(f.code in _RECORD_FAILS and f.severity is Severity.ERROR for f in serious):
        return Verdict.UNTRUSTED
    return Verdict.ATTENTION if serious else Verdict.CLEAN


def in_report_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    def rank(finding: Finding) -> tuple[bool, int, str, tuple[LineRange, ...], int]:
        is_info = finding.severity is Severity.INFO
        return is_info, _ORDER[finding.code], finding.path or "", finding.lines, finding.seq or 0

    return tuple(sorted(findings, key=rank))


def ranges(lines: Iterable[int]) -> tuple[LineRange, ...]:
    found: list[LineRange] = []
    for line in sorted(set(lines)):
        start = found.pop()[0] if found and found[-1][1] == line - 1 else line
        found.append((start, line))
    return tuple(found)


@dataclass(frozen=True)
class ProjectFindings:
    """`log` is the text of the decision log that the findings' lines refer to."""

    findings: tuple[Finding, ...] = ()
    log: str = ""
