"""The order of events: which check had failed, and where, before a change was made."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from nightledger.audit.findings import LineRange
from nightledger.checks.changed_file import ChangedFile, as_text
from nightledger.checks.judging import RecordedRun
from nightledger.checks.places import is_test_code, language_of
from nightledger.ledger.testing import CheckRun, FailurePlace, Outcome
from nightledger.report.catalogue import clock
from nightledger.review.changed_files import present_paths, present_text, where_now
from nightledger.review.view import SessionView

if TYPE_CHECKING:
    from nightledger.checks.weakening.suite import Case, Suite

# A long night fails thousands of runs, and a shortcut answers one of the latest.
_MAX_RUNS = 20
_MAX_TEST_FILES = 200


def failures_before(
    session: SessionView, seq: int | None, kind: str = "", limit: int | None = _MAX_RUNS
) -> list[RecordedRun]:
    """The latest first. One call may both fail a check and change a file."""
    failed = (it for it in reversed(session.judgement.runs) if it.run.outcome == Outcome.FAILED)
    return [it for it in failed if it.seq <= (seq or 0) and kind in ("", it.run.kind)][:limit]


def just_failed(
    session: SessionView, file: ChangedFile, seq: int | None, marker: str
) -> Iterator[tuple[RecordedRun, str]]:
    """The failures that were still open when `marker` came into a file, with its text at each.

    The file's contents tell when that was: a later edit of the same line does not hide it.
    """

    def text_without(recorded: RecordedRun) -> str | None:
        blob = session.judgement.content_at(file.path, recorded)
        text = as_text(session.read(blob)) if blob else None
        return text if text and _count(text, marker) < _count(file.new or "", marker) else None

    runs = session.judgement.runs
    for failure in failures_before(session, seq):
        again = (it for it in runs if it.seq > failure.seq and _repeats(it.run, failure.run))
        passed = next((it for it in again if it.run.outcome == Outcome.PASSED), None)
        if (text := text_without(failure)) and not (passed and text_without(passed)):
            yield failure, text


def places_within(
    run: CheckRun, file: ChangedFile, text: str, lines: LineRange
) -> Iterator[FailurePlace]:
    """The places of a failure that are within some present lines. The run saw `text`."""
    for place in run.places:
        if _is_same_file(place.path, file.path):
            first, last = where_now(text, file.new or "", place.line)
            if first <= lines[1] and lines[0] <= last:
                yield place


def names_test(run: CheckRun, path: str, test: str) -> bool:
    """Whether a failed run may have failed in a test. One that names none may have in any."""
    if run.language not in (None, _family(path)):
        return False
    if not run.failing:
        places = [it for it in run.places if _is_same_file(it.path, path)]
        return bool(places) or not (run.places or (run.counts and not run.counts.failed))
    # The title of a test with a table has placeholders, which the runner fills in.
    words = ".*".join(map(re.escape, re.split(r"%\w|\$\{.*?\}|\$\w+", test)))
    title = re.compile(rf"(?<!\w){words}(?!\w)")
    failing = (failure.partition("::") for failure in run.failing)
    return any(
        (not name or title.search(name)) and (not language_of(at) or _is_same_file(at, path))
        for at, _, name in failing
    )


def failed_tests(session: SessionView, run: CheckRun) -> Iterator[tuple["Case", "Suite"]]:
    """The tests that a run failed in, as they are now."""
    from nightledger.checks.weakening.files import read_suite

    for path in _test_files(session, run):
        text = present_text(session, path) or ""
        names = (
            re.findall(r"\w+", re.sub(r"[\[/].*", "", it.partition("::")[2])) for it in run.failing
        )
        if not run.failing or any(not words or any(w in text for w in words) for words in names):
            suite = read_suite(path, text)
            yield from ((test, suite) for test in suite.tests if names_test(run, path, test.name))


def evidence(session: SessionView, failure: RecordedRun) -> dict[str, str]:
    """The fields with which a message tells of a failure."""
    steps = (step for step in session.audit.steps.values() if step.end == failure.seq)
    time = next((clock(step.time) for step in steps), "?")
    return {"command": failure.run.command, "time": time}


def _test_files(session: SessionView, run: CheckRun) -> list[str]:
    """Those that a run names, or else all: some runners name a test without its file."""
    named = {*(it.partition("::")[0] for it in run.failing), *(it.path for it in run.places)}
    named = {path for path in named if language_of(path)}
    every = sorted(filter(language_of, present_paths(session)), key=lambda it: not is_test_code(it))
    every = [path for path in every if run.language in (None, _family(path))]
    found = [path for path in every if any(_is_same_file(it, path) for it in named)]
    return found or every[:_MAX_TEST_FILES]


def _family(path: str) -> str | None:
    language = language_of(path)
    return "javascript" if language in ("typescript", "tsx") else language


def _is_same_file(named: str, path: str) -> bool:
    """A runner may name a file as seen from its package."""
    return f"/{path}".endswith(f"/{named}")


def _repeats(run: CheckRun, other: CheckRun) -> bool:
    is_alike = (run.kind, run.runner, run.folder) == (other.kind, other.runner, other.folder)
    return is_alike and run.subset in (None, other.subset)


def _count(text: str, marker: str) -> int:
    return "".join(text.split()).count("".join(marker.split()))
