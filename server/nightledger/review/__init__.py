"""The night: its debrief, accepting what was reviewed, and running its checks again."""

from nightledger.review.accepting import accept, last_accept, undo_accept
from nightledger.review.as_json import debrief_json
from nightledger.review.branch_findings import further_findings
from nightledger.review.debrief import Debrief, debrief_of
from nightledger.review.diff_findings import diff_findings
from nightledger.review.hunks import ReviewHunk
from nightledger.review.line_review import accept_lines
from nightledger.review.night import Night, night_of

__all__ = [
    "Debrief",
    "Night",
    "ReviewHunk",
    "accept",
    "accept_lines",
    "debrief_json",
    "debrief_of",
    "diff_findings",
    "further_findings",
    "last_accept",
    "night_of",
    "undo_accept",
]
