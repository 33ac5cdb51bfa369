"""A ledger's files: their names, their lines, and the records in those."""

import codecs
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from nightledger.ledger.chain import head_of
from nightledger.ledger.records import Record

BLOCK_BYTES = 2**18
_CHAIN_ID = re.compile(rb'"opening":\{"chain":"([0-9a-f]+)"')


def ledger_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.jsonl"))


@lru_cache(maxsize=8)
def file_for(folder: Path, first_seq: int) -> Path:
    return folder / f"{first_seq:010}.jsonl"


def first_seq_of(file: Path) -> int:
    return int(file.stem) if file.stem.isdecimal() else 0


def split_lines(data: bytes) -> tuple[list[bytes], bytes]:
    """The lines, and what follows them of a line that was never finished.

    Line ends, blank lines and a byte-order mark are not part of any record.
    """
    unmarked = data.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")
    *lines, rest = unmarked.split(b"\n")
    if head_of(rest):
        lines.append(rest)
        rest = b""
    return [line for raw in lines if (line := raw.strip())], rest


def read_blocks(path: Path, start: int = 0) -> Iterator[tuple[bytes, list[bytes]]]:
    """A file's finished lines, a few at a time, each lot with the bytes that it came from."""
    with path.open("rb") as file:
        file.seek(start)
        while data := file.read(BLOCK_BYTES):
            data += b"" if data.endswith(b"\n") else file.readline()
            lines, unfinished = split_lines(data)
            if finished := data[: len(data) - len(unfinished)]:
                yield finished, lines
            if not data.endswith(b"\n"):
                return


def read_lines(path: Path) -> Iterator[bytes]:
    return (line for _, lines in read_blocks(path) for line in lines)


def last_line(path: Path) -> tuple[bytes | None, bytes]:
    """The last finished line, and what follows it of a line that was never finished."""
    size, reach = path.stat().st_size, BLOCK_BYTES
    with path.open("rb") as file:
        while True:
            file.seek(max(size - reach, 0))
            lines, unfinished = split_lines(file.read())
            if len(lines) > 1 or reach >= size:
                return (lines[-1] if lines else None), unfinished
            reach *= 8


def parse_record(line: bytes) -> Record | None:
    """None for a damaged line. The chain check is what reports it."""
    try:
        return Record.model_validate(json.loads(line))
    except (ValueError, RecursionError):
        return None


def parse_records(lines: list[bytes]) -> list[Record]:
    return [record for line in lines if (record := parse_record(line))]


def chain_id(first_line: bytes) -> str | None:
    match = _CHAIN_ID.search(first_line)
    return match[1].decode() if match else None
