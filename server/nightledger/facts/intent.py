"""What a tool call says that it will do to the worktree."""

import posixpath
from dataclasses import dataclass, field

from nightledger.facts.edits import EditClaim
from nightledger.facts.git_intent import GitSource
from nightledger.facts.paths import is_within
from nightledger.shell import Script

_MAX_PLACES = 32


@dataclass(frozen=True)
class Move:
    """`mv source target`. The target may be the new name, or the folder that takes the source."""

    source: str
    target: str | None

    def destinations(self, path: str) -> tuple[str, ...]:
        if self.target is None or not is_within(path, self.source):
            return ()
        rest = path[len(self.source) :]
        inside = posixpath.join(self.target, posixpath.basename(self.source))
        return (inside + rest, self.target + rest)


@dataclass(frozen=True)
class Intent:
    """`writes` lists all that the call can write; None means anything.

    `git_sources` has what it takes from commits without moving HEAD, and `commits_in` the other
    folders where it commits, which may be other worktrees.

    `generates`, `fixes` and `installs_hooks` are credits, and a command line that also does
    something else that writes earns none.
    """

    edits: tuple[EditClaim, ...] = ()
    removes: tuple[str, ...] = ()
    moves: tuple[Move, ...] = ()
    git_sources: tuple[GitSource, ...] = ()
    commits_in: tuple[str, ...] = ()
    writes: tuple[str, ...] | None = None
    # The files that it claims by naming them, under `shell_writes: named`.
    targets: tuple[str, ...] = ()
    generates: tuple[tuple[str, ...], ...] = ()
    fixes: bool = False
    installs_hooks: bool = False
    may_conflict: bool = False
    adds_ignored: bool = False
    detaches: bool = False
    script: Script | None = field(default=None, compare=False)

    def can_write(self, path: str) -> bool:
        return self.writes is None or any(is_within(path, name) for name in self.writes)

    def destinations(self, path: str) -> list[str]:
        """Where the moves may take a file. A later one may take it further."""
        places = [path]
        for move in self.moves:
            reached = (target for place in places for target in move.destinations(place))
            places = list(dict.fromkeys((*places, *reached)))[:_MAX_PLACES]
        return places[1:]

    def claims_move(self, source: str, target: str) -> bool:
        """After `mv a b && mv c a`, where a and c were alike, it looks as if c had gone to b."""
        places = self.destinations(source)
        return target in places or any(target in self.destinations(place) for place in places)

    def claims_deletion(self, path: str) -> bool:
        named = (*self.removes, *(move.source for move in self.moves))
        return any(is_within(path, name) for name in named)
