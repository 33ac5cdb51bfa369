"""The entries of the user's stash. It is only ever read."""

from nightledger.system.files import signature_of
from nightledger.worktree.project import Project


class StashReader:
    def __init__(self, project: Project) -> None:
        folder = project.repository and project.repository.common_dir
        names = ("logs/refs/stash", "reftable/tables.list") if folder else ()
        self._git, self._files = project.git(), [f"{folder}/{name}" for name in names]
        self._signatures: object = None
        self._entries: list[str] = []

    def entries(self) -> list[str]:
        signatures = [signature_of(file) for file in self._files]
        if signatures != self._signatures:
            asked = ("rev-list", "--walk-reflogs", "refs/stash", "--")
            listed = self._git.ask(*asked) if any(signatures) else None
            self._signatures, self._entries = signatures, (listed or "").split()
        return self._entries

    def paths_of(self, entry: str) -> tuple[str, ...]:
        """Also of an entry that has just been dropped. Its third parent has the untracked files."""
        names = ("-r", "-z", "--name-only")
        tracked = self._git.ask("diff-tree", *names, "--relative", f"{entry}^", entry, "--")
        untracked = self._git.ask("ls-tree", *names, f"{entry}^3")
        return tuple(filter(None, f"{tracked or ''}{untracked or ''}".split("\0")))
