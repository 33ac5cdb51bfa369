"""Give each difference in the worktree its cause, line by line."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from nightledger.facts import edits, syntax
from nightledger.facts.comments import with_new_comments
from nightledger.facts.hunks import hunks_for, split_strays
from nightledger.facts.incoming import Incoming
from nightledger.facts.lines import DiffSpan, diff_lines, is_text, split
from nightledger.facts.reformats import ReformatJudge
from nightledger.facts.window import OpenCall, Window, as_origin, cause_of
from nightledger.ledger.records import (
    MAX_TEXT_LINES,
    AssumedReformat,
    Cause,
    Change,
    Entry,
    EntryKind,
    Origin,
    Tree,
)

_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


class Blobs(Protocol):
    def find(self, blob: str) -> bytes | None: ...
    def put(self, data: bytes) -> str: ...


@dataclass(frozen=True)
class _ChangeStep:
    """`start` is the entry that the content started from: the source's, in a move."""

    path: str
    before: Entry | None
    after: Entry | None
    start: Entry | None
    source: str | None = None


@dataclass(frozen=True)
class Attributor:
    window: Window
    blobs: Blobs
    incoming: Callable[[str], Incoming | None]
    secret: bytes
    judge: ReformatJudge = field(default_factory=ReformatJudge)

    def changes(
        self, tree: Tree, found: Mapping[str, Entry | None], revealed: Mapping[str, bool]
    ) -> list[Change]:
        sources = self._sources(tree, {p: e for p, e in found.items() if p not in revealed})
        aside = self._moved_aside(tree, found, sources)
        sources |= {target: path for path, target in aside.items()}
        changes: list[Change] = []
        # In the order of the moves, so that a rollback can take them back one by one.
        for path in (*sorted(found.keys() - aside.keys()), *reversed(aside)):
            before, after = tree.get(path), found[path]
            if path in aside:
                changes += self._explain(_ChangeStep(path, before, None, before))
                before = None
            if path in revealed:
                before = before or Entry(EntryKind.IGNORED)
            source = sources.get(path)
            step = _ChangeStep(path, before, after, tree[source] if source else before, source)
            if revealed.get(path) is False:
                cause = self.window.suspects(path)
                changes.append(
                    Change(path=path, before=before, after=after, cause=cause, reveals=True)
                )
            else:
                changes += self._explain(step)
        return changes

    def _sources(self, tree: Tree, found: Mapping[str, Entry | None]) -> dict[str, str]:
        """For each file that was moved, where from: as a call named it, or by equal content."""
        gone = [p for p, e in found.items() if _is_tracked(tree.get(p)) and _is_absent(e)]
        sources: dict[str, str] = {}
        by_content: dict[str, list[str]] = defaultdict(list)
        named = {path: self._destinations(path) for path in gone}
        arrived = {path for path in gone if tree[path] in map(found.get, named[path])}
        for path in sorted(gone, key=lambda path: (path not in arrived, path)):
            free = [t for t in named[path] if _is_tracked(found.get(t)) and t not in sources]
            target = min(free, key=lambda t: found[t] != tree[path], default=None)
            if target:
                sources[target] = path
            elif tree[path].id != _EMPTY_BLOB:
                by_content[tree[path].id].append(path)
        for path, entry in sorted(found.items()) if by_content else ():
            alike = by_content.get(entry.id) if entry and _is_absent(tree.get(path)) else None
            if alike and path not in sources:
                name = posixpath.basename(path)
                sources[path] = next((p for p in alike if posixpath.basename(p) == name), alike[0])
                alike.remove(sources[path])
        worked_on = self.window.edited.values()
        for path in sorted({*gone} - {*sources.values()}):
            if any(path in paths for paths in worked_on) and self.incoming(path):
                added = {p: e for p, e in found.items() if _is_absent(tree.get(p))}
                if target := self._renamed_by_git(tree[path], added, sources):
                    sources[target] = path
        return sources

    def _moved_aside(
        self, tree: Tree, found: Mapping[str, Entry | None], sources: Mapping[str, str]
    ) -> dict[str, str]:
        """Where each file went that made room, as in `mv a b && mv c a`. Latest first."""
        aside: dict[str, str] = {}
        taken, pending = {*sources}, sorted(sources)
        while pending:
            path = pending.pop()
            for target in self._destinations(path) if _is_tracked(tree.get(path)) else ():
                if found.get(target) == tree[path] and target not in taken:
                    aside[path] = target
                    taken.add(target)
                    pending.append(target)
                    break
        return aside

    def _destinations(self, path: str) -> list[str]:
        return [target for call in self.window.calls for target in call.intent.destinations(path)]

    def _renamed_by_git(
        self, entry: Entry, added: Mapping[str, Entry | None], taken: Container[str]
    ) -> str | None:
        """Git carries work over to a file that others renamed, if half of it is still alike."""
        old = {*split(self._content(entry) or b"")}
        likeness = {}
        for path in sorted(added):
            if path not in taken and (new := {*split(self._content(added[path]) or b"")}):
                likeness[path] = len(old & new) / max(len(old), len(new))
        alike = (path for path, share in likeness.items() if share >= 0.5 and self.incoming(path))
        return max(alike, key=likeness.__getitem__, default=None)

    def _explain(self, step: _ChangeStep) -> Iterator[Change]:
        """First the edits that tools claimed, each as a change of its own. Then what is left."""
        if step.path not in self.window.known and step.after and step.after.kind == EntryKind.FILE:
            edited = False
            for call, claim in self._claims(step.path):
                result = self._edited(step, call, claim)
                if result is None:
                    continue
                yield self._change(replace(step, after=result), cause_of(Origin.EDIT, [call]))
                step, edited = _ChangeStep(step.path, result, step.after, result), True
                if step.before == step.after:
                    return
            if commented := self._commented(step):
                yield commented
                if commented.after == step.after:
                    return
                step = _ChangeStep(step.path, commented.after, step.after, commented.after)
            yield self._unclaimed(step, edited)
        else:
            yield self._unclaimed(step, edited=False)

    def _commented(self, step: _ChangeStep) -> Change | None:
        """A person's comment at the end of a line leaves that line the work of whoever wrote it."""
        start, cause = step.start, self.window.suspects(step.path)
        if cause.sessions or step.source or not (start and start.kind == EntryKind.FILE):
            return None
        old, new = self._content(start), self._content(step.after)
        if not (old and new) or (text := with_new_comments(old, new)) == old:
            return None
        after = replace(start, id=self.blobs.put(text))
        return self._change(replace(step, after=after), cause, rewords=True)

    def _claims(self, path: str) -> list[tuple[OpenCall, edits.EditClaim]]:
        calls = sorted(self.window.calls, key=lambda call: not call.closing)
        return [
            (call, claim) for call in calls for claim in call.intent.edits if claim.path == path
        ]

    def _edited(self, step: _ChangeStep, call: OpenCall, claim: edits.EditClaim) -> Entry | None:
        """The file as the edit alone left it, or None if the edit is not in it."""
        assert step.after
        old, new = self._content(step.start), self._content(step.after)
        keeps_mode = (
            step.start and step.start.stored and step.start.executable != step.after.executable
        )
        after = (
            replace(step.after, mode=step.start.mode) if step.start and keeps_mode else step.after
        )
        if old is None or new is None or claim.is_blanket:
            return after if call.closing else None
        wanted = edits.expected(claim, old)
        if wanted is None or (step.start and step.start.id == step.after.id):
            return None
        if edits.fulfils(old, wanted, new):
            return after
        if not (
            call.closing
            or edits.is_part_of(old, wanted, new)
            or syntax.only_reformats(step.path, wanted, new)
        ):
            return None
        if new.count(b"\r\n") * 2 > new.count(b"\n"):
            wanted = wanted.replace(b"\n", b"\r\n")
        return None if wanted == old and step.start else replace(after, id=self.blobs.put(wanted))

    def _unclaimed(self, step: _ChangeStep, edited: bool) -> Change:
        window, path = self.window, step.path
        cause, suspects = self._whole_cause(step), window.suspects(path)
        old, new = self._content(step.start), self._content(step.after)
        if path in window.known or old is None or new is None or old == new:
            return self._change(step, cause)
        if cause.origin == Origin.VCS and (incoming := self.incoming(path)):
            if step.source and (left := self.incoming(step.source)):
                incoming = Incoming(incoming.added + left.added, incoming.removed + left.removed)
            strays = incoming.strays(split(old), split(new))
            if any(strays) and not (_is_tracked(step.after) and is_text(old) and is_text(new)):
                # Git may have removed the file, but not with work in it that no commit has.
                return self._change(step, window.writer(path))
            return self._change(step, cause, rest=window.writer(path), strays=strays)
        if not (_is_tracked(step.start) and _is_tracked(step.after)):
            return self._change(step, cause)
        edited |= any(window.was_edited(p, suspects) for p in (path, step.source or path))
        text_cause, rewords = window.writer(path), False
        fixer = window.claimed_by(Origin.GENERATED, lambda i: i.fixes) if edited else None
        reformatter = as_origin(Origin.GENERATED, suspects) if edited else text_cause
        if fixer != reformatter and self._reformats(
            step, old, new, reformatter, fixer or text_cause
        ):
            text_cause, rewords = reformatter, True
        elif fixer:
            text_cause, rewords = fixer, True
        if not (is_text(old) and is_text(new)):
            return self._change(step, text_cause)
        if step.source or _mode_changed(step):
            return self._change(step, cause, rest=text_cause, rewords=rewords)
        return self._change(step, text_cause, rewords=rewords)

    def _reformats(
        self, step: _ChangeStep, old: bytes, new: bytes, assumed: Cause, otherwise: Cause
    ) -> bool:
        if not (step.start and step.after and syntax.has_same_substance(old, new)):
            return False
        assumption = AssumedReformat(
            path=step.path,
            before=step.start.id,
            after=step.after.id,
            assumed=assumed,
            otherwise=otherwise,
        )
        return self.judge.holds(old, new, assumption)

    def _whole_cause(self, step: _ChangeStep) -> Cause:
        """The cause of all but the text: that the file came, went, moved or changed its mode."""
        window, path, source = self.window, step.path, step.source
        claim = None
        if _is_absent(step.after):
            claim = window.claimed_by(Origin.EDIT, lambda intent: intent.claims_deletion(path))
        elif source and not _mode_changed(step):
            claim = window.claimed_by(Origin.EDIT, lambda intent: intent.claims_move(source, path))
        elif step.after and step.after.stored and step.after.executable and _mode_changed(step):
            claim = None if source else window.made_executable(path)
        elif step.after and not step.after.stored:
            claims = (call for call, _ in self._claims(path) if call.closing)
            claim = next((cause_of(Origin.EDIT, [call]) for call in claims), None)
        if cause := window.known.get(path) or claim:
            return cause
        suspects = window.suspects(path)
        if suspects.sessions and self.incoming(path):
            return as_origin(Origin.VCS, suspects)
        return window.writer(path)

    def _change(
        self,
        step: _ChangeStep,
        cause: Cause,
        *,
        rest: Cause | None = None,
        strays: tuple[set[bytes], set[bytes]] | None = None,
        rewords: bool = False,
    ) -> Change:
        """The text gets the cause `rest`, if given: all of it, or only the `strays`."""
        if not (step.after and step.after.kind == EntryKind.FILE):
            return _plain(step, cause)
        old_data, new_data = self._content(step.start), self._content(step.after)
        if new_data is None or not is_text(new_data):
            return _plain(step, cause)
        was_text = (
            old_data and is_text(old_data) and step.start and step.start.kind == EntryKind.FILE
        )
        old, new = split(old_data) if old_data and was_text else [], split(new_data)
        if max(len(old), len(new)) > MAX_TEXT_LINES:
            return _plain(step, cause)
        spans = diff_lines(old, new)
        if rewords:
            spans = [part for span in spans for part in syntax.aligned(old, new, span)]
        caused: list[tuple[DiffSpan, Cause | None]] = [(span, rest) for span in spans]
        if strays is not None:
            parts = (part for span in spans for part in split_strays(old, new, span, strays))
            caused = [(span, rest if stray else None) for span, stray in parts]
        return Change(
            path=step.path,
            before=step.before,
            after=step.after,
            cause=cause,
            source=step.source,
            lines=len(old),
            hunks=hunks_for(old, new, caused, self.secret),
            rewords=rewords,
        )

    def _content(self, entry: Entry | None) -> bytes | None:
        """Empty where there is no file, and None where its content is not known."""
        if entry is None or entry.kind == EntryKind.FOLDER:
            return b""
        return self.blobs.find(entry.id) if entry.stored else None


def _plain(step: _ChangeStep, cause: Cause) -> Change:
    return Change(
        path=step.path, before=step.before, after=step.after, cause=cause, source=step.source
    )


def _is_tracked(entry: Entry | None) -> bool:
    return entry is not None and entry.tracked


def _is_absent(entry: Entry | None) -> bool:
    return entry is None or entry.kind == EntryKind.FOLDER


def _mode_changed(step: _ChangeStep) -> bool:
    return bool(step.start and step.after and step.start.executable != step.after.executable)
