"""The result of `rollback`, as JSON and as a document."""

from collections.abc import Callable

from nightledger.history.rollback import RollbackRequest, RollbackResult
from nightledger.ledger.records import Restore
from nightledger.report.as_json import Json
from nightledger.report.diffs import unified
from nightledger.report.document import (
    Diff,
    Document,
    Heading,
    Item,
    Paragraph,
    Span,
    span,
)
from nightledger.report.findings import place
from nightledger.worktree.restore import OBSTACLES

_MAX_LISTED = 200
_MAX_DIFF_LINES = 2000
_CONFLICTS = {
    "overlap": "these lines were changed again afterwards",
    "changed": "it was changed again afterwards",
    "recreated": "it was deleted, and something else is there now",
    "shared": "another session's call ran at the same time, and may have made this change",
    "parent": "a file or link stands where its folder was",
    "unsaved": "what is there is not in the store, so it cannot be saved first",
    "folder": "a folder with other files in it stands there",
}


def rollback_json(outcome: RollbackResult, read: Callable[[str], bytes]) -> Json:
    return {
        "session": outcome.session,
        "applied": outcome.applied,
        "seq": outcome.seq,
        "files": [{"path": restore.path, "action": _action(restore)} for restore in outcome.files],
        "conflicts": [
            {
                "path": c.path,
                "lines": [list(lines) for lines in c.lines],
                "message": _CONFLICTS[c.reason],
            }
            for c in outcome.conflicts
        ],
        "left_alone": list(outcome.left_alone),
        "other_sessions": list(outcome.others),
        "diff": "".join(f"{line}\n" for line in _diff(outcome, read)),
    }


def rollback_document(
    outcome: RollbackResult, request: RollbackRequest, read: Callable[[str], bytes]
) -> Document:
    blocks: Document = []
    if outcome.files:
        titles = ("Would undo", "Undone") if request.undo else ("Would roll back", "Rolled back")
        blocks.append(Heading(titles[outcome.applied]))
        blocks += [
            Item([Span(f"{_action(r):8}", "dim"), Span(r.path)])
            for r in outcome.files[:_MAX_LISTED]
        ]
    if len(outcome.files) > _MAX_LISTED:
        blocks.append(Item(span(f"and {len(outcome.files) - _MAX_LISTED} more")))
    if outcome.files and not request.apply:
        title = "Diff, as with --force" if outcome.conflicts else "Diff"
        blocks += [Heading(title), Diff(_diff(outcome, read))]
    if outcome.left_alone:
        blocks.append(Heading("Left alone, as their content is not stored"))
        blocks += [Item(span(path)) for path in outcome.left_alone[:_MAX_LISTED]]
    if outcome.others:
        blocks.append(Heading("Kept: the work of other sessions, which --session rolls back"))
        blocks += [Item(span(session)) for session in outcome.others[:_MAX_LISTED]]
    if outcome.conflicts:
        blocks.append(Heading("Conflicts"))
        blocks += [
            Item([Span(place(c.path, c.lines), "warning"), Span(f": {_CONFLICTS[c.reason]}")])
            for c in outcome.conflicts
        ]
    return [
        *blocks,
        *([Paragraph([])] if blocks else []),
        Paragraph(span(rollback_summary(outcome, request))),
    ]


def rollback_summary(outcome: RollbackResult, request: RollbackRequest) -> str:
    blocked = any(conflict.reason in OBSTACLES for conflict in outcome.conflicts)
    if outcome.applied:
        rest = " Some paths were left out: move what is in their way." if blocked else ""
        if request.undo:
            return f"The rollback is undone.{rest}"
        return (
            f"What was there is saved. `nightledger rollback --undo --apply` brings it back.{rest}"
        )
    if blocked:
        rest = "" if request.force else ", or add --force to write the other files"
        return f"Nothing was written. Move what is in the way{rest}."
    if outcome.conflicts and not request.force:
        choice = "Settle these by hand" if request.undo else "Choose other files with --path"
        return (
            f"Nothing was written. {choice}, or add --force to overwrite; what is there is saved."
        )
    if outcome.restores or request.undo:
        return "Nothing was written. Add --apply to do it."
    return "There is nothing to roll back."


def _action(restore: Restore) -> str:
    if not (restore.after and restore.after.tracked):
        return "delete"
    return "restore" if restore.before and restore.before.tracked else "create"


def _diff(outcome: RollbackResult, read: Callable[[str], bytes]) -> list[str]:
    lines: list[str] = []
    for restore in outcome.files:
        lines += unified(restore.path, restore.before, restore.after, read)
        if len(lines) > _MAX_DIFF_LINES:
            return [*lines[:_MAX_DIFF_LINES], "… the rest is left out; narrow it with --path"]
    return lines
