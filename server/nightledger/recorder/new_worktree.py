"""What a worktree's ledger starts from when an agent is the first to come there."""

import os
from dataclasses import dataclass, replace

from nightledger.ledger.records import Entry, EntryKind, Pin
from nightledger.recorder.journal import Journal


@dataclass(frozen=True)
class Inheritance:
    """`pin` has the settings in force where the agent came from. The file that the worktree has
    checked out does not count, as the agent may have committed it.

    A worktree that `is_fresh` was made by the call that ends now, which may have written there too.
    """

    pin: Pin | None
    is_fresh: bool = False

    def __call__(self, journal: Journal) -> None:
        if self.pin:
            journal.state.pin = Pin(settings=self.pin.settings, included=self.pin.included)
        if self.is_fresh:
            _rewind_to_checkout(journal)


def _rewind_to_checkout(journal: Journal) -> None:
    """Take the tree for what git checked out, so that the next look finds the rest as changes."""
    git, state = journal.project.git(), journal.state
    visited = (git.ask("log", "-g", "--no-show-signature", "--format=%H", "HEAD") or "").split()
    start = visited[-1] if visited else "HEAD"
    options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--relative")
    fields = (git.ask("diff", *options, start, "--") or "").split("\0")
    untracked = os.fsdecode(git.run("ls-files", "-z", "--others", "--exclude-standard"))
    for path in untracked.split("\0"):
        if path in state.tree and state.tree[path].tracked:
            del state.tree[path]
    for summary, path in zip(fields[::2], fields[1::2], strict=False):
        mode, _, blob = summary.removeprefix(":").split()[:3]
        if mode.startswith("100"):
            stored = journal.contents.put(git.run("cat-file", "blob", blob))
            was, now = Entry(EntryKind.FILE, stored, mode), state.tree.get(path)
            # Git keeps only whether a file is executable.
            is_alike = now and now.kind == was.kind and now.executable == was.executable
            state.tree[path] = replace(was, mode=now.mode) if now and is_alike else was
        elif mode == "000000":
            state.tree.pop(path, None)
    state.reflog = None
    journal.finder.observer.doubt()
