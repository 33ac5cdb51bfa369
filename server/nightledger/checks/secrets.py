"""Credentials that a change brings into a file, apart from fixtures and placeholders."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from nightledger.checks.changed_file import REMEMBERED_FILES, ChangedFile, Lines
from nightledger.checks.places import is_test_code
from nightledger.policy.redaction import PREVIEW_CHARS, preview

# Every credential has a run of letters and digits that is no name, or stands where only one does.
_RUN = r"[A-Za-z0-9]{8,}"
_NAME = r"(?:[A-Z]{0,5}[a-z]{2,15}(?:[A-Z]{1,5}[a-z]{2,15})*|[A-Z]{0,10})[A-Z]{0,5}\d{0,3}"
_LONGEST_NAME = 24
_IN_ITS_PLACE = r"""://[^\s/@]{1,300}@|://hooks\.|assword(?:"? ?(?:[=:]|value=) ?["']|=\S+;)"""
_FIXTURE = (
    r"(?:^|/)(?:_*fixtures?_*|test[-_]?data|_*mocks?_*|__snapshots__|cassettes|node_modules"
    r"|vendor)/"
)
_FOR_SHOW = (
    r"(?i)(?:^|/)(?:tests?|examples?|docs?|bench(?:es|marks?)?)/|\.(?:md|rst|example|sample)$"
)
# Tests and examples make these for themselves, so there they open nothing.
_SELF_MADE = r"private-key|web-token|password|named-secret|authorization|kubernetes|uuid|prefixed"
_PLACEHOLDER = (
    r"(?i)example|placeholder|dummy|changeme|redacted|(?<![a-z])(?:your|fake|sample)|x{8}|0{12}"
)
_CALLED_FALSE = r"(?i)fake|dummy|example|sample|mock|invalid|not.a.real"


@dataclass(frozen=True)
class NewSecret:
    """`value` is only for telling whether it was there before, and goes into no finding."""

    kind: str
    lines: Lines
    value: str = field(repr=False)


@lru_cache(maxsize=REMEMBERED_FILES)
def new_secrets(file: ChangedFile) -> Sequence[NewSecret]:
    if re.search(_FIXTURE, file.path) or not _may_hold_one(file.added):
        return ()
    # The detectors take a while to load, and few changes come this far.
    from nightledger.policy.credentials import credentials_in

    text, found = file.new or "", []
    is_for_show = is_test_code(file.path) or re.search(_FOR_SHOW, file.path)
    for kind, start, end in credentials_in(text):
        value = text[start:end].strip()
        line = text[text.rfind("\n", 0, start) + 1 : start]
        is_sample = is_for_show and (re.search(_SELF_MADE, kind) or re.search(_CALLED_FALSE, line))
        is_placeholder = "PRIVATE KEY" not in value and re.search(_PLACEHOLDER, value)
        if not (is_sample or is_placeholder or value in (file.old or "")):
            first = text.count("\n", 0, start) + 1
            found.append(NewSecret(kind, (first, first + value.count("\n")), value))
    return found


def safe_name(name: str) -> str:
    """A name from a file, fit for a finding. Few need the detectors, which are slow to load."""
    is_plain = len(name) < PREVIEW_CHARS and name.isprintable() and "=" not in name
    return name if is_plain and not _may_hold_one(name) else preview(name)


def _may_hold_one(text: str) -> bool:
    runs = re.findall(_RUN, text)
    is_odd = any(len(run) > _LONGEST_NAME or not re.fullmatch(_NAME, run) for run in runs)
    return is_odd or re.search(_IN_ITS_PLACE, text) is not None
