"""Store the versions of large files as differences. Run as a program, it packs a STORE."""

import contextlib
import sys
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.system.locks import locked
from nightledger.system.processes import lower_priority
from nightledger.worktree import garbage
from nightledger.worktree.contents import LARGE_LOOSE_BYTES, Contents

_LOCK_SECONDS = 120
# Earlier versions are written again with the new ones, as long as that is quick.
_MAX_MERGED_BYTES = 64 * 2**20


def pack_versions(store: Path, contents: Contents) -> None:
    """Recording goes on meanwhile: a file is deleted only once a pack has its content."""
    with locked(store / "pack.lock", _LOCK_SECONDS):
        loose = [it for it in garbage.loose_files(contents) if it.size >= LARGE_LOOSE_BYTES]
        packs = [
            it for it in garbage.packs(contents, garbage.VERSIONS) if it.size <= _MAX_MERGED_BYTES
        ]
        if not loose or len(loose) + len(packs) < 2:
            return
        damaged = contents.damaged(blob for it in loose for blob in it.blobs)
        holders = [it for it in (*loose, *packs) if damaged.isdisjoint(it.blobs)]
        fresh = garbage.pack(contents, {blob for it in holders for blob in it.blobs})
        for holder in holders:
            if holder.path != fresh:
                garbage.delete(holder.path)


if __name__ == "__main__":
    lower_priority()
    folder = Path(sys.argv[1])
    # A prune may take a file away meanwhile. The next round then does the work.
    stored = Contents(folder / "contents.git")
    with contextlib.closing(stored), contextlib.suppress(NightledgerError, OSError):
        pack_versions(folder, stored)
