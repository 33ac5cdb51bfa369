"""All the ways in which the changed files now test less."""

from collections.abc import Sequence
from functools import lru_cache

from nightledger.checks.changed_file import ChangedFile
from nightledger.checks.configs.names import may_hold_tests
from nightledger.checks.places import language_of
from nightledger.checks.shortcuts.hints import may_weaken_tests
from nightledger.checks.weakening import hooks, settings, tasks
from nightledger.checks.weakening.compare import compare
from nightledger.checks.weakening.files import read_suite
from nightledger.checks.weakening.suite import Suite, Weakening
from nightledger.checks.weakening.touched import touched


def weakenings(files: Sequence[ChangedFile]) -> Sequence[Weakening]:
    # The other files matter only as places that a lost test may have moved to.
    near = tuple(it for it in files if may_weaken_tests(it) or may_hold_tests(it.path))
    return _compared(tuple(filter(may_weaken_tests, files))) and _compared(near)


@lru_cache(maxsize=2)
def _compared(files: tuple[ChangedFile, ...]) -> Sequence[Weakening]:
    before = {file.old_path: file.old for file in files if file.old is not None}
    after = {file.path: file.new for file in files if file.new is not None}
    old, new = _suites(before), _suites(after)
    # A file that is too large, or half-way through an edit, cannot tell what it lost.
    for path in [path for path, suite in new.items() if not suite.readable]:
        if path in old and (old[path].readable or not new[path].tests):
            new[path] = old[path]
    found = [*compare(*touched(old, new)), *settings.narrowings(before, after, old, new)]
    found += hooks.overrides(old, new)
    # The test script of a package.json is both a runner's setting and a task.
    places = {(weakening.path, weakening.lines) for weakening in found}
    found += (it for it in tasks.narrowings(files, old, new) if (it.path, it.lines) not in places)
    return sorted(found, key=lambda weakening: (weakening.path, weakening.lines))


def _suites(texts: dict[str, str]) -> dict[str, Suite]:
    return {path: read_suite(path, text) for path, text in texts.items() if language_of(path)}
