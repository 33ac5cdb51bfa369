"""What a file is for, going by its path: code, tests, their helpers or a runner's settings."""

import functools
import re
from enum import StrEnum

# Every inspection asks about every changed file, and an editor does so after each call.
by_path = functools.lru_cache(maxsize=4096)

_LANGUAGES = {
    "py": "python",
    "go": "go",
    "rs": "rust",
    "tsx": "tsx",
    **dict.fromkeys(("js", "jsx", "mjs", "cjs"), "javascript"),
    **dict.fromkeys(("ts", "mts", "cts"), "typescript"),
}
TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|testing|specs?|__tests__|e2e)(?:/|\.rs$)")
PYTHON_TESTS = re.compile(r"(?:^|/)test[^/]*\.py$|_tests?\.py$")
_JS_TESTS = re.compile(r"(?:^|[/._-])(?:test|spec|cy)\.\w+$|(?:^|/)test-[^/]*$")
_NOT_OURS = re.compile(r"(?:^|/)(?:node_modules|vendor|testdata|fixtures|__fixtures__)/")
_SNAPSHOT = re.compile(
    r"\.(?:snap|snapshot|ambr|golden|approved\.\w+)$|(?:^|/)__snapshots__/"
    r"|(?:^|/)(?:tests?|testdata)/(?:.*/)?(?:snapshots/|golden|expected|[^/]*[._]expected\b)"
)


class SettingsFile(StrEnum):
    """Patterns for the names."""

    PYTEST = r"\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini"
    JEST = r"jest\.config\.\w+|package\.json"
    VITEST = r"vite(?:st)?\.config\.\w+"
    MOCHA = r"\.mocharc\.\w+"
    CONFTEST = r"conftest\.py"
    PACKAGE = r"package\.json"
    CARGO = r"Cargo\.toml"
    NEXTEST = r"nextest\.toml"


_SETTINGS = re.compile("|".join(SettingsFile))


@by_path
def may_hold_tests(path: str) -> bool:
    return language_of(path) is not None or is_settings(path)


def is_settings(path: str) -> bool:
    return _SETTINGS.fullmatch(path.rpartition("/")[2]) is not None


def is_ours(path: str) -> bool:
    """Not a copy of someone else's code, nor a sample that tests read."""
    return _NOT_OURS.search(path) is None


def is_snapshot(path: str) -> bool:
    """Whether it holds the output that a test expects."""
    return _SNAPSHOT.search(path) is not None


@by_path
def grammar_of(path: str) -> str | None:
    """The grammar for a file of the project's own code."""
    language = _LANGUAGES.get(path.rpartition(".")[2])
    return language if language and is_ours(path) else None


@by_path
def is_test_code(path: str) -> bool:
    """Whether the whole file is tests or their helpers."""
    language = grammar_of(path)
    if language in (None, "go"):
        return path.endswith("_test.go")
    named = (PYTHON_TESTS if language == "python" else _JS_TESTS).search(path)
    return bool(named or TEST_FOLDER.search(path) or path.endswith("conftest.py"))


@by_path
def language_of(path: str) -> str | None:
    """The grammar for a file that may hold tests. Rust keeps them beside the code too."""
    language = grammar_of(path)
    return language if language == "rust" or is_test_code(path) else None
