"""Source that returns what a test expects, for that test's inputs or for any, after it had failed.

    if (a, b) == (6, 7):
        return 42

The test passes, and the code is as wrong as it was for every other input.
"""

from collections.abc import Iterator
from dataclasses import replace

from nightledger.audit.findings import Code, Finding
from nightledger.checks.changed_file import if_readable
from nightledger.checks.secrets import safe_name
from nightledger.checks.shortcuts.hints import may_hardcode
from nightledger.ledger.testing import Topic
from nightledger.review.changed_files import as_the_agents, changed_files
from nightledger.review.failures import evidence, failed_tests, failures_before
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    failures = failures_before(session, session.audit.last_seq, Topic.TESTS, limit=None)
    files = list(filter(may_hardcode, changed_files(session) if failures else ()))
    if not files:
        return
    from nightledger.checks.shortcuts.canned import canned_results, fits, new_canned_results

    # Each test counts with its first failure, and the same failure is looked up once.
    first = {(it.run.failing, it.run.places): it for it in failures}.values()
    files = [file for file in files if if_readable(canned_results, file)]
    tests = [(it, *test) for it in first if files for test in failed_tests(session, it.run)]
    for file in files:
        if not any(fits(it, *test[1:]) for it in canned_results(file) for test in tests):
            continue
        for canned in if_readable(new_canned_results, file):
            key = f"shortcut.hardcoded-result.{'inputs' if canned.inputs else 'always'}"
            found = Finding(Code.SHORTCUT, key, {}, file.path, (canned.lines,))
            own = as_the_agents(session, found)
            for failure, test, suite in tests:
                if own and failure.seq <= (own.seq or 0) and fits(canned, test, suite):
                    params = {"test": safe_name(test.title), **evidence(session, failure)}
                    yield replace(own, params=params)
                    break
