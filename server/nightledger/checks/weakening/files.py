"""Read a file of tests."""

import re
from functools import lru_cache

from nightledger.checks.changed_file import MAX_PARSED_CHARS
from nightledger.checks.places import PYTHON_TESTS, TEST_FOLDER, language_of
from nightledger.checks.trees import tree_of
from nightledger.checks.weakening.go import Go
from nightledger.checks.weakening.javascript import JavaScript
from nightledger.checks.weakening.python import Python
from nightledger.checks.weakening.rust import Rust
from nightledger.checks.weakening.suite import Suite
from nightledger.checks.weakening.syntax import Dialect, tokens_of
from nightledger.checks.weakening.tables import rows_in

_DIALECTS: dict[str, type[Dialect]] = {
    "python": Python,
    "javascript": JavaScript,
    "typescript": JavaScript,
    "tsx": JavaScript,
    "go": Go,
    "rust": Rust,
}


def read_suite(path: str, text: str) -> Suite:
    language = language_of(path)
    if language is None or len(text) > MAX_PARSED_CHARS:
        return Suite(readable=False)
    collected = language != "python" or re.search(PYTHON_TESTS, path) is not None
    return _read(language, text, re.search(TEST_FOLDER, path) is not None, collected)


@lru_cache(maxsize=128)
def _read(language: str, text: str, in_test_folder: bool, collected: bool) -> Suite:
    if language == "rust" and not in_test_folder and "test" not in text:
        return Suite(text)
    tree = tree_of(text, language)
    dialect = _DIALECTS[language](in_test_folder)
    try:
        dialect.read(tree.root)
    except RecursionError:
        return Suite(readable=False)
    tests = tuple(dialect.tests) if collected else ()
    return Suite(
        text,
        tests,
        dialect.helpers,
        readable=not tree.is_broken,
        read_data=lambda: tokens_of([tree.root]).literals,
        read_rows=lambda: rows_in(tree.root, language),
    )
