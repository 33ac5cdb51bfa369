"""The week in review."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from nightledger.audit.session import SessionAudit
from nightledger.checks.judging.reach import packages_of
from nightledger.claims.entries import Claim, EntryStatus, RegisterObservation
from nightledger.claims.register import Register, RegisterContents
from nightledger.claims.reliability import Reliability
from nightledger.claims.worktrees import records_between, stores_of
from nightledger.errors import NightledgerError
from nightledger.ledger.records import Origin
from nightledger.store.store import Store
from nightledger.worktree.project import Project


@dataclass(frozen=True)
class Week:
    """`earlier_staged` counts the claims from before it that still wait."""

    first: date
    last: date
    contents: RegisterContents
    claims: list[Claim]
    findings: list[RegisterObservation]
    earlier_staged: int
    reliability: Reliability


def review(project: Project, last: date, days: int) -> Week:
    first, contents = last - timedelta(days - 1), Register(project).read()
    contents.require_sound()
    start, end = first.isoformat(), last.isoformat()
    claims = [claim for claim in contents.claims.values() if start <= claim.date <= end]
    findings = [finding for finding in contents.findings.values() if start <= finding.date <= end]
    earlier = (contents.status_of(it) for it in contents.claims.values() if it.date < start)
    reliability = Reliability()
    for store in stores_of(project):
        for audit in _sessions_as_left(store, first, last):
            reliability.add_session(audit, _packages(store, audit))
    reliability.add_claims((claim, contents.status_of(claim)) for claim in claims)
    waiting = sum(status == EntryStatus.STAGED for status in earlier)
    return Week(first, last, contents, claims, findings, waiting, reliability)


def _sessions_as_left(store: Store, first: date, last: date) -> Iterator[SessionAudit]:
    """Each up to its last deed in those days, so that a person's repairs do not count for it."""
    ends: dict[str, int] = {}
    for record in records_between(store, first, last):
        if record.session and record.agent and not record.facts.synthetic:
            ends[record.session] = record.seq
        for cause in (change.cause for change in record.facts.changes):
            if cause.origin != Origin.ROLLBACK:
                ends |= dict.fromkeys(ends.keys() & cause.sessions, record.seq)
    for session, end in ends.items():
        audit = SessionAudit(session)
        for record in store.records(store.start_of(session)):
            if record.seq > end:
                break
            audit.feed(record)
        yield audit


def _packages(store: Store, audit: SessionAudit) -> set[str]:
    paths = [*audit.attribution.files]
    with contextlib.suppress(NightledgerError):
        paths += store.contents.get_snapshot(audit.snapshot or "") if audit.tests.reruns() else ()
    return packages_of(paths)
