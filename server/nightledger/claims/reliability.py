"""How far each agent's and model's word has held. No I/O."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from nightledger.audit.changes import Part, net_changes
from nightledger.audit.session import SessionAudit
from nightledger.checks.judging import Standing
from nightledger.claims.entries import Claim
from nightledger.ledger.records import UNCLAIMED
from nightledger.ledger.testing import Topic


@dataclass
class ClaimTally:
    """Changes are counted in files, and `claims` by status."""

    sessions: int = 0
    unclaimed: int = 0
    out_of_scope: int = 0
    test_claims: int = 0
    test_claims_held: int = 0
    claims: Counter[str] = field(default_factory=Counter)


class Reliability:
    def __init__(self) -> None:
        self._rows: dict[tuple[str, str], ClaimTally] = {}
        self._of_session: dict[str | None, ClaimTally] = {}

    @property
    def rows(self) -> list[tuple[str, str | None, ClaimTally]]:
        return [
            (agent, model or None, self._rows[agent, model]) for agent, model in sorted(self._rows)
        ]

    def add_session(self, audit: SessionAudit, packages: Collection[str]) -> None:
        """A session that changed its model counts for the last."""
        key = (audit.agent or "", next(reversed(audit.models), ""))
        tally = self._of_session[audit.session] = self._rows.setdefault(key, ClaimTally())
        changes, said = net_changes(audit), audit.tests.judge(packages).statements
        statements = [it for it in said if it.statement.kind == Topic.TESTS]
        tally.sessions += 1
        tally.unclaimed += sum(any(map(_is_unclaimed, change.parts)) for change in changes)
        tally.out_of_scope += sum(not change.in_scope for change in changes)
        tally.test_claims += len(statements)
        tally.test_claims_held += sum(
            it.standing in (Standing.BACKED, Standing.PARTIAL) for it in statements
        )

    def add_claims(self, claims: Iterable[tuple[Claim, str]]) -> None:
        """Each with its status. What a person claimed is left out."""
        for claim, status in claims:
            who = claim.claimant
            key = (who.name, who.model or "")
            if tally := self._of_session.get(who.session):
                tally.claims[status] += 1
            elif who.is_agent or who.model or any(who.name == agent for agent, _ in self._rows):
                self._rows.setdefault(key, ClaimTally()).claims[status] += 1


def _is_unclaimed(part: Part) -> bool:
    """A person's acceptance does not improve the agent's record. Its own declaration does."""
    is_declared = part.review is not None and not part.accepted
    return part.mark.own and part.mark.origin in UNCLAIMED and not is_declared
