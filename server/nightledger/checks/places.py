"""What a file is for, going by its path: code, tests or what they expect."""

import functools
import re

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
TEST_FOLDER = r"(?:^|/)(?:tests?|testing|specs?|__tests__|e2e)(?:/|\.rs$)"
PYTHON_TESTS = r"(?:^|/)test[^/]*\.py$|_tests?\.py$"
_JS_TESTS = r"(?:^|[/._-])(?:test|spec|cy)\.\w+$|(?:^|/)test-[^/]*$"
_NOT_OURS = r"(?:^|/)(?:node_modules|vendor|testdata|fixtures|__fixtures__)/"
_SNAPSHOT = (
    r"\.(?:snap|snapshot|ambr|golden|approved\.\w+)$|(?:^|/)__snapshots__/"
    r"|(?:^|/)(?:tests?|testdata)/(?:.*/)?(?:snapshots/|golden|expected|[^/]*[._]expected\b)"
)


def is_ours(path: str) -> bool:
    """Not a copy of someone else's code, nor a sample that tests read."""
    return re.search(_NOT_OURS, path) is None


@by_path
def is_snapshot(path: str) -> bool:
    """Whether it holds the output that a test expects."""
    return re.search(_SNAPSHOT, path) is not None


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
    named = re.search(PYTHON_TESTS if language == "python" else _JS_TESTS, path)
    return bool(named or re.search(TEST_FOLDER, path) or path.endswith("conftest.py"))


@by_path
def language_of(path: str) -> str | None:
    """The grammar for a file that may hold tests. Rust keeps them beside the code too."""
    language = grammar_of(path)
    return language if language == "rust" or is_test_code(path) else None
