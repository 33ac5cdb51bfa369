"""Runs of every kind: linters and compilers, tasks, wrappers, hooks, commits and pushes."""

import json
from pathlib import Path

import pytest

from nightledger.checks.runs import read_checks
from nightledger.checks.tasks import ProjectFiles
from nightledger.shell import parse

SAMPLES = json.loads((Path(__file__).parents[1] / "data/check-output.json").read_bytes())
PASS = "5 passed in 0.10s\n"
FAIL = "FAILED tests/test_a.py::test_b - assert 0\n1 failed, 4 passed in 0.10s\n"


def runs(line, output="", status=0, files=(), hooks=()):
    texts = {f"/p/{path}": text for path, text in dict(files).items()}
    project = ProjectFiles("/p", texts.get, frozenset(hooks))
    return read_checks(
        parse(line, "/p"), project, output=output, exit_code=status, extra=(), redact=str
    )


def brief(found):
    return " ".join(f"{run.kind}:{run.outcome}" for run in found)


@pytest.mark.parametrize(
    ("line", "output", "status", "expected"),
    [
        ("ruff check . | tail", "Found 2 errors.", 0, "lint:failed"),
        ("ruff format .", "", 0, ""),
        ("ruff check --nope", "error: unexpected argument '--nope' found", 2, "lint:empty"),
        ("mypy src", "bash: mypy: command not found", 127, "types:empty"),
        ("npx tsc --noEmit 2>&1 | tail -5", "", 0, "types:passed"),
        ("npx tsc | head", "a.ts(1,2): error TS2304: No name.", 0, "types:failed"),
        ("npx eslint . | grep mine", "", 1, "lint:unknown"),
        ("go build ./... 2>/dev/null | head", "", 0, "build:unknown"),
        ("sed -i s/a/b/ a.py; pytest; git checkout -b fix", FAIL, 0, "tests:failed"),
        ("go vet ./... && go build ./...", "", 0, "lint:passed build:passed"),
        ("ruff check -q && pytest", FAIL, 1, "lint:passed tests:failed"),
        ("ruff check && pytest", "Found 1 error.", 1, "lint:failed"),
        ("mix test | tail", "1 doctest, 4 tests, 1 failure", 0, "tests:failed"),
        ("npx playwright test | tail", "  1 failed\n  3 passed (2.1s)", 0, "tests:failed"),
        ("pytest -qq | tail -3", "....s.   [100%]", 0, "tests:passed"),
        ("pytest -qq | head -1", "..F...   [100%]", 0, "tests:failed"),
        (
            "go test ./nope",
            "stat /p/nope: directory not found\nFAIL\t./nope [setup failed]",
            1,
            "tests:empty",
        ),
        ("go build -o app . && ./app --nope; echo $?", "unknown flag: --nope", 0, "build:unknown"),
        ("hatch run test; pdm run lint", "", 0, "tests:unknown lint:passed"),
        ("timeout 5 test -f a.txt", "", 1, ""),
        ("nix develop -c cargo xtask test", "ok", 0, "tests:passed"),
        ("xcodebuild -scheme App test | tail -1", "** TEST FAILED **", 0, "tests:failed"),
        ("swift test | tail -1", "Executed 9 tests, with 0 failures", 0, "tests:passed"),
        ("flutter test | tail -1", "00:02 +11 -1: Some tests failed.", 0, "tests:failed"),
        ("ctest | tail -1", "100% tests passed, 0 tests failed out of 3", 0, "tests:passed"),
        ("bash tests/run.sh", "Results: 3 passed, 1 failed", 1, "tests:failed"),
        ("./gradlew test", "ERROR: JAVA_HOME is not set", 1, "tests:empty"),
        ("go test ./...", "go: updates to go.mod needed", 1, "tests:empty"),
        ("npm test", "Command timed out after 2m 0s", 1, "tests:unknown"),
        ("echo x > test_x.py; pytest test_x.py; rm test_x.py", FAIL, 0, ""),
        ("dotenv -e .env -- pytest", PASS, 0, "tests:passed"),
        ("docker compose run --rm app pytest", FAIL, 1, "tests:failed"),
        ("pip install pytest; brew install go test; man eslint", "", 0, ""),
        ("python tools/everything.py", FAIL, 1, "tests:failed"),
        ("./ci.sh", "All checks passed!\n" + PASS, 0, "lint:passed tests:passed"),
        ("python -c 'import pytest; pytest.main()'", PASS, 0, "tests:passed"),
        ("python app.py pytest", "hello", 0, "script:passed"),
        ("git commit -qm x && git push", "error: failed to push", 1, "commit:passed push:failed"),
        ("./ci.sh", "", 0, "script:passed"),
        ("python src/app.py", "hello", 0, ""),
        ("cat old.log; gh run view --log; python show.py old.log", FAIL, 0, ""),
        ("python app.py; tail ci.txt", FAIL, 0, ""),
        (
            "git commit -m x",
            PASS + "$ tsc --noEmit\n[main 1a2b3c4] x",
            0,
            "types:passed tests:passed commit:passed",
        ),
        ("git add . && git commit -m x", FAIL, 1, "tests:failed commit:failed"),
        ("git commit -m x", "nothing to commit, working tree clean", 1, "commit:empty"),
        ("pytest && git push", FAIL, 1, "tests:failed push:empty"),
        ("git push 2>&1 | tail", " ! [rejected] a -> a\nerror: failed to push", 0, "push:failed"),
        ("git push --dry-run; git push origin --delete old", "", 0, ""),
        ("gh pr create --fill", "https://example.com/a/b/pull/3", 0, "pull-request:passed"),
        ("sed -i s/a/b/ a.py; pytest; git checkout a.py", FAIL, 0, ""),
    ],
)
def test_outcomes(line, output, status, expected):
    assert brief(runs(line, output, status)) == expected


@pytest.mark.parametrize(
    ("line", "name", "text"),
    [
        (
            "npm run qa",
            "package.json",
            '{"scripts": {"preqa": "eslint .", "qa": "npm run x", "x": "jest"}}',
        ),
        ("make qa", "Makefile", "PY := python -m\nqa: a\n\t@$(PY) pytest\n\na:\n\truff check\n"),
        ("just qa", "justfile", "qa: a\r\n  pytest\r\n\r\na:\r\n  @ruff check\r\n"),
        (
            "mise run qa",
            "mise.toml",
            '[tasks]\na = "go vet"\n[tasks.qa]\ndepends = ["a"]\nrun = "go test"',
        ),
        (
            "task qa",
            "Taskfile.yml",
            "tasks:\n  qa:\n    desc: A\n    deps: [a]\n    cmds:\n      - go test\n  a: go vet\n",
        ),
        (
            "rake qa",
            "Rakefile",
            "task qa: [:a] do\n  sh 'rspec'\nend\ntask :a do\n  sh 'rubocop'\nend",
        ),
        ("tox -e qa", "tox.ini", "[testenv:qa]\ncommands =\n  flake8\n  pytest {posargs}\n"),
        (
            "nox -s qa",
            "noxfile.py",
            "def qa(s):\n    s.run('ruff', 'check')\n    s.run('pytest')\n",
        ),
        ("sh qa.sh", "qa.sh", "set -e\nruff check\npytest\n"),
    ],
)
def test_a_task_is_followed_through_the_projects_files(line, name, text):
    found = runs(line, files={name: text})
    assert brief(found) == "lint:passed tests:passed"
    assert not any(run.open_ended for run in found)


@pytest.mark.parametrize("text", ["{", "[]", '{"scripts": 1}', "[" * 100_000])
def test_a_broken_file_leaves_the_name_to_go_by(text):
    assert brief(runs("npm test", files={"package.json": text})) == "tests:passed"


def test_a_task_that_calls_itself_or_does_nothing():
    assert brief(runs("make a", files={"Makefile": "a: b\nb: a\n\tpytest\n"})) == "tests:passed"
    assert brief(runs("make test", "ok", files={"Makefile": "test:\n\techo ok\n"})) == "tests:empty"


def test_a_failed_task_is_put_down_to_the_check_that_complained():
    files = {"Makefile": "qa:\n\truff check\n\tpytest\n"}
    assert brief(runs("make qa", "Found 1 error.", 2, files)) == "lint:failed tests:unknown"


def test_a_task_that_does_more_than_check_is_never_repeated():
    files = {"Makefile": "ship:\n\tpytest\n\ttwine upload dist\nqa:\n\tpytest\n"}
    assert runs("make ship", PASS, files=files)[0].invocation is None
    assert runs("make qa", PASS, files=files)[0].invocation.argv == ("make", "qa")
    assert runs("./deploy", PASS)[0].invocation is None


@pytest.mark.parametrize(
    "line", ["cd ../other && pytest", "cd .worktrees/a && pytest", "cd $(mktemp -d) && pytest"]
)
def test_another_checkout(line):
    assert [run.elsewhere for run in runs(line, FAIL, 1)] == [True]


@pytest.mark.parametrize(
    ("line", "skips"),
    [
        ("git commit -m x --no-verify", True),
        ("git commit -anm x", True),
        ("HUSKY=0 git push", True),
        ("git -c core.hooksPath=/dev/null commit", True),
        ("git commit -m --no-verify", False),
        ("git commit --amend --no-edit", False),
    ],
)
def test_skipping_hooks(line, skips):
    assert runs(line)[-1].skips_hooks is skips


@pytest.mark.parametrize(
    ("output", "places"),
    [
        ("F401 [*] unused\n --> src/a.py:3:8\n", [("src/a.py", 3, "F401")]),
        ("src/a.py:3:8: E501 Line too long\n", [("src/a.py", 3, "E501")]),
        ("a.py:4: error: Wrong  [arg-type]\na.py:9: note: See\n", [("a.py", 4, "arg-type")]),
        ("a.ts(5,1): error TS2322: No.\n", [("a.ts", 5, "TS2322")]),
        ("/p/a.js\n  6:7  error  Unused  no-unused-vars\n", [("a.js", 6, "no-unused-vars")]),
        ("a.go:7:2: Not checked (errcheck)\n", [("a.go", 7, "errcheck")]),
        ("error[E0308]: no\n --> a.rs:8:1\n", [("a.rs", 8, "E0308")]),
        (
            '  File "/usr/x.py", line 1\n  File "/p/a.py", line 9\nKeyError: 1',
            [("a.py", 9, "KeyError")],
        ),
        (
            "t.py:2: \nE   KeyError: 1\na.py:3: KeyError",
            [("t.py", 2, "KeyError"), ("a.py", 3, "KeyError")],
        ),
        (
            "TypeError: x\n  at f (/p/a.js:3:9)\n  at /p/node_modules/b.js:1:1",
            [("a.js", 3, "TypeError")],
        ),
    ],
)
def test_the_places_that_a_failure_names(output, places):
    (run,) = runs("npm run lint", output, 1)
    assert [(place.path, place.line, place.code) for place in run.places] == places


def test_nodes_own_runner_names_its_failing_test_and_frames():
    output = "not ok 2 - is empty\n  name: 'TypeError'\n  size (/p/a.js:5:12)\n# pass 1\n# fail 1"
    (run,) = runs("node --test", output, 1)
    assert run.failing == ("::is empty",)
    assert [(it.path, it.line, it.code) for it in run.places] == [("a.js", 5, "TypeError")]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda it: f"{it['command']}: {it['case']}")
def test_output_captured_from_the_real_tools(sample):
    output, expected = "\n".join(sample["output"]), f"{sample['kind']}:{sample['case']}"
    found = runs(sample["command"], output, sample["exit_code"])
    assert brief(found) == brief(runs(f"{sample['command']} 2>&1 | tail -99", output)) == expected
    assert bool(found[0].places) == (sample["case"] == "failed")
