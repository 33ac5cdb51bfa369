"""The changed files by origin, with as many diffs as a page can hold."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from nightledger.audit.changes import FileChange
from nightledger.audit.findings import LineRange, Severity
from nightledger.audit.line_history import origin_rank
from nightledger.ledger.records import UNCLAIMED
from nightledger.policy.redaction import redact
from nightledger.report.catalogue import Catalogue
from nightledger.report.diffs import unified
from nightledger.review.debrief import Debrief

ContentReader = Callable[[str], bytes | None]

_MAX_FILES_PER_ORIGIN = 200
_MAX_DIFFS_PER_ORIGIN = 50
_MAX_OPEN_PER_ORIGIN = 5
_MAX_ROWS_PER_FILE = 400
_MAX_ROWS_PER_PAGE = 12_000
_MAX_LINE_CHARS = 500
_MAX_BLOB_BYTES = 2**20
_HUNK = re.compile(r"@@ -(\d+),\d+ \+(\d+),\d+ @@")


class DiffRow(NamedTuple):
    """A line of a diff, with its numbers. It is `flagged` if a finding lies on it."""

    kind: Literal["note", "same", "added", "removed"]
    text: str
    old: int | None = None
    new: int | None = None
    flagged: bool = False


@dataclass(frozen=True)
class PageFile:
    """`rows` is empty where the diff is left out."""

    change: FileChange
    anchor: str
    rows: list[DiffRow]
    added: int
    removed: int
    is_open: bool

    @property
    def accepted(self) -> bool:
        return all(part.accepted for part in self.change.parts)


@dataclass(frozen=True)
class Group:
    origin: str
    count: int
    files: list[PageFile]

    @property
    def unclaimed(self) -> bool:
        return self.origin in UNCLAIMED


class _NoDiffError(Exception):
    """Its argument is the key of the message that says why."""


class Differ:
    """Makes diffs until the page is full."""

    def __init__(self, read: ContentReader, words: Catalogue) -> None:
        self._read, self._words = read, words
        self._room = _MAX_ROWS_PER_PAGE

    def rows(
        self, change: FileChange, flagged: Sequence[LineRange]
    ) -> tuple[list[DiffRow], int, int]:
        """With the numbers of added and removed lines, which count those that are cut off too."""
        if self._room <= 0:
            return [], 0, 0
        try:
            lines = unified(change.path, change.before, change.after, self._blob, change.source)
        except _NoDiffError as error:
            return [DiffRow("note", self._words.text(str(error)))], 0, 0
        rows = list(_numbered(lines))
        shown = [_for_reading(row, flagged) for row in rows[:_MAX_ROWS_PER_FILE]]
        if cut := len(rows) - len(shown):
            shown.append(DiffRow("note", self._words.text("page.diff.cut", count=cut)))
        self._room -= len(shown)
        kinds = [row.kind for row in rows]
        return shown, kinds.count("added"), kinds.count("removed")

    def _blob(self, blob: str) -> bytes:
        data = self._read(blob)
        if data is None:
            raise _NoDiffError("page.diff.missing")
        if len(data) > _MAX_BLOB_BYTES:
            raise _NoDiffError("page.diff.large")
        return data


def file_groups(debrief: Debrief, differ: Differ) -> list[Group]:
    """The least trusted origin first, and within each the files that have findings."""
    flagged: dict[str, list[LineRange]] = {}
    for finding in debrief.findings:
        if finding.path and finding.severity is not Severity.INFO:
            flagged.setdefault(finding.path, []).extend(finding.lines)

    def file(change: FileChange, rank: int) -> PageFile:
        lines = flagged.get(change.path, ())
        diff = differ.rows(change, lines) if rank < _MAX_DIFFS_PER_ORIGIN else ([], 0, 0)
        is_open = change.path in flagged and rank < _MAX_OPEN_PER_ORIGIN
        # The same on each newer page, so that an editor can keep open what was open.
        name = ascii((debrief.session, change.branch, change.path)).encode()
        return PageFile(change, f"f{hashlib.sha256(name).hexdigest()[:12]}", *diff, is_open)

    groups = []
    ordered = sorted(debrief.changes, key=lambda c: (origin_rank(c.origin), c.origin))
    for origin, run in groupby(ordered, key=lambda change: change.origin):
        changes = sorted(run, key=lambda change: change.path not in flagged)
        files = [file(change, rank) for rank, change in enumerate(changes[:_MAX_FILES_PER_ORIGIN])]
        groups.append(Group(origin, len(changes), files))
    return groups


def _numbered(lines: Iterable[str]) -> Iterator[DiffRow]:
    old = new = 0
    in_hunks = False
    for line in lines:
        if hunk := _HUNK.match(line):
            old, new, in_hunks = int(hunk[1]), int(hunk[2]), True
            yield DiffRow("note", line)
        elif not in_hunks or line.startswith("\\"):
            # The page has the file's name already.
            if not line.startswith(("diff ", "--- ", "+++ ", "new file ", "deleted file ")):
                yield DiffRow("note", line)
        elif line.startswith("+"):
            yield DiffRow("added", line[1:], new=new)
            new += 1
        elif line.startswith("-"):
            yield DiffRow("removed", line[1:], old=old)
            old += 1
        else:
            yield DiffRow("same", line[1:], old, new)
            old, new = old + 1, new + 1


def _for_reading(row: DiffRow, flagged: Sequence[LineRange]) -> DiffRow:
    # A page gets passed around, which the store does not.
    text = redact(row.text[: 2 * _MAX_LINE_CHARS])
    return row._replace(
        text=text if len(text) <= _MAX_LINE_CHARS else text[:_MAX_LINE_CHARS] + "…",
        flagged=row.kind == "added" and any(a <= (row.new or 0) <= b for a, b in flagged),
    )
