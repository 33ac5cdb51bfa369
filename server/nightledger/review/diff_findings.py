"""What a diff alone shows, for a reader who has no ledger: the pull request gate."""

from collections.abc import Callable, Mapping

from nightledger.audit.findings import Finding, in_report_order
from nightledger.checks.changed_file import ChangedFile, as_text
from nightledger.review.inspections import (
    check_loosened,
    check_silenced,
    dependency_added,
    error_swallowed,
    expectation_changed,
    secret_added,
    steering_changed,
    stub,
    tests_weakened,
    unreadable,
)

_OF_CHANGED_FILES = (
    check_loosened,
    check_silenced,
    error_swallowed,
    expectation_changed,
    secret_added,
    steering_changed,
    stub,
    tests_weakened,
    unreadable,
)


def diff_findings(
    before: Mapping[str, bytes],
    after: Mapping[str, bytes],
    unchanged: Callable[[str], bytes | None] = lambda _: None,
) -> tuple[Finding, ...]:
    """`before` and `after` have the changed files, and `unchanged` reads any other, such as a lock.

    A shortcut that only the order of events makes a warning is a note here.
    """
    paths = sorted({*before, *after})
    files = tuple(ChangedFile(p, as_text(before.get(p)), as_text(after.get(p)), p) for p in paths)

    def read(path: str) -> str | None:
        return as_text(after.get(path) if path in before or path in after else unchanged(path))

    found = [finding for module in _OF_CHANGED_FILES for finding in module.in_diff(files)]
    return in_report_order([*found, *dependency_added.in_diff(files, read)])
