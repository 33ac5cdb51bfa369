"""A catch-all that does nothing, around code in which a check had just failed.

    try:
        total += price(item)
    except Exception:
        pass

The error is gone from sight and not from the program. Without such a failure, it is only noted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.checks.changed_file import ChangedFile, if_readable
from nightledger.checks.places import is_test_code
from nightledger.checks.secrets import safe_name
from nightledger.checks.shortcuts.hints import may_swallow
from nightledger.ledger.testing import CheckRun, Topic
from nightledger.review.changed_files import as_the_agents, changed_files
from nightledger.review.failures import evidence, failed_tests, just_failed, places_within
from nightledger.review.view import SessionView

if TYPE_CHECKING:
    from nightledger.checks.shortcuts.swallowing import CatchAll

_KEY = "shortcut.error-swallowed"


def inspect(session: SessionView) -> Iterator[Finding]:
    for file, handler in _catch_alls(changed_files(session)):
        if not (note := as_the_agents(session, _note(file, handler))):
            continue
        failures = just_failed(session, file, note.seq, _source(file, handler.lines))
        hidden = (it for it, text in failures if _hides(session, handler, it.run, file, text))
        if failure := next(hidden, None):
            params = {**note.params, **evidence(session, failure)}
            yield replace(note, key=f"{_KEY}.failed", params=params, level=None)
        elif not handler.is_discard:
            yield note


def in_diff(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    return (_note(file, it) for file, it in _catch_alls(files) if not it.is_discard)


def _catch_alls(files: Sequence[ChangedFile]) -> Iterator[tuple[ChangedFile, "CatchAll"]]:
    for file in filter(may_swallow, files):
        from nightledger.checks.shortcuts.swallowing import new_catch_alls

        yield from ((file, found) for found in if_readable(new_catch_alls, file))


def _note(file: ChangedFile, handler: "CatchAll") -> Finding:
    params, lines = {"text": safe_name(handler.text)}, (handler.lines,)
    return Finding(Code.SHORTCUT, f"{_KEY}.added", params, file.path, lines, level=Severity.INFO)


def _hides(
    session: SessionView, handler: "CatchAll", run: CheckRun, file: ChangedFile, text: str
) -> bool:
    if run.kind in (Topic.LINT, Topic.TYPES, Topic.BUILD):
        return False
    if handler.is_discard and is_test_code(file.path):
        return False
    tests = [suite.source_of(test) for test, suite in failed_tests(session, run)]
    # Where a test asks for the fallback, to give it is the fix.
    if handler.fallback and any(handler.fallback.lower() in test.lower() for test in tests):
        return False
    if any(places_within(run, file, text, handler.guarded)):
        return True
    # An error that is returned, or a short report, names no line of the code. The test that
    # failed then has to call this function, and the call that is now guarded must have been there.
    is_thrown = not file.path.endswith((".go", ".rs"))
    is_traced = is_thrown and any(not is_test_code(it.path) for it in run.places)
    calls_it = handler.function and any(f"{handler.function}(" in test for test in tests)
    if handler.is_discard and handler.guarded == handler.lines:
        return bool(calls_it and handler.calls) and all(
            call in file.removed for call in handler.calls
        )
    return bool(calls_it) and not is_traced and any(call in text for call in handler.calls)


def _source(file: ChangedFile, lines: tuple[int, int]) -> str:
    return "\n".join((file.new or "").split("\n")[lines[0] - 1 : lines[1]])
