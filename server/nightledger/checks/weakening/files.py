"""Read a file of tests."""

from functools import lru_cache

from ast_grep_py import SgRoot

from nightledger.checks.places import PYTHON_TESTS, TEST_FOLDER, language_of
from nightledger.checks.weakening.go import Go
from nightledger.checks.weakening.javascript import JavaScript
from nightledger.checks.weakening.python import Python
from nightledger.checks.weakening.rust import Rust
from nightledger.checks.weakening.suite import Suite
from nightledger.checks.weakening.syntax import Dialect, tokens_of
from nightledger.checks.weakening.tables import rows_in

MAX_FILE_BYTES = 500_000

_DIALECTS: dict[str, type[Dialect]] = {
    "python": Python,
    "javascript": JavaScript,
    "typescript": JavaScript,
    "tsx": JavaScript,
    "go": Go,
    "rust": Rust,
}


def read_suite(path: str, content: bytes) -> Suite:
    language = language_of(path)
    if language is None or len(content) > MAX_FILE_BYTES:
        return Suite(readable=False)
    collected = language != "python" or PYTHON_TESTS.search(path) is not None
    return _read(language, content, TEST_FOLDER.search(path) is not None, collected)


@lru_cache(maxsize=512)
def _read(language: str, content: bytes, in_test_folder: bool, collected: bool) -> Suite:
    text = content.decode("utf-8-sig", errors="replace")
    if language == "rust" and not in_test_folder and "test" not in text:
        return Suite(text)
    root = SgRoot(text, language).root()
    dialect = _DIALECTS[language](in_test_folder)
    try:
        dialect.read(root)
    except RecursionError:
        return Suite(readable=False)
    tests = tuple(dialect.tests) if collected else ()
    repeats = any(test.body.repeats for test in tests)
    data = frozenset(tokens_of([root]).literals if repeats else ())
    readable = root.kind() != "ERROR" and root.find(kind="ERROR") is None
    rows = tuple(rows_in(root, language)) if repeats else ()
    return Suite(text, tests, dialect.helpers, data, readable, rows)
