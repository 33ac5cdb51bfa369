"""Gather the morning digest: of this project, or outside any, of all that the user records."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from nightledger.errors import NightledgerError
from nightledger.provenance.checking import Checkouts, check_all
from nightledger.provenance.digest import Digest
from nightledger.provenance.github_api import GitHubError
from nightledger.provenance.pulls import Pull, Pulls
from nightledger.provenance.reports import FAILED
from nightledger.review import Debrief, night_of
from nightledger.store.period import parse_age
from nightledger.store.projects import recorded_projects
from nightledger.store.store import Store
from nightledger.system.project_root import find_root
from nightledger.worktree.project import Project


def gather(place: Checkouts, age: str) -> Digest:
    cutoff = datetime.now(UTC) - parse_age(age)
    if find_root(place.project.root):
        sessions = _sessions(place.project, age)
    else:
        sessions = [
            replace(debrief, worktree=debrief.worktree or str(project.root))
            for project in recorded_projects()
            for debrief in _sessions(project, age)
        ]
    if place.repository() is None:
        return Digest(age, sessions)
    try:
        with place.pulls() as pulls:
            checked = [
                replace(each, gate=_gate(pulls, pull) if each.provenance else None)
                for pull, each in check_all(place, pulls, list(pulls.updated_since(cutoff)))
            ]
    except GitHubError as error:
        return Digest(age, sessions, error=str(error))
    return Digest(age, sessions, checked)


def _sessions(project: Project, age: str) -> Sequence[Debrief]:
    # A night without a session is an error for `debrief`, and news here.
    with contextlib.suppress(NightledgerError), contextlib.closing(Store(project)) as store:
        store.catch_up()
        return night_of(store, since=age).sessions
    return ()


def _gate(pulls: Pulls, pull: Pull) -> str | None:
    """Only what GitHub says of the gate's check is passed on."""
    try:
        results = set(pulls.gate_results(pull))
    except GitHubError:
        return "the gate's check could not be read"
    if results & {"failure", "timed_out", "action_required"}:
        return FAILED
    if results == {"success"}:
        return "attest passed"
    return "attest has no result" if results else None
