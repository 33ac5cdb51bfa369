"""Decisions, the answers that they have had, and the checks that are due. No I/O."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from enum import StrEnum
from typing import NamedTuple

from nightledger.claims.days import DATE, date_of
from nightledger.claims.outline import outline

LOG_FILE = "DECISION_LOG.md"
INTERVALS = (30, 60, 90)
TOLERANCE_DAYS = 3
MAX_TITLE_CHARS = 500

_OPENING = "# Decision outcomes\n\n<!-- nightledger decision outcomes, version 1 -->\n"
_SEPARATOR = re.compile(r"[\]*_` ]*(?:[-‐-―−－]+|[:：])[ ]?")
_MEANT_AS_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}(?![\d.])")
_ANSWER = re.compile(
    r"([369]0)[- ]?d(?:ays?)?\b[^:]{0,40}: ?(HELD|DRIFTED|REVERSED|STILL UNCLEAR)\b", re.I | re.A
)


class DecisionOutcome(StrEnum):
    HELD = "HELD"
    DRIFTED = "DRIFTED"
    REVERSED = "REVERSED"
    STILL_UNCLEAR = "STILL UNCLEAR"


@dataclass(frozen=True)
class Decision:
    day: date
    title: str
    line: int = 0

    @property
    def identity(self) -> tuple[date, str]:
        """The same however the title is cased, spaced or emphasised."""
        title = unicodedata.normalize("NFKC", self.title).casefold()
        return self.day, " ".join(re.sub(r"[*`]", "", title).split())

    @property
    def heading(self) -> str:
        return f"{self.day} — {self.title}"


@dataclass(frozen=True)
class DecisionCheck:
    decision: Decision
    interval: int

    @property
    def day(self) -> date:
        return self.decision.day + timedelta(days=self.interval)

    def is_due(self, today: date) -> bool:
        return abs((today - self.day).days) <= TOLERANCE_DAYS


class Log(NamedTuple):
    """`unread` has the lines of headings that start with a date, and yet are no decision."""

    decisions: tuple[Decision, ...] = ()
    unread: tuple[int, ...] = ()


@dataclass(frozen=True)
class Answers:
    given: Mapping[tuple[tuple[date, str], int], DecisionOutcome] = field(default_factory=dict)

    def to(self, check: DecisionCheck) -> DecisionOutcome | None:
        return self.given.get((check.decision.identity, check.interval))


def parse_log(text: str) -> Log:
    decisions, unread = [], []
    for block in (block for block in outline(text) if block.level):
        if decision := _decision(block.text, block.line):
            decisions.append(decision)
        elif _MEANT_AS_DATE.match(_without_markup(block.text)):
            unread.append(block.line)
    return Log(tuple(decisions), tuple(unread))


def parse_answers(text: str) -> Answers:
    given: dict[tuple[tuple[date, str], int], DecisionOutcome] = {}
    decision = None
    for block in outline(text):
        if block.level:
            decision = _decision(block.text, block.line)
        elif decision:
            lines = (" ".join(line.replace("*", "").split()) for line in block.text.split("\n"))
            for answer in filter(None, map(_ANSWER.match, lines)):
                given[decision.identity, int(answer[1])] = DecisionOutcome(answer[2].upper())
    return Answers(given)


def due_checks(log: Log, answers: Answers, today: date) -> list[DecisionCheck]:
    return [check for check in _open_checks(log.decisions, answers) if check.is_due(today)]


def missed_checks(log: Log, answers: Answers, today: date) -> list[DecisionCheck]:
    """Latest first. An answer to a later check makes up for the earlier ones."""
    missed = (
        check
        for check in _open_checks(log.decisions, answers)
        if (today - check.day).days > TOLERANCE_DAYS
        and not any(
            answers.to(DecisionCheck(check.decision, n)) for n in INTERVALS if n > check.interval
        )
    )
    return sorted(missed, key=lambda check: check.day, reverse=True)


def entry_for(
    text: str, check: DecisionCheck, outcome: DecisionOutcome, day: date, source: str | None
) -> str:
    """What to append to the outcomes' text, in its own line ends."""
    end = re.search(r"\r\n?|\n", text)
    headings = [_decision(block.text, 0) for block in outline(text) if block.level]
    entry = "" if not text or text.endswith(("\n", "\r")) else "\n"
    entry += "" if text.strip() else _OPENING
    if not (headings and headings[-1] and headings[-1].identity == check.decision.identity):
        # Markdown would take a title's last `#` for the end of the heading.
        entry += f"\n## {check.decision.heading}{' ##' * check.decision.title.endswith('#')}\n\n"
    entry += f"- {check.interval}-day check ({day}): {outcome}"
    entry += f", source `{source.replace('`', chr(39))}`\n" if source else "\n"
    return entry.replace("\n", end[0] if end else "\n")


def _open_checks(decisions: Iterable[Decision], answers: Answers) -> Iterator[DecisionCheck]:
    checks = (DecisionCheck(decision, interval) for decision in decisions for interval in INTERVALS)
    return (check for check in checks if answers.to(check) is None)


def _decision(heading: str, line: int) -> Decision | None:
    text = _without_markup(heading)
    start = DATE.match(text)
    separator = start and _SEPARATOR.match(text, start.end())
    day = date_of(start)
    if day is None or separator is None:
        return None
    title = text[separator.end() :]
    # Emphasis that began before the date.
    title = title.removesuffix("**") if title.count("**") % 2 else title
    return Decision(day, title.strip(), line) if 0 < len(title.strip()) <= MAX_TITLE_CHARS else None


def _without_markup(heading: str) -> str:
    return " ".join(heading.split()).lstrip("[*_`")
