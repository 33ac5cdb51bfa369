"""Fold changes to guard files into those that a session has left changed."""

from dataclasses import dataclass

from nightledger.audit.line_history import Mark
from nightledger.ledger.records import GuardChange


@dataclass
class GuardState:
    """`trusted` is the digest before the session's change, and `mark` that change."""

    trusted: str | None
    now: str | None
    mark: Mark | None = None
    manager: str | None = None
    restored: bool = False

    def apply(self, change: GuardChange, mark: Mark) -> None:
        self.now = change.after
        if mark.own:
            by_manager_alone = self.mark is None or self.manager is not None
            self.manager = change.manager if by_manager_alone else None
            self.mark = mark
            self.restored |= change.restored
        # Hooks that were put back were still gone for a while, so that finding stays.
        if self.mark is None or (self.now == self.trusted and not self.restored):
            self.settle()

    def settle(self) -> None:
        self.trusted, self.mark, self.manager, self.restored = self.now, None, None, False
