"""Accept and declare changes."""

from collections.abc import Sequence

from nightledger.audit.findings import Code, Finding
from nightledger.errors import NightledgerError
from nightledger.evidence.compliance import check_baseline, reviewed_contents
from nightledger.evidence.manifest import baseline_findings
from nightledger.facts.paths import is_named
from nightledger.ledger.records import Draft, Facts, Kind, Review
from nightledger.names import SETTINGS_FILE
from nightledger.policy.redaction import preview
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.review.debrief import debrief_of
from nightledger.store.period import RECENT, sessions_since
from nightledger.store.pull_request import differing_paths
from nightledger.store.store import Store

_DECLARABLE = (Code.UNCLAIMED_CHANGE, Code.BASELINE_MISMATCH)


def accept(
    store: Store,
    paths: Sequence[str] = (),
    seqs: Sequence[int] = (),
    session: str | None = None,
) -> list[Finding]:
    """Record a person's review of some paths, some records, or else a whole session.

    Paths with records mean what those records did to those paths. Gives the findings cleared.
    """
    remote.send(store.project, RecorderCommand(needs_person="accept"))
    store.refresh()
    whole = () if paths or seqs else (store.find_session(session),)
    review = Review(accepted=True, paths=tuple(paths), seqs=tuple(seqs), sessions=whole)
    if any(not 0 <= seq <= store.last_seq for seq in seqs):
        raise NightledgerError("There is no such record. `nightledger log` lists them.")
    return _record(store, review, session, needs_person="accept")


def declare(store: Store, paths: Sequence[str], why: str) -> list[Finding]:
    """Record the reason for unclaimed changes. Gives the findings that this lowered."""
    if not why.strip():
        raise NightledgerError("--why is empty. Say in a sentence why the change was made.")
    remote.send(store.project, RecorderCommand())
    store.refresh()
    review = Review(accepted=False, paths=tuple(paths), why=preview(why))
    return [f for f in _record(store, review, None) if f.code in _DECLARABLE]


def _record(
    store: Store, review: Review, session: str | None, needs_person: str | None = None
) -> list[Finding]:
    names = sessions_since(store, RECENT)
    if session or store.sessions():
        names = list(dict.fromkeys([*names, store.find_session(session)]))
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
    if review.accepted and not known.issuperset(review.paths):
        known |= differing_paths(store.project)
    for path in review.paths:
        if not any(is_named(changed, [path]) for changed in known):
            raise NightledgerError(
                f"No recent session has changed {path}. Check its name with `nightledger debrief`, "
                "or name an older session with --session."
            )
    draft = Draft(kind=Kind.REVIEW, facts=Facts(review=review))
    remote.send(store.project, RecorderCommand(draft=draft, needs_person=needs_person))
    store.refresh()
    after = [finding for name in names for finding in debrief_of(store, name).findings]
    after += baseline_findings(check_baseline(store)) if pinned else ()
    remaining = {_identity(finding) for finding in after}
    return [f for f in before if _identity(f) not in remaining]


def _identity(finding: Finding) -> tuple[object, ...]:
    return finding.session, finding.code, finding.severity, finding.path, finding.seq
