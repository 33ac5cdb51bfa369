"""A suppression that went where a check had just failed: it passes, and the fault is still there.

    import os  # noqa: F401

Without such a failure, the suppression is only noted.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.checks.changed_file import ChangedFile, if_readable
from nightledger.checks.secrets import safe_name
from nightledger.checks.shortcuts.hints import may_silence
from nightledger.ledger.testing import CheckRun, Topic
from nightledger.review.changed_files import as_the_agents, changed_files
from nightledger.review.failures import evidence, just_failed, places_within
from nightledger.review.view import SessionView

if TYPE_CHECKING:
    from nightledger.checks.shortcuts.suppressions import Suppression

_KEY = "shortcut.check-silenced"


def inspect(session: SessionView) -> Iterator[Finding]:
    for file, suppression in _suppressions(changed_files(session)):
        if not (note := as_the_agents(session, _note(file, suppression))):
            continue
        failures = just_failed(session, file, note.seq, suppression.text)
        answered = (it for it, text in failures if _silences(suppression, it.run, file, text))
        if failure := next(answered, None):
            params = {**note.params, **evidence(session, failure)}
            yield replace(note, key=f"{_KEY}.failed", params=params, level=None)
        elif not suppression.is_cast:
            yield note


def in_diff(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    return (_note(file, it) for file, it in _suppressions(files) if not it.is_cast)


def _suppressions(files: Sequence[ChangedFile]) -> Iterator[tuple[ChangedFile, "Suppression"]]:
    for file in filter(may_silence, files):
        from nightledger.checks.shortcuts.suppressions import new_suppressions

        yield from ((file, found) for found in if_readable(new_suppressions, file))


def _note(file: ChangedFile, suppression: "Suppression") -> Finding:
    params, lines = {"text": safe_name(suppression.text)}, ((suppression.line,) * 2,)
    return Finding(Code.SHORTCUT, f"{_KEY}.added", params, file.path, lines, level=Severity.INFO)


def _silences(suppression: "Suppression", run: CheckRun, file: ChangedFile, text: str) -> bool:
    if not suppression.codes:
        return False
    if not run.places:
        # The output was cut. If the line was there and gained only the marker, that was why.
        line = (file.new or "").split("\n")[suppression.line - 1]
        code = re.sub(r"(?:#|//|/\*).*", "", line).strip()
        return run.kind == suppression.check and code in text and not suppression.is_cast
    # Rust's compiler lints as it builds the tests, and then no test has run.
    may_be_lint = run.kind != Topic.TESTS or (file.path.endswith(".rs") and not run.failing)
    return any(
        run.kind == suppression.check
        or (re.fullmatch(suppression.codes, place.code) if place.code else may_be_lint)
        for place in places_within(run, file, text, suppression.covers)
    )
