"""Files that a call is in the middle of writing. They are looked at once it has finished."""

import posixpath
from collections.abc import Mapping

from nightledger.facts import edits, syntax
from nightledger.facts.window import OpenCall, Window
from nightledger.ledger.records import Entry, EntryKind, Tree
from nightledger.worktree.contents import Contents


def half_written(
    window: Window, tree: Tree, found: Mapping[str, Entry | None], contents: Contents
) -> set[str]:
    """What a call that is ending names is its own doing, and never waits."""
    running = [call for call in window.calls if not call.closing]
    if not running:
        return set()
    closing = [call.intent for call in window.calls if call.closing]
    named = {path for intent in closing for path in intent.writes or ()}
    # Nor does what a person or a rollback is known to have written.
    named |= window.known.keys()

    def text(entry: Entry | None) -> bytes:
        return (entry and entry.stored and contents.find(entry.id)) or b""

    def is_under_way(call: OpenCall, path: str, entry: Entry) -> bool:
        if not call.is_edit:
            # Whole lines that are missing may as well have been removed by the call that ends.
            is_contested = text(entry).endswith(b"\n") and any(it.can_write(path) for it in closing)
            could_write = path in tree and call.intent.can_write(path) and not is_contested
            return could_write and syntax.is_start_of(text(entry), text(tree[path]))
        for claim in call.intent.edits:
            if claim.path == path:
                wanted = edits.expected(claim, text(tree.get(path)))
                return wanted is not None and syntax.is_start_of(text(entry), wanted)
        return path not in tree and any(_is_temporary(path, it.path) for it in call.intent.edits)

    return {
        path
        for path, entry in found.items()
        if entry and entry.kind == EntryKind.FILE and path not in named
        if any(is_under_way(call, path, entry) for call in running)
    }


def _is_temporary(path: str, target: str) -> bool:
    """Tools that replace a file in one step first write it beside, under a longer name."""
    (folder, name), (wanted_folder, wanted) = posixpath.split(path), posixpath.split(target)
    return folder == wanted_folder and name.lstrip(".").startswith(f"{wanted.lstrip('.')}.")
