"""The stashes and branches that were there before a session, and whether they still are."""

from collections import Counter
from contextlib import closing

from nightledger.ledger.actions import EarlierWork
from nightledger.system.files import read_regular
from nightledger.worktree.git import Git, GitPipe
from nightledger.worktree.history import blob_diff
from nightledger.worktree.project import Project

# The newest of each kind are kept.
_MAX_TIPS = 100
_ID_CHARS = 16
_MAX_FILE_BYTES = 10 << 20


def earlier_work(project: Project) -> EarlierWork | None:
    if project.repository is None:
        return None
    git = project.git()
    newest = ("--sort=-committerdate", "--format=%(objectname) %(refname)")
    listed = git.ask("for-each-ref", *newest, "refs/heads", "refs/remotes", "refs/stash") or ""
    refs = [line.partition(" ") for line in listed.split("\n")]

    def tips(prefix: str) -> list[str]:
        return [tip[:_ID_CHARS] for tip, _, name in refs if name.startswith(prefix)][:_MAX_TIPS]

    return EarlierWork(
        stashes=tuple(_stashes(git)[:_MAX_TIPS] if tips("refs/stash") else ()),
        branches=tuple(dict.fromkeys([*tips("refs/heads/"), *tips("refs/remotes/")])),
    )


def still_there(project: Project, work: EarlierWork) -> EarlierWork:
    """That which a ref or a stash still reaches."""
    git, ids = project.git(), (*work.stashes, *work.branches)
    existing = _commits(git, "--no-walk", *ids)
    kept = existing - _commits(git, *ids, "--not", "--all", *_stashes(git))
    return EarlierWork(
        stashes=tuple(filter(kept.__contains__, work.stashes)),
        branches=tuple(filter(kept.__contains__, work.branches)),
    )


def destroyed(project: Project, work: EarlierWork) -> EarlierWork:
    """That which is gone, but for a stash that was applied and a branch that was squashed in."""
    git, kept = project.git(), still_there(project, work)
    stashes = (it for it in work.stashes if it not in kept.stashes)
    bases = {it: git.ask("merge-base", "HEAD", it) for it in {*work.branches} - {*kept.branches}}
    return EarlierWork(
        stashes=tuple(
            it
            for it in stashes
            if not _is_in_worktree(project, (f"{it}^1", it), ("--root", f"{it}^3"))
        ),
        branches=tuple(
            it
            for it, base in sorted(bases.items())
            if not (base and _is_in_worktree(project, (base, it)))
        ),
    )


def _is_in_worktree(project: Project, *steps: tuple[str, str]) -> bool:
    """Whether the files have each line that the steps add, or lack those that they only remove."""
    git = project.git()
    changes = [change for step in steps for change in blob_diff(git, *step).items()]
    with closing(GitPipe(git, "cat-file", "--batch")) as blobs:
        for path, ids in changes:
            old, new = (_lines(blobs.read_blob(blob) if blob else None) for blob in ids)
            try:
                now = _lines(read_regular(project.root / path, _MAX_FILE_BYTES))
            except OSError:
                return False
            if (new - old) - now or (not new - old and (old - new) & (now - new)):
                return False
    return bool(changes)


def _lines(data: bytes | None) -> Counter[bytes]:
    return Counter((data or b"").splitlines())


def _stashes(git: Git) -> list[str]:
    return [it[:_ID_CHARS] for it in (git.ask("rev-list", "-g", "refs/stash", "--") or "").split()]


def _commits(git: Git, *arguments: str) -> set[str]:
    listed = git.ask("rev-list", "--ignore-missing", *arguments, "--") or ""
    return {commit[:_ID_CHARS] for commit in listed.split()}
