"""A file's text before and after, and the cheap look at it that spares most files the parser."""

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import TypeVar, cast

from nightledger.text import decode

MAX_PARSED_CHARS = 500_000
# The editor asks again after every call, so what was found in this many files is remembered.
REMEMBERED_FILES = 2048

# Lines count from 1, and both ends are included.
Lines = tuple[int, int]
_Item = TypeVar("_Item")


class UnparsedError(Exception):
    """A file does not parse, or is over a limit."""


@dataclass(frozen=True, eq=False)
class ChangedFile:
    """A text is None where there is no file. `old_path` differs from `path` after a move."""

    path: str
    old: str | None
    new: str | None
    old_path: str
    known: dict[object, object] = field(default_factory=dict, repr=False)

    @property
    def added(self) -> str:
        """The lines that are new, whatever their place and indentation."""
        return self._difference[0]

    @property
    def removed(self) -> str:
        return self._difference[1]

    @cached_property
    def _difference(self) -> tuple[str, str]:
        old, new = ((text or "").split("\n") for text in (self.old, self.new))
        # Most of a file lies before its first change or after its last, and need not be counted.
        start = _alike(old, new)
        end = _alike(old[start:][::-1], new[start:][::-1])
        before, after = (Counter(map(str.strip, it[start : len(it) - end])) for it in (old, new))
        return "\n".join(filter(None, after - before)), "\n".join(filter(None, before - after))


def _alike(these: list[str], others: list[str]) -> int:
    """How many lines at the start are the same."""
    return [*map(operator.eq, these, others), False].index(False)


def once_per_file(find: Callable[[ChangedFile], _Item]) -> Callable[[ChangedFile], _Item]:
    """The editor asks again after every call. The answer stays with the file, and goes with it."""

    @wraps(find)
    def remembered(file: ChangedFile) -> _Item:
        if find not in file.known:
            file.known[find] = find(file)
        return cast(_Item, file.known[find])

    return remembered


def as_text(content: bytes | None) -> str | None:
    """With LF for every line end. Binary content counts as empty."""
    if content is None:
        return None
    text = decode(content, errors="replace")
    return "" if "\0" in text[:8000] else text.replace("\r\n", "\n").replace("\r", "\n")


def if_readable(
    find: Callable[[ChangedFile], Sequence[_Item]], file: ChangedFile
) -> Sequence[_Item]:
    """Nothing is guessed about a file that does not parse. It is reported as not covered."""
    try:
        return find(file)
    except UnparsedError:
        return ()


def newcomers(
    now: Iterable[_Item], earlier: Iterable[_Item], *keys: Callable[[_Item], Hashable]
) -> Sequence[_Item]:
    """Those of `now` that no earlier one accounts for. The keys go from strict to lenient."""
    fresh, spare = list(now), list(earlier)
    for key in keys:
        shared = Counter(map(key, fresh)) & Counter(map(key, spare))
        fresh, spare = _without(fresh, shared.copy(), key), _without(spare, shared, key)
    return fresh


def _without(
    items: list[_Item], counts: Counter[Hashable], key: Callable[[_Item], Hashable]
) -> list[_Item]:
    left = []
    for item in items:
        counts[key(item)] -= 1
        if counts[key(item)] < 0:
            left.append(item)
    return left
