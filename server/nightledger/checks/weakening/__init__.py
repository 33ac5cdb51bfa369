"""Find the tests that a session deleted, skipped, narrowed or robbed of their assertions."""

from collections.abc import Mapping

from nightledger.checks.places import language_of
from nightledger.checks.weakening import hooks, settings, tasks
from nightledger.checks.weakening.compare import compare
from nightledger.checks.weakening.files import read_suite
from nightledger.checks.weakening.suite import Reason, Suite, Weakening
from nightledger.checks.weakening.touched import touched

__all__ = ["Reason", "Weakening", "weakenings"]


def weakenings(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> tuple[Weakening, ...]:
    """Compare the changed files at the session's start and now. A deleted file is absent."""
    old, new = _suites(before), _suites(after)
    # A file that is too large, or half-way through an edit, cannot tell what it lost.
    for path in [path for path, suite in new.items() if not suite.readable]:
        if path in old and (old[path].readable or not new[path].tests):
            new[path] = old[path]
    found = [*compare(*touched(old, new)), *settings.narrowings(before, after, old, new)]
    found += hooks.overrides(old, new)
    # The test script of a package.json is both a runner's setting and a task.
    places = {(weakening.path, weakening.lines) for weakening in found}
    found += (
        it for it in tasks.narrowings(before, after, old, new) if (it.path, it.lines) not in places
    )
    return tuple(sorted(found, key=lambda weakening: (weakening.path, weakening.lines)))


def _suites(files: Mapping[str, bytes]) -> dict[str, Suite]:
    return {path: read_suite(path, content) for path, content in files.items() if language_of(path)}
