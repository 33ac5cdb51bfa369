"""The `regex` and `command` detectors, on RE2, so that no pattern can hang a hook."""

import functools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import re2

from nightledger.policy.randomness import looks_random
from nightledger.policy.rules import Detect
from nightledger.policy.subject import TextSpan, well_formed

_SIEVE_BYTES = 64 << 20
_REMEMBERED_CHARS = range(300, 20_001)
_LACKING = {
    r"perl operator: \(\?<?[=!]": "a lookaround",
    r"escape sequence: \\[1-9gk]|perl operator: \(\?P": "a backreference",
    r"repetition operator: .*\+$|perl operator: \(\?>": "a possessive or atomic part",
}


def regex_problem(pattern: str) -> str | None:
    """Why a pattern cannot be used, if so."""
    try:
        matches_nothing = _compiled(pattern).search("")
        _by_line(pattern)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        lacking = next((what for sign, what in _LACKING.items() if re.search(sign, reason)), None)
        if lacking:
            return f"has {lacking}, which RE2 does not support ({reason}); rewrite it without"
        return f"is not valid for RE2: {reason}"
    return "matches empty text, and so everything; use + for *" if matches_nothing else None


def candidates(detect: Detect, text: str) -> Iterator[TextSpan | None]:
    """Each match, or its group `secret`. None stands for one that the rule goes on to dismiss."""
    assert detect.regex
    pattern = _compiled(detect.regex)
    group = pattern.groupindex.get("secret", 0)
    for match in pattern.finditer(well_formed(text)):
        part = group if match.start(group) >= 0 else 0
        yield match.span(part) if _counts(detect, match[0], match[part]) else None


def occurs(pattern: str, text: str) -> bool:
    return _compiled(pattern).search(well_formed(text)) is not None


def starts_a_line(pattern: str, lines: bytes) -> bool:
    return _by_line(pattern).search(lines) is not None


class Sieve:
    """Tells in one pass which of many patterns a text may match."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        # A command is sifted for the rules, and then for its preview, with paths in between.
        self._last: tuple[str, Collection[str]] | None = None
        options = _options()
        options.max_mem = _SIEVE_BYTES
        self._set = re2.Set.SearchSet(options)
        try:
            # A set that runs out of memory says "no match". One that always matches tells.
            for pattern in (*patterns, "^"):
                self._set.Add(well_formed(pattern))
            self._set.Compile()
        except re2.error:
            self._set = None

    def passing(self, text: str) -> Collection[str]:
        if self._last and self._last[0] == text:
            return self._last[1]
        passing = self._sift(text)
        if len(text) in _REMEMBERED_CHARS:
            self._last = (text, passing)
        return passing

    def _sift(self, text: str) -> Collection[str]:
        found = self._set.Match(text.encode(errors="replace")) if self._set else None
        if not found:
            return self._patterns
        return {self._patterns[index] for index in found if index < len(self._patterns)}


def _counts(detect: Detect, whole: str, secret: str) -> bool:
    if not secret or (detect.unless and _compiled(detect.unless).search(whole)):
        return False
    if detect.random and not looks_random(secret):
        return False
    return detect.checksum is None or _CHECKSUMS[detect.checksum](secret)


def _luhn(text: str) -> bool:
    digits = [int(digit) for digit in re.findall("[0-9]", text)][::-1]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def _iban(text: str) -> bool:
    signs = re.findall("[0-9A-Z]", text.upper())
    number = "".join(str(int(sign, 36)) for sign in signs[4:] + signs[:4])
    return 15 <= len(signs) <= 34 and int(number) % 97 == 1


_CHECKSUMS = {"luhn": _luhn, "iban": _iban}


@functools.lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Any:
    return re2.compile(well_formed(pattern), _options())


@functools.lru_cache(maxsize=4096)
def _by_line(pattern: str) -> Any:
    options = _options()
    options.never_nl = True
    return re2.compile(f"(?m)^(?:{pattern})".encode(errors="replace"), options)


def _options() -> Any:
    options = re2.Options()
    options.log_errors = False
    return options
