"""Hold what an agent said about tests against the runs that the ledger recorded."""

from nightledger.checks.judging.evidence import TestEvidence, check_rerun
from nightledger.checks.judging.reach import MANIFESTS, is_manifest
from nightledger.checks.judging.results import Judged, Judgement, Problem, RecordedRun, Standing

__all__ = [
    "MANIFESTS",
    "Judged",
    "Judgement",
    "Problem",
    "RecordedRun",
    "Standing",
    "TestEvidence",
    "check_rerun",
    "is_manifest",
]
