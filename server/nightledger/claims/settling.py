"""Stage one candidate, resolve an entry, and open a claim's exact words."""

import contextlib
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from nightledger.claims.entries import Candidate, Claim, Claimant, EntryStatus, Evidence
from nightledger.claims.narration import is_narration
from nightledger.claims.privacy import privacy_of
from nightledger.claims.register import Register, RegisterContents, RegisterEntry
from nightledger.claims.sources import claim_settings
from nightledger.claims.worktrees import require_person_anywhere
from nightledger.errors import NightledgerError, RefusedError
from nightledger.evidence.predicates import PredicateReceipt, PredicateState, measure, receipt_for
from nightledger.ledger.keys import load_keys
from nightledger.store.store import Store
from nightledger.store.text_retention import expire
from nightledger.vault import keys
from nightledger.vault.entries import Ref, Vault
from nightledger.worktree.project import Project


class Resolved(NamedTuple):
    """`refuted` is the receipt that was not green, and so left the claim as it was."""

    contents: RegisterContents
    entry: RegisterEntry
    refuted: PredicateReceipt | None = None


def stage(store: Store, candidate: Candidate, day: date) -> tuple[RegisterContents, Claim, bool]:
    """Gives the register's claim, and whether it is new."""
    answer = store.catch_up()
    privacy, predicate = privacy_of(store), candidate.predicate
    if predicate and not privacy.allows(predicate):
        raise RefusedError(
            "The predicate holds a secret or a folder of this machine, and the register would "
            "keep it in clear. Check something else, such as the file's hash."
        )
    if candidate.evidence is Evidence.MECHANICAL:
        _refuse_narration(store, candidate)
    if answer and answer.caller:
        candidate = _as_said_by(store, answer.caller.sessions[0], candidate)
    with Register(store.project).writing(privacy) as scribe:
        return scribe.contents, *scribe.stage(candidate, day, captured=False)


def resolve(store: Store, name: str, outcome: EntryStatus | None, note: str | None) -> Resolved:
    """With no outcome, a claim has held unless its predicate says otherwise."""
    project, register, privacy = store.project, Register(store.project), privacy_of(store)
    contents = register.read()
    contents.require_sound()
    entry = contents.find(name)
    claim = entry if isinstance(entry, Claim) else None
    by_receipt = claim and claim.evidence_class == Evidence.MECHANICAL and outcome is None
    if claim and by_receipt:
        _refuse_narration(store, claim)
    else:
        require_person_anywhere(project, "claims resolve")
    with register.writing(privacy) as scribe:
        # Only a person's outcome overrules a resolution.
        if outcome is None and scribe.contents.checked_resolution(entry):
            return Resolved(scribe.contents, entry)
        if outcome is None and claim and claim.predicate:
            found = measure(project, claim.predicate)
            receipt = receipt_for(claim.predicate, found, privacy.redact)
            if found.state is not PredicateState.PASS:
                return Resolved(scribe.contents, claim, receipt)
            if by_receipt:
                scribe.resolve_by_receipt(claim, receipt)
        if not by_receipt:
            usual = EntryStatus.HELD if claim else EntryStatus.DISMISSED
            scribe.resolve_by_person(entry, outcome or usual, note)
        return Resolved(scribe.contents, entry)


def exact_words(store: Store, entry: RegisterEntry, ask: keys.AskPassphrase) -> str:
    project, words = store.project, entry.words if isinstance(entry, Claim) else None
    require_person_anywhere(project, "claims show --words")
    store.refresh()
    with contextlib.suppress(OSError):
        expire(store)
    text = None
    if words:
        vault, ref = Vault(project.store / words.worktree), Ref(words.digest, words.label)
        text = vault.open(ref, keys.unlock(ask), load_keys()) if vault.has(ref) else None
    if text is None:
        raise NightledgerError(
            f"The vault does not have the words of {entry.id}: it was off, or they have expired. "
            "`nightledger status` says whether it keeps texts now."
        )
    return text


def reset(project: Project) -> Path | None:
    require_person_anywhere(project, "claims reset")
    return Register(project).put_aside()


def _refuse_narration(store: Store, claim: Candidate | Claim) -> None:
    predicate, notes = claim.predicate, claim_settings(store).notes
    if predicate and is_narration(store.project, notes, predicate, claim.source_refs):
        raise RefusedError(
            f"{predicate.path} is narration or a source of this claim, so it cannot verify it. "
            "Check something else, or leave the claim to a person's judgement."
        )


def _as_said_by(store: Store, session: str, candidate: Candidate) -> Candidate:
    """An agent's claim is its own, whatever name it gives."""
    audit = store.audit(session)
    model = next(reversed(audit.models), None)
    claimant = Claimant(name=audit.agent or "agent", is_agent=True, model=model, session=session)
    refs = tuple(dict.fromkeys((*candidate.source_refs, f"session:{session}")))
    return replace(candidate, claimant=claimant, source_refs=refs)
