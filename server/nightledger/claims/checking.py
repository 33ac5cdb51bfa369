"""Run a predicate, and store what it found wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

from nightledger.claims.entries import RegisterObservation
from nightledger.claims.privacy import privacy_of
from nightledger.claims.register import Register
from nightledger.errors import NightledgerError, describe
from nightledger.evidence.predicates import (
    Measurement,
    Predicate,
    PredicateReceipt,
    PredicateState,
    measure,
    receipt_for,
)
from nightledger.store.store import Store


@dataclass(frozen=True)
class Stored:
    """Findings, each with whether it is new. `problem` says why they could not be stored."""

    findings: tuple[tuple[RegisterObservation, bool], ...] = ()
    problem: str | None = None

    @property
    def warnings(self) -> list[str]:
        return [f"The finding was not stored: {self.problem}"] if self.problem else []


def check(store: Store, predicate: Predicate, *, finding: bool) -> tuple[PredicateReceipt, Stored]:
    found = measure(store.project, predicate)
    receipt = receipt_for(predicate, found, privacy_of(store).redact)
    if not finding or found.state is PredicateState.PASS:
        return receipt, Stored()
    return receipt, store_findings(store, "claims check", [(predicate, found, receipt)])


def store_findings(
    store: Store, producer: str, seen: Sequence[tuple[Predicate, Measurement, PredicateReceipt]]
) -> Stored:
    """A failure is handed back and not raised, as it must not change the verdict."""
    try:
        with Register(store.project).writing(privacy_of(store)) as scribe:
            return Stored(tuple(scribe.observe(producer, *each) for each in seen))
    except (NightledgerError, OSError) as error:
        return Stored(problem=describe(error))
