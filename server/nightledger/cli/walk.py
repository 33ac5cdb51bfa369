"""Show each hunk in a terminal, and act on single keys."""

import contextlib
import signal
from collections.abc import Callable, Iterator

from nightledger.cli.common import show
from nightledger.errors import NightledgerError
from nightledger.history.deciding import Decisions, RiskyRevertError, store_of
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Diff, Document, Line, Paragraph, span
from nightledger.report.findings import verdict_line
from nightledger.review.hunk_text import hunk_document
from nightledger.review.hunks import ReviewHunk, find_hunk, hunks_of, of_its_cause
from nightledger.review.night import night_of
from nightledger.store.store import Store

_MAX_DIFF_LINES = 60
_QUIT = ("q", "\x03", "\x04")


class TerminalWalk:
    def __init__(
        self, store: Store, session: str | None, words: Catalogue, keys: Iterator[str]
    ) -> None:
        self._store, self._session, self._words, self._keys = store, session, words, keys
        self._decisions = Decisions()
        # For each step that can be undone, the hunk that was skipped, or None for a decision.
        self._done: list[ReviewHunk | None] = []
        self._look()

    def run(self) -> None:
        with contextlib.suppress(KeyboardInterrupt):
            while self._waiting and self._ask():
                pass
        self._look()
        reverted = sum(len(it.hunks) for it in self._decisions.made if it.is_revert)
        accepted = sum(len(it.hunks) for it in self._decisions.made) - reverted
        told = self._words.line("walk.summary", accepted=accepted, reverted=reverted)
        if self._done:
            print()
            self._say(told)
        self._say(verdict_line(self._night.findings, self._words))

    def _look(self) -> None:
        self._store.catch_up()
        self._night = night_of(self._store, self._session)
        hunks = [hunk for hunk in hunks_of(self._night) if hunk.is_open]
        seen = (self._find(hunks, hunk) for hunk in self._done if hunk)
        passed = {hunk.id for hunk in seen if hunk}
        self._waiting = [hunk for hunk in hunks if hunk.id not in passed]

    def _find(self, hunks: list[ReviewHunk], hunk: ReviewHunk) -> ReviewHunk | None:
        return find_hunk(hunks, hunk.id, self._store.contents.find)

    def _ask(self) -> bool:
        """Deal with the first hunk that waits. False if the person has had enough."""
        hunk = self._waiting[0]
        with store_of(self._store, hunk) as its:
            document = hunk_document(its, hunk, self._words)
        shown = self._shortened(document)
        print()
        show(shown)
        alike = of_its_cause(self._waiting, hunk)
        offered = {
            "a": hunk.can_accept,
            "r": hunk.can_revert,
            "A": bool(alike[1:]) and all(it.can_accept for it in alike),
            "R": bool(alike[1:]) and all(it.can_revert for it in alike),
            "s": True,
            "u": bool(self._done),
            "d": shown != document,
            "q": True,
        }
        names = [
            self._words.line(f"walk.key.{key}", hunks=len(alike))
            for key, on in offered.items()
            if on
        ]
        left = self._words.line("walk.left", count=len(self._waiting))
        prompt = [*left, *span("  "), *self._words.joined([*names])]
        self._say(prompt)
        for key in self._keys:
            if key in _QUIT:
                break
            if key == "d" and offered["d"]:
                show(document)
                self._say(prompt)
            elif offered.get(key):
                try:
                    self._act(key, alike if key.isupper() else [hunk])
                except NightledgerError as error:
                    self._say(span(error, "error"))
                    self._look()
                return True
        return False

    def _act(self, key: str, shown: list[ReviewHunk]) -> None:
        if key == "s":
            self._done.append(self._waiting.pop(0))
            return
        if key == "u":
            self._undo()
        else:
            self._decide(shown, is_revert=key in "rR")
        self._look()

    def _decide(self, shown: list[ReviewHunk], *, is_revert: bool) -> None:
        # The file may have changed while the person was reading.
        self._look()
        hunks = [hunk for it in shown if (hunk := self._find(self._waiting, it))]
        if len(hunks) < len(shown):
            raise NightledgerError(self._words.text("walk.changed"))
        decisions, store = self._decisions, self._store
        with self._counted():
            if is_revert:
                self._insisting(lambda force: decisions.revert(store, *hunks, force=force))
            else:
                self._insisting(lambda _: decisions.accept(store, *hunks))
        self._say(self._words.line("walk.reverted" if is_revert else "walk.accepted"))

    def _undo(self) -> None:
        if self._done[-1]:
            self._done.pop()
        else:
            with self._counted():
                self._insisting(lambda force: self._decisions.undo(self._store, force=force))
        self._say(self._words.line("walk.undone"))

    @contextlib.contextmanager
    def _counted(self) -> Iterator[None]:
        """A decision that fails may have been made in part, and an undo that fails given up."""
        before = len(self._decisions.made)
        try:
            yield
        finally:
            if len(self._decisions.made) > before:
                self._done.append(None)
            elif len(self._decisions.made) < before:
                self._done.pop()

    def _insisting(self, write: Callable[[bool], object]) -> None:
        try:
            with _uninterrupted():
                write(False)
        except RiskyRevertError as objection:
            self._say([*span(f"{objection} ", "warning"), *self._words.line("walk.anyway")])
            if next(self._keys, "") != "y":
                raise NightledgerError(self._words.text("walk.left-alone")) from None
            with _uninterrupted():
                write(True)

    def _shortened(self, document: Document) -> Document:
        last = document[-1]
        if not (isinstance(last, Diff) and (rest := last.lines[_MAX_DIFF_LINES:])):
            return document
        more = self._words.line("walk.more", count=len(rest))
        return [*document[:-1], Diff(last.lines[:_MAX_DIFF_LINES]), Paragraph(more)]

    def _say(self, line: Line) -> None:
        show([Paragraph(line)])


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits until a decision is whole."""
    heard: list[object] = []
    before = signal.signal(signal.SIGINT, lambda *_: heard.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if heard:
        raise KeyboardInterrupt
