"""Which tests a run speaks for, and which files bear on it."""

import re
from collections.abc import Collection, Iterable
from itertools import product

from nightledger.checks.judging.results import RecordedRun
from nightledger.checks.tools import TOOLS
from nightledger.ledger.testing import CheckRun, Outcome, Statement, Subset, Topic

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
_CHECKING_TOOLS = frozenset(
    tool.name for tool in TOOLS if tool.kinds and Topic.TESTS not in tool.kinds
)
_LEAVES_OUT = re.compile(
    r"-m |--?(?:deselect|ignore|skip|exclude|short|shard|testPathIgnore|grep-i)"
)
_TEST_ROOT = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__)$")
_INERT = re.compile(
    r"\.(?:md|mdx|markdown|rst|adoc|log|pyc)$"
    r"|(?:^|/)(?:LICEN[CS]E|COPYING|NOTICE|AUTHORS|README|CHANGELOG|CODEOWNERS|TODO)[\w-]*$"
    # The settings of editors, agents, CI, formatters and deployment.
    r"|(?:^|/)\.(?:git[\w.-]+|\w+ignore|editorconfig|coverage|env\.(?:example|sample)"
    r"|(?:nightledger|pre-commit|prettier|golangci|goreleaser|markdownlint|release-please)[^/]*)$"
    r"|(?:^|/)(?:(?:Dockerfile|docker-compose|lefthook|codecov)[\w.-]*|renovate\.json5?)$"
    r"|(?:^|/)(?:\.(?:github|vscode|idea|claude(?:-plugin)?|codex|cursor|gemini|\w+_cache|husky"
    r"|circleci|devcontainer|changeset|planning|beads|entire|nightledger[^/]*)"
    r"|htmlcov|\.worktrees|\.nyc_output)/"
    r"|(?:^|/)(?:coverage\.(?:xml|out|json)|junit\.xml|lcov\.info)$"
)
# These are documents too, unless a test may read them.
_PROSE = re.compile(r"^docs?/|\.(?:txt|png|jpe?g|gif|svg|pdf)$")
_TEST_INPUT = re.compile(r"test|spec|fixture|requirements|constraints|CMakeLists")
_TEST_FILE = re.compile(
    r"(?:^|/)test_[^/]*\.py$|[._](?:test|spec)\.\w+$|Tests?\.\w+$|tests/\w+\.rs$"
)
_OTHER_CODE = re.compile(r"\.(?:c|cc|cpp|h|hpp|swift|dart|zig|sh|lua)$")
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
        "elixir": "ex exs",
        "php": "php",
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


def belongs_to_tests(path: str) -> bool:
    return is_test_file(path) or re.search(r"(?:^|[/_])(?:tests?|specs?|e2e)_*/", path) is not None


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None and language_of(path) is not None


def language_of(path: str) -> str | None:
    name = path.rpartition("/")[2]
    return _LANGUAGES.get(name) or _LANGUAGES.get(name.rpartition(".")[2])


def subset(run: CheckRun) -> Subset:
    return run.subset or _WHOLE


def within(path: str, outer: str) -> bool:
    return not outer or path == outer or path.startswith((f"{outer}/", f"{outer}::", f"{outer}["))


class Layout:
    """The project's packages. A file belongs to the innermost one around it."""

    def __init__(self, packages: Collection[str]) -> None:
        self._packages = {"" if package == "." else package for package in packages} | {""}

    def homes(self, run: CheckRun) -> set[str]:
        """The packages in which the run's tests are, or lie below."""
        return {self._owner(place) for place in self._places(run)}

    def bears_on(self, path: str, run: CheckRun) -> bool:
        owner, homes, language = self._owner(path), self.homes(run), language_of(path)
        is_foreign = language and run.language and language != run.language
        if run.kind in (Topic.LINT, Topic.TYPES, Topic.BUILD):
            # These read code alone, and a linter only the files that it is given.
            named = subset(run).paths if run.kind == Topic.LINT else ()
            if named and not any(within(path, place) for place in named):
                return False
            if is_foreign or not (language or path in named or _OTHER_CODE.search(path)):
                return False
            if run.kind == Topic.BUILD and is_test_file(path):
                return False
        # A front end's tests may well start the back end, but hardly the other way round.
        if owner in homes and not (is_foreign and language == "javascript"):
            return True
        if is_foreign:
            return False
        # Shared files above the package count, and so do the packages that the run took in.
        return any(within(home, owner) for home in homes) or any(
            within(owner, place) for place in self._places(run)
        )

    def is_whole(self, run: CheckRun) -> bool:
        """Whether the run took in all the tests of its packages."""
        chosen = subset(run)
        narrowed = chosen.names or chosen.filters
        return not narrowed and all(place in self._packages for place in self._places(run))

    def covers(self, run: CheckRun, other: CheckRun) -> bool:
        """Whether `run` took in every test that `other` did."""
        mine, theirs = subset(run), subset(other)
        if not _same_language(run, other) or not set(mine.filters) <= set(theirs.filters):
            return False
        if mine.names and not (theirs.names and all(_picks(mine, it) for it in _names(theirs))):
            return False
        if run.kind == Topic.LINT and are_other_tools(run, other):
            return False
        if self._selected(run) is None:
            return self._names_its_package(run, other)
        places = self._places(run)
        if self._selected(other) is None and self._names_its_package(other, run):
            return run.kind != Topic.TESTS or not mine.paths
        return all(any(within(inner, outer) for outer in places) for inner in self._places(other))

    def overlaps(self, run: CheckRun, other: CheckRun) -> bool:
        """Whether the two may have had a test in common."""
        for one, another in ((run, other), (other, run)):
            if self._selected(one) is None:
                return self._names_its_package(one, another)
        pairs = product(self._places(run), self._places(other))
        return _same_language(run, other) and any(within(a, b) or within(b, a) for a, b in pairs)

    def reran(self, run: CheckRun, failed: CheckRun, failure: str) -> bool:
        """Whether `run` surely took in one failing test of `failed`, given as `path::name`."""
        chosen = subset(run)
        path, _, name = failure.partition("::")
        leaves_out = {it for it in chosen.filters if _LEAVES_OUT.match(it)}
        if leaves_out - {*subset(failed).filters} or not _same_language(run, failed):
            return False
        if chosen.names and not (name and _picks(chosen, name)):
            return False
        places = self._places(run)
        if failed.language == "go":
            return not path or any(not it or f"/{it}/" in f"/{path}/" for it in places)
        # Jest and Vitest take any part of a file's name.
        if failed.language == "javascript" and any(
            it.rpartition("/")[2] in path for it in chosen.paths
        ):
            return True
        # A workspace tool names a file from its package.
        return not path or any(
            within(failure, it) or f"/{it}".endswith(f"/{path}") for it in places
        )

    def _names_its_package(self, run: CheckRun, other: CheckRun) -> bool:
        """Whether the packages that `run` selects include the other's, going by names alone."""
        named = {_last_name(selector) for selector in subset(run).packages}
        if theirs := subset(other).packages:
            return named >= {_last_name(selector) for selector in theirs}
        return all(named & {*place.split("/")} for place in self._places(other))

    def _places(self, run: CheckRun) -> list[str]:
        # Naming the usual folder of tests is the same as naming the package around it.
        paths = subset(run).paths or (run.folder,)
        return self._selected(run) or [_TEST_ROOT.sub("", path) for path in paths]

    def _selected(self, run: CheckRun) -> list[str] | None:
        """The folders of the packages that a run names, or None if one cannot be told.

        Manifests are not in the ledger, so this relies on a folder having its package's name.
        """
        folders = []
        for selector in subset(run).packages:
            name = _last_name(selector)
            named = [folder for folder in self._packages if folder.rpartition("/")[2] == name]
            if len(named) != 1:
                return None
            folders += named
        return folders

    def _owner(self, path: str) -> str:
        while path not in self._packages:
            path = path.rpartition("/")[0]
        return path


def are_other_tools(run: CheckRun, other: CheckRun) -> bool:
    """Whether the two are known to have started different tools."""
    mine, theirs = tools_of(run), tools_of(other)
    return bool(mine and theirs and mine.isdisjoint(theirs))


def tools_of(run: CheckRun) -> set[str]:
    """Empty for a script that does not show what it starts."""
    return {*run.tools} or ({run.runner} & _CHECKING_TOOLS)


def _last_name(selector: str) -> str:
    return re.split(r"[/:]", selector.rstrip("/"))[-1]


def _names(chosen: Subset) -> list[str]:
    return [
        name.strip("^$() ") for pattern in chosen.names for name in re.split(r"\|| or ", pattern)
    ]


def _picks(chosen: Subset, test: str) -> bool:
    """Whether a pattern for names takes in a test, or another pattern."""
    return any(all(part in test for part in name.split(".*")) for name in _names(chosen))


def _same_language(run: CheckRun, other: CheckRun) -> bool:
    return not run.language or not other.language or run.language == other.language


def packages_of(paths: Iterable[str]) -> set[str]:
    """The folders that hold a package's manifest."""
    return {folder for folder, _, name in (p.rpartition("/") for p in paths) if is_manifest(name)}


def named_runs(statement: Statement, runs: Iterable[RecordedRun]) -> list[RecordedRun]:
    """The runs of the command that a statement names, the least narrowed first."""

    def words(command: str) -> set[str]:
        return {word.strip("'\"").rpartition(".bin/")[2] for word in command.split()}

    def narrowing(recorded: RecordedRun) -> int:
        chosen = subset(recorded.run)
        return len(chosen.paths + chosen.packages + chosen.names + chosen.filters)

    named = words(statement.named or "")
    ended = (it for it in runs if it.run.outcome in (Outcome.PASSED, Outcome.FAILED))
    return sorted((it for it in ended if named and named <= words(it.run.command)), key=narrowing)
