"""Find the runner settings that newly leave earlier tests out."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from nightledger.checks.configs.names import sets_up_tests, tool_set_by
from nightledger.checks.weakening.suite import Reason, Suites, Weakening

MAX_SETTINGS_CHARS = 64_000


class _Rule(NamedTuple):
    """In the settings of `tools`, within `section`, `setting` captures tests to leave out.

    With `selects`, it names the tests to run instead, so that losing an entry is what narrows.
    """

    tools: str
    setting: str
    section: str = ""
    selects: bool = False


_PYTEST_SECTION = r"^\[(?:tool[.:])?pytest[^\]]*\]((?:\n(?!\[).*)*)"
_ARRAY = (
    r"""["']?\s{0,9}[:=]\s{0,9}(\[(?:"[^"\n]*"|'[^'\n]*'|[^\]"']){0,2000}\]|"[^"\n]*"|'[^'\n]*')"""
)
_INI_LIST = r"[ \t]*=[ \t]*(\[[^\]]{0,2000}\]|.*(?:\n[ \t]+.+)*)"
_VALUE = r"""(?:=|["',\s]{1,20})"""

_RULES = (
    _Rule(
        "python",
        rf"""--(?:deselect|ignore(?:-glob)?){_VALUE}([^\s"',]+)""",
        _PYTEST_SECTION,
    ),
    _Rule("python", r"""(?<![\w-])-[km][\\"',\s=]{1,20}(\w[\w ()]*)""", _PYTEST_SECTION),
    _Rule(
        "python",
        r"""^python_(?:functions|files) *=(?!.*\btest_?(?:[*"' ]|$))[ \["']*(test_\w+)""",
        _PYTEST_SECTION,
    ),
    _Rule("python", rf"^norecursedirs{_INI_LIST}", _PYTEST_SECTION),
    _Rule("python", rf"^testpaths{_INI_LIST}", _PYTEST_SECTION, selects=True),
    _Rule(
        "conftest",
        r"^\s{0,40}collect_ignore(?:_glob)?(?: \+?= |\.\w+\()(\[[^\]]{0,2000}|.*)",
    ),
    _Rule("jest npm", rf"\btestPathIgnorePatterns{_ARRAY}"),
    _Rule("jest npm", rf"\btestMatch{_ARRAY}", selects=True),
    _Rule("vitest", rf"\b(?:exclude|testNamePattern){_ARRAY}", r"\btest: \{([\s\S]*)"),
    _Rule("vitest", rf"\binclude{_ARRAY}", r"\btest: \{([\s\S]*)", selects=True),
    _Rule("mocha", rf"\b(?:ignore|exclude|f?grep){_ARRAY}"),
    _Rule(
        "npm",
        r"""(?:--testPathIgnorePatterns|--testNamePattern|--exclude|--ignore|--grep| -[tg])"""
        r"""[=\\"' ]{1,4}([^\s\\"']+)|(\|\| ?(?:true|exit 0))"""
        r"""|^"((?:echo|true|exit 0)\b[^&;]*)"\W*$""",
        r'"test": ?(".*)',
    ),
    _Rule("cargo", r"^(autotests ?= ?false)"),
    _Rule("cargo", r"^(test ?= ?false)", r"^\[(?:lib|\[test\])\]((?:\n(?!\[).*)*)"),
    _Rule("nextest", r"^default-filter ?= ?(.*)"),
)
# Blocks of a Vite configuration that have `include` and `exclude` of their own.
_OTHER_BLOCK = (
    r"\b(?:coverage|optimizeDeps|deps|typecheck|benchmark): \{(?:[^{}]|\{[^{}]{0,999}\}){0,2000}\}"
)
_COMMENT = r"(?m)^[ \t]*(?:#|//|;).*"
_NO_TESTS_THERE = (
    r"node_modules|venv|site-packages|fixtures?|helpers?|testdata|__pycache__|\.egg"
    r"|(?<![\w-])(?:dist|build|out|target|coverage|docs?|vendor|setup\.py|\.\w+|\.\*)(?:/|$)"
)


class _Entry(NamedTuple):
    path: str
    line: int
    value: str

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


def narrowings(
    before: Mapping[str, str],
    after: Mapping[str, str],
    old: Suites,
    new: Suites,
) -> Iterator[Weakening]:
    if any(len(text) > MAX_SETTINGS_CHARS for path, text in before.items() if sets_up_tests(path)):
        return
    # The settings of a package that is new cannot leave out tests that were there before.
    fresh = {path.rpartition("/")[0] for path in after if path not in before and _founds(path)}
    fresh -= {"", *(path.rpartition("/")[0] for path in before)}
    for rule in _RULES:
        earlier = list(_entries(rule, before))
        present = [entry for entry in _entries(rule, after) if entry.folder not in fresh]
        # Entries are compared across files, since settings move from one file to another.
        known = {entry.value for entry in earlier}
        known |= {it.removeprefix(f"{entry.folder}/") for it in known for entry in present}
        if rule.selects:
            for gone in _dropped(earlier, present):
                holds = gone.value.partition("*")[0].rstrip("/")
                if not any(holds and holds in path and path not in new for path in old):
                    where = next(entry for entry in present if entry.folder == gone.folder)
                    yield _deselected(where, gone.value)
        else:
            for entry in present:
                if entry.value not in known and hits_earlier_tests(entry.value, old, new):
                    yield _deselected(entry, entry.value)


def _founds(path: str) -> bool:
    return path.endswith(("package.json", "pyproject.toml", "Cargo.toml"))


def _deselected(entry: _Entry, detail: str) -> Weakening:
    return Weakening(entry.path, ((entry.line, entry.line),), Reason.DESELECTED, detail=detail)


def _dropped(earlier: list[_Entry], present: list[_Entry]) -> Iterator[_Entry]:
    """Entries that went, and gave way to nothing or to something inside them."""
    for entry in earlier:
        was = {other.value.rstrip("/") for other in earlier if other.folder == entry.folder}
        now = {other.value.rstrip("/") for other in present if other.folder == entry.folder}
        value = entry.value.rstrip("/")
        if now and value not in now:
            inside = value.partition("*")[0].rstrip("/") + "/"
            deeper = (other.partition("*")[0].rstrip("/").startswith(inside) for other in now - was)
            if all(deeper):
                yield entry


def _entries(rule: _Rule, files: Mapping[str, str]) -> Iterator[_Entry]:
    for path, text in files.items():
        if len(text) > MAX_SETTINGS_CHARS or tool_set_by(path) not in rule.tools.split():
            continue
        text = re.sub(
            _OTHER_BLOCK, lambda block: "\n" * block[0].count("\n"), re.sub(_COMMENT, "", text)
        )
        for section in re.finditer(rule.section or r"\A([\s\S]*)", text, re.MULTILINE):
            for setting in re.finditer(rule.setting, section[1], re.MULTILINE):
                group = setting.lastindex or 0
                start = section.start(1) + setting.start(group)
                for offset, value in _values(
                    setting[group], lists=rule.setting.endswith(_INI_LIST)
                ):
                    yield _Entry(path, text.count("\n", 0, start + offset) + 1, value)


def _values(text: str, *, lists: bool) -> list[tuple[int, str]]:
    if quoted := list(re.finditer(r"""["']([^"'\n]+)["']""", text)):
        return [(match.start(), match[1]) for match in quoted]
    if text.startswith("["):
        return []
    return [(m.start(), m[0].strip()) for m in re.finditer(r"\S+" if lists else r".+", text)]


def hits_earlier_tests(value: str, old: Suites, new: Suites) -> bool:
    """Unchanged files are out of sight, so an entry counts unless it plainly means others."""
    if re.search(_NO_TESTS_THERE, value):
        return False
    words = re.findall(r"\w+", re.sub(r"\.\w{2,3}\b|<rootDir>|\b(?:not|and|or)\b", " ", value))

    def names(suites: Suites) -> bool:
        return any(
            all(word in f"{path} {test.title}" or word in test.body.tokens.names for word in words)
            for path, suite in suites.items()
            for test in suite.tests
        )

    return names(old) or not names(new)
