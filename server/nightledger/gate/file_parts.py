"""Who has a share in a file's change from the base, by the ledgers of all worktrees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from nightledger.audit import line_history
from nightledger.audit.attribution import FileHistory, FileState
from nightledger.audit.branches.against_base import CARRIERS, credit_diff, reverts
from nightledger.audit.branches.replay import Author, WorktreeReplay
from nightledger.audit.findings import ranges
from nightledger.audit.line_history import LineHistory, Mark
from nightledger.facts.hunks import hunks_for, line_keys
from nightledger.facts.incoming import bare
from nightledger.facts.lines import diff_lines
from nightledger.gate.branch_texts import ABSENT, BranchTexts, Content
from nightledger.ledger.deltas import SUBMODULE, Delta
from nightledger.ledger.receipt import UNSEEN, ReceiptPart
from nightledger.ledger.records import PERSONAL, Origin

_NOBODY = Author(UNSEEN)


@dataclass(frozen=True)
class Shares:
    """`added` goes by the branch's lines, and `removed` by the base's, with where each shows.

    `of_the_file` has what has no place among the lines, and `source` the path that it came from.
    """

    added: dict[int, Author] = field(default_factory=dict)
    removed: dict[int, tuple[int, Author]] = field(default_factory=dict)
    of_the_file: tuple[Author, ...] = ()
    source: str | None = None

    def authors(self) -> Iterator[Author]:
        yield from (*self.added.values(), *(by for _, by in self.removed.values()))
        yield from self.of_the_file


class ShareFinder:
    """The first replay is this worktree's. `secret` is that of the keys of lines."""

    def __init__(
        self, replays: Sequence[WorktreeReplay], texts: BranchTexts, secret: bytes
    ) -> None:
        self._replays, self._texts, self._secret = replays, texts, secret

    def shares(self, delta: Delta) -> Shares:
        """What only arrived here, as by a merge, may have been written in another worktree."""
        if delta.after and delta.after.mode == SUBMODULE:
            reviewed = (it.submodules.get((delta.path, delta.after.id)) for it in self._replays)
            return Shares(of_the_file=(next(filter(None, reviewed), _NOBODY),))
        content = self._texts.in_git(delta.path, delta.after)
        shares = self._by(self._replays[0], delta, content)
        for replay in self._replays[1:]:
            if any(_doubt(author) for author in shares.authors()):
                shares = _combined(shares, self._by(replay, delta, content))
        return shares

    def _by(self, replay: WorktreeReplay, delta: Delta, content: Content) -> Shares:
        path = delta.path
        replay.attribution.begin(path, None)
        history = replay.attribution.files[path]
        state, recorded = self._closest(history, delta, content)
        if recorded.opaque and self._texts.is_on_disk(delta):
            content = recorded
        names = [path, *(state.moved_from if content != ABSENT else ())]
        bases = {name: self._texts.at_base(name) for name in names}
        source = min(names, key=lambda name: _distance(bases[name], content))
        base = bases[source]

        def author(mark: Mark | None, line_id: int = 0) -> Author:
            return replay.author(path, mark, line_id)

        shares, marks = Shares(), list[Mark | None]()
        if content.whole is None:
            lines = self._marked(replay, state, recorded, content)
            credits = credit_diff(base.lines, content.lines, lines, self._keys_of)
            merged = history.version(delta.before.id) if delta.before else None
            reverted = reverts(lines, merged.lines) if merged and merged.lines else {}
            shares = Shares(
                {at: author(*reverted.get(at, credit)) for at, credit in credits.added.items()},
                {
                    # A file that is moved over another removes that one's lines.
                    at: (min(place + 1, len(content.lines)), author(mark or state.placed, line_id))
                    for at, (place, (mark, line_id)) in credits.removed.items()
                },
                tuple(author(*cut) for cut in credits.cuts),
            )
            came_along = any(mark and mark.path != path for mark, _ in credits.added.values())
            if came_along and state.placed and state.placed.origin not in CARRIERS:
                marks.append(state.placed)
        elif content.whole != base.whole:
            if content.whole != recorded.whole:
                return Shares(of_the_file=(_NOBODY,))
            shown = [mark for mark, _ in state.marks() if mark is not state.mode]
            marks += state.whole or shown or [history.last]
        if content != ABSENT and content.executable != base.executable:
            if content.executable != recorded.executable:
                return replace(shares, of_the_file=(*shares.of_the_file, _NOBODY))
            marks.append(state.mode or history.last_mode)
        if source != path:
            marks.append(state.placed or history.last)
        of_the_file = (*shares.of_the_file, *map(author, marks))
        return replace(shares, of_the_file=of_the_file, source=None if source == path else source)

    def _closest(
        self, history: FileHistory, delta: Delta, content: Content
    ) -> tuple[FileState, Content]:
        """The recorded version that is most like the content."""
        versions: list[tuple[FileState, Content]] = []
        for state in history.states():
            recorded = self._texts.recorded(delta.path, state.entry)
            is_present = not versions and recorded.opaque and self._texts.is_on_disk(delta)
            if recorded == content or (is_present and delta.after):
                return state, recorded
            versions.append((state, replace(recorded, opaque=False)))
        return min(versions, key=lambda version: _distance(version[1], content))

    def _marked(
        self, replay: WorktreeReplay, state: FileState, recorded: Content, content: Content
    ) -> LineHistory:
        """Where the content is not what was recorded, the difference is nobody's."""
        old, new, ids = recorded.lines, content.lines, replay.attribution.ids
        lines = state.lines
        if lines is None or len(lines) != len(old) + 1:
            writer = min(state.whole, key=line_history.trust, default=None)
            lines = line_history.uniform(len(old), writer, ids)
        hunks = hunks_for(old, new, [(span, None) for span in diff_lines(old, new)], self._secret)
        nobody = Mark(-1, state.home, UNSEEN, (), own=False)
        return line_history.apply(lines, ((hunk, nobody) for hunk in hunks), ids, rewords=False)

    def _keys_of(self, line: bytes) -> list[str]:
        """On disk the line may have had another end."""
        forms = dict.fromkeys((line, *(bare(line) + end for end in (b"\n", b"\r\n", b""))))
        return [line_keys([form], self._secret) for form in forms]


def parts_of(all_shares: Sequence[Shares], *, fetched: bool) -> tuple[ReceiptPart, ...]:
    """`fetched` says that commits from elsewhere changed the file. Those explain an idle change."""
    places: dict[Author, tuple[list[int], list[int]]] = {}

    def place(author: Author) -> tuple[list[int], list[int]]:
        if fetched and author.origin == Origin.IDLE:
            author = author._replace(origin=Origin.VCS)
        return places.setdefault(author, ([], []))

    for shares in all_shares:
        for at, author in shares.added.items():
            place(author)[0].append(at + 1)
        for line, author in shares.removed.values():
            place(author)[1].append(line)
        for author in shares.of_the_file:
            place(author)
    return tuple(
        ReceiptPart(**by._asdict(), lines=ranges(written), removed_at=ranges({*gone} - {*written}))
        for by, (written, gone) in (places or {_NOBODY: ([], [])}).items()
    )


def _distance(one: Content, other: Content) -> tuple[bool, int]:
    return (one == ABSENT) != (other == ABSENT), len({*one.lines} ^ {*other.lines}) + (
        one.whole != other.whole
    )


def _doubt(author: Author) -> int:
    """How little the author says of who wrote the content. A person may have merged it."""
    if author.accepted:
        return 0
    return 2 if author.origin in CARRIERS else int(author.origin in PERSONAL)


def _combined(own: Shares, other: Shares) -> Shares:
    def whole(authors: Sequence[Author]) -> int:
        return max(map(_doubt, authors), default=0)

    if own.source != other.source:
        return min(own, other, key=lambda shares: whole([*shares.authors()]))
    added = {at: min(by, other.added.get(at, by), key=_doubt) for at, by in own.added.items()}
    removed = {
        at: min(it, other.removed.get(at, it), key=lambda pair: _doubt(pair[1]))
        for at, it in own.removed.items()
    }
    of_the_file = min(own.of_the_file, other.of_the_file or own.of_the_file, key=whole)
    if (added, removed) != (own.added, own.removed):
        of_the_file += tuple(by for by in other.of_the_file if not _doubt(by))
    return Shares(added, removed, of_the_file, own.source)
