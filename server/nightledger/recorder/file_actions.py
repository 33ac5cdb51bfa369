"""The `human` origin for files that a person creates, deletes, renames or discards in an editor.

The credit is for the action alone. What an agent wrote into such a file stays the agent's.
"""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from nightledger.facts.changes import Attributor
from nightledger.facts.paths import is_named, is_within
from nightledger.facts.window import Window
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import UNCLAIMED, Amendment, Cause, Change, Entry, Kind, Origin
from nightledger.recorder.editor_reports import FileActions
from nightledger.recorder.journal import Journal
from nightledger.recorder.saves import HUMAN, content_of, records_since
from nightledger.worktree.contents import blob_id
from nightledger.worktree.git import Git

# How late an editor's word may be, if it announced nothing.
_LATE_SECONDS = 5


def record(journal: Journal, actions: FileActions) -> None:
    root, state = journal.project.root, journal.state
    discarded = [path for path in actions.discarded if _is_as_in_git(root, path)]
    _amend(journal, actions, discarded)
    _move(journal, actions.renamed)
    emptied = [*actions.deleted, *(old for old, _ in actions.renamed)]
    known = [p for p in (*state.tree, *state.guards) if is_named(p, emptied)] if emptied else []
    created = _files_at(root, actions.created)
    paths = [
        *(path for path in known if not os.path.lexists(root / path)),
        *(path for path in created if _is_the_persons(journal, path, actions)),
        # A guard file's content is not recorded. An announcement had it looked at just before.
        *(new for _, new in actions.renamed if actions.since and new not in state.tree),
        *discarded,
    ]
    journal.observe(journal.window(known=dict.fromkeys(paths, HUMAN)), wait_for_edits=True)


def _move(journal: Journal, renamed: Iterable[tuple[str, str]]) -> None:
    """Move the content as it was recorded, so that any other difference is found afterwards."""
    root, tree = journal.project.root, journal.state.tree
    found: dict[str, Entry | None] = {}
    for old, new in renamed:
        for path in (path for path, e in tree.items() if e.tracked and is_within(path, old)):
            target = new + path[len(old) :]
            if os.path.lexists(root / target) and not os.path.lexists(root / path):
                found |= {path: None, target: tree[path]}
    if found:
        window, secret = Window(known=dict.fromkeys(found, HUMAN)), load_keys().line_secret()
        changes = Attributor(window, journal.contents, lambda _: None, secret).changes(
            tree, found, {}
        )
        journal.append(Kind.OBSERVED, {"changes": changes})


def _is_the_persons(journal: Journal, path: str, actions: FileActions) -> bool:
    """A new file with something in it may be a copy, or an agent may have been quick."""
    entry, window = journal.state.tree.get(path), journal.window()
    if (entry and entry.tracked) or path in journal.state.guards:
        return False
    naming = [call for call in window.calls if is_named(path, call.intent.writes or ())]
    if any(call.is_edit for call in naming):
        return False
    if not (data := content_of(journal, path)) or naming or actions.since:
        return not (data and naming)
    blob = blob_id(data)
    return not window.suspects(path).calls or any(e.id == blob for e in journal.state.tree.values())


def _amend(journal: Journal, actions: FileActions, discarded: list[str]) -> None:
    """A hook may have recorded the action before the editor told of it."""
    since = actions.since or time.time() - _LATE_SECONDS
    amendments = [
        Amendment(seq=found.seq, was=change.cause, now=HUMAN, path=change.path)
        for found in records_since(journal, since)
        for change in found.facts.changes
        if change.cause.origin in UNCLAIMED
        and (
            _is_part(change, actions, found.facts.changes)
            or (change.path in discarded and change.after == journal.state.tree.get(change.path))
        )
    ]
    if amendments:
        journal.append(Kind.OBSERVED, {"amendments": amendments})


def _is_part(change: Change, actions: FileActions, beside: Iterable[Change]) -> bool:
    def is_move(it: Change) -> bool:
        return not it.hunks and any(
            is_within(it.source or "", old) and it.path == new + (it.source or "")[len(old) :]
            for old, new in actions.renamed
        )

    if is_move(change) or any(it.source == change.path and is_move(it) for it in beside):
        return True
    if not (actions.since or _is_by_no_call(change.cause)):
        return False
    if change.after is None:
        return is_named(change.path, actions.deleted)
    is_new = not (change.before and change.before.tracked)
    is_plain = bool(actions.since) or change.after.id == blob_id(b"")
    return is_new and is_plain and is_named(change.path, actions.created)


def _is_by_no_call(cause: Cause) -> bool:
    return cause.origin == Origin.BACKGROUND and not cause.calls


def _is_as_in_git(root: Path, path: str) -> bool:
    """Git has nothing to say of it in the worktree: it is as staged, or it is gone."""
    changed = ("--modified", "--deleted", "--others", "--")
    return Git(root, "--literal-pathspecs").ask("ls-files", *changed, path) == ""


def _files_at(root: Path, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        yield name
        for folder, _, files in () if (root / name).is_symlink() else os.walk(root / name):
            yield from (Path(folder, file).relative_to(root).as_posix() for file in files)
