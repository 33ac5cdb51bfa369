"""Carry line numbers between a file as it was recorded and as the editor has it now."""

from lsprotocol import types
from pygls.workspace import PositionCodec

from nightledger.audit.findings import LineRange
from nightledger.claims.decisions import LOG_FILE
from nightledger.facts.lines import DiffSpan, diff, is_text
from nightledger.lsp.core import DocumentPlace

TOP = types.Range(start=types.Position(0, 0), end=types.Position(0, 0))


class LineMap:
    """Recorded lines count from 1, as in findings. The editor's count from 0."""

    def __init__(self, recorded: bytes | None, buffer: str | None) -> None:
        old = _lines(recorded) if recorded is not None and is_text(recorded) else None
        self._lines = old or [] if buffer is None else _lines(buffer.encode(errors="replace"))
        self._spans = [] if old is None or buffer is None else diff(old, self._lines)

    @classmethod
    def of(cls, place: DocumentPlace, buffer: str | None) -> "LineMap":
        if place.path == LOG_FILE and (log := place.folder.picture.standing.log):
            return cls(log.encode(), buffer)
        blob = recorded_blob(place)
        return cls(place.folder.read(blob) if blob else None, buffer)

    def ranges(self, lines: LineRange, codec: PositionCodec) -> list[types.Range]:
        """Where some recorded lines are now. Lines that were typed between them are left out."""
        pieces, start = [], lines[0] - 1
        for span in self._spans:
            if span.old_start == span.old_end and start < span.old_start < lines[1]:
                pieces.append((start, span.old_start - 1))
                start = span.old_start
        return [self._range(first, last, codec) for first, last in (*pieces, (start, lines[1] - 1))]

    def recorded(self, line: int) -> int | None:
        """The recorded line behind one of the editor's. None for one that is new."""
        if any(s.old_start == s.old_end and s.new_start <= line < s.new_end for s in self._spans):
            return None
        return _carry(line, [DiffSpan(*span[2:], *span[:2]) for span in self._spans]) + 1

    def _range(self, first: int, last: int, codec: PositionCodec) -> types.Range:
        end = max(len(self._lines) - 1, 0)
        first, last = (min(_carry(at, self._spans), end) for at in (first, last))
        text = self._lines[last].decode(errors="replace") if self._lines else ""
        return types.Range(
            start=types.Position(first, 0), end=types.Position(last, codec.client_num_units(text))
        )


def recorded_blob(place: DocumentPlace) -> str | None:
    """The content that the lines of a file's findings refer to."""
    changes = place.folder.picture.changes_at(place.path)
    after = changes[0][1].after if changes else None
    return after.id if after and after.stored else None


def _carry(line: int, spans: list[DiffSpan]) -> int:
    """A line that was rewritten goes to what replaced it, and a removed one to the next."""
    shift = 0
    for old_start, old_end, new_start, new_end in spans:
        if line < old_start:
            break
        if line < old_end:
            return max(min(new_start + line - old_start, new_end - 1), new_start)
        shift = new_end - old_end
    return line + shift


def _lines(data: bytes) -> list[bytes]:
    return data.removeprefix(b"\xef\xbb\xbf").splitlines()
