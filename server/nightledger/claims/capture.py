"""Stage a day's candidates."""

import functools
from dataclasses import dataclass, field
from datetime import date

from nightledger.claims import find_candidates
from nightledger.claims.entries import Candidate, Category, Claim, Evidence
from nightledger.claims.narration import is_narration
from nightledger.claims.privacy import privacy_of
from nightledger.claims.register import Register, RegisterContents, Scribe
from nightledger.claims.sources import claim_settings, read_day
from nightledger.evidence.predicates import Predicate, PredicateState, measure, receipt_for
from nightledger.store.store import Store


@dataclass
class Capture:
    """A new claim is either `staged`, or `direct`: resolved at once by a green receipt."""

    day: date
    contents: RegisterContents
    sources: list[str]
    warnings: list[str]
    staged: list[Claim] = field(default_factory=list)
    direct: list[Claim] = field(default_factory=list)
    duplicates: int = 0


def capture(store: Store, day: date) -> Capture:
    store.catch_up()
    project, settings, privacy = store.project, claim_settings(store), privacy_of(store)
    found = read_day(project, day, settings)

    def is_unfit(predicate: Predicate) -> bool:
        return is_narration(project, settings.notes, predicate) or not privacy.allows(predicate)

    candidates = [
        *find_candidates.honesty(day, found.works, found.said),
        *find_candidates.trust_decay(day, found.works, found.said, is_unfit),
        *find_candidates.failure_modes(day, found.said),
        *map(find_candidates.decision_outcome, found.checks),
    ]
    with Register(project).writing(privacy) as scribe:
        result = Capture(day, scribe.contents, found.sources, found.warnings)
        for candidate in filter(functools.partial(_has_room, scribe, day), candidates):
            claim, is_new = scribe.stage(candidate, day, captured=True)
            if not is_new:
                result.duplicates += 1
            elif (
                claim.evidence_class == Evidence.MECHANICAL
                and claim.predicate
                and (seen := measure(project, claim.predicate)).state is PredicateState.PASS
            ):
                scribe.resolve_by_receipt(claim, receipt_for(claim.predicate, seen, privacy.redact))
                result.direct.append(claim)
            else:
                result.staged.append(claim)
    return result


def _has_room(scribe: Scribe, day: date, candidate: Candidate) -> bool:
    """A day has at most three confident claims, however often it is captured as it goes on."""
    if candidate.category is not Category.TRUST_DECAY or scribe.twin_of(candidate):
        return True
    of_the_day = (it for it in scribe.contents.claims.values() if it.date == day.isoformat())
    taken = sum(it.captured and it.category == Category.TRUST_DECAY for it in of_the_day)
    return taken < find_candidates.MAX_CONFIDENT_CLAIMS
