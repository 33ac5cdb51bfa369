"""Plan a rollback: reverse chosen changes onto the files as they are now."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Protocol

from nightledger.audit.findings import LineRange
from nightledger.facts.lines import diff, is_text, split
from nightledger.facts.merge import line_by_line, merge
from nightledger.ledger.records import Cause, Change, Entry, EntryKind, Record, Restore


class StoredTexts(Protocol):
    def get(self, blob: str) -> bytes: ...
    def put(self, data: bytes) -> str: ...


class Choice(Enum):
    KEEP = auto()
    REVERSE = auto()
    # Reverse what is left of it. Later work that overlaps it wins, and is no conflict.
    REVERSE_REST = auto()
    # It may as well be another session's, so reversing it is a conflict.
    DISPUTED = auto()


Chooser = Callable[[int, Change, Cause], Choice]


@dataclass(frozen=True)
class Conflict:
    """`reason` names a message. `lines` are in the file as it is now."""

    path: str
    reason: str
    lines: tuple[LineRange, ...] = ()


@dataclass(frozen=True)
class Plan:
    """Where there is a conflict, `restores` has what forcing it would write."""

    restores: tuple[Restore, ...]
    conflicts: tuple[Conflict, ...]
    uncovered: tuple[str, ...]


@dataclass
class _ReversalStep:
    """A change, or a run of changes to one path. In a move, `origin` was at `source`."""

    path: str
    before: Entry | None
    after: Entry | None
    choice: Choice
    source: str | None = None
    origin: Entry | None = None


def plan_rollback(
    records: Sequence[Record], choose: Chooser, texts: StoredTexts, *, keep_moves: bool = False
) -> Plan:
    """With `keep_moves`, a moved file gets its text back where it is now."""
    steps: list[_ReversalStep] = []
    latest: dict[str, _ReversalStep] = {}
    present: dict[str, Entry | None] = {}
    unseen = _hidden_in_vain(records)
    for record in records:
        present |= {change.path: change.after for change in record.facts.changes}
        for step in _steps(record, choose, texts, keep_moves):
            if (record.seq, step.path) in unseen:
                continue
            last = latest.get(step.path)
            if last and _continues(last, step):
                last.after = step.after
            else:
                steps.append(step)
                latest[step.path] = step
                latest.pop(step.source or "", None)
    return _Walk(present, texts).back_over(steps)


def _hidden_in_vain(records: Iterable[Record]) -> set[tuple[int, str]]:
    """The changes by which a path went out of sight, and came back just as it was."""
    hidden: dict[str, tuple[int, Entry | None]] = {}
    found = set()
    for record in records:
        for change in record.facts.changes:
            seq, was = hidden.pop(change.path, (0, None))
            if was and was == change.after:
                found |= {(seq, change.path), (record.seq, change.path)}
            elif change.after and change.after.kind == EntryKind.IGNORED:
                hidden[change.path] = (record.seq, change.before)
    return found


def _continues(last: _ReversalStep, step: _ReversalStep) -> bool:
    # While a file was ignored, anyone may have worked on it.
    was_hidden = step.before is not None and step.before.kind == EntryKind.IGNORED
    is_a_move = bool(last.source or step.source)
    return (
        last.choice is step.choice and last.after == step.before and not (is_a_move or was_hidden)
    )


def plan_undo(restores: Iterable[Restore], later: Iterable[Record], texts: StoredTexts) -> Plan:
    """Reverse a rollback, of which any part may have been written."""
    steps = [_ReversalStep(r.path, r.before, r.after, Choice.REVERSE) for r in restores]
    present = {step.path: step.before for step in steps}
    present |= {change.path: change.after for record in later for change in record.facts.changes}
    return _Walk(present, texts).back_over(steps)


def _steps(
    record: Record, choose: Chooser, texts: StoredTexts, keep_moves: bool
) -> Iterable[_ReversalStep]:
    changes = record.facts.changes
    earlier = {change.path: change.before for change in reversed(changes)}
    deleted = {change.path for change in changes if change.after is None}
    moved = {change.source for change in changes if change.source in deleted}
    for change in changes:
        if change.path in moved and change.after is None:
            continue
        start = earlier.get(change.source) if change.source else change.before
        source = change.source if change.source in moved else None
        choice = Choice.KEEP if source and keep_moves else choose(record.seq, change, change.cause)
        yield _ReversalStep(change.path, change.before, change.after, choice, source, start)
        if choice is Choice.KEEP and change.after:
            choices = [choose(record.seq, change, h.cause or change.cause) for h in change.hunks]
            if chosen := set(choices) - {Choice.KEEP}:
                kept = _without_hunks(change, start, choices, texts)
                choice = min(chosen, key=lambda choice: choice.value)
                yield _ReversalStep(change.path, kept, change.after, choice)


def _without_hunks(
    change: Change, start: Entry | None, choices: list[Choice], texts: StoredTexts
) -> Entry:
    assert change.after
    old = split(texts.get(start.id)) if start and change.lines else []
    lines = split(texts.get(change.after.id))
    shift = 0
    for hunk, choice in zip(change.hunks, choices, strict=True):
        if choice is Choice.KEEP:
            shift += hunk.added - hunk.removed
        else:
            at = hunk.at + shift
            lines[at : at + hunk.added] = old[hunk.at : hunk.at + hunk.removed]
    return replace(change.after, id=texts.put(b"".join(lines)))


@dataclass
class _Walk:
    present: dict[str, Entry | None]
    texts: StoredTexts
    planned: dict[str, Entry | None] = field(default_factory=dict)
    conflicts: dict[str, Conflict] = field(default_factory=dict)
    uncovered: set[str] = field(default_factory=set)
    # Where a file is now that was moved by a step that stays.
    moved_to: dict[str, str] = field(default_factory=dict)

    def back_over(self, steps: list[_ReversalStep]) -> Plan:
        for step in reversed(steps):
            path = self.moved_to.get(step.path, step.path)
            stays_moved = step.choice is Choice.KEEP or path != step.path
            if step.choice is not Choice.KEEP:
                self._take_back(step, path)
            # Before this step, the file that has since been moved was elsewhere, or nowhere.
            if step.source or step.before is None:
                self.moved_to.pop(step.path, None)
            if step.source:
                self.moved_to[step.source] = path if stays_moved else step.source
        restores = {
            path: Restore(path=path, before=self.present.get(path), after=entry)
            for path, entry in sorted(self.planned.items())
            if entry != self.present.get(path)
        }
        # Where nothing would be written, as after a rollback by force, nothing can be lost.
        conflicts = (self.conflicts[path] for path in restores if path in self.conflicts)
        return Plan(tuple(restores.values()), tuple(conflicts), tuple(sorted(self.uncovered)))

    def _now(self, path: str) -> Entry | None:
        return self.planned[path] if path in self.planned else self.present.get(path)

    def _take_back(self, step: _ReversalStep, path: str) -> None:
        if not all(map(_is_restorable, (step.before, step.after, step.origin, self._now(path)))):
            self.uncovered |= {path} if step.before != step.after else set()
            return
        if step.choice is Choice.DISPUTED and step.before != step.after:
            self.conflicts.setdefault(path, Conflict(path, "shared"))
        if step.source:
            self._move_back(step, path, step.source)
        else:
            self._reverse(path, step.after, step.before, step.choice)

    def _move_back(self, step: _ReversalStep, path: str, source: str) -> None:
        """Later work on the moved file goes back with it, unless someone has moved it on."""
        now = self._now(path)
        if now is None or now.is_folder:
            return
        self._reverse(path, step.after, step.origin, step.choice)
        if path == step.path:
            content, self.planned[path] = self._now(path), None
            self._reverse(source, None, content, Choice.REVERSE)
        self._reverse(step.path, None, step.before, step.choice)

    def _reverse(
        self, path: str, after: Entry | None, before: Entry | None, choice: Choice
    ) -> None:
        now = self._now(path)
        if before == after or now == before:
            return
        if now == after or (now and after and before is None and now.id == after.id):
            self.planned[path] = before
        elif now is None:
            # A deletion since then stands. But a file and a folder trade places in two steps, so
            # here a rollback may have stopped between them.
            if before and after and before.is_folder != after.is_folder:
                self.planned[path] = before
        elif now.is_folder and (before is None or before.is_folder):
            return  # Someone has made the folder their own.
        elif after and before and now.kind == after.kind == before.kind == EntryKind.FILE:
            self.planned[path] = self._merged(path, now, after, before, choice)
        elif choice is not Choice.REVERSE_REST:
            reason = "recreated" if after is None else "changed"
            self.conflicts[path] = Conflict(path, reason, self._changed_lines(path, after))
            self.planned[path] = before

    def _changed_lines(self, path: str, since: Entry | None) -> tuple[LineRange, ...]:
        present = self.present.get(path)
        if not (since and present and since.kind == present.kind == EntryKind.FILE):
            return ()
        old, new = self.texts.get(since.id), self.texts.get(present.id)
        spans = diff(split(old), split(new)) if is_text(old) and is_text(new) else []
        last = max(len(split(new)), 1)
        firsts = ((min(span.new_start + 1, last), span.new_end) for span in spans)
        return tuple((first, max(first, end)) for first, end in firsts)

    def _merged(self, path: str, now: Entry, after: Entry, before: Entry, choice: Choice) -> Entry:
        mode = before.mode if now.mode == after.mode else now.mode
        if after.id == before.id or now.id == before.id:
            return replace(now, mode=mode)
        if now.id == after.id:
            return replace(before, mode=mode)
        sides = [self.texts.get(entry.id) for entry in (after, now, before)]
        yielding = choice is Choice.REVERSE_REST
        if not all(map(is_text, sides)):
            if not yielding:
                self.conflicts[path] = Conflict(path, "changed")
            return now if yielding else replace(before, mode=mode)
        merged = merge(*map(split, sides), yielding=yielding)
        if merged.conflicts and path not in self.conflicts:
            self.conflicts[path] = Conflict(
                path, "overlap", self._as_now(path, now, merged.conflicts)
            )
        return Entry(EntryKind.FILE, self.texts.put(b"".join(merged.lines)), mode)

    def _as_now(self, path: str, planned: Entry, lines: list[LineRange]) -> tuple[LineRange, ...]:
        """Lines of the partly reversed file, as they are numbered in the file on disk."""
        present = self.present.get(path)
        if present is None or present.kind != EntryKind.FILE:
            return tuple(lines)
        spans = diff(split(self.texts.get(planned.id)), split(self.texts.get(present.id)))

        def shifted(line: int) -> int:
            return line + next(
                (s.new_end - s.old_end for s in reversed(spans) if s.old_end < line), 0
            )

        return tuple((shifted(first), max(shifted(first), shifted(last))) for first, last in lines)


def _is_restorable(entry: Entry | None) -> bool:
    return entry is None or entry.restorable


def within_lines(plan: Plan, wanted: Mapping[str, Sequence[LineRange]], texts: StoredTexts) -> Plan:
    """In these files, keep to the changes that touch some lines of the file as it is now."""
    narrowed = (
        _narrowed(r, wanted[r.path], texts) if r.path in wanted else r for r in plan.restores
    )
    restores = tuple(restore for restore in narrowed if restore.before != restore.after)
    written = {restore.path for restore in restores}
    conflicts = (
        c
        for c in plan.conflicts
        if c.path not in wanted
        or (
            c.path in written and (not c.lines or any(_meets(it, wanted[c.path]) for it in c.lines))
        )
    )
    return Plan(restores, tuple(conflicts), plan.uncovered)


def _meets(lines: LineRange, others: Iterable[LineRange]) -> bool:
    return any(lines[0] <= last and first <= lines[1] for first, last in others)


def _narrowed(restore: Restore, ranges: Sequence[LineRange], texts: StoredTexts) -> Restore:
    before, after = restore.before, restore.after
    if not before or any(entry and entry.kind != EntryKind.FILE for entry in (before, after)):
        return restore
    old, new = texts.get(before.id), texts.get(after.id) if after else b""
    if not (is_text(old) and is_text(new)) or old == new:
        return restore
    now, wanted = split(old), split(new)
    count = len(now)
    for a, a_end, b, b_end in reversed(line_by_line(now, wanted)):
        # Lines that come back belong to the line below them, or to the last one.
        top = a + 1 if a < a_end else max(min(a + 1, count), 1)
        if b == b_end:
            now[a:a_end] = [
                now[at] for at in range(a, a_end) if not _meets((at + 1, at + 1), ranges)
            ]
        elif _meets((top, max(a_end, top)), ranges):
            now[a:a_end] = wanted[b:b_end]
    kept = replace(before, id=texts.put(b"".join(now))) if now or after else None
    return Restore(path=restore.path, before=before, after=kept)
