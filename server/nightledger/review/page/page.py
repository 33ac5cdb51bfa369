"""Fills the templates. The page loads nothing, and only in an editor does it have a script."""

import base64
import functools
import hashlib
from collections.abc import Callable, Sequence
from importlib import resources
from pathlib import PurePath
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from nightledger.report.catalogue import Catalogue, date_and_time
from nightledger.report.document import Document, Line, printable
from nightledger.report.entries import ReportEntry, entry_advice, entry_messages, whereabouts
from nightledger.report.findings import chain_line, place, verdict_line
from nightledger.report.notices import settings_notice
from nightledger.review.debrief import Debrief
from nightledger.review.document import by_session
from nightledger.review.excerpts import excerpt
from nightledger.review.night import Night
from nightledger.review.page.axis import Axis, time_axis
from nightledger.review.page.files import ContentReader, Differ, Group, file_groups
from nightledger.review.sections import SECTIONS
from nightledger.review.session_lines import session_item

_MAX_ENTRIES = 60
_MAX_PLACES = 6
_MAX_MESSAGES = 5
_EXCERPT_LINES = 3


class PageHunk(NamedTuple):
    """Each of its `buttons` is a label and a link."""

    place: str
    diff: Sequence[str]
    buttons: Sequence[tuple[str, str]]


class _Card(NamedTuple):
    """`places` has some of the entry's paths, each with its label. An editor has `hunks`."""

    entry: ReportEntry
    places: list[tuple[str, str]]
    messages: list[Line]
    advice: Line
    excerpt: list[str]
    hunks: Sequence[PageHunk]


class _PageSession(NamedTuple):
    """`sections` has the report's blocks by name, but for the files, which have `groups`."""

    debrief: Debrief
    outline: Sequence[Line]
    axis: Axis | None
    groups: list[Group]
    sections: dict[str, Document]


def to_html(
    night: Night,
    words: Catalogue,
    read: ContentReader,
    hunks: Callable[[ReportEntry], Sequence[PageHunk]] | None = None,
) -> str:
    """`read` gives a blob, or None if it is gone. An editor gives the `hunks` to act on."""
    differ = Differ(read, words)
    sessions = [
        _PageSession(
            debrief,
            session_item([debrief], words, read, lambda *_: None).details
            if debrief.started
            else (),
            time_axis(debrief, words),
            file_groups(debrief, differ),
            {name: it.blocks(debrief, words) for name, it in SECTIONS.items()},
        )
        for debrief in night.sessions
    ]
    anchors = {
        (session.debrief.session, file.change.branch, file.change.path): file.anchor
        for session in sessions
        for group in session.groups
        for file in group.files
    }

    def card(entry: ReportEntry) -> _Card:
        return _Card(
            entry,
            _places(entry),
            entry_messages(entry, words, _MAX_MESSAGES),
            entry_advice(entry, words, night.name_of(entry.first.session)),
            [] if hunks else excerpt(night, entry, read, _EXCERPT_LINES),
            hunks(entry) if hunks else (),
        )

    return _template().render(
        words=words,
        night=night,
        project=PurePath(night.root).name,
        sessions=sessions,
        overview=[session_item(it, words, read, lambda *_: None) for it in by_session(night)],
        cards=[*map(card, night.entries[:_MAX_ENTRIES])],
        anchors=anchors,
        style=_inline("page.css"),
        script=_inline("follow.js") if hunks else None,
    )


def _places(entry: ReportEntry) -> list[tuple[str, str]]:
    def label(path: str) -> str:
        return place(path, sorted({it for f in entry.findings if f.path == path for it in f.lines}))

    return [(path, label(path)) for path in entry.paths[:_MAX_PLACES]]


def _inline(name: str) -> dict[str, str]:
    """A file's text, with the digest under which the page's policy allows it."""
    text = resources.files(__package__).joinpath("templates", name).read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return {"text": Markup(text), "digest": digest}


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        finalize=_visible,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (chain_line, date_and_time, settings_notice, verdict_line, whereabouts)
    return environment.get_template("page.html", globals={f.__name__: f for f in helpers})


def _visible(value: object) -> object:
    """Escaping leaves the characters that reorder or hide text, so those are spelled out."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
