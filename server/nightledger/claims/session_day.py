"""What one session did and said on one day: a fold over the records around that day. No I/O."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from nightledger.checks.judging import RecordedRun
from nightledger.checks.judging.reach import Layout
from nightledger.claims.entries import Claimant, Words
from nightledger.facts.assertions import Sentence
from nightledger.ledger.records import (
    KEPT,
    UNCLAIMED,
    Asserted,
    Change,
    Commit,
    Entry,
    Kind,
    Origin,
    Record,
    any_tracked,
)
from nightledger.ledger.testing import Outcome
from nightledger.ledger.times import parse_time

_WORK = UNCLAIMED | {Origin.EDIT}


class Spot(NamedTuple):
    """A record of a session, with who was at work then."""

    session: "SessionDay"
    seq: int
    claimant: Claimant

    @property
    def ref(self) -> str:
        return self.session.ref(self.seq)


@dataclass(frozen=True)
class Said:
    """`spot` is where a session said it, or wrote it into a commit or a note."""

    sentence: Sentence
    claimant: Claimant
    ref: str
    spot: Spot | None = None
    words: Words | None = None


@dataclass
class _FileWork:
    before: Entry | None
    after: Entry | None = None
    lines: int = 0


@dataclass
class SessionDay:
    id: str
    claimant: Claimant
    said: list[Said] = field(default_factory=list)
    commits: dict[Commit, Spot] = field(default_factory=dict)
    wrote: dict[str, Spot] = field(default_factory=dict)
    _files: dict[str, _FileWork] = field(default_factory=dict)
    _runs: list[RecordedRun] = field(default_factory=list)
    _turn_ends: list[int] = field(default_factory=list)

    @property
    def size(self) -> tuple[int, int]:
        """The files that it left changed, and the lines that it added or removed in them."""
        changed = [work for work in self._files.values() if work.before != work.after]
        return len(changed), sum(work.lines for work in changed)

    def ref(self, seq: int | None = None) -> str:
        return f"session:{self.id}" + ("" if seq is None else f"#{seq}")

    def commit_in_turn(self, seq: int) -> str | None:
        """The last one made in the turn, up to this record."""
        made = (it for it, spot in self.commits.items() if self._turn_start(seq) < spot.seq <= seq)
        return next((commit.id for commit in reversed(list(made))), None)

    def repair_around(self, seq: int) -> tuple[int, int] | None:
        """A red run before the record, and the green run of the same tests that followed it."""
        layout = Layout(())
        for index, red in reversed(list(enumerate(self._runs))):
            if red.seq > seq or red.run.outcome != Outcome.FAILED:
                continue
            again = [
                it
                for it in self._runs[index + 1 :]
                if it.run.outcome in (Outcome.PASSED, Outcome.FAILED)
                and (it.run.command == red.run.command or layout.covers(it.run, red.run))
            ]
            last = next((it for it in reversed(again) if it.seq <= seq), None)
            later = (it for it in again if it.seq > seq and it.run.outcome == Outcome.PASSED)
            green = last if last and last.run.outcome == Outcome.PASSED else next(later, None)
            # What was repaired in an earlier turn is not what this one speaks of.
            if green and green.seq > self._turn_start(seq):
                return red.seq, green.seq
        return None

    def follow(self, record: Record, worktree: str, *, on_the_day: bool) -> None:
        if record.model:
            self.claimant = self.claimant.model_copy(update={"model": record.model})
        facts, spot = record.facts, Spot(self, record.seq, self.claimant)
        self._runs += (RecordedRun(record.seq, run) for run in facts.tests)
        self.commits |= dict.fromkeys(facts.commits, spot)
        if record.kind == Kind.TURN_END:
            self._turn_ends.append(record.seq)
        if not on_the_day:
            return
        kept = record.digests.get(KEPT)
        words = Words(worktree=worktree, digest=kept, label=record.event or "") if kept else None
        sentences = [
            *(
                Sentence(it.text, tuple(k for k in Asserted if k in it.kinds))
                for it in facts.assertions
            ),
            *(Sentence(statement.text, ()) for statement in facts.statements),
        ]
        self.said += (Said(it, self.claimant, spot.ref, spot, words) for it in sentences)

    def changed(self, seq: int, change: Change) -> None:
        work = self._files.setdefault(change.path, _FileWork(change.before))
        work.after = change.after
        work.lines += sum(hunk.added + hunk.removed for hunk in change.hunks)
        self.wrote[change.path] = Spot(self, seq, self.claimant)

    def _turn_start(self, seq: int) -> int:
        return max((end for end in self._turn_ends if end < seq), default=-1)


def day_of(record: Record) -> date:
    return parse_time(record.ts).astimezone().date()


def sessions_on(day: date, records: Iterable[Record], worktree: str) -> list[SessionDay]:
    """The days before and after are only for a night's runs and commits that cross midnight."""
    sessions: dict[str, SessionDay] = {}
    for record in records:
        name, on_the_day = record.session, day_of(record) == day
        if name and record.agent:
            claimant = Claimant(name=record.agent, is_agent=True, session=name)
            session = sessions.setdefault(name, SessionDay(name, claimant))
            session.follow(record, worktree, on_the_day=on_the_day)
        for change in record.facts.changes if on_the_day else ():
            if change.cause.origin in _WORK and any_tracked(change.before, change.after):
                for worker in filter(None, map(sessions.get, change.cause.sessions)):
                    worker.changed(record.seq, change)
    return list(sessions.values())
