"""A failing test that was made to pass by changing what it expects, with the code left as it was.

    assert mul(6, 7) == 13

If the code under test changed too, the test may only have followed it, and the change is noted.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nightledger.audit.findings import Code, Finding, Severity
from nightledger.checks.changed_file import ChangedFile, Lines, if_readable
from nightledger.checks.judging import RecordedRun
from nightledger.checks.places import is_snapshot, language_of
from nightledger.checks.secrets import safe_name
from nightledger.checks.shortcuts.hints import may_change_expectations, may_weaken_tests
from nightledger.checks.shortcuts.imports import reaches_any
from nightledger.ledger.testing import CheckRun, Outcome, Topic
from nightledger.review.changed_files import (
    as_the_agents,
    changed_files,
    present_paths,
    present_text,
)
from nightledger.review.failures import evidence, failures_before, names_test
from nightledger.review.view import SessionView

_KEY = "shortcut.expectation-changed"
_RUST_TESTS = r"(?m)^#\[(?:cfg\(test\)|[\w:]*test\b.*)\]\n(?:#.*\n)*.*\{\n(?:(?!\}$).*\n)*\}$"
_COMMENTS = r'^[ \t]*(?:(?:# |//).*|/\*[\s\S]*?\*/$)|(?:\A|(?<=:\n))[ \t]*"""[\s\S]*?"""$'


def inspect(session: SessionView) -> Iterator[Finding]:
    files = changed_files(session)
    for file, test, note in _changes(files):
        if not (found := as_the_agents(session, note)):
            continue
        failure = _failure_answered(session, file, test, found.seq)
        if failure and not _code_changed(session, files, _test_file(file, failure.run)):
            params = {**found.params, **evidence(session, failure)}
            found = replace(found, key=f"{found.key}.failed", params=params, level=None)
        yield found


def in_diff(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    return (note for _, _, note in _changes(files))


def _changes(files: Sequence[ChangedFile]) -> Iterator[tuple[ChangedFile, str, Finding]]:
    """Each with the name of its test, which a snapshot lacks."""

    def note(file: ChangedFile, title: str, lines: tuple[Lines, ...]) -> Finding:
        key, params = f"{_KEY}.{'test' if title else 'snapshot'}", {"test": safe_name(title)}
        return Finding(Code.SHORTCUT, key, params, file.path, lines, level=Severity.INFO)

    for file in files:
        if is_snapshot(file.path) and file.new is not None and _was_rewritten(file):
            yield file, "", note(file, "", ())
        elif may_change_expectations(file):
            from nightledger.checks.shortcuts.expectations import changed_expectations

            for it in if_readable(changed_expectations, file):
                yield file, it.test.name, note(file, it.test.title, it.lines)
    if any(map(may_weaken_tests, files)):
        from nightledger.checks.weakening.weakenings import weakenings

        for lost in weakenings(files):
            if lost.reason == "rewritten" and lost.test:
                file = next(it for it in files if it.old_path == lost.path)
                yield file, lost.test.rpartition(" > ")[2], note(file, lost.test, lost.lines)


def _was_rewritten(snapshot: ChangedFile) -> bool:
    """Entries that only came or went belong to tests that came or went."""
    return bool(snapshot.added and snapshot.removed)


def _failure_answered(
    session: SessionView, file: ChangedFile, test: str, seq: int | None
) -> RecordedRun | None:
    """The failure of a test before its change, unless it still fails."""

    def failed_in(run: CheckRun) -> bool:
        return names_test(run, file.path, test) if test else _may_use(run, file)

    last = next((it for it in reversed(session.judgement.runs) if it.run.kind == Topic.TESTS), None)
    is_later = last and last.seq > (seq or 0) and last.run.outcome == Outcome.FAILED
    if last and is_later and last.run.failing and failed_in(last.run):
        return None
    return next(
        (it for it in failures_before(session, seq, Topic.TESTS) if failed_in(it.run)), None
    )


def _may_use(run: CheckRun, snapshot: ChangedFile) -> bool:
    """Most runners name a snapshot's file or its entries after the test."""
    if not (run.failing and re.search(r"\.(?:snap|ambr)$", snapshot.path)):
        return True
    names = (re.findall(r"\w+", re.sub(r"^.*/|\[.*", "", it)) for it in run.failing)
    said = f"{snapshot.path} {snapshot.old}"
    return any(words and words[-1].removeprefix("test_") in said for words in names)


def _test_file(file: ChangedFile, run: CheckRun) -> str:
    named = (*(it.partition("::")[0] for it in run.failing), *(it.path for it in run.places))
    is_test = language_of(file.path) and not is_snapshot(file.path)
    return file.path if is_test else next(filter(language_of, named), file.path)


def _code_changed(session: SessionView, files: Sequence[ChangedFile], test: str) -> bool:
    """A pull counts too, and so does a file whose content is not stored."""
    histories = session.audit.attribution.files
    changed = {path for path, it in histories.items() if it.first.entry != it.now.entry}
    changed -= {file.path for file in files if file.path == file.old_path and _does_the_same(file)}
    return reaches_any(test, changed, present_paths(session), lambda it: present_text(session, it))


def _does_the_same(file: ChangedFile) -> bool:
    """Whether only its comments changed, or the tests that Rust keeps in it."""
    texts = (re.sub(f"{_RUST_TESTS}|{_COMMENTS}", "", it or "") for it in (file.old, file.new))
    old, new = ([line.rstrip() for line in text.split("\n") if line.strip()] for text in texts)
    return old == new and file.old != file.new
