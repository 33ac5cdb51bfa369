"""What git did between two observations: the commits that were made, and those brought in."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from nightledger.facts.git_intent import Fetching, GitSource
from nightledger.ledger.deltas import BlobDiff
from nightledger.ledger.records import Commit
from nightledger.system.files import read_regular, signature_of
from nightledger.worktree.git import Git, GitPipe
from nightledger.worktree.project import Project

_MAX_STEPS = 500
_MAX_SOURCES = 20
# Reflog entries that stand for new work. Every other kind moves between commits that exist.
_NEW_WORK = re.compile(r"(commit|revert|am)\b")
_REPLAY = re.compile(r"cherry-pick|.*\((pick|continue|reword|edit|squash|fixup)\)")


@dataclass(frozen=True)
class ReflogStep:
    """One move between commits. `own` has the session-made commits within it.

    It `rewinds` if it brings no commit in, as a reset or a checkout of files: a rollback takes that
    back. The step that settles conflicts has their sides in `diff`, and their start in `bases`.
    """

    diff: BlobDiff
    own: list[BlobDiff]
    rewinds: bool = False
    bases: dict[str, str | None] = field(default_factory=dict)

    def brings_in(self, path: str) -> bool:
        """Whether the move changes a file in a way that the own commits do not account for."""
        own = [diff[path] for diff in reversed(self.own) if path in diff]
        blob, last = self.diff[path]
        for old, new in own:
            if old != blob:
                return True
            blob = new
        return not own or blob != last


@dataclass
class Movement:
    made: list[Commit] = field(default_factory=list)
    steps: list[ReflogStep] = field(default_factory=list)


class GitHistory:
    """Reads HEAD's reflog. Its state is how many entries were seen, and the newest of them."""

    def __init__(self, project: Project, digest: Callable[[bytes], str]) -> None:
        self._git = project.git()
        self._git_dir = project.repository.git_dir if project.repository else None
        self._digest = digest
        self._blobs = GitPipe(self._git, "cat-file", "--batch")
        self._signature: object = None
        self._entries: list[list[str]] = []

    def position(self) -> str | None:
        """Where the reflog stands, as text for the ledger."""
        entries = self._reflog()
        return f"{len(entries)}:{self._digest(str(entries[0]).encode())[:8]}" if entries else None

    def since(
        self,
        position: str | None,
        own: Collection[Commit],
        sources: Iterable[GitSource],
        stashes: Iterable[str],
    ) -> Movement:
        """`sources` is what commands took without moving HEAD. `stashes` has those of others."""
        movement, entries = Movement(), self._reflog()
        count = self._new_entries(position)
        ids, marks = {commit.id for commit in own}, {commit.mark for commit in own}
        for index in reversed(range(min(count, _MAX_STEPS))):
            commit, _, action, *identity = entries[index]
            previous = entries[index + 1][0] if index + 1 < len(entries) else None
            mark = self._mark(identity)
            if _NEW_WORK.match(action) or (_REPLAY.match(action) and mark in marks):
                movement.made.append(Commit(id=commit, mark=mark))
                ids.add(commit)
                marks.add(mark)
                if action.startswith("commit (merge)"):
                    movement.steps += self._merged(f"{commit}^2", f"{commit}^1", ids)
            elif commit != previous:
                came = ("rev-list", "-n1", f"{previous}..{commit}", "--")
                rewinds = action.startswith("reset:") and self._git.ask(*came) == ""
                movement.steps.append(replace(self._step(previous, commit, ids), rewinds=rewinds))
        start = entries[count][0] if count < len(entries) else "HEAD"
        for source in islice(sources, _MAX_SOURCES):
            taken = self._taken(source, start, ids, stashes)
            rewinds = source.way not in (Fetching.MERGE, Fetching.PREFERENCE)
            movement.steps += (replace(step, rewinds=rewinds) for step in taken)
        return movement

    def made_in(self, folder: str, since: float) -> list[Commit]:
        """The commit that a command has just made in another worktree or clone, if it did."""
        entries = _read_reflog(Git(Path(folder)), "-n", "20") if os.path.isdir(folder) else []
        made = (e for e in entries if _NEW_WORK.match(e[2]) and _time_of(e[1]) >= int(since))
        return [Commit(id=entry[0], mark=self._mark(entry[3:])) for entry in islice(made, 1)]

    def unfinished(self, own: Collection[Commit]) -> list[ReflogStep]:
        """What a merge, cherry-pick or rebase that stopped at a conflict has brought in."""
        ids = {commit.id for commit in own}
        steps = [s for head in self._heads("MERGE_HEAD") for s in self._merged(head, "HEAD", ids)]
        # Only MERGE_HEAD is a file in every kind of repository.
        picked = filter(None, map(self._commit, ("CHERRY_PICK_HEAD", "REBASE_HEAD")))
        return steps + [self._step(f"{head}^", head, ids) for head in picked]

    def read_blob(self, blob: str | None) -> bytes:
        return (self._blobs.read_blob(blob) if blob else None) or b""

    def close(self) -> None:
        self._blobs.close()

    def _mark(self, identity: list[str]) -> str:
        return commit_mark(self._digest, identity)

    def _reflog(self) -> list[list[str]]:
        if self._git_dir is None:
            return []
        signature = signature_of(f"{self._git_dir}/logs/HEAD") or signature_of(
            f"{self._git_dir}/reftable/tables.list"
        )
        if signature != self._signature:
            self._signature = signature
            self._entries = _read_reflog(self._git)
        return self._entries

    def _new_entries(self, position: str | None) -> int:
        if position is None:
            return len(self._entries)
        seen, _, newest = position.partition(":")
        # `git gc` drops old entries, so the count is only where the search starts.
        for count in range(max(len(self._entries) - int(seen), 0), len(self._entries)):
            if self._digest(str(self._entries[count]).encode())[:8] == newest:
                return count
        return 0

    def _heads(self, name: str) -> list[str]:
        text = read_regular(f"{self._git_dir}/{name}", 4096) if self._git_dir else None
        return re.findall(r"\b[0-9a-f]{40,64}\b", os.fsdecode(text or b""))

    def _commit(self, name: str) -> str | None:
        return self._git.ask("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")

    def _taken(
        self, source: GitSource, start: str, own: set[str], stashes: Iterable[str]
    ) -> list[ReflogStep]:
        name = re.sub(r"^HEAD\b", start, source.revision.replace("\0", ""))
        match source.way:
            case Fetching.MERGE:
                return self._merged(name, start, own)
            case Fetching.FILES:
                # A commit that HEAD already has brings nothing in: going back to it undoes work.
                head = self._commit(name)
                is_new = head and self._git.ask("rev-list", "-n1", f"{start}..{head}", "--")
                return [self._step(start, head, own)] if head and is_new else []
            case Fetching.PICK:
                limit = f"--max-count={_MAX_STEPS}"
                options = (limit,) if ".." in name else ("--no-walk",)
                picked = self._git.ask("rev-list", *options, "--end-of-options", name, "--") or ""
                return [self._step(f"{commit}^", commit, own) for commit in picked.split()]
            case Fetching.STASH:
                newest = islice(stashes, _MAX_SOURCES)
                parts = (it for id in newest for it in ((f"{id}^1", id), ("--root", f"{id}^3")))
                return [ReflogStep(blob_diff(self._git, *part), []) for part in parts]
            case Fetching.SIDE:
                return [self._sides()]
            case Fetching.PREFERENCE:
                return self._both_changed(name, start)

    def _sides(self) -> ReflogStep:
        """The index remembers the sides of a conflict, also once it is settled."""
        stages: dict[str, dict[str, str]] = {}
        for option in ("--resolve-undo", "--unmerged"):
            listed = self._git.ask("ls-files", "-z", option) or ""
            for blob, stage, path in re.findall(r"(\w+) (\d)\t([^\0]*)\0", listed):
                stages.setdefault(path, {})[stage] = blob
        sides = {path: (blobs.get("2"), blobs.get("3")) for path, blobs in stages.items()}
        return ReflogStep(sides, [], bases={path: blobs.get("1") for path, blobs in stages.items()})

    def _both_changed(self, name: str, into: str) -> list[ReflogStep]:
        head = self._commit(name)
        if not (head and (base := self._git.ask("merge-base", into, head))):
            return []
        ours, theirs = (blob_diff(self._git, base, side) for side in (into, head))
        sides = {path: (ours[path][1], theirs[path][1]) for path in ours.keys() & theirs}
        return [ReflogStep(sides, [], bases={path: ours[path][0] for path in sides})]

    def _merged(self, name: str, into: str, own: set[str]) -> list[ReflogStep]:
        head = self._commit(name)
        base = head and self._git.ask("merge-base", into, head)
        return [self._step(base, head, own)] if head and base else []

    def _step(self, old: str | None, new: str, own: set[str]) -> ReflogStep:
        span = f"{old}..{new}" if old else new
        within = (self._git.ask("rev-list", "--no-merges", span, "--") or "").split() if own else []
        start = old or self._git.ask("hash-object", "-t", "tree", "--stdin") or new
        return ReflogStep(
            blob_diff(self._git, start, new),
            [blob_diff(self._git, "--root", c) for c in within if c in own],
        )


def blob_diff(git: Git, *commits: str) -> BlobDiff:
    options = ("-r", "-z", "--no-renames", "--no-commit-id", "--no-abbrev", "--relative")
    return dict(_raw_diff(git.ask("diff-tree", *options, *commits, "--") or ""))


def commit_mark(digest: Callable[[bytes], str], identity: list[str]) -> str:
    """`identity` has the author's time in seconds and the subject, which a rebase keeps."""
    return digest(str(identity).encode())[:12]


def _read_reflog(git: Git, *options: str) -> list[list[str]]:
    """Newest first. An entry has the commit, the time, the action, and what marks the commit."""
    fields = "--format=%H%x00%gd%x00%gs%x00%at%x00%s"
    log = git.ask("log", "-g", "--no-show-signature", "--date=unix", fields, *options, "HEAD", "--")
    return [line.split("\0") for line in (log or "").split("\n") if "\0" in line]


def _time_of(selector: str) -> int:
    return int(re.sub(r"\D", "", selector) or 0)


def _raw_diff(output: str) -> Iterator[tuple[str, tuple[str | None, str | None]]]:
    fields = output.split("\0")
    for summary, path in zip(fields[::2], fields[1::2], strict=False):
        old, new = (blob if blob.strip("0") else None for blob in summary.split()[2:4])
        yield path, (old, new)
