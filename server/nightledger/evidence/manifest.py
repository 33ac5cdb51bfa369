"""The manifest of pinned files, and how the files stand against it."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, StrictBool

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.evidence import files, json_text
from nightledger.evidence.predicates import (
    Measurement,
    Predicate,
    PredicateState,
    Type,
    checked_sha256,
)
from nightledger.ledger.records import Review
from nightledger.names import BASELINE_FILE

MAX_MANIFEST_MB = 4
MAX_FILES = 10_000


class BaselineVerdict(StrEnum):
    COMPLIANT = "COMPLIANT"
    DEGRADED = "DEGRADED"
    NONCOMPLIANT = "NONCOMPLIANT"
    UNKNOWN = "UNKNOWN"

    @property
    def exit_status(self) -> int:
        return {BaselineVerdict.NONCOMPLIANT: 1, BaselineVerdict.UNKNOWN: 2}.get(self, 0)


class Pinned(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    sha256: Annotated[str, AfterValidator(checked_sha256)]
    optional: StrictBool = False


class _Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    version: Literal[1]
    files: dict[Annotated[str, AfterValidator(files.checked_path)], Pinned]


@dataclass(frozen=True)
class BaselineDifference:
    """`review` is the declaration or acceptance of the very content that is there now."""

    path: str
    pinned: Pinned
    found: Measurement
    review: Review | None = None

    @property
    def is_breach(self) -> bool:
        return not (self.pinned.optional or self.review)

    @property
    def content(self) -> bytes:
        """What a review binds to."""
        return (self.found.value or self.found.reason or "").encode()

    @property
    def predicate(self) -> Predicate:
        return predicate_for(self.path, self.pinned)


@dataclass(frozen=True)
class Compliance:
    """`problem` says why there is no manifest to go by, and `is_damaged` that there should be."""

    pinned: int = 0
    differences: tuple[BaselineDifference, ...] = ()
    problem: files.UnreadableError | None = None
    is_damaged: bool = False

    @property
    def verdict(self) -> BaselineVerdict:
        if self.problem:
            return BaselineVerdict.UNKNOWN
        if any(difference.is_breach for difference in self.differences):
            return BaselineVerdict.NONCOMPLIANT
        return BaselineVerdict.DEGRADED if self.differences else BaselineVerdict.COMPLIANT


def read_manifest(root: Path) -> dict[str, Pinned]:
    """Raises UnreadableError."""
    text = files.read_text(root, BASELINE_FILE, MAX_MANIFEST_MB)
    try:
        pins = json_text.validate(_Manifest, json_text.load(text)).files
        if len(pins) > MAX_FILES:
            raise ValueError(f"pins more than {MAX_FILES} files")
    except ValueError as error:
        advice = "Correct it, or restore it with git."
        raise files.UnreadableError(BASELINE_FILE, str(error), advice) from None
    return pins


def manifest_text(pins: Mapping[str, Pinned]) -> str:
    listed = {path: pins[path].model_dump() for path in sorted(pins)}
    return json.dumps({"version": 1, "files": listed}, indent=2, ensure_ascii=False) + "\n"


def predicate_for(path: str, pinned: Pinned) -> Predicate:
    return Predicate(type=Type.FILE_SHA256_EQUALS, path=path, expected=pinned.sha256)


def differences(
    pins: Mapping[str, Pinned], measure: Callable[[Predicate], Measurement]
) -> Iterable[BaselineDifference]:
    for path, pinned in sorted(pins.items()):
        found = measure(predicate_for(path, pinned))
        if found.state is not PredicateState.PASS:
            yield BaselineDifference(path, pinned, found)


def baseline_findings(compliance: Compliance) -> list[Finding]:
    """A person's acceptance clears a mismatch. What only degrades the verdict is info."""
    if problem := compliance.problem:
        params = {"problem": problem.problem}
        unreadable = Finding(Code.BASELINE_MISMATCH, "baseline.manifest", params, BASELINE_FILE)
        return [unreadable] if compliance.is_damaged else []
    return [_finding(it) for it in compliance.differences if not (it.review and it.review.accepted)]


def _finding(difference: BaselineDifference) -> Finding:
    found, review, path = difference.found, difference.review, difference.path
    key = "declared" if review else "changed" if found.value else "unreadable"
    params: dict[str, str | int] = {
        "path": path,
        "reason": found.reason or "",
        "why": (review and review.why) or "",
        "optional": difference.pinned.optional,
    }
    level = None if difference.is_breach else Severity.INFO
    return Finding(Code.BASELINE_MISMATCH, f"baseline.{key}", params, path, level=level)
