import time

import pytest

from nightledger.checks.runs import is_test_command, read_checks, read_rerun
from nightledger.checks.tasks import ProjectFiles
from nightledger.ledger.testing import CheckRun, Counts, Invocation, Subset
from nightledger.shell.parsing import parse

PASS = "5 passed in 0.10s\n"
FAIL = "FAILED tests/test_a.py::test_b - assert 0\n1 failed, 4 passed in 0.10s\n"
JEST = "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\n"
GO = "ok  \texample.com/a\t0.01s\n"
EXTRA = ("./scripts/check.sh --fast",)


def redact(text: str) -> str:
    return text.replace("hunter2", "[SECRET]")


def runs(line: str, output: str = "", exit_code: int | None = 0) -> tuple[CheckRun, ...]:
    script = parse(line, "/project")
    found = read_checks(
        script,
        ProjectFiles("/project"),
        output=output,
        exit_code=exit_code,
        extra=EXTRA,
        redact=redact,
    )
    return tuple(run for run in found if run.kind == "tests" and not run.elsewhere)


@pytest.mark.parametrize(
    ("runner", "lines"),
    {
        "pytest": "pytest; uv run python -m pytest -x; hatch run pytest",
        "unittest": "python -m unittest; python3 -m unittest discover -s tests -v",
        "tox": "tox; tox -e py311; tox run -e lint,py312; tox -p",
        "jest": "npx jest; yarn jest --ci; node_modules/.bin/jest; npx jest@29",
        "vitest": "vitest; npx vitest run; pnpm --filter web exec vitest run",
        "mocha": "nyc mocha",
        "node": "node --test; node --import tsx --test",
        "bun": "bun test; bun run test",
        "npm": "npm test; npm t; npm run -s test:unit; npm -w web test; npm --silent run test",
        "pnpm": "pnpm test; pnpm -r test; pnpm --filter=web run test",
        "yarn": "yarn test; yarn workspace web test; yarn workspaces foreach -A run test",
        "turbo": "turbo test; npx turbo run lint test; pnpm turbo run test",
        "nx": "nx test web; nx run web:test; nx affected -t test; nx run-many --target=test",
        "go": "go test ./...",
        "cargo": "cargo test; cargo +nightly test --workspace",
        "nextest": "cargo nextest run",
        "maven": "mvn -q clean verify; ./mvnw test -DskipTests=false",
        "gradle": "./gradlew clean test; gradle :app:testDebugUnitTest",
        "rspec": "bundle exec rspec",
        "dotnet": "dotnet test",
        "make": "make test; make -j 4 lint test-unit",
        "custom": "./scripts/check.sh --fast; bash scripts/check.sh --fast -v",
    }.items(),
)
def test_runners(runner: str, lines: str) -> None:
    assert [run.runner for run in runs(lines)] == [runner] * len(lines.split(";"))


@pytest.mark.parametrize(
    "line",
    """echo pytest; grep -r pytest .; git commit -m 'npm test'; pip install pytest; which pytest
    command -v pytest; pytest --version; pytest --collect-only; test -f a; cat jest.config.js
    npm install jest; npm run test:watch; npm run build; yarn add vitest; pnpm add -D jest
    node test.js; node app.js --test; go vet ./...; go test -c; cargo test --no-run; cargo build
    mvn package -DskipTests; mvn -DskipTests install; gradle build -x test; gradle compileTest
    tox -e lint; tox list; make -n test; make testdata; vitest list; nx build test-utils
    npm run latest; scripts/check.sh""".replace("\n", ";").split(";"),
)
def test_other_commands(line: str) -> None:
    (command,) = parse(line, "/project").commands
    assert not is_test_command(command, EXTRA)


@pytest.mark.parametrize(
    ("line", "output", "exit_code", "outcomes"),
    [
        ("pytest | tail -5", FAIL, 0, "failed"),
        ("pytest | tail -1", PASS, 0, "passed"),
        ("pytest | head -1", "collected 5 items\n", 0, "unknown"),
        ("pytest | grep FAILED", "", 1, "unknown"),
        ("set -o pipefail; pytest | tail -1", "", 1, "failed"),
        ("set -o pipefail; pytest | grep FAILED", "", 1, "unknown"),
        ("set -o pipefail; pytest | wc -l", "9", 0, "passed"),
        ("pytest >/dev/null || true", "", 0, "unknown"),
        ("pytest >/dev/null || exit 1", "", 0, "passed"),
        ("pytest >/dev/null; echo done", "done", 0, "unknown"),
        ("set -e; pytest >/dev/null; echo done", "done", 0, "passed"),
        ("pytest >/dev/null && echo done", "", 1, "failed"),
        ("pytest >/dev/null && echo yes || echo no", "no", 0, "unknown"),
        ('pytest >log 2>&1; echo "exit=$?"', "exit=1\n", 0, "failed"),
        ("pytest >log 2>&1; echo $?", "0\n", 0, "passed"),
        ('pytest | wc -l; echo "rc ${PIPESTATUS[0]}"', "7\nrc 1", 0, "failed"),
        ("pytest | wc -c; echo rc $?", "7\nrc 0", 0, "unknown"),
        ("pytest >log 2>&1; tail -3 log", FAIL, 0, "failed"),
        ("pytest >log 2>&1; cat old.log", PASS, 0, "unknown"),
        ("pytest -qq; echo '5 passed in 0.10s'", PASS, 0, "unknown"),
        ("pytest && mypy .", PASS, 1, "passed"),
        ("pytest -qq && mypy .", "", 1, "unknown"),
        ("pytest; ruff check", PASS, 1, "passed"),
        ("ruff check && pytest", "E501 too long", 1, ""),
        ("ruff check && pytest", FAIL, 1, "failed"),
        ("ruff check && pytest -qq", "", 0, "passed"),
        ("cd gone && pytest", "bash: line 1: cd: gone: No such file or directory", 1, ""),
        ("cd api && pytest -qq", "", 1, "failed"),
        ("pytest a && pytest b", FAIL, 1, "failed"),
        ("pytest a && pytest b", PASS + FAIL, 1, "passed failed"),
        ("pytest a; pytest b", FAIL + PASS, 0, "failed passed"),
        ("pytest a >/dev/null; pytest b", FAIL, 1, "unknown failed"),
        ("pytest a || pytest b", PASS, 0, "passed"),
        ("npm test; go test ./...; pytest", JEST + GO + GO + FAIL, 1, "passed passed failed"),
        ("go test ./a/... && go test ./b/...", GO * 3, 0, "passed passed"),
        ("git stash && pytest; git stash pop && pytest", FAIL + PASS, 0, "passed"),
        ("! pytest >/dev/null", "", 0, "unknown"),
        ("pytest &", "", 0, "unknown"),
        ("pytest", "", None, "unknown"),
        ("pytest", PASS, None, "passed"),
        ("timeout 5 pytest", "..", 124, "unknown"),
        ("pytest", "bash: pytest: command not found", 127, "empty"),
        ("python -m pytest", "/usr/bin/python: No module named pytest", 1, "empty"),
        ("npm test", 'npm error Missing script: "test"', 1, "empty"),
        ("npm test", JEST + "Error: teardown", 1, "failed"),
        ("pytest --cov", "FAIL Required test coverage of 90% not reached\n" + PASS, 1, "passed"),
        ("cd /elsewhere && pytest", FAIL, 1, ""),
        ("pytest /tmp/test_scratch.py", FAIL, 1, ""),
    ],
)
def test_outcomes(line: str, output: str, exit_code: int | None, outcomes: str) -> None:
    assert [run.outcome for run in runs(line, output, exit_code)] == outcomes.split()


def test_counts_and_failures() -> None:
    (run,) = runs("cd api && pytest", FAIL, 1)
    assert (run.folder, run.counts) == ("api", Counts(passed=4, failed=1))
    assert run.failures == ("api/tests/test_a.py::test_b",)


@pytest.mark.parametrize(
    ("line", "subset"),
    [
        ("pytest -q --cov src --tb short -n 4 .", None),
        ("cd api && pytest -x tests/a.py::b", Subset(paths=("api/tests/a.py::b",))),
        ("pytest -k 'a or b' -m slow --lf", Subset(names=("a or b",), filters=("--lf", "-m slow"))),
        ("uv run --directory api pytest", Subset(paths=("api",))),
        ("python -m unittest tests.test_a.B", Subset(paths=("tests/test_a.py::B",))),
        ("npm --prefix web test -- -t adds", Subset(paths=("web",), names=("adds",))),
        ("npm run test:e2e", Subset(filters=("test:e2e",))),
        ("pnpm -F @acme/web test", Subset(packages=("@acme/web",))),
        ("nx test web", Subset(packages=("web",))),
        ("go test -race ./...", None),
        ("go test ./a/... -run=TestB", Subset(paths=("a",), names=("TestB",))),
        ("cargo test -p core parse -- --nocapture", Subset(packages=("core",), names=("parse",))),
        ("mvn -Dtest=CalcTest test", Subset(names=("CalcTest",))),
        ("rspec spec/a_spec.rb:4", Subset(paths=("spec/a_spec.rb::4",))),
    ],
)
def test_subsets(line: str, subset: Subset | None) -> None:
    assert runs(line)[0].subset == subset


def test_only_the_test_part_is_repeated() -> None:
    line = (
        "touch marker && . .venv/bin/activate; export A=1; cd api; B=2 uv run pytest -q 2>&1 | tail"
    )
    assert runs(line)[0].invocation == Invocation(
        argv=("uv", "run", "pytest", "-q"), env={"A": "1", "B": "2"}, venv=".venv"
    )


@pytest.mark.parametrize(
    "line",
    [
        "TOKEN=hunter2 pytest",
        "pytest -k hunter2",
        "pytest $FILES",
        "pytest tests/*.py",
        "cd $WHERE && pytest",
        "source .env && pytest",
        "sudo pytest",
        "pytest " + "a" * 300,
    ],
)
def test_a_command_is_not_guessed_at(line: str) -> None:
    (run,) = runs(line)
    assert run.invocation is None
    assert "hunter2" not in run.model_dump_json()
    assert len(run.command) <= 240


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("sed -i s/a/b/ x && pytest | tee log; git commit -am x", False),
        ("pytest && sed -i s/a/b/ x", True),
        ("pytest; echo a > x", True),
    ],
)
def test_writes_after(line: str, expected: bool) -> None:
    assert runs(line)[0].writes_after is expected


def test_a_rerun_that_was_cut_short_is_unknown() -> None:
    (run,) = runs("go test ./...", GO)
    assert read_rerun(run, output=GO, exit_code=None, redact=redact).outcome == "unknown"


@pytest.mark.parametrize(
    "unit", ["1 passed, ", " in \n", "\x1b[", "a:test: ", "ok  ", "FAIL\n", "9"]
)
def test_hostile_output_is_read_quickly(unit: str) -> None:
    started = time.process_time()
    runs("make test", unit * 1_000_000)
    assert time.process_time() - started < 1


@pytest.mark.parametrize(
    "summary",
    [
        "Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3, Duration: 9 ms",
        "Test summary: total: 3, failed: 1, succeeded: 2, skipped: 0, duration: 2.5s",
    ],
)
def test_dotnet_summaries_which_were_not_captured_from_the_runner(summary: str) -> None:
    (run,) = runs("dotnet test | tail", summary)
    assert (run.outcome, run.counts) == ("failed", Counts(passed=2, failed=1))
