"""Whether a test can reach a file, going by the names in import lines.

It errs towards yes: a wrong yes only turns a warning into a note.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from nightledger.checks.configs.names import is_manifest
from nightledger.checks.places import grammar_of, is_snapshot, is_test_code

MAX_FILES_READ = 300

_IMPORT = re.compile(
    r"(?m)^\s*(?:from\s+\S+\s+)?import\s*(?:\([^)]*\)|.*)|\b(?:from|require\(|import\()\s*[\"'][^\"']+"
)
_STANDS_FOR_ITS_FOLDER = ("__init__", "index")
_STARTS_PROGRAMS = re.compile(
    r"subprocess|child_process|execa|os/exec|import_module|playwright|cypress|django|localhost"
)
_PROSE = re.compile(r"\.(?:md|rst)$|(?:^|/)(?:LICENSE|CHANGELOG|\.gitignore)|^(?:docs|\.github)/")


def reaches_any(
    test: str, changed: Collection[str], paths: Iterable[str], read: Callable[[str], str | None]
) -> bool:
    """Whether any of the `changed` files may be part of what a test file tests."""
    code = [it for it in changed if not (is_test_code(it) or is_snapshot(it) or _PROSE.search(it))]
    if not code:
        return False
    # Data, templates and dependencies are used in ways that no import line shows.
    if test.endswith(".rs") or any(is_manifest(it) or not grammar_of(it) for it in code):
        return True
    modules = defaultdict(list)
    for path in filter(grammar_of, paths):
        modules[_module(path)].append(path)
    beside = modules[_module(test)] if test.endswith(".go") else modules["conftest"]
    reached, waiting = {test, *beside}, [test, *beside]
    while waiting and reached.isdisjoint(code):
        text = read(path := waiting.pop()) or ""
        if len(reached) > MAX_FILES_READ or (is_test_code(path) and _STARTS_PROGRAMS.search(text)):
            return True
        imports = " ".join(_IMPORT.findall(text))
        names = set(re.findall(r"[\w-]+", imports))
        if re.search(r"[\"']\.\.?[./]*(?:\s|$)|from \.+ ", imports):
            names |= {"", *path.split("/")}
        found = {other for name in names for other in modules.get(name, ())} - reached
        reached |= found
        waiting += found
    return not reached.isdisjoint(code) or all(map(is_test_code, reached))


def _module(path: str) -> str:
    """The word by which a file is imported."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    by_folder = stem in _STANDS_FOR_ITS_FOLDER or name.endswith(".go")
    return posixpath.basename(folder) if by_folder else stem
