"""The texts of the files that a session changed, and who wrote the lines of a finding."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from weakref import WeakKeyDictionary, WeakValueDictionary

from nightledger.audit.changes import FileChange, Part
from nightledger.audit.findings import Finding, LineRange
from nightledger.checks.changed_file import ChangedFile, as_text
from nightledger.errors import NightledgerError
from nightledger.facts.lines import DiffSpan, diff
from nightledger.ledger.records import WRITTEN_OR_GENERATED, EntryKind, Tree
from nightledger.review.file_findings import file_finding
from nightledger.review.increments import once_per_change
from nightledger.review.view import SessionView
from nightledger.store.store import Store
from nightledger.store.trees import advance, present_tree

# Gives a file's present text by its path, or None if there is no such file.
ReadText = Callable[[str], str | None]

_TREES: WeakKeyDictionary[Store, tuple[int, int, Tree]] = WeakKeyDictionary()
# While any change has these texts they are not read or parsed again, and no longer are they kept.
_FILES: WeakValueDictionary[object, ChangedFile] = WeakValueDictionary()


@lru_cache(maxsize=1)
def changed_files(session: SessionView) -> tuple[ChangedFile, ...]:
    """Those whose contents are still stored."""
    return tuple(filter(None, [_texts(change, session.read) for change in session.changes]))


def texts_of(session: SessionView, change: FileChange) -> ChangedFile | None:
    return _texts(change, session.read)


@once_per_change
def _texts(change: FileChange, read: Callable[[str], bytes | None]) -> ChangedFile | None:
    path, before, after = change.path, change.before, change.after
    if any(entry and entry.kind != EntryKind.FILE for entry in (before, after)):
        return None
    key = (read, path, change.source, before and before.id, after and after.id)
    if known := _FILES.get(key):
        return known
    old, new = (as_text(read(entry.id)) if entry else None for entry in (before, after))
    if (before and old is None) or (after and new is None):
        return None
    return _FILES.setdefault(key, ChangedFile(path, old, new, change.source or path))


def tree_now(store: Store) -> Tree:
    """Only new records are read when the editor asks again. It is empty if its snapshot is gone."""
    rewrites, last_seq, tree = _TREES.get(store, (None, 0, {}))
    if rewrites != store.rewrites or last_seq < store.start_of_file_with(store.last_seq):
        with contextlib.suppress(NightledgerError):
            tree = present_tree(store)
    elif last_seq < store.last_seq:
        for record in store.records(last_seq + 1):
            advance(tree, record.facts.changes)
    _TREES[store] = store.rewrites, store.last_seq, tree
    return tree


def present_paths(session: SessionView) -> set[str]:
    return {*session.tree(), *session.audit.attribution.files}


def present_text(session: SessionView, path: str) -> str | None:
    """Any file of the project, changed or not, as the record last saw it."""
    history = session.audit.attribution.files.get(path)
    entry = history.now.entry if history else session.tree().get(path)
    return as_text(session.read(entry.id)) if entry and entry.kind == EntryKind.FILE else None


def the_agents(session: SessionView, findings: Iterable[Finding]) -> Iterator[Finding]:
    """Those of some findings that are the agent's doing and not accepted, each with its call."""
    return filter(None, (as_the_agents(session, finding) for finding in findings))


def as_the_agents(session: SessionView, finding: Finding) -> Finding | None:
    change = next((it for it in session.changes if finding.path in (it.path, it.source)), None)
    if change is None:
        return None
    lines = finding.lines if finding.path == change.path else ()
    # What was removed has no lines of its own, so any change beside it or in the file may be it.
    near = _parts_at(change, lines, 0) or _parts_at(change, lines, 1) or change.parts
    parts = [
        p for p in near if p.mark.own and p.mark.origin in WRITTEN_OR_GENERATED and not p.accepted
    ]
    if not parts:
        return None
    made = file_finding(session.audit, finding.code, finding.key, {}, change.path, parts)
    return replace(made, params=finding.params, lines=lines, level=finding.level)


def _parts_at(change: FileChange, lines: tuple[LineRange, ...], margin: int) -> list[Part]:
    spans = [(first - margin, last + margin) for first, last in lines]
    return [
        part
        for part in change.parts
        if any(a <= last and first <= b for a, b in part.lines for first, last in spans)
    ]


def where_now(old: str, new: str, line: int) -> LineRange:
    """The lines that an earlier line has become, or the line after the gap that it left."""
    before, after, spans = _compared(old, new)
    shift = 0
    for a, a_end, b, b_end in spans:
        if a < line <= a_end:
            kept = (at for at in range(b, b_end) if before[line - 1] in after[at])
            if (at := next(kept, None)) is not None and before[line - 1]:
                return at + 1, at + 1
            last = max(1, len(after) - (not after[-1]))
            return min(b + 1, last), min(max(b + 1, b_end), last)
        if a_end < line:
            shift = b_end - a_end
    return line + shift, line + shift


@lru_cache(maxsize=16)
def _compared(old: str, new: str) -> tuple[list[bytes], list[bytes], list[DiffSpan]]:
    """Indentation aside, as a handler that goes around some code shifts it."""
    before, after = ([it.strip() for it in text.encode().split(b"\n")] for text in (old, new))
    return before, after, diff(before, after)
