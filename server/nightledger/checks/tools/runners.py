"""The test runners, each with the lines in which it sums up."""

from nightledger.checks.tools.entry import (
    ANYWHERE,
    JS_NAMES,
    JS_OTHERS,
    NUMBER,
    OPTIONS,
    Format,
    OptionRole,
    Tool,
    tool,
)
from nightledger.ledger.testing import Topic

TESTS = Topic.TESTS
_PYTEST_ITEM = rf"{NUMBER} (?:subtests )?[a-z]+"
_PYTEST_FIRST = r"(?:passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?)"
_BY_NAME = "ava bats behave busted cucumber cucumber-js ginkgo jasmine nose2 pest prove vscode-test"
_BY_VERB = {
    "test": "artisan bazel cabal forge gleam hardhat hatch lein meson ng react-scripts stack"
    " terraform vp wasm-pack",
    rf"{OPTIONS}(?:insta test|miri test|llvm-cov(?! (?:report|clean|show-env))|tarpaulin)": "cargo",
    "test(?:Only|Quick)?": "sbt",
    "(?:run)?test": "dune",
    "build test": "zig",
    "eunit|ct": "rebar3",
}


def _cargo(name: str, task: str, output: Format, no_tests: tuple[int, ...] = ()) -> Tool:
    return tool(
        name,
        "rust",
        TESTS,
        programs="cargo",
        task=OPTIONS + task,
        operands=OptionRole.NAME,
        no_tests=no_tests,
        packages="-p --package",
        filters="--test --bin --example --skip --exclude -E --filterset --partition",
        flags="--lib --doc --bins --ignored",
        others="--features -F --target --profile -P -j --jobs --test-threads --color",
        paths="--manifest-path",
        dry="--no-run --list",
        output=output,
    )


RUNNERS = (
    tool(
        "pytest",
        "python",
        TESTS,
        programs="pytest py.test",
        no_tests=(4, 5),
        names="-k",
        filters="-m --deselect --ignore --ignore-glob",
        flags="--lf --last-failed --sw --stepwise --testmon",
        others="-c -p -o -W --cov --cov-report --rootdir --junitxml --junit-xml --basetemp --ds",
        dry="--collect-only --co --fixtures --markers --setup-plan -V",
        output=Format(
            ("ed in ", " error", " warning", "ran in ", "FAILED ", "ERROR ", "ImportError", "%]"),
            summary=rf"(?:=+ )?(?:no tests ran|{NUMBER} {_PYTEST_FIRST}(?:, {_PYTEST_ITEM})*)"
            r" in [\d.]+ ?s",
            bad=r"ImportError while loading conftest",
            failure=r"(?:FAILED|ERROR) (?P<path>[^\s:]+\.py)(?:::(?P<name>[\w:]+))?",
            progress=r"(?:\S+\.py )?[.sxX]*(?:\.[sxX]* +\[100%\]|(?P<bad>[FE])[.sxXFE]* +\[)",
            whole=True,
        ),
    ),
    tool(
        "unittest",
        "python",
        TESTS,
        task="(?:discover)?",
        no_tests=(5,),
        names="-k",
        paths="-s --start-directory",
        filters="-p --pattern",
        others="-t --top-level-directory",
        output=Format(
            ("Ran ", "OK", "FAIL", "ERROR: "),
            summary=rf"Ran (?P<total>{NUMBER}) tests? in [\d.]+s",
            sequel=r"(?:OK|FAILED) \([a-z ]+=\d",
            failure=r"(?:FAIL|ERROR): (?P<name>test\w*) \(",
            slip=r"import test module: (\w+)\n(?:.*\n){1,8}?.*No module named '(?:[\w.]+\.)?\1'",
        ),
    ),
    tool(
        "jest",
        "javascript",
        TESTS,
        names=JS_NAMES,
        paths="--testPathPattern --testPathPatterns",
        filters="--shard --selectProjects --testPathIgnorePatterns --changedSince",
        flags="-o --onlyChanged -f --onlyFailures --findRelatedTests",
        others=JS_OTHERS,
        dry="--listTests --showConfig --clearCache --init",
        output=Format(
            ("Tests:", "Test Suites:", "No tests", "FAIL"),
            summary=rf"Tests: +(?:{NUMBER} [a-z]+, )*{NUMBER} total",
            bad=rf"Test Suites: {NUMBER} failed",
            none=r"No tests found, exiting",
            failure=r"FAIL +(?P<path>\S+\.[cm]?[jt]sx?)(?: \(|$)",
            whole=True,
        ),
    ),
    tool(
        "vitest",
        "javascript",
        TESTS,
        task=r"(?!(?:list|bench|init)\b)(?:run|watch|(?P<variant>related))?",
        names=JS_NAMES,
        paths="--dir",
        folders="--root -r",
        filters="--shard --project --exclude",
        flags="--changed",
        others=JS_OTHERS,
        output=Format(
            ("Tests  ", "Test Files", "No test", "FAIL", "Errors"),
            summary=rf"Tests  +(?:no tests|{NUMBER} [a-z]+)",
            sequel=rf"Errors  +{NUMBER} error",
            bad=rf"Test Files  +{NUMBER} failed",
            none=r"No test files found, exiting",
            failure=r"FAIL +(?P<path>\S+\.[cm]?[jt]sx?) [>\[] ",
            whole=True,
        ),
    ),
    tool(
        "mocha",
        "javascript",
        TESTS,
        names="-g --grep -f --fgrep",
        filters="--ignore --exclude",
        others="-r --require --config --file -R --reporter --ui",
        dry="--dry-run",
        output=Format(
            (" passing", " failing", " pending", "No test files", " failed."),
            summary=rf"{NUMBER} passing \(\d+m?s?\)",
            sequel=rf"{NUMBER} (?:failing|pending)$",
            bad=rf"{NUMBER} tests? failed\.$",
            none=r"Error: No test files found",
        ),
    ),
    tool(
        "node",
        "javascript",
        TESTS,
        programs="node tsx",
        task=r"(?:(?:--import|--require|--loader|-r) [^-\s]\S* |-\S+ )*?--test",
        names="--test-name-pattern",
        filters="--test-skip-pattern --test-shard",
        flags="--test-only",
        others="--import --require --test-reporter --test-reporter-destination",
        output=Format(
            ("# ", "ℹ ", "not ok ", "✖ "),
            failure=r"(?:not ok \d+ - |✖ (?=.*ms\)$))(?P<name>[^#]+?)(?: \([\d.]+ms\))?$",
            summary=rf"[#ℹ] pass (?P<passed>{NUMBER})$",
            sequel=rf"[#ℹ] (?:(?:fail|cancelled) (?P<failed>{NUMBER})"
            rf"|skipped (?P<skipped>{NUMBER}))$",
        ),
    ),
    tool(
        "bun",
        "javascript",
        TESTS,
        task="test",
        names=JS_NAMES,
        folders="--cwd",
        others="--preload --timeout",
        output=Format(
            (" pass", " fail", " skip", "No tests"),
            summary=rf"{NUMBER} pass$",
            sequel=rf"{NUMBER} (?:fail|skip)$",
            none=r"No tests found!",
        ),
    ),
    tool(
        "playwright",
        "javascript",
        TESTS,
        task="test",
        names="-g --grep",
        filters="--project --shard --grep-invert",
        flags="--last-failed --only-changed",
        others="-c --config --reporter --workers -j --timeout --retries",
        dry="--list --ui",
        output=Format(
            (" passed (", " failed", "No tests found"),
            summary=rf"{NUMBER} passed \([\d.]+m?[smh]\)$",
            bad=rf"{NUMBER} failed$",
            none=r"Error: No tests found",
        ),
    ),
    tool(
        "deno",
        "javascript",
        TESTS,
        task="test",
        names="--filter",
        output=Format((" passed",), summary=rf"(?:ok|FAILED) \| {NUMBER} passed", whole=True),
    ),
    tool(
        "go",
        "go",
        TESTS,
        task="test",
        names="-run --run",
        filters="-skip",
        flags="-short",
        folders="-C",
        others="-coverprofile -coverpkg -tags -o -bench -count -timeout",
        dry="-c -list -n",
        output=Format(
            ("ok ", "FAIL", "no test"),
            ok=r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*no tests to run)"
            r'|\{.*"Output":"ok  \\t(?!.*no t)',
            bad=r'FAIL$|\{.*"Output":"FAIL',
            none=r"(?:\?|ok)\s.*\[no test(?: files|s to run)\]",
            failure=r"--- FAIL: (?P<name>\w+)|FAIL\s+(?P<unit>\S+)\s+(?:[\d.]+s|\[\w+ failed\])",
            slip=r"directory not found|no Go files in|build constraints exclude all Go files"
            r"|^flag provided but not defined|does not contain (?:main module|package)"
            r"|dial tcp|^package \S+ is not in std|go-build\S*: operation not permitted",
        ),
    ),
    _cargo(
        "cargo",
        "(?:test|t)",
        Format(
            ("test ", "error: "),
            summary=r"test result: (?:ok|FAILED)\. ",
            bad=r"error: (?:could not compile|test failed|doctest failed|\d+ targets? failed)",
            failure=r"test (?P<name>[\w:]+) \.\.\. FAILED",
        ),
    ),
    _cargo(
        "nextest",
        "nextest (?:run|r)",
        Format(
            ("Summary", "error: "),
            summary=r"Summary \[[ \d.]+s\] [\d/]+ tests? run: ",
            bad=r"error: (?:could not compile|test run failed)",
            whole=True,
        ),
        no_tests=(4,),
    ),
    tool(
        "maven",
        "jvm",
        TESTS,
        programs="mvn mvnw",
        task=rf"(?={ANYWHERE}(?:test|verify|package|install|integration-test)(?: |$))",
        operands=OptionRole.OTHER,
        packages="-pl --projects",
        paths="-f --file",
        names="-Dtest -Dit.test",
        filters="-Dgroups -DexcludedGroups",
        dry="-DskipTests -Dmaven.test.skip",
        output=Format(
            ("Tests ", "No tests", "COMPILATION", "test failures"),
            summary=rf"(?:\[\w+\] )?Tests run: (?P<total>{NUMBER}), Failures: {NUMBER}, "
            rf"Errors: {NUMBER}, Skipped: {NUMBER}(?:, Flakes: {NUMBER})?$",
            bad=r"\[ERROR\] (?:COMPILATION ERROR|.*There are test failures)",
            none=r"\[INFO\] (?:No tests to run|Tests are skipped)",
        ),
    ),
    tool(
        "gradle",
        "jvm",
        TESTS,
        programs="gradle gradlew",
        task=rf"(?!.*(?:-x|--exclude-task) test\b){ANYWHERE}(?::?(?P<package>[\w:-]+):)?"
        r"(?:test|check|build|(?P<variant>(?!compile|assemble|clean)\w+Test))",
        operands=OptionRole.OTHER,
        folders="-p --project-dir",
        names="--tests",
        dry="-m --dry-run",
        output=Format(
            (" completed, ", " FAILED", "NO-SOURCE"),
            summary=rf"(?P<total>{NUMBER}) tests? completed, ",
            bad=r"(?:> Task )?[\w:-]*:(?:test|\w*Test\w*) FAILED",
            none=r"(?:> Task )?:test NO-SOURCE",
        ),
    ),
    tool(
        "rspec",
        "ruby",
        TESTS,
        names="-e --example -E --example-matches",
        filters="-t --tag --exclude-pattern",
        flags="--only-failures --next-failure",
        others="-r --require -I -o --out",
        dry="--dry-run --init",
        output=Format(
            (" example",), summary=rf"(?P<total>{NUMBER}) examples?, {NUMBER} failures?", whole=True
        ),
    ),
    tool(
        "minitest",
        "ruby",
        TESTS,
        programs="rails",
        task=r"test(?::(?P<variant>\w+))?",
        names="-n --name",
        output=Format(
            (" assertions, ",), summary=rf"(?P<total>{NUMBER}) runs, {NUMBER} assertions, "
        ),
    ),
    tool(
        "mix",
        "elixir",
        TESTS,
        task="test",
        filters="--only --exclude",
        flags="--failed --stale",
        output=Format(
            (" failure", "no tests"),
            summary=rf"(?:{NUMBER} \w+, )*?(?P<total>{NUMBER}) tests?, {NUMBER} failures?",
            none=r"There are no tests to run",
        ),
    ),
    tool(
        "phpunit",
        "php",
        TESTS,
        names="--filter",
        filters="--testsuite --group",
        others="-c --configuration",
        output=Format(
            ("OK (", "FAILURES!", "ERRORS!", "No tests"),
            summary=rf"OK \((?P<passed>{NUMBER}) tests?, ",
            bad=r"(?:FAILURES|ERRORS)!$",
            none=r"No tests executed!",
        ),
    ),
    tool(
        "dotnet",
        "dotnet",
        TESTS,
        task="test",
        names="--filter",
        paths="--project --solution",
        others="-s --settings -l --logger --results-directory",
        dry="-t --list-tests",
        output=Format(
            ("Failed", "Test ", "No test"),
            summary=r"(?:Passed|Failed|Skipped)! +- Failed: |Test summary: total: ",
            ok=r"Test Run Successful\.",
            bad=r"Test Run Failed\.",
            none=r"No test (?:is available|matches the given)",
        ),
    ),
    tool(
        "swift",
        None,
        TESTS,
        programs="swift xcodebuild",
        task=rf"(?={ANYWHERE}test(?:-without-building)?(?: |$))",
        operands=OptionRole.OTHER,
        names="--filter",
        output=Format(
            ("Executed ", "Test run with ", "** TEST "),
            ok=r"Executed [1-9]\d* tests?, with (?:\d+ tests? skipped and )?0 failures"
            r"|\W*Test run with [1-9].* passed|\*\* TEST (?:EXECUTE )?SUCCEEDED",
            bad=r"Executed \d+ tests?, with .*\b[1-9]\d* failures?"
            r"|\W*Test run with .* failed|\*\* TEST (?:EXECUTE )?FAILED",
        ),
    ),
    tool(
        "dart",
        None,
        TESTS,
        programs="dart flutter",
        task="test",
        names="-n --name --plain-name",
        output=Format(
            (" tests passed!", "Some tests failed"),
            ok=r"[\d:]+ \+\d+(?: ~\d+)?: All (?:other )?tests passed!",
            bad=r"[\d:]+ \+\d+.*: Some tests failed",
        ),
    ),
    tool(
        "ctest",
        None,
        TESTS,
        operands=OptionRole.OTHER,
        names="-R",
        dry="-N",
        output=Format(
            ("% tests passed",), ok=r"100% tests passed", bad=r"\d\d?% tests passed, [1-9]"
        ),
    ),
    # What a project's own test scripts tend to print.
    tool(
        "own-tests",
        None,
        TESTS,
        output=Format(
            (" passed, ",),
            summary=rf"[= ]*(?:Results?|Total|Summary|Tests): "
            rf"{NUMBER} passed, {NUMBER} failed[ =]*$",
        ),
    ),
    # No program, but VS Code's own tool.
    tool(
        "runTests",
        None,
        TESTS,
        names="--name",
        output=Format(
            ("<summary ",),
            summary=rf"<summary passed=(?P<passed>{NUMBER}) failed=(?P<failed>{NUMBER}) />",
            whole=True,
        ),
    ),
    # These are known by their exit status, or by the summary of a runner that they start.
    tool("gotestsum", "go", TESTS, delegates=True, names="-run", others="--format -f"),
    tool("django", "python", TESTS, programs="manage.py django-admin", task="test", delegates=True),
    tool("cypress", "javascript", TESTS, task="run", delegates=True, paths="--spec"),
    *(tool(name, None, TESTS, delegates=True) for name in _BY_NAME.split()),
    *(
        tool(name, None, TESTS, task=verb, operands=OptionRole.FILTER, delegates=True)
        for verb, names in _BY_VERB.items()
        for name in names.split()
    ),
)
