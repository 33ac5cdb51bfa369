"""What a rollback is asked to take back."""

from collections.abc import Sequence
from dataclasses import dataclass

from nightledger.audit.findings import LineRange


@dataclass(frozen=True)
class RollbackRequest:
    """What to take back. By default, all that the session's agent did.

    `to` is a point: only what came after it goes. `only` names calls by a record's number,
    and turns as `turn:N`. `lines` keeps to some lines of the one file in `paths`, as it is now.
    `all_sessions` takes back what any session did after the point. `despite_refusal` goes
    on in a running turn or with a damaged ledger, as `force` does, but overwrites nothing more.
    """

    session: str | None = None
    to: str | None = None
    paths: Sequence[str] = ()
    lines: LineRange | None = None
    only: Sequence[str] = ()
    unclaimed: bool = False
    undo: bool = False
    apply: bool = False
    force: bool = False
    all_sessions: bool = False
    despite_refusal: bool = False
