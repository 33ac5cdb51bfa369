"""Choose the sessions that a report covers."""

import contextlib

from nightledger.audit.findings import in_report_order
from nightledger.audit.record_findings import chain_findings
from nightledger.errors import NightledgerError
from nightledger.review.branch_receipt import ReceiptReader, with_receipt
from nightledger.review.debrief import Debrief, debrief_of
from nightledger.store.period import parse_age, sessions_since
from nightledger.store.store import Store
from nightledger.store.worktrees import worktrees_of
from nightledger.worktree.project import Project


def default_debrief(store: Store, prefix: str | None) -> Debrief:
    """A ledger that is too damaged to name a session still gets a report that says so."""
    sessions = store.sessions()
    if store.chain.damage and not any(name.startswith(prefix or "") for name in sessions):
        return Debrief(None, store.chain, in_report_order(chain_findings(store.chain)))
    of_receipt = None if prefix else ReceiptReader(store.project).debrief(sessions)
    if of_receipt and not sessions:
        return of_receipt
    return with_receipt(debrief_of(store, store.find_session(prefix)), of_receipt)


def debriefs_since(project: Project, age: str) -> list[tuple[str, Debrief]]:
    """Each debrief with its worktree's folder. A worktree that was removed is covered too."""
    length, debriefs = parse_age(age), []
    for other in worktrees_of(project):
        with contextlib.closing(Store(other)) as store:
            store.catch_up()
            found = [debrief_of(store, session) for session in sessions_since(store, length)]
            if not found and store.chain.damage:
                found = [default_debrief(store, None)]
            debriefs += [(str(other.root), debrief) for debrief in found]
    if not debriefs:
        raise NightledgerError(
            f"No session ran in the last {age}. `nightledger sessions` lists earlier ones."
        )
    return debriefs
