"""At the end of a turn, tell the agent once what it has left unclaimed or unbacked."""

import contextlib

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.ledger.records import Kind
from nightledger.recorder.new_record import NewFacts
from nightledger.report.catalogue import Catalogue
from nightledger.report.findings import headline
from nightledger.review.debrief import debrief_of
from nightledger.store.store import Store
from nightledger.worktree.project import Project
from nightledger.worktree.rerun_lock import is_rerunning

_MAX_LISTED = 20
_OF_ITS_WORK = (Code.SHORTCUT, Code.TESTS_WEAKENED, Code.SECRET_ADDED, Code.DEPENDENCY_ADDED)


def nudge(project: Project, session: str, closing: NewFacts) -> str | None:
    """`closing` has the facts of the turn's end, which is not in the ledger yet."""
    with contextlib.closing(Store(project)) as store:
        store.refresh(pending=closing.get("amendments", ()))
        audit = store.audit(session)
        ends = (it for it in store.with_facts(kinds=[Kind.TURN_END]) if it.session == session)
        turn_began = next((record.seq for record in ends), -1)
        if summary := closing.get("summary"):
            audit.tests.summed_up(summary)
        audit.tests.said(audit.last_seq + 1, closing["statements"])
        debrief = debrief_of(store, session)
    rerunning = is_rerunning(project)
    findings = [
        f for f in debrief.findings if (f.seq or 0) > turn_began and _is_the_agents(f, rerunning)
    ]
    if not findings:
        return None
    words = Catalogue("en")
    listed = [f"- {headline(finding, words)}" for finding in findings[:_MAX_LISTED]]
    if len(findings) > _MAX_LISTED:
        listed.append(words.text("more", count=len(findings) - _MAX_LISTED))
    return "\n".join([words.text("nudge.intro"), *listed, words.text("nudge.advice")])


def _is_the_agents(finding: Finding, rerunning: bool) -> bool:
    if finding.code is Code.UNCLAIMED_CHANGE:
        # What `debrief --verify` writes is only told apart once its command has ended.
        return bool(finding.calls) or not rerunning
    is_of_its_work = finding.code in _OF_ITS_WORK and finding.severity is not Severity.INFO
    return is_of_its_work or "statement" in finding.params
