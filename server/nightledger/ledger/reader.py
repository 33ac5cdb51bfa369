"""Read and check a ledger, and keep up with it as it grows."""

import copy
import hashlib
import json
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from nightledger.ledger import cache as caching
from nightledger.ledger.blocks import RARE, CheckedFile, LineBlock
from nightledger.ledger.cache import Cache
from nightledger.ledger.chain import ChainCheck, ChainReport, ChainState, PublicKeys
from nightledger.ledger.files import (
    chain_id,
    ledger_files,
    parse_records,
    read_blocks,
    split_lines,
)
from nightledger.ledger.records import Amendment, Record
from nightledger.ledger.tips import Tips, report_against
from nightledger.system.files import signature_of

_SESSION = re.compile(rb'^\{"v":\d+,"seq":\d+,"ts":"([^"]*)","kind":"\w+","session":("[^"\\]*")')
_AMENDS = b'"amendments":'
_KEPT_BLOCKS = 24
_CACHED = "checked lines"


class Reader:
    """A view of the ledger as of the last `refresh`. Records are parsed only when asked for.

    With a `cache`, lines are not checked one by one again if their bytes still have the SHA-256
    that they had then. Every byte is still read, and the last signature and the tip are checked.
    """

    def __init__(self, root: Path, folder: Path, cache: Cache | None = None) -> None:
        self.chain = ChainReport(ChainState.UNKNOWN, 0)
        # Counts the times that the ledger changed in any way but growing.
        self.rewrites = 0
        self._folder = folder
        self._tips = Tips(root, folder)
        self._files: list[CheckedFile] = []
        self._kept: deque[LineBlock] = deque()
        self._check = ChainCheck({})
        self._cache = cache
        self._hash = hashlib.sha256()
        self._files_of: dict[str, list[CheckedFile]] = {}

    def refresh(self, keys: PublicKeys) -> None:
        # The tip is read first: it is written last, so it is never ahead of what is read next.
        tip = self._tips.find(self._chain_id())
        cache, self._cache = self._cache, None
        checked = cache and cache.load(_CACHED)
        known = self._take_up(checked, keys) if checked else 0
        if keys.keys() != self._check.keys.keys() or not self._read_on():
            self.rewrites += bool(self._files)
            self._files, self._kept, self._check = [], deque(), ChainCheck(keys)
            self._hash, self._files_of, known = hashlib.sha256(), {}, 0
            self._read_on()
        self.chain = report_against(tip, self._check)
        is_sound = self.chain.state is ChainState.INTACT and not self.chain.lost_end
        if cache and is_sound and self.chain.records - known >= caching.WORTH_KEEPING:
            cache.save(_CACHED, self._checked())

    @property
    def last_seq(self) -> int:
        seqs = (block.last_seq for block in _latest_first(self._files))
        return next((seq for seq in seqs if seq is not None), -1)

    def sessions(self) -> list[str]:
        """Every session's id, the one that began last at the end."""
        return list(self._files_of)

    def has_session(self, session: str) -> bool:
        return session in self._files_of

    def last_time_of(self, session: str) -> str:
        return self._files_of[session][-1].sessions[session]

    def start_of(self, session: str) -> int:
        """The first record of the first file that has the session."""
        return self._files_of[session][0].first_seq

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
        files = self._files_of.get(session, [])
        found = _search(files, [b'"session":' + json.dumps(session).encode()])
        return (record for record in found if record.session == session)

    def _checked(self) -> object:
        check = copy.copy(self._check)
        check.keys = {}
        files = [
            replace(file, blocks=[replace(block, data=None) for block in file.blocks])
            for file in self._files
        ]
        return files, check, {*self._check.keys}, self._hash.digest(), self.chain.records

    def _take_up(self, checked: Any, keys: PublicKeys) -> int:
        """Go on from what `_checked` gave, if it holds for the files. Gives its records' number."""
        files, check, key_ids, digest, records = checked
        paths, whole = [str(path) for path in ledger_files(self._folder)], hashlib.sha256()
        if key_ids != {*keys} or paths[: len(files)] != [file.path for file in files]:
            return 0
        for file in files:
            signature = signature_of(file.path)
            with open(file.path, "rb") as opened:
                for block in file.blocks:
                    whole.update(opened.read(block.size))
                file.signature = None if opened.read(1) else signature
        if whole.digest() != digest:
            return 0
        check.keys = keys
        self._files, self._check, self._hash = files, check, whole
        for file in files:
            self._note_sessions(file, file.sessions)
        return int(records)

    def _note_sessions(self, file: CheckedFile, names: Iterable[str]) -> None:
        for name in names:
            files = self._files_of.setdefault(name, [])
            files += [] if files and files[-1] is file else [file]

    def _chain_id(self) -> str | None:
        for path in reversed(ledger_files(self._folder)):
            with path.open("rb") as file:
                if found := chain_id(file.readline()):
                    return found
        return None

    def _read_on(self) -> bool:
        """Take in what was appended. False if anything that was read before has changed."""
        paths = [str(path) for path in ledger_files(self._folder)]
        if paths[: len(self._files)] != [file.path for file in self._files]:
            return False
        if not all(self._read_file(file) for file in self._files):
            return False
        for path in paths[len(self._files) :]:
            self._files.append(CheckedFile(path))
            self._check.start_file(self._files[-1].first_seq)
            self._read_file(self._files[-1])
        return True

    def _read_file(self, file: CheckedFile) -> bool:
        signature = signature_of(file.path)
        if signature == file.signature:
            return True
        if any(block.on_disk() is None for block in file.blocks):
            return False
        for data, lines in read_blocks(Path(file.path), file.size) if signature else ():
            if lines and file is not self._files[-1]:
                return False
            self._take(file, data, lines)
        file.signature = signature
        return True

    def _take(self, file: CheckedFile, data: bytes, lines: list[bytes]) -> None:
        if not (file.blocks and file.blocks[-1].has_room):
            file.blocks.append(LineBlock(file.path, file.size))
            self._kept.append(file.blocks[-1])
            if len(self._kept) > _KEPT_BLOCKS:
                self._kept.popleft().data = None
        file.blocks[-1].extend(data, lines)
        self._hash.update(data)
        named = {match[2]: match[1] for line in lines if (match := _SESSION.match(line))}
        times = {
            json.loads(name.decode(errors="replace"), strict=False): time.decode(errors="replace")
            for name, time in named.items()
        }
        file.sessions |= times
        self._note_sessions(file, times)
        if _AMENDS in file.blocks[-1].rare:
            amending = parse_records([line for line in lines if _AMENDS in line])
            file.amendments += (each for record in amending for each in record.facts.amendments)
        self._check.extend(lines)


def _latest_first(files: list[CheckedFile]) -> Iterator[LineBlock]:
    return (block for file in reversed(files) for block in reversed(file.blocks))


def _search(files: list[CheckedFile], markers: Collection[bytes]) -> Iterator[Record]:
    pattern = re.compile(b"|".join(map(re.escape, markers)))
    for block in _latest_first(files):
        is_ruled_out = RARE.issuperset(markers) and block.rare.isdisjoint(markers)
        if not is_ruled_out and pattern.search(data := block.read()):
            for line in filter(pattern.search, reversed(split_lines(data)[0])):
                yield from parse_records([line])
