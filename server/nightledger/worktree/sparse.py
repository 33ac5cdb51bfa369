"""In a sparse checkout git hides files, and brings them back. Nobody deletes or writes them."""

from nightledger.ledger.records import Entry, EntryKind, Tree
from nightledger.system.files import folders_above, signature_of
from nightledger.worktree.contents import Contents, blob_id
from nightledger.worktree.observer import Observation
from nightledger.worktree.project import Project

_HIDDEN = Entry(EntryKind.IGNORED)
_SETTINGS = ("config.worktree", "config")
_TICK_NS = 20_000_000


class SparseCheckout:
    def __init__(self, project: Project, contents: Contents) -> None:
        self._git, self._contents = project.git(), contents
        self._git_dir = project.repository and project.repository.git_dir
        self._signatures: object = None
        self._hidden: set[str] = set()
        self._shown: dict[str, str] = {}

    def account_for(self, tree: Tree, observation: Observation, since_ns: int) -> None:
        """What git has hidden is no longer covered, and what it shows again is no change."""
        found = observation.found
        patterns = found and self._git_dir and signature_of(f"{self._git_dir}/info/sparse-checkout")
        if not patterns:
            return
        signatures = (patterns, signature_of(f"{self._git_dir}/index"))
        if signatures != self._signatures:
            self._signatures = signatures
            self._read_index()
        settings = (signature_of(f"{self._git_dir}/{name}") for name in _SETTINGS)
        has_moved = any(it and it[1] >= since_ns - _TICK_NS for it in (patterns, *settings))
        for path, entry in list(found.items()):
            known = tree.get(path)
            if entry is None and path in self._hidden:
                found[path] = _HIDDEN
                if known == _HIDDEN:
                    del found[path]
            may_be_back = known == _HIDDEN or (known is None and has_moved)
            if may_be_back and entry and entry.stored and self._is_as_in_git(path, entry):
                observation.revealed[path] = False

    def _read_index(self) -> None:
        """Without the setting, the same bit in the index is only a way to hide a deletion."""
        is_on = self._git.ask("config", "--type=bool", "core.sparseCheckout") == "true"
        rows = (self._git.ask("ls-files", "-t", "-z") or "").split("\0") if is_on else []
        hidden = [row[2:] for row in rows if row.startswith("S ")]
        self._hidden = {*hidden, *(folder for path in hidden for folder in folders_above(path))}
        committed = (self._git.ask("ls-tree", "-r", "-z", "HEAD") or "").split("\0")
        self._shown = {row.partition("\t")[2]: row.split()[2] for row in committed if row}

    def _is_as_in_git(self, path: str, entry: Entry) -> bool:
        if (blob := self._shown.get(path)) in (None, entry.id):
            return blob is not None
        return blob == blob_id((self._contents.find(entry.id) or b"").replace(b"\r\n", b"\n"))
