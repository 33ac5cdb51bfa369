"""What the user's git still has of a person's content, and what it has lost."""

from collections.abc import Sequence
from contextlib import closing
from functools import cached_property

from nightledger.history.doubts import LineSet, line_set
from nightledger.history.timeline import Timeline
from nightledger.ledger.records import Action, Entry
from nightledger.ledger.times import parse_time
from nightledger.store.store import Store
from nightledger.worktree.contents import blob_id
from nightledger.worktree.git import GitPipe
from nightledger.worktree.history import blob_diff

_MAX_COMMITS = 200
# Each costs a run of git.
_MAX_HISTORIES, _MAX_DROPPED = 50, 50
_MAX_DROPPED_FILES = 2000


class PersonsCommits:
    """The history of the branch before the agent's own commits on the timeline."""

    def __init__(self, store: Store, timeline: Timeline) -> None:
        records, self._notes = [*timeline.records.values()], timeline.notes.values()
        self._own = [commit.id for record in records for commit in record.facts.commits]
        self._store, self._git, self._records = store, store.project.git(), records
        self._versions: dict[str, set[str]] = {}

    def last_has(self, entry: Entry) -> bool:
        return entry.id in self._blobs

    def have(self, path: str, entry: Entry) -> bool:
        if not self._at_tip:
            return False
        if path not in self._versions and len(self._versions) < _MAX_HISTORIES:
            asked = ("rev-list", "--objects", "--no-object-names", f"-n{_MAX_COMMITS}", self._tip)
            self._versions[path] = {*self._words(*asked, "--", f":(literal){path}")}
        data = self._store.contents.find(entry.id)
        blobs = {entry.id, blob_id(data.replace(b"\r\n", b"\n")) if data else entry.id}
        return bool(blobs & self._blobs or blobs & self._versions.get(path, set()))

    def text_of(self, path: str) -> bytes:
        return (
            self._git.run("cat-file", "blob", self._at_tip[path]) if path in self._at_tip else b""
        )

    def dropped(self) -> dict[tuple[str, str], LineSet]:
        """By commit and path, the lines that nothing reaches any more and HEAD does not have.

        A commit that git has collected is there without any.
        """
        ran_git = any(record.action in (Action.VCS, Action.EXEC) for record in self._records)
        git, tips = self._git, self._tips() if ran_git and self._store.project.repository else []
        if not tips:
            return {}
        existing = self._words("rev-list", "--ignore-missing", "--no-walk", *tips, "--")
        found = {
            (tip, ""): LineSet() for tip in tips if not any(it.startswith(tip) for it in existing)
        }
        changes = [
            (commit, path, blobs)
            for commit in self._unreachable(existing)
            for path, blobs in (
                blob_diff(git, f"{commit}^", commit) or blob_diff(git, "--root", commit)
            ).items()
        ]
        with closing(GitPipe(git, "cat-file", "--batch")) as pipe:
            for commit, path, blobs in changes[:_MAX_DROPPED_FILES]:
                names = (*blobs, None if "\n" in path else f"HEAD:./{path}")
                old, new, now = (line_set((it and pipe.read_blob(it)) or b"") for it in names)
                if lines := new - old - now:
                    found[commit, path] = lines
        return found

    def _tips(self) -> list[str]:
        """The branches and stashes from before, and what a person has made since."""
        notes = self._notes
        earlier = [record.facts.earlier for record in self._records if record.facts.earlier]
        since = int(parse_time(self._records[0].ts).timestamp())
        tips = {
            *(tip for work in earlier for tip in (*work.branches, *work.stashes)),
            *self._words("rev-list", "-g", f"-n{_MAX_COMMITS}", f"--max-age={since}", "HEAD", "--"),
            *({it for n in notes for it in n.unstashed} - {it for n in notes for it in n.stashed}),
        }
        return sorted(tip for tip in tips if tip.isalnum())

    def _unreachable(self, tips: Sequence[str]) -> list[str]:
        kept = ("--all", *self._words("rev-list", "-g", "refs/stash", "--"))
        lost = self._words("rev-list", *tips, "--not", *kept, "--")
        return [commit for commit in lost if commit not in self._own][:_MAX_DROPPED]

    def _words(self, *arguments: str) -> list[str]:
        return (self._git.ask(*arguments) or "").split()

    @cached_property
    def _tip(self) -> str:
        """Empty where there is none."""
        if not self._store.project.repository:
            return ""
        return (
            (self._git.ask("merge-base", f"{self._own[0]}^", "HEAD") or "") if self._own else "HEAD"
        )

    @cached_property
    def _at_tip(self) -> dict[str, str]:
        listed = self._tip and self._git.ask("ls-tree", "-rz", self._tip)
        rows = (row.partition("\t") for row in (listed or "").split("\0"))
        return {path: kind.split()[2] for kind, _, path in rows if " blob " in kind}

    @cached_property
    def _blobs(self) -> set[str]:
        return {*self._at_tip.values()}
