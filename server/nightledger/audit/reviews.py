"""What has been accepted or declared. A review binds to what is there, never to a later change."""

from collections.abc import Iterator, Set

from nightledger.audit.attribution import Attribution, FileHistory, FileState
from nightledger.audit.line_history import Mark
from nightledger.facts.paths import is_named
from nightledger.ledger.records import Origin, Review


class Reviews:
    """As the attribution's session sees them; with no session, those of all. Yields the marks."""

    def __init__(self, attribution: Attribution) -> None:
        self._attribution = attribution
        self._marks: dict[Mark, Review] = {}
        self._lines: dict[tuple[Mark, int], Review] = {}
        # The files that were accepted as they stood, with what they had before the first record.
        self.whole_files: set[str] = set()

    def __iter__(self) -> Iterator[Mark]:
        return iter(self._marks)

    def of(self, mark: Mark, line_id: int = 0) -> Review | None:
        return self._lines.get((mark, line_id)) or self._marks.get(mark)

    def concerns(self, review: Review) -> bool:
        """Whether it speaks to this session. One that names a session leaves the others alone."""
        session = self._attribution.session
        named = (review.only_session,) if review.only_session else review.sessions
        return session is None or not named or session in named

    def add(self, review: Review, calls: Set[int]) -> None:
        """`calls` are those that began or ended in the review's records."""
        if review.codes or not self.concerns(review):
            return
        for path, history in self._attribution.files.items():
            named = any(is_named(name, review.paths) for name in (path, history.now.home))
            if review.lines:
                if path in review.paths and (state := history.version(review.content or "")):
                    self._add_lines(review, state, *review.lines)
            elif named or not review.paths:
                for mark in self._marks_seen(history, review):
                    known = self._marks.get(mark)
                    if covers(review, mark, calls, named=named) and not (known and known.accepted):
                        self._marks[mark] = review
                if named and review.accepted and not review.seqs:
                    self.whole_files.add(path)

    def _add_lines(self, review: Review, state: FileState, first: int, last: int) -> None:
        chosen, left = set(), set()
        for mark, line, line_id in state.shown():
            if line and first <= line <= last and _is_for(review, mark):
                chosen.add((mark, line_id))
            elif (mark, line_id) not in self._lines:
                left.add(mark)
        self._lines |= dict.fromkeys(chosen, review)
        self._marks |= {mark: review for mark, _ in chosen if mark not in left}

    def _marks_seen(self, history: FileHistory, review: Review) -> set[Mark]:
        """Those in the worktree. Work that is on a branch or in the stash is an earlier version."""
        is_elsewhere = not any(mark.agents for mark, _ in history.now.marks())
        is_wide = review.seqs or review.sessions or is_elsewhere
        states = history.states() if is_wide else [history.now]
        if not review.seqs and history.last and history.last.origin == Origin.ROLLBACK:
            # Nobody has kept what was rolled back, unless a commit still holds it.
            kept = self._attribution.kept
            states = [history.now, *(it for it in states if it.entry and it.entry.id in kept)]
        marks = {mark for state in states for mark, _ in state.marks()}
        # These leave no net change since the first record, but may differ from a branch's base.
        for line in history.now.lines or ():
            marks.update(gone.removed_by for gone in line.removed_above if not gone.replaced)
            if line.comeback:
                marks.add(line.comeback.by)
        return marks | {*filter(None, (history.last, history.last_mode))}


def covers(review: Review, mark: Mark, calls: Set[int], *, named: bool) -> bool:
    """`named` says whether the review names the mark's file."""
    numbered = mark.seq in review.seqs or not calls.isdisjoint(mark.calls)
    whole = review.accepted and any(session in review.sessions for session in mark.sessions)
    return whole or (review.covers(named=named, numbered=numbered) and _is_for(review, mark))


def _is_for(review: Review, mark: Mark) -> bool:
    return not (review.only_session and mark.agents) or review.only_session in mark.agents
