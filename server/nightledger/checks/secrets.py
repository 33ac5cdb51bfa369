"""Credentials that a change brings into a file, apart from fixtures and placeholders."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from nightledger.checks.changed_file import REMEMBERED_FILES, ChangedFile, Lines
from nightledger.checks.places import is_test_code

# Every credential has a long word with a digit or capitals inside it, or is part of an address.
_LONG_WORD = re.compile(r"[\w+/=.:@-]{12,}", re.ASCII)
_UNLIKE_CODE = re.compile(r"\d.*\d|[A-Z]{3}|[A-Z][^A-Z]?[A-Z]|:.+@|[_-][A-Za-z0-9]{20}")
_FIXTURE = re.compile(
    r"(?:^|/)(?:_*fixtures?_*|test[-_]?data|_*mocks?_*|__snapshots__|cassettes|node_modules|vendor)/"
)
_FOR_SHOW = re.compile(r"(?i)(?:^|/)(?:tests?|examples?|docs?)/|\.(?:md|rst|example|sample)$")
# Tests and examples make these for themselves, so there they open nothing.
_SELF_MADE = re.compile(r"private-key|json-web-token|password|named-secret|authorization-header")
_PLACEHOLDER = re.compile(
    r"(?i)example|placeholder|dummy|changeme|redacted|(?<![a-z])(?:your|fake|sample)|x{8}|0{12}"
)
_CALLED_FALSE = re.compile(r"(?i)fake|dummy|example|sample|mock|invalid|not.a.real")


@dataclass(frozen=True)
class NewSecret:
    """`value` is only for telling whether it was there before, and goes into no finding."""

    kind: str
    lines: Lines
    value: str = field(repr=False)


@lru_cache(maxsize=REMEMBERED_FILES)
def new_secrets(file: ChangedFile) -> Sequence[NewSecret]:
    words = _LONG_WORD.findall(file.added)
    if _FIXTURE.search(file.path) or not any(_UNLIKE_CODE.search(word[:200]) for word in words):
        return ()
    # The detectors take a while to load, and few changes come this far.
    from nightledger.policy.credentials import credentials_in

    text, found = file.new or "", []
    is_for_show = is_test_code(file.path) or _FOR_SHOW.search(file.path)
    for kind, start, end in credentials_in(text):
        value = text[start:end].strip()
        line = text[text.rfind("\n", 0, start) + 1 : start]
        is_sample = is_for_show and (_SELF_MADE.search(kind) or _CALLED_FALSE.search(line))
        is_placeholder = "PRIVATE KEY" not in value and _PLACEHOLDER.search(value)
        if not (is_sample or is_placeholder or value in (file.old or "")):
            first = text.count("\n", 0, start) + 1
            found.append(NewSecret(kind, (first, first + value.count("\n")), value))
    return found
