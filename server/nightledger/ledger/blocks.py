"""What a reader remembers of the lines that it has checked, without keeping them all in memory."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.ledger.chain import head_of
from nightledger.ledger.files import BLOCK_BYTES, first_seq_of, split_lines
from nightledger.ledger.records import Amendment
from nightledger.system.files import Signature

# Facts that every report looks for and few blocks have. A block knows which of these it has.
RARE = frozenset(b'"%s":' % name for name in (b"amendments", b"pin", b"pruned", b"review"))


@dataclass
class LineBlock:
    """Whole lines that have been checked. Only the latest blocks keep their `data` in memory."""

    path: str
    start: int
    size: int = 0
    checksum: int = 0
    data: bytes | None = b""
    first_seq: int | None = None
    last_seq: int | None = None
    rare: frozenset[bytes] = frozenset()

    def extend(self, data: bytes, lines: list[bytes]) -> None:
        self.data, self.size = (self.data or b"") + data, self.size + len(data)
        self.checksum = zlib.crc32(data, self.checksum)
        self.rare |= {marker for marker in RARE if marker in data}
        seqs = [self.first_seq, *_outer_seqs(lines)]
        if known := [seq for seq in seqs if seq is not None]:
            self.first_seq, self.last_seq = known[0], max(known[-1], self.last_seq or 0)

    @property
    def has_room(self) -> bool:
        return bool(self.data and self.size < BLOCK_BYTES and self.data.endswith(b"\n"))

    def on_disk(self) -> bytes | None:
        """None if the file no longer has these bytes."""
        try:
            with open(self.path, "rb") as file:
                file.seek(self.start)
                data = file.read(self.size)
        except FileNotFoundError:
            return None
        return data if zlib.crc32(data) == self.checksum else None

    def read(self) -> bytes:
        if (data := self.data or self.on_disk()) is None:
            raise NightledgerError("The ledger changed while it was being read. Try again.")
        return data


@dataclass
class CheckedFile:
    """`sessions` has the time of each session's last record here."""

    path: str
    signature: Signature | None = None
    blocks: list[LineBlock] = field(default_factory=list)
    sessions: dict[str, str] = field(default_factory=dict)
    amendments: list[Amendment] = field(default_factory=list)

    @property
    def first_seq(self) -> int:
        return first_seq_of(Path(self.path))

    @property
    def size(self) -> int:
        return self.blocks[-1].start + self.blocks[-1].size if self.blocks else 0

    def lines_from(self, first: int) -> Iterator[list[bytes]]:
        """Block by block, the lines after the last one that is numbered below `first`."""
        earlier = [
            at
            for at, block in enumerate(self.blocks)
            if block.first_seq is not None and block.first_seq < first
        ]
        later = self.blocks
        if earlier and self.first_seq < first:
            block, *later = self.blocks[earlier[-1] :]
            if (block.last_seq or 0) >= first:
                lines = split_lines(block.read())[0]
                at = len(lines)
                while at and ((head := head_of(lines[at - 1])) is None or head.seq >= first):
                    at -= 1
                yield lines[at:]
        for block in later:
            yield split_lines(block.read())[0]


def _outer_seqs(lines: list[bytes]) -> list[int | None]:
    """The numbers of the first and the last line that have one."""
    ends = (next(filter(None, map(head_of, order)), None) for order in (lines, reversed(lines)))
    return [head.seq if head else None for head in ends]
