"""Accept and declare changes, and take an accept back."""

from collections.abc import Iterator, Sequence

from nightledger.audit.findings import Code, Finding
from nightledger.errors import NightledgerError
from nightledger.evidence.compliance import check_baseline, reviewed_contents
from nightledger.evidence.manifest import baseline_findings
from nightledger.facts.paths import is_named
from nightledger.ledger.records import (
    UNCLAIMED,
    Amendment,
    Cause,
    Draft,
    Facts,
    Kind,
    Origin,
    Record,
    Review,
)
from nightledger.names import SETTINGS_FILE
from nightledger.policy.redaction import preview
from nightledger.recorder import remote
from nightledger.recorder.declarations import is_shut_out, leave_declaration
from nightledger.recorder.requests import RecorderCommand
from nightledger.review.debrief import debrief_of
from nightledger.store.period import RECENT, sessions_since
from nightledger.store.store import Store

_DECLARABLE = (Code.UNCLAIMED_CHANGE, Code.BASELINE_MISMATCH)


def accept(
    store: Store,
    paths: Sequence[str] = (),
    seqs: Sequence[int] = (),
    session: str | None = None,
    codes: Sequence[str] = (),
) -> list[Finding]:
    """Record a person's review of some paths, some records, or else a whole session.

    Paths with records mean what those records did to those paths, and codes the findings of those
    kinds at the records. A session that is named keeps it from all others. Gives what was cleared.
    """
    if unknown := {code.partition(":")[0] for code in codes} - {*Code}:
        raise NightledgerError(f"{min(unknown)!r} is no kind of finding. A report names each kind.")
    begin_review(store, "accept")
    if any(not 0 <= seq <= store.last_seq for seq in seqs):
        raise NightledgerError("There is no such record. `nightledger log` lists them.")
    if paths or seqs:
        only = session and store.find_session(session)
        review = Review(
            accepted=True, paths=(*paths,), seqs=(*seqs,), codes=(*codes,), only_session=only
        )
    else:
        only = store.find_session(session)
        review = Review(accepted=True, sessions=(only,))
    return _record(store, review, [only] if only else _sessions_at(store, paths))


def declare(store: Store, paths: Sequence[str], why: str) -> list[Finding] | None:
    """Record the reason for unclaimed changes. Gives the findings that this lowered.

    None in an agent's sandbox, where it is recorded only when the agent's call ends.
    """
    if not why.strip():
        raise NightledgerError("--why is empty. Say in a sentence why the change was made.")
    if is_shut_out(store.project):
        leave_declaration(store.project, paths, why, reviewed_contents(store.project, paths))
        return None
    begin_review(store, None)
    review = Review(accepted=False, paths=tuple(paths), why=preview(why))
    return [f for f in _record(store, review, _sessions_at(store, paths)) if f.code in _DECLARABLE]


def last_accept(store: Store) -> int | None:
    """The record of the latest accept that has not been taken back."""
    return next((record.seq for record in _accepts(store)), None)


def undo_accept(store: Store, seq: int | None = None) -> list[Finding]:
    """Take back the accept at a record, or the latest. Gives the findings that are open again."""
    begin_review(store, "accept")
    record = next((it for it in _accepts(store) if seq in (None, it.seq)), None)
    if record is None or record.facts.review is None:
        where = "" if seq is None else f" at record {seq}"
        raise NightledgerError(f"There is no accept to undo{where}. `nightledger log` lists them.")
    if record.facts.pin:
        raise NightledgerError(
            f"The accept at record {record.seq} put the settings in {SETTINGS_FILE} in force, "
            "so it cannot be undone. Edit that file to change them back."
        )
    review = record.facts.review
    names = [review.only_session] if review.only_session else [*review.sessions]
    names = names or _sessions_at(store, review.paths)
    before = _findings(store, names)
    person = Cause(origin=Origin.HUMAN)
    facts = Facts(amendments=(Amendment(seq=record.seq, was=person, now=person, withdraws=True),))
    draft = Draft(kind=Kind.REVIEW, preview=f"undo of #{record.seq}", facts=facts)
    remote.send(store.project, RecorderCommand(draft=draft, needs_person="accept"))
    store.refresh()
    return _without(_findings(store, names), before)


def begin_review(store: Store, needs_person: str | None) -> None:
    """Have the recorder look at the files first, so that the review is of what is there."""
    remote.send(store.project, RecorderCommand(needs_person=needs_person))
    store.refresh()


def append_review(store: Store, review: Review) -> None:
    draft = Draft(kind=Kind.REVIEW, facts=Facts(review=review))
    needs_person = "accept" if review.accepted else None
    remote.send(store.project, RecorderCommand(draft=draft, needs_person=needs_person))
    store.refresh()


def _accepts(store: Store) -> Iterator[Record]:
    """Latest first."""
    return (it for it in store.with_facts("review") if it.facts.review and it.facts.review.accepted)


def _sessions_at(store: Store, paths: Sequence[str]) -> list[str]:
    """The recent ones, and any older whose unclaimed change a review of the paths would settle."""
    names = {
        *sessions_since(store, RECENT),
        *([store.find_session(None)] if store.sessions() else []),
    }
    for record in store.changing(paths):
        causes = (change.cause for change in record.facts.changes if change.path in paths)
        names.update(*(cause.sessions for cause in causes if cause.origin in UNCLAIMED))
    return [name for name in store.sessions() if name in names]


def _findings(store: Store, names: Sequence[str]) -> list[Finding]:
    store.fold(names)
    return [finding for name in names for finding in debrief_of(store, name).findings]


def _record(store: Store, review: Review, names: Sequence[str]) -> list[Finding]:
    store.fold(names)
    debriefs = [debrief_of(store, name) for name in names]
    before = [finding for debrief in debriefs for finding in debrief.findings]
    known = {path for d in debriefs for c in d.changes for path in (c.path, c.source) if path}
    known |= {finding.path for finding in before if finding.path} | {SETTINGS_FILE}
    whole = [c.path for d in debriefs if d.session in review.sessions for c in d.changes]
    if pinned := {} if review.seqs else reviewed_contents(store.project, review.paths or whole):
        review = review.model_copy(update={"baselines": pinned})
        known |= pinned.keys()
        before = [f for f in before if f.code is not Code.BASELINE_MISMATCH]
        before += baseline_findings(check_baseline(store))
    # It brings the parser of the settings, which `status` can do without.
    from nightledger.store.pull_request import differing_paths, submodules_at

    if submodules := {} if review.seqs else submodules_at(store.project, review.paths):
        review = review.model_copy(update={"submodules": submodules})
        known |= submodules.keys()
    if review.accepted and not review.only_session and not known.issuperset(review.paths):
        known |= differing_paths(store.project)
    for path in review.paths:
        if not any(is_named(changed, [path]) for changed in known):
            only = review.only_session
            who = f"Session {only[:8]} has not" if only else "No recent session has"
            raise NightledgerError(
                f"{who} changed {path}. Check its name with `nightledger debrief`, "
                "or name the session that did with --session."
            )
    append_review(store, review)
    after = _findings(store, names)
    after += baseline_findings(check_baseline(store)) if pinned else ()
    return _without(before, after)


def _without(findings: Sequence[Finding], others: Sequence[Finding]) -> list[Finding]:
    def identity(f: Finding) -> tuple[object, ...]:
        return f.session, f.selector, f.severity, f.path, f.seq, f.lines

    known = {*map(identity, others)}
    return [finding for finding in findings if identity(finding) not in known]
