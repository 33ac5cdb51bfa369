"""The night: its debrief, accepting what was reviewed, and running its checks again."""

from nightledger.review.as_json import debrief_json
from nightledger.review.debrief import Debrief, debrief_of
from nightledger.review.night import debriefs_since

__all__ = ["Debrief", "debrief_json", "debrief_of", "debriefs_since"]
