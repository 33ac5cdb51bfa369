"""What the receipt of a checked-out branch tells its reviewer."""

from collections.abc import Collection
from pathlib import Path

from nightledger.audit.findings import in_report_order
from nightledger.errors import NightledgerError
from nightledger.names import RECEIPTS_FOLDER
from nightledger.review.debrief import Debrief
from nightledger.worktree.project import Project


class ReceiptReader:
    """Runs the gate once for each commit that is checked out."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._head: str | None = None
        self._debrief: Debrief | None = None
        self._sessions: list[str] = []

    def debrief(self, own_sessions: Collection[str]) -> Debrief | None:
        """The gate's findings, if the branch brings a receipt from sessions that ran elsewhere.

        Of sessions that ran here the ledger knows better: their receipt may only be out of date.
        """
        root = self._project.root
        head = (
            self._project.git().ask("rev-parse", "HEAD")
            if (root / RECEIPTS_FOLDER).is_dir()
            else None
        )
        if head != self._head:
            self._head = head
            try:
                self._debrief, self._sessions = _read(root, own_sessions) if head else (None, [])
            except NightledgerError:
                self._debrief = None  # `attest` says why it cannot tell.
        return None if {*self._sessions} & {*own_sessions} else self._debrief


def _read(root: Path, own_sessions: Collection[str]) -> tuple[Debrief | None, list[str]]:
    # They load the YAML parser and the detectors, which would slow every `status`.
    from nightledger.review.branch_findings import further_findings
    from nightledger.store import pull_request

    with pull_request.checkout_around(root, None) as (checkout, base):
        deltas = checkout.committed(base)
        brought = pull_request.receipts_in(checkout, deltas)
        receipts = pull_request.sound(brought)
        sessions = [session for receipt in receipts for session in receipt.summary.sessions]
        if not brought or any(session.id in own_sessions for session in sessions):
            return None, []
        settings = pull_request.base_settings(checkout, base)
        keys = pull_request.trusted_keys(settings)
        chain, findings = pull_request.judge_receipts(checkout, deltas, brought, settings, keys)
        findings += further_findings(checkout, base, deltas, receipts, settings, findings)
    # That the base lists no key is a matter of the set-up, not of this branch.
    unchecked = pull_request.unchecked_key(None).key
    debrief = Debrief(
        session=sessions[-1].id if sessions else None,
        chain=chain,
        findings=in_report_order(finding for finding in findings if finding.key != unchecked),
        agent=sessions[-1].agent if sessions else None,
        models=tuple(dict.fromkeys(session.model for session in sessions if session.model)),
    )
    return debrief, [session.id for session in sessions]
