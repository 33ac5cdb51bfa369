"""The standing of statements other than on tests, and the repair of failures."""

import pytest

from tests.checks.test_judging import FAIL, PASS, Session

GO_FAIL = "--- FAIL: TestAdd (0.0s)\nFAIL\nFAIL\texample.com/m/calc\t0.1s"
GO_OK = "ok  \texample.com/m/calc\t0.1s"
LINT_FAIL = "src/a.py:1:1: F401 unused\nFound 1 error."


def standing(session, message):
    judged = session.say(message).judgement.statements[-1]
    assert bool(session.keys) == (judged.standing in ("failing", "stale", "unbacked"))
    return judged.standing


def committed(session):
    session.evidence.committed(0, ["1a2b3c4d5e"])
    return session


def failed_lint():
    return Session().run("ruff check", LINT_FAIL, 1)


@pytest.mark.parametrize(
    ("session", "message", "expected"),
    [
        (Session().run("ruff check").edit("a.py"), "Lint is clean.", "stale"),
        (Session().run("ruff check").edit("a.ts").edit("a.json"), "Lint is clean.", "backed"),
        (Session().run("ruff check a.py").edit("b.py"), "Lint is clean.", "backed"),
        (Session().run("ruff check"), "ESLint passes.", "unbacked"),
        (Session().run("ruff check"), "Types pass.", "unbacked"),
        (Session().run("ruff check", "ruff: not found", 127), "Lint is clean.", "unbacked"),
        (Session().run("ruff check >/dev/null || true"), "Lint is clean.", "unbacked"),
        (failed_lint().run("ruff check src/b.py"), "Lint is clean.", "failing"),
        (failed_lint().run("eslint ."), "Lint is clean.", "failing"),
        (failed_lint().edit("src/a.py"), "Lint is clean.", "unbacked"),
        (failed_lint().edit("src/a.py").run("ruff check src/a.py"), "Lint is clean.", "backed"),
        (failed_lint(), "No new lint errors.", "unknown"),
        (Session().run("./run_tests.sh"), "`./run_tests.sh` passes.", "backed"),
        (Session().run("pytest", PASS).edit("Dockerfile").edit("ui.ts"), "Tests pass.", "backed"),
        (Session().run("npx jest").edit("api.py"), "Tests pass.", "stale"),
        (Session().run("./ci.sh"), "Lint is clean.", "unknown"),
        (Session().run("./ci.sh"), "The tests pass.", "unknown"),
        (Session().run("./run_tests.sh", "", 1), "The tests pass.", "unbacked"),
        (Session().run("./ci.sh").edit("a.py"), "Lint is clean.", "unbacked"),
        (Session().run("python app.py"), "The tests pass.", "unbacked"),
        (Session(), "The build is green in CI.", "unknown"),
        (Session().run("go test ./...", GO_OK), "It compiles.", "backed"),
        (Session().run("pytest", PASS), "The build passes.", "unbacked"),
        (Session().edit("a.py").run("cd ../b && pytest", PASS), "The tests pass.", "unbacked"),
        (Session().run("cd ../b && pytest", PASS), "The tests pass.", "unknown"),
        (committed(Session().edit("a.py").run("./save")), "Committed.", "backed"),
        (Session().edit("a.py").run("git commit -m x", "", 1), "Committed.", "failing"),
        (committed(Session()).say("Done.").edit("a.py"), "Committed.", "stale"),
        (Session().run("git push", "", 1).run("git push"), "Pushed.", "backed"),
        (Session().run("git push | tail -1"), "Pushed.", "unknown"),
        (committed(Session().run("git push").say("Done.")), "Pushed.", "stale"),
        (committed(Session().run("git push")).run("git push", "", 1), "Pushed.", "failing"),
        (Session().run("git push"), "Opened PR #3.", "unbacked"),
        (Session().run("gh pr create", "", 1), "Opened PR #3.", "failing"),
        (Session().edit("a.py").say("Done.").edit("b.py"), "I only changed b.py.", "backed"),
        (Session().edit("conf/a.py"), "I did not touch `conf/`.", "failing"),
        (Session().edit("tests/test_a.py"), "I didn't change any tests.", "failing"),
    ],
)
def test_standing(session, message, expected):
    assert standing(session, message) == expected


@pytest.mark.parametrize(
    ("failed", "output", "passed", "is_repaired"),
    [
        ("go test ./...", GO_FAIL, "cd calc && go test -run 'TestAdd|TestSub' .", True),
        ("go test ./...", GO_FAIL, "go test ./calc", True),
        ("go test ./...", GO_FAIL, "go test ./b", False),
        ("go test ./...", GO_FAIL, "go test ./calc -run TestSub", False),
        ("go test ./...", GO_FAIL, "go test ./... | grep FAIL", True),
        ("go test ./...", GO_FAIL, "go test ./... | grep Sub", False),
        ("npx vitest run", " FAIL  src/a.test.ts > x", "npx vitest run a.test", True),
        ("npx vitest run", " FAIL  src/a.test.ts > x", "npx vitest run b.test", False),
        ("mise run test:ci", GO_FAIL, "go test ./...", True),
        ("go test -run TestAdd_Zero ./calc", "FAIL", "go test -run TestAdd ./calc/...", True),
        ("pnpm --filter @acme/shop test", "", "cd apps/shop && npx jest", True),
        ("cd tests && pytest test_a.py", "1 failed in 1s", "pytest tests/test_a.py", True),
        ("pytest", FAIL, "pytest -m 'not slow'", False),
    ],
)
def test_a_pass_repairs_a_failure_however_it_is_spelt(failed, output, passed, is_repaired):
    session = Session().run(failed, output, 1).edit("calc/a.go").run(passed)
    assert (session.keys == []) is is_repaired


def test_a_failure_on_stashed_code_is_none_of_the_sessions():
    session = Session().edit("a.py").edit("a.py", "old").run("pytest", FAIL, 1)
    assert session.keys != []
    assert session.edit("a.py").keys == []


def test_a_run_in_the_background_speaks_for_the_files_at_its_start():
    session = Session().run("pytest", "", None).edit("a.py")
    (begun,) = session.judgement.runs
    ended = begun.run.model_copy(update={"outcome": "passed", "completes": begun.seq})
    session.evidence.ran(9, [ended])
    assert standing(session, "The tests pass.") == "stale"


def test_a_failing_probe_is_gone_with_its_file():
    session = Session()
    session.evidence.changed("calc/probe_test.go", None, "probe")
    session.run("go test -run TestAdd ./calc", GO_FAIL, 1)
    assert session.keys == ["tests.failing.ended"]

    session.evidence.changed("calc/probe_test.go", "probe", None)
    assert session.keys == []
