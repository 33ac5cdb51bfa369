"""The net change of a session, file by file."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from enum import StrEnum

from nightledger.audit.attribution import FileHistory
from nightledger.audit.findings import LineRange, ranges
from nightledger.audit.line_history import Mark, trust
from nightledger.audit.session import SessionAudit
from nightledger.ledger.records import UNCLAIMED, WRITTEN, Entry, Origin, Review
from nightledger.policy.globs import in_scope, matches

# By mark and whether they are accepted, as a person may accept some lines of a change.
_Lines = dict[tuple[Mark, bool], tuple[Review | None, list[int]]]


class ChangeStatus(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    RENAMED = "renamed"


@dataclass(frozen=True)
class Part:
    """What survives of one change. It has no lines if it concerns the file as a whole."""

    mark: Mark
    lines: tuple[LineRange, ...]
    review: Review | None
    in_scope: bool

    @property
    def accepted(self) -> bool:
        return self.review is not None and self.review.accepted


@dataclass(frozen=True)
class FileChange:
    """`before` is the file when the session began, at `source` if it was renamed.

    A change that is not in the worktree has the `branch` that holds it.
    """

    path: str
    status: ChangeStatus
    before: Entry | None
    after: Entry | None
    parts: tuple[Part, ...]
    source: str | None = None
    mode_mark: Mark | None = None
    branch: str | None = None

    @property
    def origin(self) -> str:
        """The least trusted."""
        return min((part.mark for part in self.parts), key=trust).origin

    @property
    def is_scoped(self) -> bool:
        return any(part.mark.own and part.mark.origin in WRITTEN for part in self.parts)

    @property
    def in_scope(self) -> bool:
        return all(part.in_scope for part in self.parts)


def net_changes(audit: SessionAudit, only: Container[str] | None = None) -> tuple[FileChange, ...]:
    files = audit.attribution.files
    moved = {
        history.now.home
        for path, history in files.items()
        if history.now.entry and history.now.home != path and files[history.now.home].first.entry
    }
    changes = (
        _change(audit, path, history)
        for path, history in sorted(files.items())
        if (history.now.entry or path not in moved) and (only is None or path in only)
    )
    return tuple(change for change in changes if change.parts)


def _change(audit: SessionAudit, path: str, history: FileHistory) -> FileChange:
    now = history.now
    before = audit.attribution.files[now.home].first.entry
    source = now.home if now.home != path and before else None
    if now.entry is None:
        status = ChangeStatus.DELETED
    elif source:
        status = ChangeStatus.RENAMED
    else:
        before = history.first.entry
        status = ChangeStatus.MODIFIED if before else ChangeStatus.ADDED
    lines: _Lines = {}
    for mark, line, line_id in now.shown():
        if audit.is_listed(mark):
            review = audit.reviews.of(mark, line_id)
            _, found = lines.setdefault((mark, bool(review and review.accepted)), (review, []))
            found.extend([line] if line else [])
    parts = tuple(_parts(audit, lines, (path, source or path)))
    return FileChange(path, status, before, now.entry, parts, source, now.mode)


def _parts(audit: SessionAudit, lines: _Lines, paths: tuple[str, str]) -> Iterator[Part]:
    rules = audit.pins[-1][1].task.generated if audit.pins else ()
    # A rule by path alone also covers what was recorded before a person added it.
    is_generated = any(r.command is None and matches(r.paths, paths[0]) for r in rules)
    for (mark, _), (review, found) in sorted(lines.items(), key=lambda item: item[0][0].seq):
        shown = (
            mark._replace(origin=Origin.GENERATED)
            if is_generated and mark.origin in UNCLAIMED
            else mark
        )
        allowed = not (mark.own and shown.origin in WRITTEN) or any(
            all(in_scope(scope, path) for path in paths) for scope in audit.scopes_since(mark.seq)
        )
        yield Part(shown, ranges(found), review, allowed)
