"""The findings that belong to no session, for an editor: baseline mismatches and due decisions."""

import contextlib
from pathlib import Path

from nightledger.audit.findings import Code, Finding, ProjectFindings
from nightledger.claims.agenda import agenda
from nightledger.claims.decisions import LOG_FILE, DecisionCheck
from nightledger.evidence import files
from nightledger.evidence.compliance import check_baseline
from nightledger.evidence.manifest import baseline_findings
from nightledger.evidence.predicates import Measurement, Predicate, measure
from nightledger.names import BASELINE_FILE, OUTCOMES_FILE
from nightledger.store.store import Store
from nightledger.system import clock
from nightledger.system.files import Signature, signature_of


class ProjectFindingsWatch:
    """While nothing changes, a look costs one `stat` call for each file."""

    def __init__(self, store: Store) -> None:
        self._store, self._root = store, store.project.root
        self._hashed: dict[Predicate, tuple[Signature | None, Measurement]] = {}
        self._mismatches: list[Finding] = []
        self._next_seq = 0
        self._decisions = ProjectFindings()
        self._baseline_basis: object = None
        self._decisions_basis: object = None

    @property
    def files(self) -> list[Path]:
        """Those that a look goes by."""
        hashed = sorted(predicate.path or "" for predicate in list(self._hashed))
        return [self._root / path for path in (BASELINE_FILE, LOG_FILE, OUTCOMES_FILE, *hashed)]

    def look(self) -> ProjectFindings:
        self._look_at_baseline()
        basis = (clock.today(), self._signature(LOG_FILE), self._signature(OUTCOMES_FILE))
        if basis != self._decisions_basis:
            self._decisions_basis, self._decisions = basis, ProjectFindings()
            # `decisions due` says what is wrong with a file that cannot be read.
            with contextlib.suppress(files.UnreadableError):
                found = agenda(self._root, clock.today())
                self._decisions = ProjectFindings(tuple(map(_due_finding, found.due)), found.text)
        return ProjectFindings((*self._mismatches, *self._decisions.findings), self._decisions.log)

    def _look_at_baseline(self) -> None:
        known = {
            predicate: hashed
            for predicate, hashed in self._hashed.items()
            if hashed[0] == self._signature(predicate.path or "")
        }
        store = self._store
        news = store.records(self._next_seq) if self._mismatches else ()
        was_reviewed = any(record.facts.review for record in news)
        self._next_seq = store.last_seq + 1
        basis = (self._signature(BASELINE_FILE), store.rewrites)
        if basis == self._baseline_basis and len(known) == len(self._hashed) and not was_reviewed:
            return
        self._baseline_basis, self._hashed = basis, {}

        def measuring(predicate: Predicate) -> Measurement:
            self._hashed[predicate] = known.get(predicate) or (
                self._signature(predicate.path or ""),
                measure(self._store.project, predicate),
            )
            return self._hashed[predicate][1]

        self._mismatches = baseline_findings(check_baseline(store, measuring))

    def _signature(self, path: str) -> Signature | None:
        return signature_of(f"{self._root}/{path}")


def _due_finding(check: DecisionCheck) -> Finding:
    decision = check.decision
    params: dict[str, str | int] = {
        "date": decision.day.isoformat(),
        "title": decision.title,
        "interval": check.interval,
    }
    return Finding(Code.DECISION_DUE, "decision.due", params, LOG_FILE, ((decision.line,) * 2,))
