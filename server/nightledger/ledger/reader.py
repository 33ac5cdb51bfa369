"""Read and check a ledger, and keep up with it as it grows."""

import json
import re
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.ledger.chain import ChainCheck, ChainReport, ChainState, PublicKeys, head_of
from nightledger.ledger.files import (
    BLOCK_BYTES,
    chain_id,
    first_seq_of,
    ledger_files,
    parse_records,
    read_blocks,
    split_lines,
)
from nightledger.ledger.records import Amendment, Record
from nightledger.ledger.tips import Tips, report_against
from nightledger.system.files import Signature, signature_of

_SESSION = re.compile(rb'^\{"v":\d+,"seq":\d+,"ts":"[^"]*","kind":"\w+","session":("[^"\\]*")')
_AMENDS = b'"amendments":'
_KEPT_BLOCKS = 24


@dataclass
class _Block:
    """Whole lines that have been checked. Only the latest blocks keep their `data` in memory."""

    path: Path
    start: int
    size: int = 0
    checksum: int = 0
    data: bytes | None = b""
    first_seq: int | None = None
    last_seq: int | None = None

    def extend(self, data: bytes, lines: list[bytes]) -> None:
        self.data, self.size = (self.data or b"") + data, self.size + len(data)
        self.checksum = zlib.crc32(data, self.checksum)
        seqs = [self.first_seq, *_outer_seqs(lines)]
        if known := [seq for seq in seqs if seq is not None]:
            self.first_seq, self.last_seq = known[0], max(known[-1], self.last_seq or 0)

    @property
    def has_room(self) -> bool:
        return bool(self.data and self.size < BLOCK_BYTES and self.data.endswith(b"\n"))

    def on_disk(self) -> bytes | None:
        """None if the file no longer has these bytes."""
        try:
            with self.path.open("rb") as file:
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
class _File:
    path: Path
    signature: Signature | None = None
    blocks: list[_Block] = field(default_factory=list)
    sessions: dict[str, None] = field(default_factory=dict)
    amendments: list[Amendment] = field(default_factory=list)

    @property
    def first_seq(self) -> int:
        return first_seq_of(self.path)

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


class Reader:
    """A view of the ledger as of the last `refresh`. Records are parsed only when asked for."""

    def __init__(self, root: Path, folder: Path) -> None:
        self.chain = ChainReport(ChainState.UNKNOWN, 0)
        # Counts the times that the ledger changed in any way but growing.
        self.rewrites = 0
        self._folder = folder
        self._tips = Tips(root, folder)
        self._files: list[_File] = []
        self._kept: deque[_Block] = deque()
        self._check = ChainCheck({})

    def refresh(self, keys: PublicKeys) -> None:
        # The tip is read first: it is written last, so it is never ahead of what is read next.
        tip = self._tips.find(self._chain_id())
        if keys.keys() != self._check.keys.keys() or not self._read_on():
            self.rewrites += bool(self._files)
            self._files, self._kept, self._check = [], deque(), ChainCheck(keys)
            self._read_on()
        self.chain = report_against(tip, self._check)

    @property
    def last_seq(self) -> int:
        seqs = (block.last_seq for block in _latest_first(self._files))
        return next((seq for seq in seqs if seq is not None), -1)

    def sessions(self) -> list[str]:
        """Every session's id, the one that began last at the end."""
        return list({session: None for file in self._files for session in file.sessions})

    def start_of(self, session: str) -> int:
        """The first record of the first file that has the session."""
        return next(file.first_seq for file in self._files if session in file.sessions)

    def start_of_file_with(self, seq: int) -> int:
        return max((first for f in self._files if (first := f.first_seq) <= seq), default=0)

    def records(self, first: int = 0) -> Iterator[Record]:
        """The readable records from sequence number `first` on."""
        for file in self._files:
            for lines in file.lines_from(first):
                yield from parse_records(lines)

    def amendments(self) -> list[Amendment]:
        return [amendment for file in self._files for amendment in file.amendments]

    def search(self, *markers: bytes) -> Iterator[Record]:
        """The records whose line has one of the markers, latest first. No other line is parsed."""
        return _search(self._files, markers)

    def of_session(self, session: str) -> Iterator[Record]:
        """Latest first."""
        files = [file for file in self._files if session in file.sessions]
        found = _search(files, [b'"session":' + json.dumps(session).encode()])
        return (record for record in found if record.session == session)

    def _chain_id(self) -> str | None:
        for path in reversed(ledger_files(self._folder)):
            with path.open("rb") as file:
                if found := chain_id(file.readline()):
                    return found
        return None

    def _read_on(self) -> bool:
        """Take in what was appended. False if anything that was read before has changed."""
        paths = ledger_files(self._folder)
        if paths[: len(self._files)] != [file.path for file in self._files]:
            return False
        if not all(self._read_file(file) for file in self._files):
            return False
        for path in paths[len(self._files) :]:
            self._files.append(_File(path))
            self._check.start_file(self._files[-1].first_seq)
            self._read_file(self._files[-1])
        return True

    def _read_file(self, file: _File) -> bool:
        signature = signature_of(file.path)
        if signature == file.signature:
            return True
        if any(block.on_disk() is None for block in file.blocks):
            return False
        for data, lines in read_blocks(file.path, file.size) if signature else ():
            if lines and file is not self._files[-1]:
                return False
            self._take(file, data, lines)
        file.signature = signature
        return True

    def _take(self, file: _File, data: bytes, lines: list[bytes]) -> None:
        if not (file.blocks and file.blocks[-1].has_room):
            file.blocks.append(_Block(file.path, file.size))
            self._kept.append(file.blocks[-1])
            if len(self._kept) > _KEPT_BLOCKS:
                self._kept.popleft().data = None
        file.blocks[-1].extend(data, lines)
        named = {match[1]: None for line in lines if (match := _SESSION.match(line))}
        file.sessions |= {
            json.loads(name.decode(errors="replace"), strict=False): None for name in named
        }
        if _AMENDS in data:
            amending = parse_records([line for line in lines if _AMENDS in line])
            file.amendments += (each for record in amending for each in record.facts.amendments)
        self._check.extend(lines)


def _latest_first(files: list[_File]) -> Iterator[_Block]:
    return (block for file in reversed(files) for block in reversed(file.blocks))


def _search(files: list[_File], markers: Iterable[bytes]) -> Iterator[Record]:
    pattern = re.compile(b"|".join(map(re.escape, markers)))
    for block in _latest_first(files):
        if pattern.search(data := block.read()):
            for line in filter(pattern.search, reversed(split_lines(data)[0])):
                yield from parse_records([line])


def _outer_seqs(lines: list[bytes]) -> list[int | None]:
    """The numbers of the first and the last line that have one."""
    ends = (next(filter(None, map(head_of, order)), None) for order in (lines, reversed(lines)))
    return [head.seq if head else None for head in ends]
