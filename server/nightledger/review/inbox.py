"""How the night stands in every project that this user records."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nightledger.audit.findings import Verdict
from nightledger.errors import NightledgerError, describe
from nightledger.report.as_json import Json
from nightledger.report.catalogue import Catalogue
from nightledger.report.document import Document, Line, Paragraph, Table, span
from nightledger.report.findings import verdict_line
from nightledger.review.night import Night, counts_of, night_of
from nightledger.store.projects import recorded_projects
from nightledger.store.store import Store
from nightledger.worktree.project import Project

_WORST_FIRST = (Verdict.UNTRUSTED, Verdict.ATTENTION, Verdict.CLEAN, None)


@dataclass(frozen=True)
class InboxRow:
    """A project that cannot be read has a `problem` in place of a night, and is not trusted."""

    root: Path
    night: Night | None = None
    problem: str | None = None

    @property
    def verdict(self) -> Verdict | None:
        if self.night is None:
            return Verdict.UNTRUSTED
        return self.night.verdict if self.night.sessions else None


def inbox() -> list[InboxRow]:
    return sorted(map(_row, recorded_projects()), key=lambda row: _WORST_FIRST.index(row.verdict))


def inbox_json(rows: Sequence[InboxRow]) -> Json:
    return {
        "projects": [
            {
                "project": str(row.root),
                "verdict": row.verdict,
                "findings": counts_of(row.night.findings if row.night else ()),
                "problem": row.problem,
            }
            for row in rows
        ]
    }


def inbox_document(rows: Sequence[InboxRow]) -> Document:
    def standing(row: InboxRow) -> Line:
        if row.night is None:
            return span(f"Cannot be read: {row.problem}", "error")
        if not row.night.sessions:
            return span("No session yet.", "dim")
        return verdict_line(row.night.findings, Catalogue())

    if not rows:
        return [Paragraph(span("No project is recorded. Run `nightledger init` in one."))]
    return [Table([[span(row.root), standing(row)] for row in rows])]


def _row(project: Project) -> InboxRow:
    try:
        with contextlib.closing(Store(project)) as store:
            store.catch_up()
            return InboxRow(project.root, night_of(store))
    except (NightledgerError, OSError) as error:
        return InboxRow(project.root, problem=describe(error))
