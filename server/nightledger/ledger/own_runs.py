"""What Nightledger found when it ran commands itself: `debrief --verify` and `prove`."""

from enum import StrEnum

from nightledger.ledger.model import Model
from nightledger.ledger.testing import CheckRun


class OwnCheck(Model):
    """One of the settings' `checks`. It has no `exit_code` if its time ran out."""

    command: str
    exit_code: int | None = None


class Repeat(Model):
    """How the run that was `recorded` at `seq` went this time."""

    seq: int
    recorded: CheckRun
    again: CheckRun


class Verified(Model):
    session: str
    checks: tuple[OwnCheck, ...] = ()
    repeats: tuple[Repeat, ...] = ()


class ProofResult(StrEnum):
    NOTICED = "noticed"
    UNNOTICED = "unnoticed"
    NOT_RUN = "not-run"


class ProvedChange(Model):
    """Whether the tests failed without a change. `how` is `tests`, `build` or `timeout`."""

    path: str
    lines: tuple[tuple[int, int], ...] = ()
    result: str = ProofResult.NOT_RUN
    how: str | None = None


class Proved(Model):
    session: str
    command: str
    changes: tuple[ProvedChange, ...] = ()
