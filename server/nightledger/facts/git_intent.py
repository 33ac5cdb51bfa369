"""How a git command may write content from commits, though HEAD stays where it is."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from nightledger.shell import Command, Script, Usage, pipelines, usage_of

# At the end of a pipe, these put what git prints into files.
_APPLIES = r"(git (apply|am)|patch|tar|tee)\b"


class Fetching(Enum):
    # What a branch would bring in a merge.
    MERGE = auto()
    # What some commits changed.
    PICK = auto()
    # Files as they are in a commit.
    FILES = auto()
    # One side of a conflict.
    SIDE = auto()
    # One side of what a branch and HEAD have both changed, with no conflict raised.
    PREFERENCE = auto()
    STASH = auto()


class GitSource(NamedTuple):
    way: Fetching
    revision: str = ""


def sources_of(script: Script) -> Iterator[GitSource]:
    for piped in pipelines(script):
        is_kept = bool(piped[-1].output_files) or bool(re.match(_APPLIES, " ".join(piped[-1].argv)))
        for git in git_usages(inner for command in piped for inner in command.with_inner()):
            yield from _written_by(git)
            yield from _printed_by(git) if is_kept else ()


def git_usages(commands: Iterable[Command]) -> list[Usage]:
    return [usage_of(it) for it in commands if it.program == "git" and not it.remote]


def _written_by(git: Usage) -> Iterator[GitSource]:
    if merge := git.runs("git merge|pull"):
        for name in merge.texts if git.runs("git merge") else ["FETCH_HEAD"]:
            if git.has("--squash"):
                yield GitSource(Fetching.MERGE, name)
            if {"ours", "theirs"}.intersection(git.values("-X", "--strategy-option")):
                yield GitSource(Fetching.PREFERENCE, name)
    elif (pick := git.runs("git cherry-pick")) and pick.has("-n", "--no-commit"):
        yield from (_source(Fetching.PICK, name) for name in pick.texts)
    elif git.runs("git stash pop|apply|branch"):
        yield GitSource(Fetching.STASH)
    else:
        yield from _files(_revisions_of_files(git))


def _printed_by(git: Usage) -> Iterator[GitSource]:
    if git.runs("git stash show"):
        yield GitSource(Fetching.STASH)
    elif (shown := git.runs("git show|cat-file")) and ":" in "".join(shown.texts):
        yield from _files([name.partition(":")[0] for name in shown.texts if ":" in name])
    elif git.command.then != "|":
        return
    elif shown := git.runs("git show|format-patch"):
        yield from (_source(Fetching.PICK, name) for name in shown.texts[:1])
    elif shown := git.runs("git diff|archive"):
        yield from _files([name.rpartition("..")[2] for name in shown.texts[:2]])


def may_conflict(git: Usage) -> bool:
    return git.runs("git merge|pull|rebase|cherry-pick") is not None


def adds_ignored(git: Usage) -> bool:
    forces = git.runs("git add|stage") and git.has("-f", "--force")
    return bool(forces or (git.runs("git update-index") and git.has("--add")))


def runs_commit_hook(git: Usage) -> bool:
    return git.runs("git commit") is not None and not git.has("-n", "--no-verify")


def _source(way: Fetching, name: str) -> GitSource:
    """A stash may hold what the agent has just written, so only the earlier ones count."""
    return GitSource(Fetching.STASH) if "stash" in name else GitSource(way, name)


def _files(revisions: list[str]) -> Iterator[GitSource]:
    """An empty one stands for the index, which has both sides of a conflict."""
    yield from [GitSource(Fetching.SIDE)] if revisions else ()
    yield from (_source(Fetching.FILES, name) for name in revisions if name)


def _revisions_of_files(git: Usage) -> list[str]:
    if git.runs("git checkout|restore") and git.has("--ours", "--theirs", "-m", "--conflict"):
        return [""]
    if git.runs("git mergetool|checkout-index"):
        return [""]
    if (named := git.runs("git checkout|reset")) and len(named.texts) > 1:
        return [] if named.has("-b", "-B") else named.texts[:1]
    if git.runs("git restore"):
        return git.values("-s", "--source")
    if tree := git.runs("git read-tree"):
        return tree.texts[-1:]
    return []
