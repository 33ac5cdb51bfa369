"""How a git command may write content from commits, though HEAD stays where it is."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from nightledger.shell import Usage


class Fetching(Enum):
    # What a branch would bring in a merge.
    MERGE = auto()
    # What some commits changed.
    PICK = auto()
    # Files as they are in a commit.
    FILES = auto()
    # One side of a conflict.
    SIDE = auto()
    STASH = auto()


class GitSource(NamedTuple):
    way: Fetching
    revision: str = ""


def sources_of(git: Usage) -> Iterator[GitSource]:
    if (merge := git.runs("git merge")) and merge.has("--squash"):
        yield from (GitSource(Fetching.MERGE, name) for name in merge.texts)
    elif git.runs("git pull") and git.has("--squash"):
        yield GitSource(Fetching.MERGE, "FETCH_HEAD")
    elif (pick := git.runs("git cherry-pick")) and pick.has("-n", "--no-commit"):
        yield from (GitSource(Fetching.PICK, name) for name in pick.texts)
    elif git.runs("git stash pop|apply|branch"):
        yield GitSource(Fetching.STASH)
    elif revisions := _revisions_of_files(git):
        yield GitSource(Fetching.SIDE)
        # A stash may hold what the agent has just written.
        named = (name for name in revisions if name and "stash" not in name)
        yield from (GitSource(Fetching.FILES, name) for name in named)


def adds_ignored(git: Usage) -> bool:
    forces = git.runs("git add|stage") and git.has("-f", "--force")
    return bool(forces or (git.runs("git update-index") and git.has("--add")))


def runs_commit_hook(git: Usage) -> bool:
    return git.runs("git commit") is not None and not git.has("-n", "--no-verify")


def _revisions_of_files(git: Usage) -> list[str]:
    """An empty one stands for the index, which has both sides of a conflict."""
    if git.runs("git checkout|restore") and git.has("--ours", "--theirs"):
        return [""]
    if git.runs("git mergetool"):
        return [""]
    if (checkout := git.runs("git checkout")) and len(checkout.texts) > 1:
        return [] if checkout.has("-b", "-B") else checkout.texts[:1]
    if git.runs("git restore"):
        return git.values("-s", "--source")
    if (tree := git.runs("git read-tree")) and tree.has("-u"):
        return tree.texts[-1:]
    if (show := git.runs("git show|cat-file")) and git.command.output_files:
        return [name.partition(":")[0] for name in show.texts if ":" in name]
    return []
