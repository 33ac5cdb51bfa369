"""The night: its debrief, accepting what was reviewed, and running its checks again."""

from nightledger.review.as_json import debrief_json
from nightledger.review.branch_findings import further_findings
from nightledger.review.debrief import Debrief, debrief_of
from nightledger.review.diff_findings import diff_findings
from nightledger.review.night import Night, night_of

__all__ = [
    "Debrief",
    "Night",
    "debrief_json",
    "debrief_of",
    "diff_findings",
    "further_findings",
    "night_of",
]
