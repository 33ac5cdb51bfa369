"""How the files differ between two points, whoever changed them."""

from collections.abc import Iterable
from dataclasses import dataclass

from nightledger.audit.changes import ChangeStatus
from nightledger.ledger.records import Change, Entry, EntryKind


@dataclass(frozen=True)
class Difference:
    """`before` was at `source`, if the file was moved."""

    path: str
    before: Entry | None
    after: Entry | None
    source: str | None = None

    @property
    def status(self) -> ChangeStatus:
        if self.source:
            return ChangeStatus.RENAMED
        if self.before and self.after:
            return ChangeStatus.MODIFIED
        return ChangeStatus.ADDED if self.after else ChangeStatus.DELETED

    def reversed(self) -> "Difference":
        source = self.path if self.source else None
        return Difference(self.source or self.path, self.after, self.before, source)


def differences(changes: Iterable[Change]) -> list[Difference]:
    """The net effect of some changes. A file that went out of sight or came into it is left out."""
    first: dict[str, Entry | None] = {}
    last: dict[str, Entry | None] = {}
    homes: dict[str, str] = {}
    for change in changes:
        first.setdefault(change.path, change.after if change.reveals else change.before)
        last[change.path] = change.after
        if change.source:
            homes[change.path] = homes.get(change.source, change.source)
    found = {
        path: Difference(path, _file(first[path]), _file(last[path]))
        for path in sorted(first)
        if _file(first[path]) != _file(last[path])
        and not any(e and e.kind == EntryKind.IGNORED for e in (first[path], last[path]))
    }
    for path, home in homes.items():
        added, deleted = found.get(path), found.get(home)
        if added and deleted and added.before is None and deleted.after is None:
            found[path] = Difference(path, deleted.before, added.after, home)
            del found[home]
    return list(found.values())


def _file(entry: Entry | None) -> Entry | None:
    return entry if entry and entry.tracked else None
