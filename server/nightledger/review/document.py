"""The morning report: the verdict, a line for each session, what to review, then the evidence."""

from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import chain, groupby

from nightledger.audit.findings import Severity, Verdict
from nightledger.names import short_name
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Heading, Item, Paragraph
from nightledger.report.entries import (
    ReportEntry,
    entry_advice,
    entry_messages,
    entry_places,
    entry_title,
    whereabouts,
)
from nightledger.report.findings import verdict_line
from nightledger.report.notices import settings_notice
from nightledger.review.debrief import Debrief
from nightledger.review.excerpts import BlobReader, excerpt
from nightledger.review.night import Coverage, Night
from nightledger.review.sections import DETAIL, SECTIONS
from nightledger.review.session_lines import TextReader, session_item

_DIFF_LINES = 3
_MAX_SESSIONS = 10
_MAX_ENTRIES = 40
_MAX_ITEMS = 15
_MAX_MESSAGES = 3
_MAX_PLACES = 5


def night_document(
    night: Night,
    words: Catalogue,
    read: BlobReader = lambda _: None,
    texts: TextReader = lambda *_: None,
    *,
    full: bool = False,
) -> Document:
    """Unless it is `full`, long lists are cut short, and several sessions go without detail."""
    blocks: Document = [Paragraph(verdict_line(night.findings, words))]
    pin = night.default.pin
    if pin and (notice := settings_notice(pin, words)):
        blocks.append(Paragraph(notice))
    listed = by_session(night)
    shown = listed if full else _most_telling(listed)
    if shown:
        blocks.append(Heading(words.text("heading.sessions")))
        blocks += [session_item(parts, words, read, texts) for parts in shown]
        blocks += _more(listed[len(shown) :], words)
    blocks += _entries(night, words, read, full)
    several = len(night.sessions) > 1 or night.coverage is Coverage.PERIOD
    is_brief = several and not full and night.coverage is Coverage.NIGHT
    for debrief in chain(*shown) if is_brief else night.sessions:
        sections = _sections(debrief, words, is_brief=is_brief, named=several)
        blocks += sections if full else _shortened(sections, words)
    return [*blocks, Paragraph(words.line("hint.full"), is_apart=True)] if is_brief else blocks


def debrief_document(debrief: Debrief, words: Catalogue) -> Document:
    """All the sections about one session, without its findings."""
    return _shortened(_sections(debrief, words, is_brief=False, named=False), words)


def by_session(night: Night) -> list[list[Debrief]]:
    """A session has a debrief from each worktree that it was in."""
    parts: dict[str | None, list[Debrief]] = {}
    for debrief in (it for it in night.sessions if it.started):
        parts.setdefault(debrief.session, []).append(debrief)
    return list(parts.values())


def _most_telling(sessions: Sequence[list[Debrief]]) -> list[list[Debrief]]:
    """Those with something to review, then those that changed files, then the latest."""

    def weight(at: int) -> tuple[bool, bool, int]:
        is_open = any(part.verdict is not Verdict.CLEAN for part in sessions[at])
        return is_open, any(part.changes for part in sessions[at]), at

    return [sessions[at] for at in sorted(nlargest(_MAX_SESSIONS, range(len(sessions)), weight))]


def _entries(night: Night, words: Catalogue, read: BlobReader, full: bool) -> Document:
    def item(entry: ReportEntry) -> Item:
        places = entry_places(entry, words, None if full else _MAX_PLACES)
        messages = entry_messages(entry, words, None if full else _MAX_MESSAGES)
        lines = _DIFF_LINES * (4 if full else 1)
        return Item(
            entry_title(entry, words, with_session=len(night.sessions) > 1),
            [*messages, *filter(None, [places])],
            () if entry.severity is Severity.INFO else excerpt(night, entry, read, lines),
            entry_advice(entry, words, night.name_of(entry.first.session)),
        )

    blocks: Document = []
    for is_info, run in groupby(night.entries, lambda entry: entry.severity is Severity.INFO):
        blocks.append(Heading(words.text("heading.notes" if is_info else "heading.findings")))
        entries = list(run)
        shown = entries if full else entries[: _MAX_ITEMS if is_info else _MAX_ENTRIES]
        blocks += [*map(item, shown), *_more(entries[len(shown) :], words)]
    return blocks


def _sections(debrief: Debrief, words: Catalogue, *, is_brief: bool, named: bool) -> Document:
    blocks: Document = []
    where = whereabouts(None, debrief.worktree, words)
    for name, section in SECTIONS.items():
        if not (is_brief and section.RANK >= DETAIL) and (body := section.blocks(debrief, words)):
            title = words.text(f"heading.{name}")
            if named:
                session = f"{short_name(debrief.session)} {where}".strip()
                title = words.text("heading.of-session", title=title, session=session)
            blocks += [Heading(title), *body]
    return blocks


def _shortened(document: Document, words: Catalogue) -> Document:
    blocks: Document = []
    for _, run in groupby(document, type):
        alike = list(run)
        for block in alike[:_MAX_ITEMS]:
            if isinstance(block, Item) and (rest := block.details[_MAX_ITEMS:]):
                more = words.line("more.full", count=len(rest))
                blocks.append(replace(block, details=[*block.details[:_MAX_ITEMS], more]))
            else:
                blocks.append(block)
        blocks += _more(alike[_MAX_ITEMS:], words)
    return blocks


def _more(rest: Sequence[object], words: Catalogue) -> Document:
    return [Paragraph(words.line("more.full", count=len(rest)))] if rest else []
