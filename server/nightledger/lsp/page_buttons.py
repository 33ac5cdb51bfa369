"""The hunks on the page in an editor, with buttons that are links to its commands."""

import json
from collections.abc import Callable, Iterator
from urllib.parse import quote

from nightledger.history.deciding import store_of
from nightledger.lsp.hunks import is_deletion
from nightledger.report.catalogue import Catalogue
from nightledger.report.entries import ReportEntry
from nightledger.report.findings import place
from nightledger.review.hunk_text import hunk_diff
from nightledger.review.hunks import DAMAGE_CODES, ReviewHunk, hunks_of
from nightledger.review.night import Night
from nightledger.review.page import PageHunk
from nightledger.store.store import Store

_MAX_PER_ENTRY = 8
_MAX_DIFF_LINES = 30


def page_hunks(
    store: Store, folder: str, night: Night, words: Catalogue
) -> Callable[[ReportEntry], list[PageHunk]]:
    by_entry: dict[int, list[ReviewHunk]] = {}
    for hunk in hunks_of(night):
        by_entry.setdefault(id(hunk.entry), []).append(hunk)

    def link(label: str, command: str, **options: str) -> tuple[str, str]:
        arguments = quote(json.dumps([{"folder": folder, **options}]), safe="")
        return words.text(f"page.button.{label}"), f"command:nightledger.{command}?{arguments}"

    def buttons(hunk: ReviewHunk) -> Iterator[tuple[str, str]]:
        if hunk.can_accept:
            yield link("accept", "page.accept", hunk=hunk.id)
        if hunk.can_revert:
            yield link("restore" if is_deletion(hunk) else "revert", "page.revert", hunk=hunk.id)
        if hunk.change:
            yield link("diff", "page.diff", hunk=hunk.id)
        if hunk.first.code in DAMAGE_CODES and hunk.first.is_here:
            yield link("anew", "startAnew")

    def shown(hunk: ReviewHunk) -> PageHunk:
        with store_of(store, hunk) as its:
            lines = hunk_diff(its, hunk)
        if rest := len(lines[_MAX_DIFF_LINES:]):
            lines[_MAX_DIFF_LINES:] = [words.text("page.diff.cut", count=rest)]
        return PageHunk(
            place(hunk.path, [hunk.lines] if hunk.lines else []), lines, [*buttons(hunk)]
        )

    def of(entry: ReportEntry) -> list[PageHunk]:
        own = by_entry.get(id(entry), [])
        found = [it for it in map(shown, own[:_MAX_PER_ENTRY]) if it.buttons]
        if rest := len(own[_MAX_PER_ENTRY:]):
            found.append(PageHunk(words.text("more", count=rest), [], [link("review", "review")]))
        return found

    return of
