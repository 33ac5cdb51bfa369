"""The night's findings as hunks, in the report's order: the unit that a person keeps or reverts."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from nightledger.audit.changes import FileChange, Part
from nightledger.audit.findings import Code, Finding, LineRange, Severity
from nightledger.facts.lines import diff, split
from nightledger.ledger.records import Entry
from nightledger.report.entries import ReportEntry, entries_of
from nightledger.review.debrief import Debrief
from nightledger.review.night import Night

UNCLAIMED_CODES = frozenset({Code.UNCLAIMED_CHANGE, Code.DECLARED_CHANGE})
DAMAGE_CODES = frozenset({Code.CHAIN_BROKEN, Code.CHAIN_TRUNCATED, Code.SIGNATURE_INVALID})
# No one's word makes these good, or else they ask for no decision.
_NOT_TO_ACCEPT = DAMAGE_CODES | {Code.UNTRUSTED_KEY, Code.NOT_COVERED, Code.DECISION_DUE}


@dataclass(frozen=True)
class ReviewHunk:
    """One stretch of lines with all the findings on it, the worst first.

    With no `lines` it is about a file as a whole, or about no file. `entry` is the first in the
    report that has it, and `change` is what the session of `debrief` did to the file.
    """

    findings: tuple[Finding, ...]
    lines: LineRange | None
    entry: ReportEntry
    debrief: Debrief | None
    change: FileChange | None

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def path(self) -> str | None:
        return self.first.path

    @property
    def is_open(self) -> bool:
        """Whether the verdict waits for it."""
        return self.first.severity is not Severity.INFO

    @property
    def can_accept(self) -> bool:
        first = self.first
        return first.code not in _NOT_TO_ACCEPT and (bool(first.path) or first.seq is not None)

    @property
    def can_revert(self) -> bool:
        """A rollback writes only to a worktree, and only what is stored."""
        first, change = self.first, self.change
        if not change or first.branch or (first.worktree and not os.path.isdir(first.worktree)):
            return False
        return first.code not in _NOT_TO_ACCEPT and not first.is_unstored

    @property
    def is_unclaimed(self) -> bool:
        """Then what an edit tool did to the same lines is no part of it."""
        return all(finding.code in UNCLAIMED_CODES for finding in self.findings)

    @property
    def records(self) -> list[int]:
        return sorted({s for f in self.findings for s in f.records or (f.seq,) if s is not None})

    @property
    def parts(self) -> list[Part]:
        """The agent's changes to its lines. A finding may also point at lines beside a change."""
        if not (self.change and self.lines):
            return []
        mine = (part for part in self.change.parts if part.mark.own and not part.accepted)
        return [part for part in mine if any(overlap(self.lines, it) for it in part.lines)]

    @cached_property
    def id(self) -> str:
        """It names the content that was shown, so that nothing is ever settled unseen."""
        first, after = self.first, self.change and self.change.after
        place = repr((first.session, _place(first, self.lines and (0, 0))))
        name = hashlib.sha256(place.encode()).hexdigest()[:12]
        start, end = self.lines or (0, 0)
        return f"{name}:{start}:{end}:{after.id if after and after.stored else ''}"


def hunks_of(night: Night, findings: Iterable[Finding] | None = None) -> list[ReviewHunk]:
    """Of the night's findings, unless others are given."""
    debriefs = {(it.worktree, it.session): it for it in night.sessions}
    changes = {(*key, c.branch, c.path): c for key, it in debriefs.items() for c in it.changes}
    found: dict[object, tuple[ReportEntry, LineRange | None, list[Finding]]] = {}
    for entry in night.entries if findings is None else entries_of(findings):
        spots = [(f, lines) for f in entry.findings for lines in f.lines or (None,)]
        for f, lines in sorted(spots, key=lambda spot: (spot[0].path or "", spot[1] or (0, 0))):
            found.setdefault((f.session, _place(f, lines)), (entry, lines, []))[2].append(f)
    return [
        ReviewHunk(
            (first, *others),
            lines,
            entry,
            debriefs.get((first.worktree, first.session)),
            changes.get((first.worktree, first.session, first.branch, first.path or "")),
        )
        for entry, lines, (first, *others) in found.values()
    ]


def find_hunk(
    hunks: Sequence[ReviewHunk], wanted: str, read: Callable[[str], bytes | None]
) -> ReviewHunk | None:
    """By its id. Changes elsewhere in the file may have moved it since."""
    name = wanted.partition(":")[0]
    alike = [hunk for hunk in hunks if hunk.id.startswith(f"{name}:")]
    if exact := next((hunk for hunk in alike if hunk.id == wanted), None):
        return exact
    if not (alike and alike[0].lines and alike[0].change):
        return None
    _, first, last, blob = [*wanted.split(":"), "", "", ""][:4]
    then, now = read(blob) if blob else None, content_of(alike[0].change.after, read)
    if then is None or now is None or not (first + last).isdecimal():
        return None
    start, end, shift = int(first), int(last), 0
    for span in diff(split(then), split(now)):
        if span.old_end < start:
            shift = span.new_end - span.old_end
        elif span.old_start < end:
            return None
    return next((hunk for hunk in alike if hunk.lines == (start + shift, end + shift)), None)


def of_its_cause(hunks: Sequence[ReviewHunk], hunk: ReviewHunk) -> list[ReviewHunk]:
    """Those of the hunks that the report lists in one entry with this one."""
    return [it for it in hunks if it.entry is hunk.entry]


def content_of(entry: Entry | None, read: Callable[[str], bytes | None]) -> bytes | None:
    """Empty where there is no file, and None where its content is not stored."""
    if entry is None:
        return b""
    return read(entry.id) if entry.stored else None


def overlap(one: LineRange, other: LineRange) -> bool:
    return one[0] <= other[1] and other[0] <= one[1]


def _place(f: Finding, lines: LineRange | None) -> object:
    """Findings in the same place are one hunk."""
    return (
        f.worktree,
        f.branch,
        f.path,
        lines or (f.seq, None if f.path else (f.key, *f.params.items())),
    )
