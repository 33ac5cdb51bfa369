"""The verdicts' names. The command line needs them at start-up, so nothing else is here."""

from enum import StrEnum


class ProvenanceVerdict(StrEnum):
    LOOP = "LOOP"
    LOOP_INCOMPLETE = "LOOP-INCOMPLETE"
    MIXED = "MIXED"
    HUMAN = "HUMAN"
    PRE_SCHEME = "PRE-SCHEME"


class ProvenanceStanding(StrEnum):
    """Where an open pull request stands with the loop."""

    NOT_THE_LOOPS = "not-the-loops"
    UNATTESTED = "unattested"
    RUNNING = "running"
    ORPHAN = "orphan"
    FINISHED = "finished"
    UNMERGEABLE = "unmergeable"
    MERGEABILITY_UNKNOWN = "mergeability-unknown"
