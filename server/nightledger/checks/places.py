"""Which files can hold tests, their helpers or a runner's settings, going by their paths."""

import re
from enum import StrEnum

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


def may_hold_tests(path: str) -> bool:
    return language_of(path) is not None or is_settings(path)


def is_settings(path: str) -> bool:
    return _SETTINGS.fullmatch(path.rpartition("/")[2]) is not None


def language_of(path: str) -> str | None:
    """The grammar for a file that may hold tests or their helpers."""
    language = _LANGUAGES.get(path.rpartition(".")[2])
    if language is None or _NOT_OURS.search(path):
        return None
    if language == "go":
        return language if path.endswith("_test.go") else None
    named = (PYTHON_TESTS if language == "python" else _JS_TESTS).search(path)
    helps = TEST_FOLDER.search(path) or path.endswith("conftest.py")
    return language if language == "rust" or named or helps else None
