"""The results of `debrief --verify` and `prove` that still hold: no file has changed since."""

from dataclasses import dataclass, field

from nightledger.ledger.own_runs import OwnCheck, Proved, Repeat
from nightledger.ledger.records import Change, Origin, Record, any_tracked


@dataclass
class OwnRuns:
    """Each result is kept with the number of its record. A later run replaces an earlier one."""

    checks: list[tuple[int, OwnCheck]] = field(default_factory=list)
    repeats: dict[tuple[str, str], tuple[int, Repeat]] = field(default_factory=dict)
    proof: tuple[int, Proved] | None = None

    def feed(self, record: Record, session: str) -> None:
        facts, seq = record.facts, record.seq
        if (self.checks or self.repeats or self.proof) and any(map(_outdates, facts.changes)):
            self.checks, self.repeats, self.proof = [], {}, None
        if facts.verified and facts.verified.session == session:
            self.checks = [(seq, check) for check in facts.verified.checks]
            for repeat in facts.verified.repeats:
                self.repeats[repeat.again.folder, repeat.again.command] = (seq, repeat)
        if facts.proved and facts.proved.session == session:
            self.proof = (seq, facts.proved)


def _outdates(change: Change) -> bool:
    """Saving the report that shows a result must not take that result back."""
    is_own_output = change.cause.origin == Origin.GENERATED and not change.cause.sessions
    return any_tracked(change.before, change.after) and not (is_own_output and not change.rewords)
