"""The fold over all the records behind a branch, from any session and any worktree."""

import hashlib
import posixpath
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from nightledger.audit.branches.lineage import (
    ABSENT,
    NOBODY,
    Author,
    Content,
    Cut,
    Lineage,
    LineageStep,
    Version,
)
from nightledger.audit.findings import ranges
from nightledger.facts.lines import DiffSpan
from nightledger.facts.paths import is_named
from nightledger.ledger.receipt import ReceiptPart
from nightledger.ledger.records import (
    PERSONAL,
    UNCLAIMED,
    Cause,
    Change,
    Entry,
    EntryKind,
    GuardChange,
    Origin,
    Record,
    Review,
)
from nightledger.policy.globs import matches
from nightledger.policy.settings import GeneratedRule, Settings


class BranchContents(Protocol):
    def at_base(self, path: str) -> Content: ...
    def recorded(self, path: str, entry: Entry | None) -> Content: ...


class WorktreeFold:
    """Follows some paths through one worktree's ledger. All worktrees share the `lineages`."""

    def __init__(self, lineages: Mapping[str, Lineage], texts: BranchContents) -> None:
        self.now = {path: lineage.start() for path, lineage in lineages.items()}
        self._shared = dict(self.now)
        self._lineages, self._texts = lineages, texts
        self._rules: Sequence[GeneratedRule] = ()

    def begin(self, tree: Mapping[str, Entry], guards: Mapping[str, str]) -> None:
        """What was there when the ledger began was written by nobody that it knows."""
        for path in self.now:
            entry = _secret(path, guards.get(path)) or tree.get(path)
            self._advance(path, LineageStep(self._texts.recorded(path, entry), NOBODY))

    def feed(self, record: Record) -> None:
        facts = record.facts
        secrets = filter(None, map(_secret_change, facts.guards))
        changes = [c for c in (*facts.changes, *secrets) if c.path in self.now and _is_visible(c)]
        self._apply(record.seq, changes)
        if facts.pin:
            self._rules = Settings.from_pin(facts.pin.settings).generated
        if facts.review:
            self._review(facts.review)

    def share(self) -> None:
        """Let the other worktrees recognise what this one has now."""
        for path, version in self.now.items():
            if version is not self._shared[path]:
                self._lineages[path].note(version)
        self._shared = dict(self.now)

    def version_of(self, path: str, content: Content) -> Version:
        """Where the content is not what was last recorded, the difference is nobody's."""
        return self._lineages[path].advance(self.now[path], LineageStep(content, NOBODY))

    def _apply(self, seq: int, changes: Sequence[Change]) -> None:
        # A move carries what its source was before this record deleted it.
        sources = {c.source: self._moving(c.source) for c in changes if c.source in self.now}
        deleted = []
        for change in changes:
            path = change.path
            if not change.reveals:
                self._advance(path, LineageStep(self._texts.recorded(path, change.before), NOBODY))
            step = self._step(seq, change, sources.get(change.source or ""))
            if step.content == ABSENT and path not in sources:
                deleted.append((self.now[path].home, step.by))
            self._advance(path, step)
        # Who deletes a file that was moved has deleted the file that it once was.
        for home, by in deleted:
            if home and self.now[home].content == ABSENT and by.origin in UNCLAIMED | PERSONAL:
                self.now[home] = replace(self.now[home], whole=(by,))

    def _step(self, seq: int, change: Change, source: Version | None) -> LineageStep:
        content = self._texts.recorded(change.path, change.after)
        version = source or self.now[change.path]
        start = version.content
        if change.reveals or (change.lines and start.opaque):
            return LineageStep(content, NOBODY)

        # The cause of a move or a new mode is not that of the text, and earns no credit from it.
        is_in_place = not source and start.executable == content.executable
        is_reformat = change.rewords and is_in_place and _edited(version, change.cause)

        def author(cause: Cause) -> Author:
            rests_on_rules = cause.origin == Origin.GENERATED and not change.rewords
            rules = rule_names(self._rules, change.path) if rests_on_rules else ()
            origin = Origin.GENERATED if is_reformat and cause.origin in UNCLAIMED else cause.origin
            return Author(origin, seq, cause.calls, cause.sessions, rules)

        growth = sum(hunk.added - hunk.removed for hunk in change.hunks)
        fit = change.lines == len(start.lines) == len(content.lines) - growth
        hunks = list(_hunks(change, author)) if fit else None
        removers = self._lineages[change.source].removers if source and change.source else {}
        return LineageStep(content, author(change.cause), hunks, change.rewords, source, removers)

    def _moving(self, path: str) -> Version:
        """The lines that were removed at the old path stay removed at the new one."""
        version, base = self.now[path], self._lineages[path].base
        cuts = (Cut(base.lines[at], None, by) for at, by in version.removed.items())
        home = version.home or (None if base == ABSENT else path)
        return replace(version, home=home, cuts=(*version.cuts, *cuts))

    def _advance(self, path: str, step: LineageStep) -> None:
        self.now[path] = self._lineages[path].advance(self.now[path], step)

    def _review(self, review: Review) -> None:
        """It binds to the authors of what is there now, so a later change is not covered."""
        named = {
            name
            for path, version in self.now.items()
            if any(is_named(name, review.paths) for name in (path, version.home) if name)
            for name in (path, version.home)
        }
        for path, version in self.now.items():
            self.now[path] = version.with_authors(_reviewer(review, named=path in named))


def paths_behind(paths: Iterable[str], records: Iterable[Record]) -> set[str]:
    """The paths, and all that their content was moved to or from."""
    found = set(paths)
    moves = [(c.source, c.path) for record in records for c in record.facts.changes if c.source]
    for move in (*moves, *reversed(moves)):
        if not found.isdisjoint(move):
            found.update(move)
    return found


def rule_names(rules: Iterable[GeneratedRule], path: str) -> tuple[str, ...]:
    """The rules that cover a path, each by a digest of its command. One without any is ""."""
    commands = (rule.command for rule in rules if matches(rule.paths, path))
    return tuple(
        hashlib.sha256(command.encode(errors="replace")).hexdigest()[:16] if command else ""
        for command in commands
    )


def parts_of(versions: Collection[Version], *, fetched: bool) -> tuple[ReceiptPart, ...]:
    """`fetched` says that commits from elsewhere changed the file. Those explain an idle change."""
    places: dict[Author, tuple[list[int], list[int]]] = {}

    def place(author: Author) -> tuple[list[int], list[int]]:
        origin = Origin.VCS if fetched and author.origin == Origin.IDLE else author.origin
        return places.setdefault(author._replace(origin=origin, seq=None, calls=()), ([], []))

    for version in versions:
        for at, author in sorted(version.added.items()):
            place(author)[0].append(at + 1)
        for span in version.spans:
            line = min(span.new_start + 1, len(version.content.lines))
            for at in range(span.old_start, span.old_end):
                place(version.removed[at])[1].append(line)
        for author in version.of_the_file():
            place(author)
    return tuple(
        ReceiptPart(
            origin=author.origin,
            sessions=author.sessions,
            lines=ranges(written),
            removed_at=ranges({*removed} - {*written}),
            accepted=author.accepted,
            declared=author.declared,
            rules=author.rules,
        )
        for author, (written, removed) in (places or {NOBODY: ([], [])}).items()
    )


def _hunks(change: Change, author: Callable[[Cause], Author]) -> Iterator[tuple[DiffSpan, Author]]:
    shift = 0
    for hunk in change.hunks:
        at = hunk.at + shift
        span = DiffSpan(hunk.at, hunk.at + hunk.removed, at, at + hunk.added)
        yield span, author(hunk.cause or change.cause)
        shift += hunk.added - hunk.removed


def _edited(version: Version, cause: Cause) -> bool:
    """The recorder does not know what a resumed session had edited in an earlier ledger file."""
    authors = {*version.added.values(), *version.removed.values()}
    return any(a.origin == Origin.EDIT and {*a.sessions} & {*cause.sessions} for a in authors)


def _reviewer(review: Review, *, named: bool) -> Callable[[Author], Author]:
    def reviewed(author: Author) -> Author:
        numbered = bool({author.seq, *author.calls} & {*review.seqs})
        chosen = review.covers(named=named, numbered=numbered)
        if not (chosen or {*author.sessions} & {*review.sessions}):
            return author
        if review.accepted:
            return author._replace(accepted=True)
        return author._replace(declared=review.why) if author.origin in UNCLAIMED else author

    return reviewed


def _is_visible(change: Change) -> bool:
    """A file that an ignore rule hides is still there."""
    return not (change.after and change.after.kind == EntryKind.IGNORED)


def _secret_change(guard: GuardChange) -> Change | None:
    before, after = _secret(guard.path, guard.before), _secret(guard.path, guard.after)
    if not (before or after):
        return None
    return Change(path=guard.path, before=before, after=after, cause=guard.cause)


def _secret(path: str, digest: str | None) -> Entry | None:
    """An .env file is recorded as a guard, by its digest alone."""
    is_secret = posixpath.basename(path).startswith(".env")
    return Entry(EntryKind.UNREADABLE, digest) if digest and is_secret else None
