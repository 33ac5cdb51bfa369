"""The secret values at hand: in the project's .env files, the environment and earlier commands.

They are kept in memory only, to be cut out of previews wherever they turn up.
"""

import contextlib
import functools
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from nightledger.policy.redaction import REDACTED, SECRET_NAME
from nightledger.system.files import read_regular, signature_of
from nightledger.text import decode

_MAX_FILE_BYTES = 256 << 10
_MAX_VALUES = 2000
_MIN_SECRET_CHARS, _MIN_SETTING_CHARS = 5, 8
# From this length on, a secret is no part of an ordinary word.
_DISTINCT_CHARS = 12
_TEMPLATE = re.compile(r"\.(example|sample|template|dist)$")
_LINE = re.compile(
    r"""(?m)^[ \t#]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*"""
    r"""(?:"((?:[^"\\]|\\.){0,8000})"|'([^']{0,8000})'|(.*))"""
)
_ORDINARY = re.compile(
    r"(?i)false|debug|secret|password|changeme|development|production|disabled|postgres(ql)?|[\d.]{0,7}"
    r"|(\w+://)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?/?|\$.*|[.~]?/[\w./-]{0,100}"
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/]+)@")


class KnownSecrets:
    def __init__(self, root: Path) -> None:
        self._root = root
        # For each value, whether its name says that it is a secret. Old ones stay known.
        self._values: dict[str, bool] = {}
        self._seen: dict[str, object] = {}
        self._at_top: list[str] = []
        for name, value in os.environ.items():
            self.remember([value] if SECRET_NAME.search(name) else _URL_PASSWORD.findall(value))

    def remember(self, values: Iterable[str], *, are_secrets: bool = True) -> None:
        shortest = _MIN_SECRET_CHARS if are_secrets else _MIN_SETTING_CHARS
        for value in values:
            if len(value) >= shortest and not _ORDINARY.fullmatch(value):
                self._values[value] = self._values.pop(value, False) or are_secrets
        while len(self._values) > _MAX_VALUES:
            del self._values[next(iter(self._values))]

    def read_files(self, further: Collection[str]) -> None:
        """The .env files at the top, and `further` ones, if they have changed."""
        if self._has_changed(""):
            with contextlib.suppress(OSError):
                self._at_top = [name for name in os.listdir(self._root) if name.startswith(".env")]
        for path in {*self._at_top, *further}:
            if not _TEMPLATE.search(path) and self._has_changed(path):
                with contextlib.suppress(OSError, ValueError):
                    data = read_regular(os.path.realpath(self._root / path), _MAX_FILE_BYTES)
                    for name, value in _assignments(decode(data or b"", "replace")):
                        self.remember(
                            value.splitlines(), are_secrets=bool(SECRET_NAME.search(name))
                        )
                        self.remember(_URL_PASSWORD.findall(value))

    def conceal(self, text: str) -> str:
        """A mere setting, such as the project's name, stays where it is part of a path."""
        for value in sorted(filter(text.__contains__, self._values), key=len, reverse=True):
            if self._values[value] and len(value) >= _DISTINCT_CHARS:
                text = text.replace(value, REDACTED)
            else:
                edge = "[A-Za-z0-9]" if self._values[value] else r"[\w/]"
                text = re.sub(rf"(?<!{edge}){re.escape(value)}(?!{edge})", REDACTED, text)
        return text

    def _has_changed(self, path: str) -> bool:
        before, self._seen[path] = self._seen.get(path), signature_of(f"{self._root}/{path}")
        return before != self._seen[path]


@functools.lru_cache(maxsize=16)
def known_secrets(root: Path) -> KnownSecrets:
    return KnownSecrets(root)


def _assignments(text: str) -> Iterator[tuple[str, str]]:
    for name, double, single, bare in _LINE.findall(text):
        yield name, double or single or re.split(r"\s#", bare)[0].strip()
