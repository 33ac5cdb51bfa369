"""The result of `rollback`, as JSON and as a document."""

import shlex
from collections.abc import Callable, Mapping, Sequence

from nightledger.history.doubts import Doubt, KeptBecause, UnsureBecause
from nightledger.history.rollback import RollbackRequest, RollbackResult
from nightledger.ledger.records import Restore
from nightledger.report.as_json import Json
from nightledger.report.diffs import unified
from nightledger.report.document import (
    Diff,
    Document,
    Heading,
    Item,
    Line,
    Paragraph,
    Span,
    span,
)
from nightledger.report.findings import place
from nightledger.worktree.restore import OBSTACLES

_MAX_LISTED, _MAX_IN_A_LINE = 200, 20
_MAX_DIFF_LINES = 2000
_CONFLICTS = {
    "overlap": "these lines were changed again afterwards",
    "changed": "it was changed again afterwards",
    "recreated": "it was deleted, and something else is there now",
    "shared": "another session's call ran at the same time, and may have made this change",
    "parent": "a file or link stands where its folder was",
    "unsaved": "what is there is not in the store, so it cannot be saved first",
    "folder": "a folder with other files in it stands there",
    "damaged": "the stored version that it needs is damaged; restore it from git or a backup",
}
_DOUBTS = {
    KeptBecause.SOURCE_GONE: "its content may have come from {about}, which is gone or changed",
    KeptBecause.MOVED_IN: "it is older than the command that brought it, so it was moved here",
    KeptBecause.STASH: "its content may have come from a stash that is gone",
    KeptBecause.NO_CALL: "no call of the agent's is known to have written it, so you may have",
    KeptBecause.UNFINISHED_CALL: "it changed during a call that never ended, so it may be yours",
    KeptBecause.MERGED: "it had a merge conflict with someone else's commit, whose lines must stay",
    KeptBecause.BRANCH: "its content may have come from commit {about}, whose branch or stash is "
    "gone",
    KeptBecause.DURING_CALL: "it changed while `{about}` ran, which has no known reason to write "
    "it, so you may have",
    KeptBecause.IN_EDITOR: "it was open in an editor when it changed during `{about}`",
    UnsureBecause.UNKNOWN_COMMAND: "changed while `{about}` ran, which does not show all that it "
    "reads and writes",
    UnsureBecause.SOURCE_CHANGED: "written after the agent had {about} at hand, which is gone or "
    "changed",
    UnsureBecause.GAP: "changed while the agent's events were not being recorded",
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
        "left_alone": sorted({*outcome.left_alone, *outcome.kept}),
        "kept": _doubts_json(outcome.kept),
        "unsure": _doubts_json(outcome.unsure),
        "put_back": [{"path": it.path, "to": it.home.path} for it in outcome.homecomings],
        "pulled": list(outcome.pulled),
        "branches": list(outcome.branches),
        "other_sessions": list(outcome.others),
        "diff": "".join(f"{line}\n" for line in _diff(outcome, read)),
    }


def rollback_document(
    outcome: RollbackResult, request: RollbackRequest, read: Callable[[str], bytes]
) -> Document:
    """What is deleted and what is left come first: those are what a person must check."""
    done, back = outcome.applied, "undo" if request.undo else "roll back"
    returning = {it.path for it in outcome.homecomings}
    deleted = [r for r in outcome.files if _action(r) == "delete" and r.path not in returning]
    written = [r for r in outcome.files if _action(r) != "delete"]
    sections: dict[str, Sequence[Line]] = {
        "Deleted" if done else "Would delete": [span(r.path) for r in deleted],
        "Kept, as it may be the only copy": [
            [Span(path, "warning"), Span(f": {_why(doubt)}")]
            for path, doubt in outcome.kept.items()
        ],
        "Left alone, as their content is not stored": [*map(span, outcome.left_alone)],
        "Taken to be the agent's alone, without proof": _by_doubt(outcome.unsure),
        "Moved back" if done else "Would move back": [
            span(f"{it.path} → {it.home.path}") for it in outcome.homecomings
        ],
        ("Undone" if request.undo else "Rolled back") if done else f"Would {back}": [
            [Span(f"{_action(r):8}", "dim"), Span(r.path)] for r in written
        ],
        "Kept: what other people's commits changed": [*map(span, outcome.pulled)],
        "Kept: the work of other sessions, which --session rolls back": [
            *map(span, outcome.others)
        ],
    }
    blocks = [block for title, lines in sections.items() for block in _section(title, lines)]
    if outcome.files and not request.apply:
        title = "Diff, with the conflicts overwritten" if outcome.conflicts else "Diff"
        blocks += [Heading(title), Diff(_diff(outcome, read))]
    conflicts = [
        [Span(place(c.path, c.lines), "warning"), Span(f": {_CONFLICTS[c.reason]}")]
        for c in outcome.conflicts
    ]
    blocks += _section("Conflicts", conflicts)
    return [
        *blocks,
        *([Paragraph([])] if blocks else []),
        Paragraph(span(rollback_summary(outcome, request))),
    ]


def rollback_summary(outcome: RollbackResult, request: RollbackRequest) -> str:
    said = [_result(outcome, request)]
    if outcome.kept:
        said.append(
            "Look at the files that were kept. To roll one back all the same, name it with --path "
            "and add --force."
        )
    if outcome.unsure:
        step = "undo this" if outcome.applied else "choose the others with --path"
        said.append(
            "If you saved one of the files without proof yourself, or it was made from a file that "
            f"is gone, {step}."
        )
    if outcome.branches:
        said.append(
            f"The session has commits on {', '.join(outcome.branches)}, and a rollback never moves "
            f"a branch. To roll that work back, run `git switch {shlex.quote(outcome.branches[0])}`"
            " first, then this again."
        )
    return " ".join(said)


def _result(outcome: RollbackResult, request: RollbackRequest) -> str:
    blocked = any(conflict.reason in OBSTACLES for conflict in outcome.conflicts)
    if outcome.applied:
        rest = " The files under Conflicts were left out." if blocked else ""
        if request.undo:
            return f"The rollback is undone.{rest}"
        return (
            f"What was there is saved. `nightledger rollback --undo --apply` brings it back.{rest}"
        )
    if blocked:
        rest = "" if request.force else ", or add --force to write the other files"
        is_damage = all(conflict.reason == "damaged" for conflict in outcome.conflicts)
        step = "Choose other files with --path" if is_damage else "Move what is in the way"
        return f"Nothing was written. {step}{rest}."
    if outcome.conflicts and not request.force:
        choice = "Settle these by hand" if request.undo else "Choose other files with --path"
        return (
            f"Nothing was written. {choice}, or add --force to overwrite; what is there is saved."
        )
    if outcome.restores or outcome.homecomings or request.undo:
        return "Nothing was written. Add --apply to do it."
    if outcome.kept:
        return "Nothing was written."
    return f"There is nothing to roll back{' on this branch' if outcome.branches else ''}."


def _section(title: str, lines: Sequence[Line]) -> Document:
    more = [span(f"and {len(lines) - _MAX_LISTED} more")] if len(lines) > _MAX_LISTED else []
    return [Heading(title), *map(Item, (*lines[:_MAX_LISTED], *more))] if lines else []


def _doubts_json(doubts: Mapping[str, Doubt]) -> list[Json]:
    return [{"path": path, "reason": it.reason, "message": _why(it)} for path, it in doubts.items()]


def _by_doubt(doubts: Mapping[str, Doubt]) -> list[Line]:
    """One command may have written thousands of files."""
    groups: dict[Doubt, list[str]] = {}
    for path, doubt in doubts.items():
        groups.setdefault(doubt, []).append(path)
    return [span(f"{_some_of(paths)}: {_why(doubt)}") for doubt, paths in groups.items()]


def _some_of(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _MAX_IN_A_LINE} more" if len(paths) > _MAX_IN_A_LINE else ""
    return ", ".join(paths[:_MAX_IN_A_LINE]) + more


def _why(doubt: Doubt) -> str:
    return _DOUBTS[doubt.reason].format(about=doubt.about)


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
