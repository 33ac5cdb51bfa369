"""Leave out the tests that a change cannot have affected, before their bodies are read."""

from dataclasses import replace

from nightledger.checks.changed_file import newcomers
from nightledger.checks.weakening.suite import Body, Case, Suite, Suites


def touched(old: Suites, new: Suites) -> tuple[Suites, Suites]:
    """A test is untouched if it reads as before, and so does all that it may use."""
    helpers = {
        (name, _gist(body)) for suite in new.values() for name, body in suite.helpers.items()
    }
    changed = {
        name
        for suite in old.values()
        for name, body in suite.helpers.items()
        if (name, _gist(body)) not in helpers
    }
    before, after = dict(old), dict(new)
    for path in old.keys() & new.keys():
        if not any(name in old[path].text for name in changed):
            before[path], after[path] = touched_in(old[path], new[path])
    return before, after


def touched_in(old: Suite, new: Suite) -> tuple[Suite, Suite]:
    (before, rest), (after, present_rest) = _sources(old), _sources(new)
    # Lines that only came between the tests cannot take anything away, but for a marker.
    if newcomers(rest, present_rest, str) or any(test.focus for test in new.tests):
        return old, new
    gone = newcomers(old.tests, new.tests, lambda test: before.get(test) or after[test])
    come = newcomers(new.tests, old.tests, lambda test: after.get(test) or before[test])
    return replace(old, tests=tuple(gone)), replace(new, tests=tuple(come))


def _sources(suite: Suite) -> tuple[dict[Case, object], list[str]]:
    """What identifies each test as it is written, and the lines outside all tests."""
    lines = suite.text.split("\n")
    inside = {at for test in suite.tests for at in range(test.lines[0] - 1, test.lines[1])}
    sources: dict[Case, object] = {
        test: (test.title, len(test.skips), *lines[test.lines[0] - 1 : test.lines[1]])
        for test in suite.tests
    }
    return sources, [line for at, line in enumerate(lines) if at not in inside and line.strip()]


def _gist(body: Body) -> object:
    return body.tokens, len(body.skips), tuple((it.text, it.strength) for it in body.assertions)
