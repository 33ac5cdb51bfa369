"""The session in a few stretches of time, each with the calls that matter most."""

from nightledger.audit.timeline import Chapter
from nightledger.report.as_json import Json, time_json
from nightledger.report.catalogue import Catalogue, clock
from nightledger.report.document import Document, Item, Span
from nightledger.review.debrief import Debrief
from nightledger.review.step_views import step_json, step_line

RANK = 70


def blocks(debrief: Debrief, words: Catalogue) -> Document:
    return [_chapter(chapter, debrief, words) for chapter in debrief.chapters]


def fields(debrief: Debrief, words: Catalogue) -> Json:
    return {"timeline": [_as_json(chapter) for chapter in debrief.chapters]}


def _chapter(chapter: Chapter, debrief: Debrief, words: Catalogue) -> Item:
    start, end = clock(chapter.start), clock(chapter.end)
    counts = [
        f"{count} {words.word('action', action)}" for action, count in chapter.actions.items()
    ]
    if chapter.failed:
        counts.append(words.text("count.failed", count=chapter.failed))
    if chapter.files:
        counts.append(words.text("count.files", count=chapter.files))
    title = [
        Span(start if start == end else f"{start}–{end}", "strong"),
        Span("  " + words.text("comma").join(counts)),
    ]
    flagged = debrief.flagged_calls
    return Item(
        title,
        [
            [
                Span(f"#{step.number} ", "dim"),
                Span("! " if step.seq in flagged else "", "warning"),
                *step_line(step, words),
            ]
            for step in chapter.highlights
        ],
    )


def _as_json(chapter: Chapter) -> Json:
    return {
        "start": time_json(chapter.start),
        "end": time_json(chapter.end),
        "actions": chapter.actions,
        "files": chapter.files,
        "highlights": [step_json(step) for step in chapter.highlights],
    }
