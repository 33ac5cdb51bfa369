"""Whether a test can reach a file, going by the names in import lines.

It errs towards yes: a wrong yes only turns a warning into a note.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from nightledger.checks.configs.names import is_manifest
from nightledger.checks.places import grammar_of, is_snapshot, is_test_code

MAX_FILES_READ = 300

_IMPORT = (
    r"(?m)^\s*(?:from\s+\S+\s+)?import\s*(?:\([^)]*\)|.*)"
    r"|\b(?:from|require\(|import\()\s*[\"'][^\"']+"
)
_STANDS_FOR_ITS_FOLDER = ("__init__", "index")
_STARTS_PROGRAMS = (
    r"subprocess|child_process|execa|os/exec|import_module|playwright|cypress|django|localhost"
)
_NEVER_TESTED = r"\.(?:md|rst|pyc)$|(?:^|/)(?:LICENSE|CHANGELOG|\.[^/]+/|\.git)|^docs/"
_LOCKFILE = r"[.-]lock(?:\.\w+)?$|go\.sum$"


def reaches_any(
    test: str, changed: Collection[str], paths: Iterable[str], read: Callable[[str], str | None]
) -> bool:
    """Whether any of the `changed` files may be part of what a test file tests."""
    others = [it for it in changed if not (is_test_code(it) or is_snapshot(it))]
    others = [it for it in others if not re.search(_NEVER_TESTED, it)]
    if any(is_manifest(it) or re.search(_LOCKFILE, it) for it in others):
        return True
    reached = _reached(test, paths, read) if others else {}
    if reached is None:
        return any(grammar_of(it) or not it.rpartition("/")[2].startswith(".") for it in others)
    return any(it in reached if grammar_of(it) else _is_data_of(it, reached) for it in others)


def _reached(
    test: str, paths: Iterable[str], read: Callable[[str], str | None]
) -> dict[str, str] | None:
    """The texts of the files that a test imports, directly or not. None if it may use any."""
    if test.endswith(".rs"):
        return None
    modules = defaultdict(list)
    for path in filter(grammar_of, paths):
        modules[_module(path)].append(path)
    waiting = {test, *modules[_module(test) if test.endswith(".go") else "conftest"]}
    reached: dict[str, str] = {}
    while waiting:
        path = waiting.pop()
        text = reached[path] = read(path) or ""
        if len(reached) > MAX_FILES_READ or (
            is_test_code(path) and re.search(_STARTS_PROGRAMS, text)
        ):
            return None
        imports = " ".join(re.findall(_IMPORT, text))
        names = set(re.findall(r"[\w-]+", imports))
        if re.search(r"[\"']\.\.?[./]*(?:\s|$)|from \.+ ", imports):
            names |= {"", *path.split("/")}
        waiting |= {other for name in names for other in modules.get(name, ())} - reached.keys()
    return None if all(map(is_test_code, reached)) else reached


def _is_data_of(path: str, reached: Mapping[str, str]) -> bool:
    """No import names a template or a table, so it counts if it is by the code or mentioned."""
    folder, name = posixpath.split(path)
    words = filter(None, (name, posixpath.basename(folder)))
    mention = re.compile("|".join(rf"[\"'/]{re.escape(word)}[\"'/]" for word in words))
    homes = filter(None, map(posixpath.dirname, reached))
    return any(path.startswith(f"{home}/") for home in homes) or any(
        map(mention.search, reached.values())
    )


def _module(path: str) -> str:
    """The word by which a file is imported."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    by_folder = stem in _STANDS_FOR_ITS_FOLDER or name.endswith(".go")
    return posixpath.basename(folder) if by_folder else stem
