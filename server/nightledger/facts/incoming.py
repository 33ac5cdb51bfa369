"""Tell the lines that other people's commits brought in from those that came some other way."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from nightledger.facts.lines import Lines

_CONFLICT_MARKERS = (b"<<<<<<< ", b"||||||| ", b"=======", b">>>>>>> ")

# A file's text before and after.
IncomingTexts = tuple[bytes, bytes]


@dataclass
class Incoming:
    """The lines that git's moves may have added to one file and removed from it."""

    added: Counter[bytes] = field(default_factory=Counter)
    removed: Counter[bytes] = field(default_factory=Counter)

    def allow(self, step: IncomingTexts, own: Iterable[IncomingTexts]) -> None:
        """Take in one move, less the session's own commits within it."""
        net = _net(step)
        for commit in own:
            net.subtract(_net(commit))
        self.added += +net
        self.removed += -net

    def settle(self, base: bytes, ours: bytes, theirs: bytes) -> None:
        """Take in the choice of one side of a conflict. That adds no line of either side."""
        old, mine, other = (_count(text.splitlines()) for text in (base, ours, theirs))
        shared = mine & other
        self.added += old - shared
        self.removed += (old - shared) + (mine - shared) + (other - shared)

    def strays(self, old: Lines, new: Lines) -> tuple[set[bytes], set[bytes]]:
        """The lines that went, and the lines that came, beyond what git's moves explain."""
        net = _count(new)
        net.subtract(_count(old))
        went, came = (
            {line for line in lines if not line.startswith(_CONFLICT_MARKERS)}
            for lines in (-net - self.removed, +net - self.added)
        )
        return went, came


def bare(line: bytes) -> bytes:
    """Git may convert line ends on checkout."""
    return line.rstrip(b"\r\n")


def _count(lines: Sequence[bytes]) -> Counter[bytes]:
    return Counter(bare(line) for line in lines if line.strip())


def _net(texts: IncomingTexts) -> Counter[bytes]:
    net = _count(texts[1].splitlines())
    net.subtract(_count(texts[0].splitlines()))
    return net
