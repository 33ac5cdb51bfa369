"""Fills the templates. The page has no script and loads nothing, and its policy allows neither."""

import base64
import functools
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from itertools import groupby

import jinja2
from markupsafe import Markup

from nightledger.audit.findings import Finding, verdict_of
from nightledger.report.catalogue import Catalogue, date_and_time
from nightledger.report.document import Document, Heading, printable
from nightledger.report.findings import (
    MAX_SHOWN_PER_CODE,
    advice,
    chain_line,
    message,
    place,
    verdict_line,
)
from nightledger.report.notices import settings_notice
from nightledger.review.debrief import Debrief
from nightledger.review.document import debrief_document
from nightledger.review.page.axis import Axis, time_axis
from nightledger.review.page.files import ContentReader, Differ, Group, file_groups


@dataclass(frozen=True)
class _Session:
    """`sections` has the plain report's blocks by heading, for the parts that need no picture."""

    worktree: str
    debrief: Debrief
    axis: Axis | None
    findings: list[tuple[list[Finding], int]]
    groups: list[Group]
    sections: dict[str, Document]

    @functools.cached_property
    def anchors(self) -> dict[str, str]:
        return {file.change.path: file.anchor for group in self.groups for file in group.files}


def to_html(debriefs: Sequence[tuple[str, Debrief]], words: Catalogue, read: ContentReader) -> str:
    """Each debrief comes with its worktree. `read` gives a blob, or None if it is gone."""
    differ = Differ(read, words)
    sessions = [
        _Session(
            worktree,
            debrief,
            time_axis(debrief, words),
            _capped(debrief.findings),
            file_groups(debrief, differ, f"s{number}"),
            _sections(debrief_document(debrief, words)),
        )
        for number, (worktree, debrief) in enumerate(debriefs)
    ]
    findings = [finding for _, debrief in debriefs for finding in debrief.findings]
    style = resources.files(__package__).joinpath("templates", "page.css").read_text("utf-8")
    return _template().render(
        words=words,
        sessions=sessions,
        verdict=verdict_of(findings),
        headline=verdict_line(findings, words),
        style=Markup(style),
        style_digest=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
    )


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
    helpers = (advice, chain_line, date_and_time, message, place, settings_notice, verdict_line)
    return environment.get_template("page.html", globals={f.__name__: f for f in helpers})


def _visible(value: object) -> object:
    """Escaping leaves the characters that reorder or hide text, so those are spelled out."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _capped(findings: Sequence[Finding]) -> list[tuple[list[Finding], int]]:
    """The first of each kind, and how many more there are."""
    kinds = [list(run) for _, run in groupby(findings, key=lambda f: (f.code, f.severity))]
    return [(alike[:MAX_SHOWN_PER_CODE], len(alike[MAX_SHOWN_PER_CODE:])) for alike in kinds]


def _sections(document: Document) -> dict[str, Document]:
    sections: dict[str, Document] = {}
    blocks: Document = []
    for block in document:
        if isinstance(block, Heading):
            blocks = sections[block.text] = []
        else:
            blocks.append(block)
    return sections
