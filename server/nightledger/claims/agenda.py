"""List the checks of decisions that are due, and record a person's answer to one."""

import contextlib
import hashlib
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

from nightledger.claims.decisions import (
    INTERVALS,
    LOG_FILE,
    TOLERANCE_DAYS,
    Decision,
    DecisionCheck,
    DecisionOutcome,
    Log,
    due_checks,
    entry_for,
    missed_checks,
    parse_answers,
    parse_log,
)
from nightledger.claims.entries import EntryStatus
from nightledger.claims.find_candidates import decision_outcome
from nightledger.claims.outline import MAX_MB, markdown_text
from nightledger.claims.own_files import ChangedError, updating
from nightledger.claims.privacy import privacy_of
from nightledger.claims.register import Privacy, Register
from nightledger.claims.worktrees import require_person_anywhere
from nightledger.errors import NightledgerError, RefusedError
from nightledger.evidence import files
from nightledger.evidence.predicates import checked_sha256
from nightledger.names import OUTCOMES_FILE
from nightledger.policy.redaction import preview
from nightledger.store.store import Store
from nightledger.text import encoding_of

_STATUSES = {
    DecisionOutcome.HELD: EntryStatus.HELD,
    DecisionOutcome.DRIFTED: EntryStatus.FAILED,
    DecisionOutcome.REVERSED: EntryStatus.FAILED,
    DecisionOutcome.STILL_UNCLEAR: EntryStatus.DISMISSED,
}


@dataclass(frozen=True)
class Agenda:
    """`text` is the log's. `file_sha` is that of the outcomes, or of no bytes if there are none."""

    day: date
    text: str
    log: Log
    due: list[DecisionCheck]
    missed: list[DecisionCheck]
    file_sha: str

    @property
    def warnings(self) -> list[str]:
        return [
            f"{LOG_FILE}:{line}: this heading is not read as a decision. "
            "Write it like `## 2026-09-01 — Title`."
            for line in self.log.unread
        ]


@dataclass(frozen=True)
class DecisionAnswer:
    decision: Decision
    interval: int
    outcome: str
    day: date
    source: str | None = None
    expected_file_sha: str | None = None


class Recorded(NamedTuple):
    """A replay is not `written`."""

    check: DecisionCheck
    outcome: DecisionOutcome
    written: bool


def agenda(root: Path, day: date) -> Agenda:
    text, data = _log_text(root), _outcomes(root)
    log, answers = parse_log(text), parse_answers(markdown_text(data, OUTCOMES_FILE))
    due, missed = due_checks(log, answers, day), missed_checks(log, answers, day)
    return Agenda(day, text, log, due, missed, hashlib.sha256(data).hexdigest())


def record_outcome(store: Store, answer: DecisionAnswer) -> Recorded:
    project, (outcome, expected) = store.project, _checked(answer)
    require_person_anywhere(project, "decisions outcome")
    privacy = privacy_of(store)
    source = privacy.redact(answer.source or "")
    check = DecisionCheck(
        _only_match(parse_log(_log_text(project.root)), answer.decision), answer.interval
    )
    with updating(project, OUTCOMES_FILE) as write:
        data = _outcomes(project.root)
        text = markdown_text(data, OUTCOMES_FILE)
        given = parse_answers(text).to(check)
        if given is outcome:
            return Recorded(check, outcome, written=False)
        if given:
            raise RefusedError(
                f"The {check.interval}-day check has the answer {given} already. "
                f"To correct it, edit {OUTCOMES_FILE}."
            )
        if not check.is_due(answer.day):
            raise RefusedError(
                f"The {check.interval}-day check is not due on {answer.day}. It is due within "
                f"{TOLERANCE_DAYS} days of {check.day}; --as-of answers a missed one."
            )
        entry = entry_for(text, check, outcome, answer.day, preview(source))
        if parse_answers(text + entry).to(check) is not outcome:
            raise RefusedError(
                f"{OUTCOMES_FILE} ends inside a block of code or a comment. Close that first."
            )
        if expected not in (None, hashlib.sha256(data).hexdigest()):
            raise ChangedError(OUTCOMES_FILE)
        write(data + entry.encode(encoding_of(data)), "decisions outcome")
    # The answer is written, whatever becomes of the register.
    with contextlib.suppress(NightledgerError, OSError):
        _resolve_candidate(Register(project), privacy, check, outcome)
    return Recorded(check, outcome, written=True)


def _resolve_candidate(
    register: Register, privacy: Privacy, check: DecisionCheck, outcome: DecisionOutcome
) -> None:
    if register.folder.is_dir():
        with register.writing(privacy) as scribe:
            if claim := scribe.twin_of(decision_outcome(check)):
                scribe.resolve_by_person(claim, _STATUSES[outcome], outcome)


def _checked(answer: DecisionAnswer) -> tuple[DecisionOutcome, str | None]:
    if answer.outcome not in list(DecisionOutcome):
        raise NightledgerError(f"--outcome must be exactly one of {', '.join(DecisionOutcome)}.")
    if answer.interval not in INTERVALS:
        raise NightledgerError("--interval must be 30, 60 or 90.")
    sha = answer.expected_file_sha
    try:
        return DecisionOutcome(answer.outcome), None if sha is None else checked_sha256(sha)
    except ValueError as error:
        raise NightledgerError(f"--expected-file-sha {error}.") from None


def _only_match(log: Log, wanted: Decision) -> Decision:
    matching = [decision for decision in log.decisions if decision.identity == wanted.identity]
    if len(matching) > 1:
        lines = " and ".join(str(decision.line) for decision in matching[:2])
        raise RefusedError(
            f"{LOG_FILE} has this date and title more than once, at lines {lines}. "
            "Give each decision a title of its own."
        )
    if not matching:
        raise RefusedError(
            f"{LOG_FILE} has no decision “{wanted.heading}”. "
            "`nightledger decisions due` lists dates and titles."
        )
    return matching[0]


def _log_text(root: Path) -> str:
    try:
        return markdown_text(files.read_bytes(root, LOG_FILE, MAX_MB), LOG_FILE)
    except files.AbsentError as error:
        advice = (
            "Start it in the project's top folder, with a heading like `## 2026-09-01 — Title`."
        )
        raise files.UnreadableError(LOG_FILE, error.problem, advice) from None


def _outcomes(root: Path) -> bytes:
    try:
        return files.read_bytes(root, OUTCOMES_FILE, MAX_MB)
    except files.AbsentError:
        return b""
