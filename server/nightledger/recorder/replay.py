"""Rebuild what a recorder knows from the last ledger file, going on from the cache if it fits."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.ledger import cache
from nightledger.ledger.files import parse_record, parse_records, read_blocks, read_lines
from nightledger.ledger.records import Record, Tree
from nightledger.recorder.sources import SourceTracker
from nightledger.recorder.state import RecorderState
from nightledger.worktree.contents import Contents

_CACHED = "recorder's state"


def replay(
    file: Path,
    state: RecorderState,
    sources: SourceTracker,
    contents: Contents,
    apply: Callable[[Record], None],
) -> bool:
    """`apply` takes a record into `state` and `sources`. False if the tree cannot be rebuilt."""
    kept = cache.Cache(file.parents[1])
    snapshot = _tree_of(parse_record(next(read_lines(file), b"")), contents)
    has_tree, state.tree = snapshot is not None, dict(snapshot or {})
    name, offset, ending, *saved = kept.load(_CACHED) or (None, 0, b"")
    if has_tree and name == file.name and _bytes_before(file, offset, len(ending)) == ending:
        earlier, gone, sources.folded = saved
        tree = {path: entry for path, entry in state.tree.items() if path not in gone}
        vars(state).update(vars(earlier), tree=tree | earlier.tree)
    else:
        offset = 0
    count = 0
    for data, lines in read_blocks(file, offset):
        for record in parse_records(lines):
            if record.facts.opening and (offset or count):
                tree_then = _tree_of(record, contents)
                has_tree, state.tree = tree_then is not None, tree_then or state.tree
            apply(record)
            count += 1
        # It ends with the last record's `prev` and signature, which stand for all before them.
        offset, ending = offset + len(data), data[-300:]
    if snapshot is not None and has_tree and count >= cache.WORTH_KEEPING:
        changed = {path: e for path, e in state.tree.items() if snapshot.get(path) is not e}
        so_far, gone = replace(state, tree=changed), snapshot.keys() - state.tree.keys()
        kept.save(_CACHED, (file.name, offset, ending, so_far, gone, sources.folded))
    return has_tree


def _tree_of(record: Record | None, contents: Contents) -> Tree | None:
    opening = record.facts.opening if record else None
    try:
        return contents.get_snapshot(opening.snapshot) if opening else None
    except (NightledgerError, ValueError, KeyError):
        return None


def _bytes_before(file: Path, offset: int, count: int) -> bytes:
    with file.open("rb") as opened:
        opened.seek(offset - count)
        return opened.read(count)
