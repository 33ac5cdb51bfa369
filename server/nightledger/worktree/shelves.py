"""Where work can lie that is not in the worktree: on local branches, and in the stash."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from nightledger.ledger.deltas import BlobDiff
from nightledger.worktree.git import Git, GitError
from nightledger.worktree.project import Project

# The newest so many commits that are not checked out. A night makes far fewer.
_MAX_COMMITS = 5000
_DIFF = ("-r", "-z", "--no-renames", "--no-abbrev", "--root")


class Shelf(NamedTuple):
    """A branch or an entry of the stash. `diffs` has what its recent commits did, newest first."""

    name: str
    diffs: list[BlobDiff]


@dataclass(frozen=True)
class _Node:
    time: int
    parents: list[str]


class Shelves:
    """As of when it is first asked. For a worktree that is gone, nothing counts as checked out."""

    def __init__(self, project: Project) -> None:
        assert project.repository
        common = self._common = project.repository.common_dir
        self._is_there = project.root.is_dir()
        self._git = project.git() if self._is_there else Git(common, f"--git-dir={common}")
        within = project.root.relative_to(project.repository.top)
        self._relative = (f"--relative={within.as_posix()}/",) if within.parts else ()
        self._diffs: dict[str, BlobDiff] = {}

    def since(self, time: float, own: Collection[str]) -> Iterator[Shelf]:
        """Those with a commit from that time on, or one of `own`. The shortest comes first."""
        recent: set[str] = set()
        for commit, node in reversed(self._graph.items()):
            if node.time >= int(time) or commit in own or not recent.isdisjoint(node.parents):
                recent.add(commit)
        tips = self._tips if recent else {}
        found = [(name, self._reached(tip, recent)) for name, tip in tips.items() if tip in recent]
        found.sort(key=lambda shelf: len(shelf[1]))
        self._read_diffs(recent)
        yield from (Shelf(name, [self._diffs[c] for c in commits]) for name, commits in found)
        for name, commit, made in self._stash:
            if made >= int(time):
                yield Shelf(name, [self._stashed(commit)])

    def newly_stashed(self, since: float) -> list[BlobDiff]:
        return [self._stashed(commit) for _, commit, made in self._stash[:1] if made >= int(since)]

    def _stashed(self, entry: str) -> BlobDiff:
        """With the untracked files, which an entry keeps in its third parent."""
        if entry not in self._diffs:
            asked = ((f"{entry}^1", entry), (f"{entry}^3",))
            answers = (self._git.ask("diff-tree", *_DIFF, *self._relative, *it) for it in asked)
            parsed = (_parse_diffs(f"{entry}\0{answer or ''}") for answer in answers)
            self._diffs[entry] = {p: b for it in parsed for d in it.values() for p, b in d.items()}
        return self._diffs[entry]

    def left_behind(self, commits: Collection[str]) -> list[BlobDiff]:
        """What those of the commits did that HEAD does not reach, oldest first."""
        if not commits:
            return []
        options = ("--reverse", "--topo-order", "--ignore-missing", *commits, "--not", "HEAD")
        left = [it for it in (self._git.ask("rev-list", *options) or "").split() if it in commits]
        self._read_diffs(left)
        return [self._diffs[commit] for commit in left]

    def read(self, blob: str) -> bytes | None:
        try:
            return self._git.run("cat-file", "blob", blob)
        except GitError:
            return None

    @cached_property
    def _graph(self) -> dict[str, _Node]:
        """Children come before their parents."""
        checked_out = ("--ignore-missing", "--not", "HEAD") if self._is_there else ()
        options = ("--timestamp", "--parents", "--date-order", f"--max-count={_MAX_COMMITS}")
        listed = self._git.ask("rev-list", *options, "--branches", *checked_out, "--") or ""
        rows = map(str.split, listed.splitlines())
        return {commit: _Node(int(time), parents) for time, commit, *parents in rows}

    @cached_property
    def _tips(self) -> dict[str, str]:
        fields = "--format=%(refname:lstrip=2) %(objectname)"
        rows = (self._git.ask("for-each-ref", fields, "refs/heads") or "").split("\n")
        return {name: tip for name, _, tip in (row.partition(" ") for row in rows)}

    @cached_property
    def _stash(self) -> list[tuple[str, str, int]]:
        if not any(os.path.exists(self._common / it) for it in ("logs/refs/stash", "reftable")):
            return []
        options = ("-g", "--no-show-signature", "--format=%H %ct", "refs/stash", "--")
        rows = map(str.split, (self._git.ask("log", *options) or "").splitlines())
        return [(f"stash@{{{n}}}", commit, int(time)) for n, (commit, time) in enumerate(rows)]

    def _reached(self, tip: str, among: Collection[str]) -> list[str]:
        reached, wanted = [], {tip}
        for commit, node in self._graph.items():
            if commit in wanted and commit in among:
                reached.append(commit)
                wanted.update(node.parents)
        return reached

    def _read_diffs(self, commits: Collection[str]) -> None:
        if missing := [commit for commit in commits if commit not in self._diffs]:
            listed = "".join(f"{commit}\n" for commit in missing).encode()
            output = self._git.run("diff-tree", "--stdin", *_DIFF, *self._relative, stdin=listed)
            self._diffs |= {commit: {} for commit in missing} | _parse_diffs(os.fsdecode(output))


def _parse_diffs(output: str) -> dict[str, BlobDiff]:
    """Each commit's id is followed by a summary and a path for each of its files."""
    diffs: dict[str, BlobDiff] = {}
    diff: BlobDiff = {}
    fields = iter(output.split("\0"))
    for field in fields:
        if field.startswith(":"):
            old, new = (blob if blob.strip("0") else None for blob in field.split()[2:4])
            diff[next(fields)] = (old, new)
        else:
            diff = diffs.setdefault(field, {})
    return diffs
