"""Hold what an agent said against what the ledger recorded."""

from nightledger.checks.judging.evidence import TestEvidence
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
    "is_manifest",
]
