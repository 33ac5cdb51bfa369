"""Who is behind each way in which the versions of one file differ from the branch's base.

Every version is compared with the base itself, not with the start of a session. So it does not
matter how many sessions, commits and rebases lie between them, and whatever differs has a mark.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from nightledger.audit.line_history import origin_rank
from nightledger.facts.lines import DiffSpan, Lines, diff_lines
from nightledger.ledger.receipt import UNSEEN
from nightledger.ledger.records import PERSONAL, UNCLAIMED, Origin

# These only bring content back from somewhere else: they never write any.
_CARRIERS = frozenset({Origin.VCS, Origin.ROLLBACK, UNSEEN})
_CLAIMED = frozenset({Origin.EDIT, Origin.GENERATED})


class Author(NamedTuple):
    """One cause's part in one record, and what was said of it since."""

    origin: str
    seq: int | None = None
    calls: tuple[int, ...] = ()
    sessions: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    accepted: bool = False
    declared: str | None = None


NOBODY = Author(UNSEEN)


class Content(NamedTuple):
    """`whole` stands for content that has no lines. It is `opaque` if its bytes are not known."""

    lines: tuple[bytes, ...] = ()
    whole: str | None = None
    executable: bool = False
    opaque: bool = False


ABSENT = Content(whole="absent")


class Cut(NamedTuple):
    """A line taken out of the branch's own work. It counts while more of `writer`'s is there."""

    line: bytes
    writer: Author | None
    remover: Author


@dataclass(frozen=True)
class Version:
    """`added` goes by this version's lines, `removed` by the base's, and `spans` links the two.

    `home` is the path that the file was moved from, by `mover`.
    """

    content: Content
    spans: Sequence[DiffSpan] = ()
    added: Mapping[int, Author] = field(default_factory=dict)
    removed: Mapping[int, Author] = field(default_factory=dict)
    cuts: tuple[Cut, ...] = ()
    whole: tuple[Author, ...] = ()
    mode: Author | None = None
    home: str | None = None
    mover: Author | None = None

    def of_the_file(self) -> Iterator[Author]:
        """The authors of what has no place among the lines."""
        alive = {None, *self.added.values()}
        yield from (cut.remover for cut in self.cuts if cut.writer in alive)
        yield from filter(None, (*self.whole, self.mode, self.mover))

    def with_authors(self, change: Callable[[Author], Author]) -> "Version":
        return replace(
            self,
            added={at: change(author) for at, author in self.added.items()},
            removed={at: change(author) for at, author in self.removed.items()},
            cuts=tuple(
                Cut(cut.line, cut.writer and change(cut.writer), change(cut.remover))
                for cut in self.cuts
            ),
            whole=tuple(map(change, self.whole)),
            mode=self.mode and change(self.mode),
            mover=self.mover and change(self.mover),
        )


@dataclass(frozen=True)
class LineageStep:
    """A change to `content`. Without `hunks` it is all `by`'s.

    A move has its `source`, and who last removed each line there: the base may have moved it too.
    """

    content: Content
    by: Author
    hunks: Sequence[tuple[DiffSpan, Author]] | None = None
    rewords: bool = False
    source: Version | None = None
    removers: Mapping[bytes, Author] = field(default_factory=dict)


class Lineage:
    """Remembers what has left the file, so that it keeps its authors when it comes back."""

    def __init__(self, base: Content) -> None:
        self.base = base
        self.removers: dict[bytes, Author] = {}
        # Each with who took it away.
        self._versions: dict[Content, tuple[Version, Author]] = {}
        self._gone: dict[object, tuple[Author, Author]] = {}

    def start(self) -> Version:
        return Version(self.base)

    def advance(self, now: Version, step: LineageStep) -> Version:
        if step.content == now.content:
            return now
        if step.content == self.base:
            version = self.start()
        else:
            version = self._recalled(step) or self._derived(now, step)
        self._remember(now, version, step.by)
        return version

    def note(self, version: Version) -> None:
        """Make a version known to the other worktrees, though nothing has replaced it."""
        self._remember(version, self.start(), NOBODY)

    def _recalled(self, step: LineageStep) -> Version | None:
        version, taker = self._versions.get(step.content, (None, NOBODY))
        if not version or not (step.by.origin in PERSONAL or _may_return(step.by, taker)):
            return None
        # An old version lacks what the base has gained since. Whoever goes back removes that.
        writers = set(version.added.values())
        removed = {
            at: author if _is_known(author) or author in writers else step.by
            for at, author in version.removed.items()
        }
        is_lost = step.content == ABSENT and not all(map(_is_known, version.whole))
        return replace(version, removed=removed, whole=(step.by,) if is_lost else version.whole)

    def _derived(self, now: Version, step: LineageStep) -> Version:
        content, by, start = step.content, step.by, step.source or now
        if content == ABSENT:
            return Version(content, whole=(by,))
        version = Version(content, home=start.home, mover=start.mover)
        if step.source and by.origin not in _CARRIERS:
            version = replace(version, mover=by)
        if content.executable != self.base.executable:
            kept = start.mode if start.content.executable == content.executable else None
            version = replace(version, mode=kept or self._returning(["mode"], by) or by)
        if content.whole is None:
            return self._with_lines(version, start, step)
        if content.whole == self.base.whole:
            return version
        if content.whole == start.content.whole:
            return replace(version, whole=start.whole or (by,))
        # An edit changes a part of a file, and in an opaque one nobody can tell which.
        earlier = start.whole if content.opaque and by.origin == Origin.EDIT else ()
        return replace(version, whole=(*filter(_is_known, earlier), by))

    def _with_lines(self, version: Version, start: Version, step: LineageStep) -> Version:
        old, new, base = start.content.lines, step.content.lines, self.base.lines
        hunks = step.hunks or [(span, step.by) for span in diff_lines(old, new)]
        authors = self._authors(start, step, hunks)
        spans = diff_lines(base, new)
        added = {at for span in spans for at in range(span.new_start, span.new_end)}
        removed = {at for span in spans for at in range(span.old_start, span.old_end)}

        # Two diffs may pick different ones among equal lines. The authors then change places.
        freed = {new[at]: a for at, a in enumerate(authors) if a and at not in added}
        shifted = least_trusted([step.by, *freed.values()])
        before = {} if step.source else _inherited(start, hunks, authors)
        spare = {base[at]: author for at, author in before.items() if at not in removed}
        removers = {line: by for span, by in hunks for line in old[span.old_start : span.old_end]}
        self.removers |= removers

        def writer(at: int) -> Author:
            author = authors[at]
            if author and author.origin != Origin.VCS:
                return author
            return freed.get(new[at]) or author or shifted

        def remover(at: int) -> Author:
            by = removers.get(base[at]) or step.removers.get(base[at], shifted)
            return before.get(at) or spare.get(base[at]) or self._returning([at], by) or by

        return replace(
            version,
            spans=spans,
            added={at: writer(at) for at in added},
            removed={at: remover(at) for at in removed},
            cuts=tuple(_cuts(start, step, hunks)),
        )

    def _authors(
        self, start: Version, step: LineageStep, hunks: Sequence[tuple[DiffSpan, Author]]
    ) -> list[Author | None]:
        """For each line after the step; None for one that is the base's."""
        old, new = start.content.lines, step.content.lines
        carried = [start.added.get(at, step.by if step.source else None) for at in range(len(old))]
        moved = {
            old[at]: carried[at] for span, _ in hunks for at in range(span.old_start, span.old_end)
        }
        authors: list[Author | None] = []
        done = 0
        for span, by in hunks:
            authors += carried[done : span.old_start]
            replaced = list(filter(None, carried[span.old_start : span.old_end]))
            fresh = least_trusted(replaced) if step.rewords and replaced else by
            only_carries = by.origin in (Origin.VCS, Origin.ROLLBACK)
            for at in range(span.new_start, span.new_end):
                same = moved.get(new[at]) if step.rewords or only_carries else None
                keys = [*_in_context(new, at), *([new[at]] if only_carries else [])]
                authors.append(same or self._returning(keys, by) or fresh)
            done = span.old_end
        return authors + carried[done:]

    def _returning(self, keys: Iterable[object], by: Author) -> Author | None:
        found = (self._gone[key] for key in keys if key in self._gone)
        return next((author for author, taker in found if _may_return(by, taker)), None)

    def _remember(self, old: Version, new: Version, taker: Author) -> None:
        self._versions[old.content] = (old, taker)
        lines = old.content.lines
        gone = Counter(lines[at] for at in old.added)
        gone.subtract(new.content.lines[at] for at in new.added)
        for at, author in old.added.items():
            if gone[lines[at]] > 0:
                self._gone |= dict.fromkeys([*_in_context(lines, at), lines[at]], (author, taker))
        for at, author in old.removed.items():
            if at not in new.removed and _is_known(author):
                self._gone[at] = (author, taker)
        if old.mode and not new.mode:
            self._gone["mode"] = (old.mode, taker)


def least_trusted(authors: Iterable[Author]) -> Author:
    def trust(author: Author) -> tuple[bool, bool, int]:
        is_suspect = author.origin in UNCLAIMED | _CARRIERS
        return author.accepted, not is_suspect, origin_rank(author.origin)

    return min(authors, key=trust)


def _is_known(author: Author) -> bool:
    return author.accepted or author.origin not in _CARRIERS


def _may_return(by: Author, taker: Author) -> bool:
    """Whether `by` puts back what `taker` took, as after a stash, or writes it anew."""
    if by.origin in UNCLAIMED:
        return taker.origin in UNCLAIMED or bool({*by.sessions} & {*taker.sessions})
    if by.origin in PERSONAL:
        return taker.origin not in _CLAIMED
    return by.origin in _CARRIERS


def _in_context(lines: Lines, at: int) -> list[object]:
    """A line is only the same line again if it has one of its neighbours."""
    return [("after", *lines[max(at - 1, 0) : at + 1]), ("before", *lines[at : at + 2])]


def _inherited(
    start: Version, hunks: Sequence[tuple[DiffSpan, Author]], authors: Sequence[Author | None]
) -> dict[int, Author]:
    """Who rewrites a line also answers for the line of the base that it had replaced."""
    replaces: dict[int, int] = {}
    for span in start.spans:
        waiting: dict[Author, list[int]] = {}
        for at in reversed(range(span.old_start, span.old_end)):
            waiting.setdefault(start.removed[at], []).append(at)
        for at in range(span.new_start, span.new_end):
            if waiting.get(start.added[at]):
                replaces[at] = waiting[start.added[at]].pop()
    removed = dict(start.removed)
    for span, by in hunks:
        heir = authors[span.new_start] if span.new_end > span.new_start else None
        for at in range(span.old_start, span.old_end):
            if at in replaces:
                removed[replaces[at]] = heir or by
    return removed


def _cuts(
    start: Version, step: LineageStep, hunks: Sequence[tuple[DiffSpan, Author]]
) -> Iterator[Cut]:
    old, new = start.content.lines, step.content.lines
    back = {line for span, _ in hunks for line in new[span.new_start : span.new_end]}
    yield from (cut for cut in start.cuts if cut.line not in back)
    for span, by in hunks:
        if by.origin in UNCLAIMED | PERSONAL | {UNSEEN} and not step.rewords:
            for at in range(span.old_start + span.new_end - span.new_start, span.old_end):
                writer = start.added.get(at)
                if writer and _is_known(writer) and writer.origin not in UNCLAIMED:
                    yield Cut(old[at], writer, by)
