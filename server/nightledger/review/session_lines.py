"""A session in three lines: what was asked, where the work is and how it ended, what was said."""

import re
from collections.abc import Callable, Iterable, Sequence

from nightledger.audit.changes import FileChange
from nightledger.audit.run_course import KeptText
from nightledger.facts.lines import diff, is_text, split
from nightledger.ledger.records import Origin
from nightledger.names import short_name
from nightledger.policy.redaction import redact
from nightledger.report.catalogue import Catalogue, date_and_time
from nightledger.report.document import Item, Line, Span, span
from nightledger.report.entries import whereabouts
from nightledger.review.debrief import Debrief
from nightledger.review.excerpts import BlobReader, contents_of

# Gives a session's prompt or reply, if the vault is open and has it.
TextReader = Callable[[Debrief, KeptText], str | None]

_ASKED_CHARS, _CLOSING_CHARS = 90, 200
# Where worktrees tell of different endings, the first of these holds.
_ENDINGS = ("crash", "error", "interrupted", "working", "finished", "none")


def session_item(
    parts: Sequence[Debrief], words: Catalogue, read: BlobReader, texts: TextReader
) -> Item:
    """`parts` has the session's debrief from each worktree that it was in, the first one first."""
    debrief, outline = parts[0], parts[0].outline
    asked = (outline.asked and texts(debrief, outline.asked)) or debrief.goal or ""
    closing_words = dict.fromkeys(text for part in parts for text in part.outline.closing)
    said = (outline.replied and texts(debrief, outline.replied)) or " ".join(closing_words)
    who = filter(None, (debrief.agent, date_and_time(debrief.started) if debrief.started else None))
    title = [
        Span(short_name(debrief.session), "strong"),
        Span(f"  {', '.join(who)}", "dim"),
        Span(f"  {_start_of(asked, _ASKED_CHARS)}" if asked else ""),
    ]
    closing = [words.line("session.said", text=_start_of(said, _CLOSING_CHARS))] if said else []
    return Item(title, [_work(parts, words, read), *closing])


def own_changes(debrief: Debrief) -> list[FileChange]:
    """Without what people did meanwhile, and what came in with others' commits."""
    return [
        change
        for change in debrief.changes
        if any(part.mark.own and part.mark.origin != Origin.VCS for part in change.parts)
    ]


def _work(parts: Sequence[Debrief], words: Catalogue, read: BlobReader) -> Line:
    placed = [(change, part.worktree) for part in parts for change in own_changes(part)]
    changes = [change for change, _ in placed]
    ending = min((part.outline.ending for part in parts), key=_ENDINGS.index)
    ending = "left" if ending == "working" and not any(it.running for it in parts) else ending
    state = span(words.text(f"ending.{ending}"), "warning" if ending in ("crash", "error") else "")
    if not changes:
        return words.line("session.no-work", ending=state)
    places = dict.fromkeys(whereabouts(it.branch, worktree, words) for it, worktree in placed)
    added, removed = _lines_changed(changes, read)
    return words.line(
        "session.work",
        files=words.text("count.files", count=len({change.path for change in changes})),
        where=words.joined([span(place or words.text("where.here")) for place in places]),
        added=added,
        removed=removed,
        ending=state,
    )


def _lines_changed(changes: Iterable[FileChange], read: BlobReader) -> tuple[int, int]:
    added = removed = 0
    for old, new in filter(None, (contents_of(change, read) for change in changes)):
        for part in diff(split(old), split(new)) if is_text(old) and is_text(new) else ():
            added += part.new_end - part.new_start
            removed += part.old_end - part.old_start
    return added, removed


def _start_of(text: str, chars: int) -> str:
    line = re.sub(r"\s+", " ", redact(text.strip()))
    return line if len(line) <= chars else line[: chars - 1] + "…"
