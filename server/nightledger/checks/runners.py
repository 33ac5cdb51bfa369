"""The table of test runners. To add one, add a row here and its summary lines to `formats`."""

import re
from dataclasses import dataclass
from enum import Enum, auto


class OptionRole(Enum):
    """What an argument does to the set of tests that run."""

    PATH = auto()
    PACKAGE = auto()
    NAME = auto()
    FILTER = auto()
    # An option without a value that leaves tests out.
    FLAG = auto()
    FOLDER = auto()
    # An option whose value could be mistaken for a path to tests.
    OTHER = auto()
    # An option under which no test runs.
    DRY = auto()


@dataclass(frozen=True)
class Runner:
    """`task` must match at the start of the arguments for the command to run tests.

    It is matched against them joined by spaces, less the options that select a package or a
    folder. Its group `variant` names a part of the suite, and `package` a package. What follows
    the match is read by `options`, and `operands` is the role of the rest. `format` is None for
    a tool that runs other runners. `no_tests` is the exit status that says that no test ran.
    """

    name: str
    programs: str
    language: str | None
    options: dict[str, OptionRole]
    task: re.Pattern[str]
    operands: OptionRole
    format: str | None
    no_tests: tuple[int, ...]


def _runner(
    name: str,
    language: str | None,
    *,
    programs: str = "",
    task: str = "",
    operands: OptionRole = OptionRole.PATH,
    delegates: bool = False,
    no_tests: tuple[int, ...] = (),
    **options: str,
) -> Runner:
    """Each further keyword names a `Role`, and lists the options that have it."""
    roles = dict.fromkeys(("--help", "-h", "--version"), OptionRole.DRY)
    for role, spellings in options.items():
        roles |= dict.fromkeys(spellings.split(), OptionRole[role.removesuffix("s").upper()])
    pattern = re.compile(rf"(?:{task})(?:(?= |$)|^)")
    output = None if delegates else name
    return Runner(name, programs or name, language, roles, pattern, operands, output, no_tests)


_OPTIONS = r"(?:[-+]\S+ (?:\d+ )?)*"
_ANYWHERE = r"(?:\S+ )*?"
_TEST = r"(?:tests?|(?P<variant>tests?[-:_][\w:-]+|[\w-]{1,30}[-:_]tests?))"
# Scripts that are named for tests and run none, or never end.
_NOT_A_RUN = (
    r"(?!\S{0,40}(?:watch|lint|types?\b|typecheck|build|clean|setup|install|deps|:ui\b|debug))"
)
_SCRIPT = _NOT_A_RUN + _TEST
_JS_NAMES = "-t --testNamePattern --test-name-pattern -g --grep"
_JS_OTHERS = "-c --config --reporter --reporters --require --import --outputFile --rootDir"


def _cargo(name: str, task: str, no_tests: tuple[int, ...] = ()) -> Runner:
    return _runner(
        name,
        "rust",
        programs="cargo",
        task=_OPTIONS + task,
        operands=OptionRole.NAME,
        no_tests=no_tests,
        packages="-p --package",
        filters="--test --bin --example --skip --exclude -E --filterset --partition",
        flags="--lib --doc --bins --ignored",
        others="--features -F --target --profile -P -j --jobs --test-threads --color",
        paths="--manifest-path",
        dry="--no-run --list",
    )


def _package_manager(name: str, task: str, packages: str, folders: str) -> Runner:
    return _runner(
        name,
        "javascript",
        task=task,
        delegates=True,
        packages=packages,
        folders=folders,
        names=_JS_NAMES,
        others=_JS_OTHERS,
    )


RUNNERS = (
    _runner(
        "pytest",
        "python",
        programs="pytest py.test",
        no_tests=(4, 5),
        names="-k",
        filters="-m --deselect --ignore --ignore-glob",
        flags="--lf --last-failed --sw --stepwise --testmon",
        others="-c -p -o -W --cov --cov-report --rootdir --junitxml --junit-xml --basetemp --ds",
        dry="--collect-only --co --fixtures --markers --setup-plan -V",
    ),
    _runner(
        "unittest",
        "python",
        task="(?:discover)?",
        no_tests=(5,),
        names="-k",
        paths="-s --start-directory",
        filters="-p --pattern",
        others="-t --top-level-directory",
    ),
    _runner(
        "tox",
        "python",
        task=r"(?!(?:l|list|c|config|d|devenv|e|exec)\b)"
        r"(?!.*-e ?(?:(?:lint|docs?|mypy|typ\w+|format|fmt|flake8|ruff|style|build),?)+(?: |$))"
        r"(?:run-parallel|run|r|p)?",
        delegates=True,
        names="-k",
        filters="-e -m -f",
        others="-c",
        dry="-l -a --listenvs --notest --showconfig",
    ),
    _runner(
        "jest",
        "javascript",
        names=_JS_NAMES,
        paths="--testPathPattern --testPathPatterns",
        filters="--shard --selectProjects --testPathIgnorePatterns --changedSince",
        flags="-o --onlyChanged -f --onlyFailures --findRelatedTests",
        others=_JS_OTHERS,
        dry="--listTests --showConfig --clearCache --init",
    ),
    _runner(
        "vitest",
        "javascript",
        task=r"(?!(?:list|bench|init)\b)(?:run|watch|(?P<variant>related))?",
        names=_JS_NAMES,
        paths="--dir",
        folders="--root -r",
        filters="--shard --project --exclude",
        flags="--changed",
        others=_JS_OTHERS,
    ),
    _runner(
        "mocha",
        "javascript",
        names="-g --grep -f --fgrep",
        filters="--ignore --exclude",
        others="-r --require --config --file -R --reporter",
        dry="--dry-run",
    ),
    _runner(
        "node",
        "javascript",
        programs="node tsx",
        task=r"(?:(?:--import|--require|--loader|-r) [^-\s]\S* |-\S+ )*?--test",
        names="--test-name-pattern",
        filters="--test-skip-pattern --test-shard",
        flags="--test-only",
        others="--import --require --test-reporter --test-reporter-destination",
    ),
    _runner("bun", "javascript", task="test", names=_JS_NAMES, folders="--cwd", others="--preload"),
    _package_manager("bun", rf"{_OPTIONS}run {_OPTIONS}{_SCRIPT}", "--filter -F", "--cwd"),
    _package_manager(
        "npm",
        rf"{_OPTIONS}(?:t|(?:run(?:-script)? {_OPTIONS})?{_SCRIPT})",
        "-w --workspace",
        "--prefix -C",
    ),
    _package_manager(
        "pnpm", rf"{_OPTIONS}(?:t|(?:run {_OPTIONS})?{_SCRIPT})", "--filter -F", "-C --dir"
    ),
    _package_manager(
        "yarn",
        rf"{_OPTIONS}(?:workspaces (?:foreach )?{_OPTIONS})?(?:run )?{_SCRIPT}",
        "workspace",
        "--cwd",
    ),
    _runner(
        "turbo",
        "javascript",
        task=_ANYWHERE + _SCRIPT,
        operands=OptionRole.OTHER,
        delegates=True,
        packages="--filter -F",
        flags="--affected",
        dry="--dry --dry-run --graph",
    ),
    _runner(
        "nx",
        "javascript",
        task=r"test|run (?P<package>[^\s:]+):test|(?:run-many|(?P<variant>affected)(?::test)?)"
        rf"(?: {_ANYWHERE}(?:--targets?=|-t=)?(?:[\w-]+,)*test(?:,[\w,-]+)?|(?<=:test))",
        operands=OptionRole.PACKAGE,
        delegates=True,
        packages="-p --projects",
        names="--testNamePattern",
        filters="--exclude --testFile",
    ),
    _runner(
        "go",
        "go",
        task="test",
        names="-run --run",
        filters="-skip",
        flags="-short",
        folders="-C",
        others="-coverprofile -coverpkg -tags -o -bench",
        dry="-c -list -n",
    ),
    _cargo("cargo", "(?:test|t)"),
    _cargo("nextest", "nextest (?:run|r)", no_tests=(4,)),
    _runner(
        "maven",
        "jvm",
        programs="mvn mvnw",
        task=rf"(?={_ANYWHERE}(?:test|verify|package|install|integration-test)(?: |$))",
        operands=OptionRole.OTHER,
        packages="-pl --projects",
        paths="-f --file",
        names="-Dtest -Dit.test",
        filters="-Dgroups -DexcludedGroups",
        dry="-DskipTests -Dmaven.test.skip",
    ),
    _runner(
        "gradle",
        "jvm",
        programs="gradle gradlew",
        task=rf"(?!.*(?:-x|--exclude-task) test\b){_ANYWHERE}(?::?(?P<package>[\w:-]+):)?"
        r"(?:test|check|build|(?P<variant>(?!compile|assemble|clean)\w+Test))",
        operands=OptionRole.OTHER,
        folders="-p --project-dir",
        names="--tests",
        dry="-m --dry-run",
    ),
    _runner(
        "rspec",
        "ruby",
        names="-e --example -E --example-matches",
        filters="-t --tag --exclude-pattern",
        flags="--only-failures --next-failure",
        others="-r --require -I -o --out",
        dry="--dry-run --init",
    ),
    _runner(
        "dotnet",
        "dotnet",
        task="test",
        names="--filter",
        paths="--project --solution",
        others="-s --settings -l --logger --results-directory",
        dry="-t --list-tests",
    ),
    _runner(
        "make",
        None,
        programs="make gmake",
        task=_ANYWHERE + _SCRIPT,
        operands=OptionRole.OTHER,
        delegates=True,
        folders="-C --directory",
        dry="-n --dry-run --just-print",
    ),
)

CUSTOM = _runner("custom", None, operands=OptionRole.FILTER, delegates=True)
