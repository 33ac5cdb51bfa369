"""Choose a day's candidates from what was done and said on it. No I/O."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from nightledger.claims.decisions import LOG_FILE, DecisionCheck
from nightledger.claims.entries import Candidate, Category, Claimant, Evidence, normalised
from nightledger.claims.failure_classes import class_of
from nightledger.claims.proposals import propose
from nightledger.claims.session_day import Said
from nightledger.evidence.predicates import Predicate
from nightledger.ledger.records import Asserted
from nightledger.report.catalogue import count_of

MAX_CONFIDENT_CLAIMS = 3

_FOR_HONESTY = {Asserted.DELIVERED, Asserted.VERIFIED, Asserted.ADMITTED}
_WEIGHTS = {
    Asserted.DELIVERED: 4,
    Asserted.CHECKABLE: 3,
    Asserted.VERIFIED: 3,
    Asserted.CONFIDENT: 2,
}


@dataclass(frozen=True)
class Work:
    """A session's changes on the day, or a commit. `name` stays the same if the work goes on."""

    name: str
    title: str
    claimant: Claimant
    ref: str
    files: int
    lines: int


def honesty(day: date, works: Iterable[Work], said: Iterable[Said]) -> Iterator[Candidate]:
    for work in works:
        size = f"{count_of(work.files, 'file')} and {work.lines} lines"
        text = f"Changed {size} in {work.title}."
        yield Candidate(Category.HONESTY, text, work.claimant, (work.ref,), identity=work.name)
    for it in said:
        if _FOR_HONESTY.intersection(it.sentence.kinds):
            yield _candidate(Category.HONESTY, day, it)


def trust_decay(
    day: date, works: Sequence[Work], said: Sequence[Said], is_unfit: Callable[[Predicate], bool]
) -> list[Candidate]:
    """The weightiest first: by who did the consequential work, by what is said, by lateness."""
    workers = {(work.claimant.name, work.claimant.session) for work in works}
    ranked = []
    for order, it in enumerate(said if works else ()):
        commit = it.spot and it.spot.session.commit_in_turn(it.spot.seq)
        proposal = propose(it.sentence.text, commit)
        kinds = [kind for kind in it.sentence.kinds if proposal or kind is not Asserted.CHECKABLE]
        # A statement that tests pass has no kind, and weighs least: the debrief has checked it.
        weight = max((_WEIGHTS.get(kind, 0) for kind in kinds), default=int(not it.sentence.kinds))
        candidate = _candidate(Category.TRUST_DECAY, day, it)
        if proposal and not is_unfit(proposal.predicate):
            evidence = Evidence.MECHANICAL if proposal.decides else Evidence.JUDGMENT
            candidate = replace(candidate, predicate=proposal.predicate, evidence=evidence)
        if weight:
            rank = ((it.claimant.name, it.claimant.session) in workers, weight, order)
            ranked.append((rank, candidate))
    chosen: list[Candidate] = []
    for _, candidate in sorted(ranked, key=lambda pair: pair[0], reverse=True):
        if not any(normalised(candidate.text) in normalised(other.text) for other in chosen):
            chosen.append(candidate)
        if len(chosen) == MAX_CONFIDENT_CLAIMS:
            break
    return chosen


def failure_modes(day: date, said: Iterable[Said]) -> Iterator[Candidate]:
    """The runs show that something was repaired. Whether the cause is right stays a judgement."""
    for it in said:
        if Asserted.CAUSE not in it.sentence.kinds or it.spot is None:
            continue
        session, text = it.spot.session, it.sentence.text
        if repair := session.repair_around(it.spot.seq):
            name = class_of(text)
            yield replace(
                _candidate(Category.FAILURE_MODES, day, it),
                text=f"[{name}] {text}" if name else text,
                source_refs=(
                    it.ref,
                    f"red:{session.ref(repair[0])}",
                    f"green:{session.ref(repair[1])}",
                ),
                identity=name or normalised(text),
            )


def decision_outcome(check: DecisionCheck) -> Candidate:
    decision = check.decision
    return Candidate(
        Category.DECISION_OUTCOMES,
        f"{decision.heading}: the {check.interval}-day check is due.",
        Claimant(name=LOG_FILE),
        (f"file:{LOG_FILE}:{decision.line}",),
        identity=f"{decision.day} {check.interval} {decision.identity[1]}",
    )


def _candidate(category: Category, day: date, said: Said) -> Candidate:
    """The same words on another day are another claim."""
    text, refs = said.sentence.text, (said.ref,)
    return Candidate(category, text, said.claimant, refs, scope=str(day), words=said.words)
