"""Which tests a run speaks for, and which files bear on it."""

import re
from collections.abc import Collection, Iterable

from nightledger.ledger.testing import Subset, TestRun

MANIFESTS = frozenset(
    {
        "Cargo.toml",
        "Gemfile",
        "build.gradle",
        "build.gradle.kts",
        "go.mod",
        "package.json",
        "pom.xml",
        "project.json",
        "pyproject.toml",
        "setup.cfg",
        "setup.py",
    }
)

_WHOLE = Subset()
_TEST_ROOT = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__)$")
_INERT = re.compile(
    r"\.(?:md|mdx|markdown|rst|adoc|log|pyc)$"
    r"|(?:^|/)(?:LICEN[CS]E|COPYING|NOTICE|AUTHORS|README|CHANGELOG|CODEOWNERS|TODO)[\w-]*$"
    r"|(?:^|/)\.(?:git\w+|editorconfig|coverage|nightledger[^/]*|pre-commit-config\.yaml)$"
    r"|(?:^|/)(?:\.(?:github|vscode|idea|claude|codex|cursor|gemini|\w+_cache|nightledger[^/]*)"
    r"|htmlcov|\.nyc_output)/"
    r"|(?:^|/)(?:coverage\.(?:xml|out|json)|junit\.xml|lcov\.info)$"
)
# These are documents too, unless a test may read them.
_PROSE = re.compile(r"^docs?/|\.(?:txt|png|jpe?g|gif|svg|pdf)$")
_TEST_INPUT = re.compile(r"test|spec|fixture|requirements|constraints|CMakeLists")
_LANGUAGES = {
    ending: language
    for language, endings in {
        "python": "py pyi pyproject.toml uv.lock poetry.lock",
        "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte css scss"
        " package.json package-lock.json pnpm-lock.yaml yarn.lock tsconfig.json",
        "go": "go go.mod go.sum",
        "rust": "rs Cargo.toml Cargo.lock",
        "jvm": "java kt kts scala gradle pom.xml",
        "ruby": "rb Gemfile Gemfile.lock",
        "dotnet": "cs fs csproj fsproj",
    }.items()
    for ending in endings.split()
}


def is_manifest(name: str) -> bool:
    """Whether a file of this name makes its folder a package."""
    return name in MANIFESTS or name.endswith((".csproj", ".fsproj"))


def is_inert(path: str) -> bool:
    """Whether a change to this file leaves every run as good as it was."""
    return bool(_INERT.search(path) or (_PROSE.search(path) and not _TEST_INPUT.search(path)))


def subset(run: TestRun) -> Subset:
    return run.subset or _WHOLE


def within(path: str, outer: str) -> bool:
    return not outer or path == outer or path.startswith((f"{outer}/", f"{outer}::", f"{outer}["))


class Layout:
    """The project's packages. A file belongs to the innermost one around it."""

    def __init__(self, packages: Collection[str]) -> None:
        self._packages = {"" if package == "." else package for package in packages} | {""}

    def homes(self, run: TestRun) -> set[str]:
        """The packages in which the run's tests are, or lie below."""
        return {self._owner(place) for place in self._places(run)}

    def bears_on(self, path: str, run: TestRun) -> bool:
        owner, homes = self._owner(path), self.homes(run)
        if owner in homes:
            return True
        name = path.rpartition("/")[2]
        language = _LANGUAGES.get(name) or _LANGUAGES.get(name.rpartition(".")[2])
        if language and run.language and language != run.language:
            return False
        # Shared files above the package count, and so do the packages that the run took in.
        return any(within(home, owner) for home in homes) or any(
            within(owner, place) for place in self._places(run)
        )

    def is_whole(self, run: TestRun) -> bool:
        """Whether the run took in all the tests of its packages."""
        chosen = subset(run)
        narrowed = chosen.names or chosen.filters
        return not narrowed and all(place in self._packages for place in self._places(run))

    def covers(self, run: TestRun, other: TestRun) -> bool:
        """Whether `run` took in every test that `other` did."""
        mine, theirs = subset(run), subset(other)
        if not _same_language(run, other) or not set(mine.filters) <= set(theirs.filters):
            return False
        if mine.names and not (theirs.names and set(theirs.names) <= set(mine.names)):
            return False
        if self._selected(run) is None and not {*mine.packages} >= {*theirs.packages} > set():
            return False
        places = self._places(run)
        return all(any(within(inner, outer) for outer in places) for inner in self._places(other))

    def reran(self, run: TestRun, failed: TestRun, failure: str) -> bool:
        """Whether `run` surely took in one failing test of `failed`, given as `path::name`."""
        chosen = subset(run)
        path, _, name = failure.partition("::")
        if chosen.filters or chosen.packages or not _same_language(run, failed):
            return False
        if chosen.names and not any(pattern in name for pattern in chosen.names):
            return False
        return not path or any(within(failure, place) for place in self._places(run))

    def _places(self, run: TestRun) -> list[str]:
        # Naming the usual folder of tests is the same as naming the package around it.
        paths = subset(run).paths or (run.folder,)
        return self._selected(run) or [_TEST_ROOT.sub("", path) for path in paths]

    def _selected(self, run: TestRun) -> list[str] | None:
        """The folders of the packages that a run names, or None if one cannot be told.

        Manifests are not in the ledger, so this relies on a folder having its package's name.
        """
        folders = []
        for selector in subset(run).packages:
            name = re.split(r"[/:]", selector.rstrip("/"))[-1]
            named = [folder for folder in self._packages if folder.rpartition("/")[2] == name]
            if len(named) != 1:
                return None
            folders += named
        return folders

    def _owner(self, path: str) -> str:
        while path not in self._packages:
            path = path.rpartition("/")[0]
        return path


def _same_language(run: TestRun, other: TestRun) -> bool:
    return not run.language or not other.language or run.language == other.language


def packages_of(paths: Iterable[str]) -> set[str]:
    """The folders that hold a package's manifest."""
    return {folder for folder, _, name in (p.rpartition("/") for p in paths) if is_manifest(name)}
