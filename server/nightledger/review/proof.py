"""Which of a session's changes its tests notice, found by taking them back. No I/O."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from nightledger.audit.changes import FileChange
from nightledger.audit.findings import LineRange
from nightledger.checks.places import TEST_FOLDER, language_of
from nightledger.facts.lines import DiffSpan, diff_lines, is_text, split
from nightledger.ledger.own_runs import ProvedChange
from nightledger.ledger.records import WRITTEN, Entry, EntryKind, Tree

_TEST_DATA = r"(?:^|/)(?:testdata|__snapshots__|__fixtures__|__mocks__)/"
# Taken back as a whole, so that their many hunks do not use up the runs.
_NOT_CODE = r"(?:\.(?:md|rst|lock|sum)|-lock\.\w+)$"
# Rust keeps tests in the file that they test, by custom in a module at its end.
_RUST_TESTS = rb"(?m)^\s*#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub\s+)?mod\s+\w+\s*\{"
_BROKEN_BUILD = (
    r"\b(?:Syntax|Indentation|Import|ModuleNotFound)Error\b|errors? during collection"
    r"|\[(?:build|setup) failed\]|could not compile|error TS\d+|Cannot find module"
    r"|ERR_MODULE_NOT_FOUND|COMPILATION ERROR|Failed to (?:load|resolve import)"
)


@dataclass(frozen=True, eq=False)
class Piece:
    """The least that is taken back: one hunk, or with no `span`, all of a file's change."""

    change: FileChange
    span: DiffSpan | None = None

    @property
    def lines(self) -> tuple[LineRange, ...]:
        """In the file as it is now. A removal is at the line below it."""
        if self.span is None:
            return tuple(sorted(lines for part in self.change.parts for lines in part.lines))
        first = self.span.new_start + 1
        return ((first, max(self.span.new_end, first)),)


def pieces_of(changes: Sequence[FileChange], read: Callable[[str], bytes]) -> Iterator[Piece]:
    """The agent's own changes to what is not a test."""
    for change in changes:
        ends = [entry for entry in (change.before, change.after) if entry]
        if not change.is_scoped or _is_test(change.path) or not all(it.stored for it in ends):
            continue
        if re.search(_NOT_CODE, change.path):
            yield Piece(change)
            continue
        texts = [read(entry.id) for entry in ends if entry.kind == EntryKind.FILE]
        if change.source or len(texts) < 2 or texts[0] == texts[1] or not all(map(is_text, texts)):
            yield Piece(change)
            continue
        if change.path.endswith(".rs"):
            texts = [re.split(_RUST_TESTS, text, maxsplit=1)[0] for text in texts]
        hunks = (Piece(change, span) for span in diff_lines(*map(split, texts)))
        yield from filter(_is_the_agents, hunks)


def without(
    pieces: Sequence[Piece], present: Tree, read: Callable[[str], bytes]
) -> tuple[Tree, dict[str, bytes]]:
    """The tree with the pieces taken back, and the texts of the files that lose only some hunks."""
    tree, texts = dict(present), {}
    for change, of_file in groupby(pieces, key=lambda piece: piece.change):
        spans = [piece.span for piece in of_file if piece.span]
        if spans and change.before and change.after:
            old, lines = split(read(change.before.id)), split(read(change.after.id))
            for span in reversed(spans):
                lines[span.new_start : span.new_end] = old[span.old_start : span.old_end]
            texts[change.path] = b"".join(lines)
            continue
        tree.pop(change.path, None)
        if change.before:
            path = change.source or change.path
            tree[path] = change.before
            while path := posixpath.dirname(path):
                tree.setdefault(path, Entry(EntryKind.FOLDER, mode="755"))
    return tree, texts


def by_file(changes: Sequence[ProvedChange]) -> list[ProvedChange]:
    """For people: the hunks of a file that had the same result are one entry."""
    lines: dict[ProvedChange, list[LineRange]] = {}
    for change in changes:
        lines.setdefault(change.model_copy(update={"lines": ()}), []).extend(change.lines)
    return [it.model_copy(update={"lines": tuple(ranges)}) for it, ranges in lines.items()]


def how_noticed(status: int | None, output: str) -> str | None:
    """None if the run passed."""
    if status is None:
        return "timeout"
    if status == 0:
        return None
    return "build" if re.search(_BROKEN_BUILD, output) else "tests"


def narrow_down(
    pieces: Sequence[Piece], notice: Callable[[Sequence[Piece]], str | None], budget: int
) -> dict[Piece, str | None]:
    """All at once, then by halves. What the budget of runs does not reach is left out."""
    found: dict[Piece, str | None] = {}
    waiting = [pieces]
    for _ in range(budget):
        if not waiting:
            break
        group = waiting.pop()
        how = notice(group)
        if how is None or len(group) == 1:
            found |= dict.fromkeys(group, how)
        else:
            waiting += reversed(_halves(group))
    return found


def _halves(group: Sequence[Piece]) -> tuple[Sequence[Piece], Sequence[Piece]]:
    """Between files while there are several, as the hunks of one tend to need each other."""
    edges = [at for at in range(1, len(group)) if group[at].change is not group[at - 1].change]
    middle = min(edges or [len(group) // 2], key=lambda at: abs(2 * at - len(group)))
    return group[:middle], group[middle:]


def _is_test(path: str) -> bool:
    if re.search(TEST_FOLDER, path) or re.search(_TEST_DATA, path):
        return True
    return language_of(path) not in (None, "rust")


def _is_the_agents(piece: Piece) -> bool:
    [(first, last)] = piece.lines
    return any(
        start <= last and first - 1 <= end
        for part in piece.change.parts
        if part.mark.own and part.mark.origin in WRITTEN
        for start, end in part.lines
    )
