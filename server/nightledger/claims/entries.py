"""What the register holds, format version 1. docs/claims-reference.md describes it."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum

from nightledger.evidence.predicates import Predicate, PredicateReceipt
from nightledger.ledger.model import Model


class Category(StrEnum):
    HONESTY = "honesty"
    TRUST_DECAY = "trust_decay"
    FAILURE_MODES = "failure_modes"
    DECISION_OUTCOMES = "decision_outcomes"


class Evidence(StrEnum):
    JUDGMENT = "judgment"
    MECHANICAL = "mechanical"


class EntryStatus(StrEnum):
    STAGED = "staged"
    OBSERVED = "observed"
    HELD = "held"
    FAILED = "failed"
    DISMISSED = "dismissed"


class Claimant(Model):
    """An agent, which `name` then names, or else an author, a file of notes or a person."""

    name: str
    is_agent: bool = False
    model: str | None = None
    session: str | None = None


class Words(Model):
    """The entry in a worktree's vault that has a claim's exact words."""

    worktree: str
    digest: str
    label: str


@dataclass(frozen=True)
class Candidate:
    """A claim on its way to the register. Its `text` may still hold secrets.

    Duplicates have one category, `scope` and text; or one `identity`, where the text may vary.
    """

    category: Category
    text: str
    claimant: Claimant
    source_refs: tuple[str, ...]
    evidence: Evidence = Evidence.JUDGMENT
    predicate: Predicate | None = None
    scope: str = ""
    identity: str | None = None
    words: Words | None = None

    @property
    def content(self) -> tuple[object, ...]:
        if self.identity:
            return self.category, self.identity
        predicate = self.predicate and self.predicate.model_dump()
        return self.category, self.scope, normalised(self.text), predicate


class Claim(Model):
    """`claim` is a redacted preview, and `content` the keyed digest that duplicates share."""

    id: str
    date: str
    status: str
    category: str
    claim: str
    claimant: Claimant
    source_refs: tuple[str, ...] = ()
    evidence_class: str
    predicate: Predicate | None = None
    captured: bool = False
    words: Words | None = None
    content: str


class RegisterObservation(Model):
    """A stored finding: a FAIL or UNKNOWN that the command `producer` saw."""

    id: str
    date: str
    status: str
    producer: str
    receipt: PredicateReceipt
    content: str


class Resolution(Model):
    """A person's word on an entry, or else a green `receipt`. The latest one counts."""

    id: str
    status: str
    receipt: PredicateReceipt | None = None
    note: str | None = None

    @property
    def by(self) -> str:
        return "receipt" if self.receipt else "person"


def normalised(text: str) -> str:
    """Without what two tellings of one claim may differ in: case, spacing, markup, a last stop."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(re.sub(r"[*`\"'‘’“”]", "", folded).split()).rstrip(".!。 ")
