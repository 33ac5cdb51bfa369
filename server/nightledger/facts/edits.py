"""What an edit tool said that it would write."""

import re
from dataclasses import dataclass

from nightledger.facts.lines import diff
from nightledger.facts.merge import merge
from nightledger.text import decode

_CURLY = {"‘": "'", "’": "'", "“": '"', "”": '"'}
_STRAIGHTEN = str.maketrans(_CURLY)
_PLAIN = str.maketrans(_CURLY | dict.fromkeys("‐‑‒–—―−", "-") | {"\xa0": " "})
_ANY_QUOTE = {"'": "['‘’]", '"': '["“”]'}
_MAX_LOOSE_CHARS = 20_000


@dataclass(frozen=True)
class Replacement:
    old: str
    new: str
    everywhere: bool = False


@dataclass(frozen=True)
class PatchHunk:
    """Each line starts with a space, `-` or `+`. They lie after the `anchors`, or `at_end`."""

    lines: tuple[str, ...]
    anchors: tuple[str, ...] = ()
    at_end: bool = False

    def without(self, signs: str) -> list[str]:
        return [line[1:] for line in self.lines if (line or " ")[0] not in signs]


@dataclass(frozen=True)
class EditClaim:
    """A whole new `content`, `replacements` in turn, a patch's `hunks`, or that the file goes.

    With none of these, whatever the file becomes. `source` is where the file is moved from.
    """

    path: str
    content: str | None = None
    replacements: tuple[Replacement, ...] = ()
    hunks: tuple[PatchHunk, ...] = ()
    deletes: bool = False
    source: str | None = None

    @property
    def is_blanket(self) -> bool:
        return self.content is None and not (self.replacements or self.hunks or self.deletes)

    @property
    def new_texts(self) -> list[str]:
        """What the edit brings into the file."""
        added = ("\n".join(hunk.without(" -")) for hunk in self.hunks)
        return [
            text for text in (self.content, *(r.new for r in self.replacements), *added) if text
        ]


def expected(claim: EditClaim, before: bytes) -> bytes | None:
    """The file after the edit, with LF line ends, or None if the edit does not fit it."""
    text: str | None = claim.content
    if text is None and not claim.deletes:
        text = _as_utf8(before).decode().replace("\r\n", "\n")
        for replacement in claim.replacements:
            text = _replaced(text, replacement)
            if text is None:
                return None
        text = _patched(text, claim.hunks) if claim.hunks else text
    return None if text is None else text.replace("\r\n", "\n").encode(errors="replace")


def fulfils(before: bytes, wanted: bytes, actual: bytes) -> bool:
    """Whether a file is what an edit should have made it.

    A tool may change line ends anywhere, and indentation, quotes and line breaks where it edits.
    """
    if wanted == actual:
        return True
    wanted_lines, actual_lines = _bare_lines(wanted), _bare_lines(actual)
    edited = diff(_bare_lines(before), wanted_lines)
    return all(
        _essence(wanted_lines[a:a_end]) == _essence(actual_lines[b:b_end])
        and any(a <= span.new_end and span.new_start <= a_end for span in edited)
        for a, a_end, b, b_end in diff(wanted_lines, actual_lines)
    )


def is_part_of(before: bytes, wanted: bytes, actual: bytes) -> bool:
    """Whether the edit is in a file that other things changed too."""
    present = _bare_lines(actual, b"\n")
    merged = merge(_bare_lines(before, b"\n"), present, _bare_lines(wanted, b"\n"))
    return not merged.conflicts and merged.lines == present


def _as_utf8(data: bytes) -> bytes:
    # Tools read bytes that are not UTF-8 as replacement characters.
    return data if data.isascii() else decode(data, "replace").encode()


def _bare_lines(data: bytes, end: bytes = b"") -> list[bytes]:
    return [line + end for line in _as_utf8(data).splitlines()]


def _essence(lines: list[bytes]) -> str:
    return "".join(line.decode().translate(_STRAIGHTEN).strip() for line in lines)


def _replaced(text: str, replacement: Replacement) -> str | None:
    old, new = (part.replace("\r\n", "\n") for part in (replacement.old, replacement.new))
    if not old:
        return None if text.strip() else new
    # Deleting text also takes the line end after it.
    if not new and not old.endswith("\n") and f"{old}\n" in text:
        at = text.index(f"{old}\n")
        old += "\n" if at == 0 or text[at - 1] == "\n" else ""
    if old in text:
        return text.replace(old, new, -1 if replacement.everywhere else 1)
    if not old.strip() or len(old) > _MAX_LOOSE_CHARS:
        return None
    pattern = r"[ \t]*\n[ \t]*".join(
        "".join(_ANY_QUOTE.get(char) or re.escape(char) for char in line.strip())
        for line in old.translate(_STRAIGHTEN).strip().split("\n")
    )
    result, count = re.subn(pattern, lambda _: new.strip(), text, count=not replacement.everywhere)
    return result if count else None


def _patched(text: str, hunks: tuple[PatchHunk, ...]) -> str | None:
    """As `apply_patch` does it: each hunk is looked for after the one before."""
    lines = text.removesuffix("\n").split("\n") if text else []
    result: list[str] = []
    appended: list[str] = []
    done = start = 0
    for hunk in hunks:
        for anchor in hunk.anchors:
            if (at := _seek(lines, [anchor], start)) is None:
                return None
            start = at + 1
        old, new = hunk.without("+"), hunk.without("-")
        if not old:
            appended += new
            continue
        at = _seek(lines, old, max(start, len(lines) - len(old)) if hunk.at_end else start)
        if at is None and len(old) > 1 and not old[-1]:
            # That empty line stood for the end of the file.
            old, new = old[:-1], new[:-1] if new[-1:] == [""] else new
            at = _seek(lines, old, start)
        if at is None:
            return None
        result += [*lines[done:at], *new]
        done = start = at + len(old)
    return "".join(f"{line}\n" for line in (*result, *lines[done:], *appended))


def _seek(lines: list[str], wanted: list[str], start: int) -> int | None:
    """The first exact match, or else the first that is as near to exact as any."""
    for loosen in (str, str.rstrip, str.strip, lambda line: line.translate(_PLAIN).strip()):
        haystack, needle = (
            "\n".join(["", *map(loosen, part), ""]) for part in (lines[start:], wanted)
        )
        if (offset := haystack.find(needle)) >= 0:
            return start + haystack.count("\n", 0, offset)
    return None
