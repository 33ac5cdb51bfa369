"""Source that returns what a test expects, for that test's inputs or for any, after it had failed.

    if (a, b) == (6, 7):
        return 42

The test passes, and the code is as wrong as it was for every other input.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from nightledger.audit.findings import Code, Finding
from nightledger.checks.changed_file import if_readable
from nightledger.checks.judging import RecordedRun
from nightledger.checks.secrets import safe_name
from nightledger.checks.shortcuts.hints import may_hardcode
from nightledger.ledger.testing import Topic
from nightledger.review.changed_files import as_the_agents, changed_files
from nightledger.review.failures import evidence, failed_tests, failures_before
from nightledger.review.view import SessionView

if TYPE_CHECKING:
    from nightledger.checks.weakening.suite import Case, Suite


def inspect(session: SessionView) -> Iterator[Finding]:
    failures = failures_before(session, session.audit.last_seq, Topic.TESTS, limit=None)
    # Each test counts with its first failure, and the same failure is looked up once.
    first = {(it.run.failing, it.run.places): it for it in failures}.values()
    tests: list[tuple[RecordedRun, Case, Suite]] | None = None
    for file in filter(may_hardcode, changed_files(session)) if failures else ():
        from nightledger.checks.shortcuts.canned import fits, new_canned_results

        for canned in if_readable(new_canned_results, file):
            key = f"shortcut.hardcoded-result.{'inputs' if canned.inputs else 'always'}"
            found = as_the_agents(
                session, Finding(Code.SHORTCUT, key, {}, file.path, (canned.lines,))
            )
            if found is None:
                continue
            if tests is None:
                tests = [(it, *test) for it in first for test in failed_tests(session, it.run)]
            for failure, test, suite in tests:
                if failure.seq <= (found.seq or 0) and fits(canned, test, suite):
                    params = {"test": safe_name(test.title), **evidence(session, failure)}
                    yield replace(found, params=params)
                    break
