"""How a session's run went: whether its last turn ended well, and whether it went in circles."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from nightledger.ledger.records import KEPT, CallResult, Kind, Record, any_tracked

# In place of an agent's word for an error: its process went in mid-turn.
CRASH = "crash"
STUCK_AFTER = 5


class TurnFailure(NamedTuple):
    seq: int
    reason: str


class Rut(NamedTuple):
    """A command that failed `tries` times in one way. The last try ran from `call` to `seq`."""

    call: int
    seq: int
    tries: int


class KeptText(NamedTuple):
    """Names a prompt or a reply in the vault."""

    digest: str
    label: str


class Outline(NamedTuple):
    """`closing` has the sentences of the last reply that the ledger keeps a preview of."""

    ending: str = "none"
    asked: KeptText | None = None
    replied: KeptText | None = None
    closing: tuple[str, ...] = ()


@dataclass
class RunCourse:
    """`ruts` is by the digest of the command. A person ended a turn that `was_stopped`."""

    failure: TurnFailure | None = None
    ruts: dict[str, Rut] = field(default_factory=dict)
    in_turn: bool = False
    was_stopped: bool = False
    commits: set[str] = field(default_factory=set)
    _said: Outline = field(default_factory=Outline)
    _commands: dict[int, str] = field(default_factory=dict)
    _tries: Counter[tuple[str, str]] = field(default_factory=Counter)

    @property
    def outline(self) -> Outline:
        if self.failure:
            return self._said._replace(ending=CRASH if self.failure.reason == CRASH else "error")
        if self.was_stopped or self.in_turn:
            return self._said._replace(ending="interrupted" if self.was_stopped else "working")
        return self._said

    def feed(self, record: Record, session: str) -> None:
        facts = record.facts
        if self._tries and any(any_tracked(c.before, c.after) for c in facts.changes):
            self._tries.clear()
        if facts.commits and (self.in_turn or record.session == session):
            self.commits.update(commit.id for commit in facts.commits)
        if record.session != session:
            return
        if record.kind == Kind.TURN_START or (facts.call and not facts.call.nested):
            self.failure, self.in_turn, self.was_stopped = None, True, False
        elif record.kind in (Kind.TURN_END, Kind.SESSION_END):
            self.in_turn = facts.nudged
            if facts.failure and not (self.failure or self.was_stopped):
                self.failure = TurnFailure(record.seq, facts.failure)
            self.was_stopped |= facts.interrupted and not self.failure
        if record.kind in (Kind.TURN_START, Kind.REPLY, Kind.TURN_END):
            self._note_words(record)
        if facts.call and facts.call.shell and "topic" in record.digests:
            self._commands[record.seq] = f"{record.digests['topic']} {facts.call.folder}"
        if facts.result:
            self.was_stopped |= facts.result.interrupted
            self._ended(record.seq, facts.result)

    def _note_words(self, record: Record) -> None:
        facts, said, digest = record.facts, self._said, record.digests.get(KEPT)
        kept = KeptText(digest, record.event or "") if digest else None
        if record.kind == Kind.TURN_START:
            self._said = Outline(asked=said.asked or (None if facts.synthetic else kept))
        else:
            sentences = tuple(it.text for it in facts.assertions or facts.statements)
            closing = tuple(dict.fromkeys(sentences)) or said.closing
            self._said = Outline("finished", said.asked, kept or said.replied, closing)

    def _ended(self, seq: int, result: CallResult) -> None:
        command = self._commands.pop(result.call, None)
        if result.waited:
            self._tries.clear()
        elif command and result.error:
            self._tries[command, result.error] += 1
            if (tries := self._tries[command, result.error]) >= STUCK_AFTER:
                self.ruts[command] = Rut(result.call, seq, tries)
        elif command and not result.failed:
            self.ruts.pop(command, None)
            for way in [way for way in self._tries if way[0] == command]:
                del self._tries[way]
