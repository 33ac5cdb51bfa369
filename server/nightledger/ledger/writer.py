"""Append signed records to a ledger. The caller holds the store's lock."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path

from nightledger.ledger.chain import (
    GENESIS,
    ChainCheck,
    ChainReport,
    Head,
    head_of,
    line_hash,
    signature_fault,
    signed_line,
    signer_of,
)
from nightledger.ledger.files import (
    chain_id,
    file_for,
    first_seq_of,
    last_line,
    ledger_files,
    read_blocks,
    read_lines,
)
from nightledger.ledger.keys import Keys, known_public_keys
from nightledger.ledger.records import FORMAT_VERSION, Draft, Kind, Record
from nightledger.ledger.tips import Tip, Tips, Unflushed, report_against
from nightledger.system import processes
from nightledger.system.clock import timestamp
from nightledger.system.files import make_private_folder, open_descriptor, sync_file


class Writer:
    """Continues the chain in `folder`.

    Where the files fall short of the tip, it continues from the tip in a new file. So recording
    goes on after tampering, and never heals it.

    `follows` is the key of another home folder, whose records it continues in a new file.
    `lost_end` says that records are gone which had never been flushed, and `was_interrupted`
    that the last writer did not flush.
    """

    def __init__(self, root: Path, folder: Path, keys: Keys) -> None:
        self.keys = keys
        self.torn = self.lost_end = False
        self.follows: str | None = None
        self._folder = folder
        self._tips = Tips(root, folder)
        self._file: Path | None = None
        self._seen: tuple[int, int] | None = None
        self._unflushed: Unflushed | None = None
        self._process = processes.identify(os.getpid()) or (os.getpid(), 0)

        files = _files_with_records(folder)
        found = chain_id(next(read_lines(files[-1]), b"")) if files else None
        tip = self._tips.find(found)
        self.chain = tip.chain if tip else found or os.urandom(12).hex()
        self.tip_lost = tip is None and bool(files)
        self.was_interrupted = bool(tip and tip.unflushed)
        if tip and (on_disk := self._recover(tip, files)):
            tip, files = (
                replace(tip, seq=on_disk.seq, hash=on_disk.hash),
                _files_with_records(folder),
            )
        self.last_file = files[-1] if files else None
        self.head = self._find_head(tip, files)
        self._drop_unborn_file()
        # Until a record says what was lost, the tip must go on showing it.
        if self.head.seq >= 0 and not (self.lost_end or self.follows):
            with contextlib.suppress(OSError):
                self._tips.adopt(self.chain, self.head)

    @property
    def needs_opening(self) -> bool:
        return self._file is None

    def is_current(self) -> bool:
        """False once anything else has appended to the file, or cut, replaced or removed it."""
        if self._file is None or file_for(self._folder, self.head.seq + 1).exists():
            return False
        try:
            status = self._file.stat()
        except OSError:
            return False
        return (status.st_ino, status.st_size) == self._seen

    def append(self, draft: Draft) -> Record:
        """Add a record. One of kind `open` starts a new file."""
        seq = self.head.seq + 1
        start = {"v": FORMAT_VERSION, "seq": seq, "ts": timestamp()}
        end = {"key": self.keys.id, "prev": self.head.hash}
        if self.follows and self._file is None:
            end = {"follows": self.follows} | end
        line = signed_line(start | draft.model_dump(exclude_defaults=True) | end, self.keys.private)
        if draft.kind == Kind.OPEN or self._file is None:
            self.sync()
            make_private_folder(self._folder)
            self._write(file_for(self._folder, seq), line + b"\n", os.O_CREAT)
        else:
            self._write(self._file, line + b"\n")
        self._unflushed = self._unflushed or Unflushed(
            self.head.seq, self.head.hash, *self._process
        )
        self.head = Head(seq, line_hash(line))
        # A tip that lags is no alarm, so a record counts even when its tip cannot be saved.
        with contextlib.suppress(OSError):
            self._tips.save(self.chain, self.head, self._unflushed)
        return Record.model_validate(start | dict(draft) | end)

    def sync(self) -> None:
        """Put the appended records on disk. The recorder does this when no hook is waiting."""
        if self._unflushed and self._file:
            self._unflushed = None
            with contextlib.suppress(OSError):
                sync_file(self._file)
                # Another writer may have moved the tip on since.
                if (tip := self._tips.find(self.chain)) and tip.head == self.head:
                    self._tips.save(self.chain, self.head)

    def _recover(self, tip: Tip, files: list[Path]) -> Head | None:
        """After a power cut: the last record that must be there, once any zeros are cut off."""
        last = _last_head(files)
        if last == tip.head and not tip.unflushed:
            return None
        data = files[-1].read_bytes() if files else b""
        has_hole = b"\0" in data
        if (last and last.seq >= tip.seq and not has_hole) or not self._report(tip).lost_end:
            return None
        if has_hole:
            os.truncate(files[-1], data.rfind(b"\n", 0, data.index(b"\0")) + 1)
        self.lost_end = True
        return tip.surely_on_disk()

    def _find_head(self, tip: Tip | None, files: list[Path]) -> Head:
        line, rest = last_line(files[-1]) if files else (None, b"")
        last = head_of(line) if line else None
        if line and last and (tip is None or last.seq > tip.seq or last == tip.head):
            is_sound = not signature_fault(line, known_public_keys())
            is_ours = signer_of(line) == self.keys.id or (tip and tip.head == last)
            if is_sound and is_ours:
                self._resume(files[-1], rest)
                return last
            if not self._report(tip).damage:
                self.follows = signer_of(line)
                return last
        return (tip.head if tip and tip.seq >= 0 else last) or Head(-1, GENESIS)

    def _report(self, tip: Tip | None) -> ChainReport:
        """This reads the whole ledger, so it is only for when its end is not as it was left."""
        check = ChainCheck(known_public_keys())
        for file in ledger_files(self._folder):
            check.start_file(first_seq_of(file))
            for _, lines in read_blocks(file):
                check.extend(lines)
        return report_against(tip, check)

    def _drop_unborn_file(self) -> None:
        """A crash or a full disk can leave the next file without its first record."""
        path = file_for(self._folder, self.head.seq + 1)
        if path.exists() and not (ending := last_line(path))[0]:
            self.torn |= bool(ending[1])
            path.unlink()

    def _resume(self, path: Path, unfinished: bytes) -> None:
        if unfinished:
            self.torn = True
            os.truncate(path, path.stat().st_size - len(unfinished))
        with path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            ended = file.read() == b"\n"
        self._write(path, b"" if ended else b"\n")
        # The last writer may have died before it could flush.
        with contextlib.suppress(OSError):
            sync_file(path)

    def _write(self, path: Path, data: bytes, flags: int = 0) -> None:
        descriptor = open_descriptor(path, os.O_WRONLY | os.O_APPEND | flags)
        try:
            before = os.fstat(descriptor)
            try:
                written = 0
                while written < len(data):
                    written += os.write(descriptor, data[written:])
            except OSError:
                os.ftruncate(descriptor, before.st_size)
                raise
        finally:
            os.close(descriptor)
        self._file, self._seen = path, (before.st_ino, before.st_size + len(data))


def is_written_elsewhere(folder: Path) -> bool:
    """Whether the last record is signed with a key that this home folder does not know."""
    files = _files_with_records(folder)
    signer = signer_of(last_line(files[-1])[0] or b"") if files else None
    return signer is not None and signer not in known_public_keys()


def _files_with_records(folder: Path) -> list[Path]:
    files = ledger_files(folder)
    while files and not last_line(files[-1])[0]:
        files.pop()
    return files


def _last_head(files: list[Path]) -> Head | None:
    return head_of(last_line(files[-1])[0] or b"") if files else None
