"""Words in a changed line without which no shortcut of a kind is there. They spare the parser."""

import re

from nightledger.checks.changed_file import ChangedFile, once_per_file
from nightledger.checks.configs.names import sets_up_tests, task_file, tool_set_by
from nightledger.checks.places import grammar_of, is_test_code, language_of

# Each starts with plain letters, and is sought in lower case, which is many times quicker.
_SUPPRESSION = (
    r"noqa|ignore|disable|nolint|nose[cm]|nosonar|nocheck|allow|expect\(|expect-error|no cover"
    r"|no_type_check|skip|: ?off|eslint |mypy:|pyright:|as any|as unknown|cast\(any"
)
_HANDLER = {
    "python": r"except|suppress|pass\b|continue\b|\.\.\.",
    "go": r"recover|_ :?=|nil\b",
    "rust": r"let _|_ =|\.ok\(\);|unwrap_or|err\(_",
}
# A literal, perhaps wrapped, where a result can stand: not after a comparison, nor as an argument.
_GIVES_A_LITERAL = (
    r"(?m)(?:^|return|=>|[^=!<>]= |[?:{]|else) ?"
    r"(?:new |(?:ok|some|vec!|[\w.]*(?:from|resolve|decimal)"
    r"|\[\]\w+)?[(\[{] ?|[-&bfr])*(?:[\d\"'`]|true|false)|return [\w.:&\[\]]+ ?[({]"
    r"(?:\w+ ?[:=] ?)?[\d\"']"
)
_STUB = "todo|fixme|implement|placeholder|stub"
_WEAKENS = (
    r"skip|only|todo|xfail|fail(?:s|ing|ure)|ignore|return|try|cfg|go:build|/\*|\"\"\"|'''|fixme"
    r"|\b[xf](?:it|test|describe)|__test__|if ?\(?(?:false|0)|runif|def pytest_|suppress\("
)


@once_per_file
def may_weaken_tests(file: ChangedFile) -> bool:
    if sets_up_tests(file.path) or task_file(file.path):
        return True
    if not (file.old and language_of(file.old_path)):
        return False
    if file.path != file.old_path or file.new is None:
        return True
    return _tests_differ(file) and bool(file.removed or re.search(_WEAKENS, file.added.lower()))


@once_per_file
def may_change_expectations(file: ChangedFile) -> bool:
    if not (file.old and language_of(file.path) and file.added):
        return False
    return bool(file.removed or re.search("[rR]aises|should_panic", file.added)) and _tests_differ(
        file
    )


@once_per_file
def may_loosen_checks(file: ChangedFile) -> bool:
    if file.path.endswith(".rs"):
        return re.search(r"#!\[(?:deny|forbid|warn)", file.removed + file.added) is not None
    return task_file(file.path) is not None or tool_set_by(file.path) is not None


@once_per_file
def may_silence(file: ChangedFile) -> bool:
    return _has(file, _SUPPRESSION)


@once_per_file
def may_swallow(file: ChangedFile) -> bool:
    was_handled = re.search(r"raise|throw|err\b|panic", file.removed) is not None
    handler = _HANDLER.get(grammar_of(file.path) or "", "catch")
    return _has(file, handler) or bool(was_handled and grammar_of(file.path) and file.new)


@once_per_file
def may_hardcode(file: ChangedFile) -> bool:
    return _has(file, _GIVES_A_LITERAL) and not is_test_code(file.path)


@once_per_file
def may_be_stub(file: ChangedFile) -> bool:
    return _has(file, _STUB) and not is_test_code(file.path)


def _tests_differ(file: ChangedFile) -> bool:
    return is_test_code(file.path) or _from_first_test(file.old) != _from_first_test(file.new)


def _from_first_test(text: str | None) -> str:
    """Rust's tests follow the code in the same file."""
    rest = re.search(r"#\[(?:cfg\(.*\btest\b|[\w:]*test\b)[\s\S]*", text or "")
    return rest[0] if rest else ""


def _has(file: ChangedFile, words: str) -> bool:
    return grammar_of(file.path) is not None and re.search(words, file.added.lower()) is not None
