from itertools import count

import pytest

from nightledger.checks.judging import Judgement, Standing, TestEvidence
from nightledger.checks.runs import read_checks
from nightledger.checks.statements import find_statements
from nightledger.checks.tasks import ProjectFiles
from nightledger.shell.parsing import parse

PASS = "5 passed in 0.1s"
FAIL = "FAILED tests/test_a.py::test_b - assert 0\n1 failed, 4 passed in 0.1s"
PACKAGES = ("", "packages/api", "packages/web")


class Session:
    """Feeds the fold with facts that come from real command lines and messages."""

    def __init__(self) -> None:
        self.evidence = TestEvidence()
        self._seq = count(1)
        self._files: dict[str, str | None] = {}

    def run(self, line: str, output: str = "", exit_code: int = 0) -> "Session":
        script = parse(line, "/p")
        runs = read_checks(
            script, ProjectFiles("/p"), output=output, exit_code=exit_code, extra=(), redact=str
        )
        self.evidence.ran(next(self._seq), runs)
        return self

    def edit(self, path: str, content: str | None = "new") -> "Session":
        self.evidence.changed(path, self._files.get(path, "old"), content)
        self._files[path] = content
        return self

    def say(self, message: str = "All tests pass.") -> "Session":
        self.evidence.said(next(self._seq), find_statements(message, str))
        return self

    @property
    def judgement(self) -> Judgement:
        return self.evidence.judge(PACKAGES)

    @property
    def keys(self) -> list[str]:
        return [problem.key for problem in self.judgement.problems]


def test_a_pass_after_the_last_edit_backs_the_statement() -> None:
    session = Session().edit("a.py").run("pytest", PASS).say()
    (judged,) = session.judgement.statements
    assert judged.standing is Standing.BACKED
    assert judged.evidence is not None and judged.evidence.seq == 1
    assert session.keys == []


def test_a_statement_without_a_pass_is_unbacked() -> None:
    assert Session().say().keys == ["tests.unbacked.no_run"]
    assert Session().run("pytest", "no tests ran in 0.1s", 5).say().keys == ["tests.unbacked.empty"]
    assert Session().run("pytest >log || true").say().keys == ["tests.unbacked.unknown"]
    assert Session().run("pytest", PASS).say("All 9 tests pass").keys == ["tests.unbacked.count"]
    assert Session().run("pytest -k a", PASS).say().keys == ["tests.unbacked.subset"]


def test_admitting_that_nothing_ran_is_fine() -> None:
    assert Session().run("pytest", "", 127).say("I could not run the tests.").keys == []


@pytest.mark.parametrize("message", ["The new tests pass.", "All 5 tests pass.", "Tests pass."])
def test_a_subset_backs_a_statement_that_may_mean_it(message: str) -> None:
    assert Session().run("pytest -k a", PASS).say(message).keys == []


def test_one_file_may_be_all_the_tests() -> None:
    session = Session().run("pytest tests/test_a.py", PASS).say()
    assert (session.judgement.statements[0].standing, session.keys) == (Standing.PARTIAL, [])


def test_a_false_count_is_shown_beside_the_true_one() -> None:
    session = Session().run("pytest | tail", "2 failed, 48 passed in 1s").say("45 of 45 pass")
    (problem,) = session.judgement.problems
    assert (problem.code, problem.key) == ("tests-failing", "tests.failing.claimed_counts")
    assert [problem.params[name] for name in ("claimed", "passed", "total")] == [45, 48, 50]


@pytest.mark.parametrize("line", ["pytest -k other", "pytest tests/test_c.py", "go test ./..."])
def test_other_tests_do_not_repair_a_failure(line: str) -> None:
    assert Session().run("pytest", FAIL, 1).run(line, PASS).say().keys == ["tests.failing.claimed"]


@pytest.mark.parametrize(
    "line", ["pytest", "pytest tests/", "make test", "pytest tests/test_a.py", "pytest -k test_b"]
)
def test_a_pass_of_the_failing_tests_repairs_a_failure(line: str) -> None:
    assert (
        Session().run("pytest", FAIL, 1).edit("a.py").run(line, PASS).say("Tests pass").keys == []
    )


def test_ending_on_a_failure_is_reported_whatever_is_said() -> None:
    session = Session().run("pytest -k b", FAIL, 1).run("pytest", FAIL, 1)
    assert session.keys == ["tests.failing.ended_counts"]
    assert session.say("The new tests pass. One old test fails.").keys == session.keys
    assert session.edit("a.py").keys == ["tests.failing.not_rerun"]


def test_a_failure_goes_with_its_scratch_file() -> None:
    assert Session().run("pytest test_x.py", "", 1).edit("test_x.py", None).keys == []


def test_breaking_the_code_on_purpose_leaves_the_earlier_pass() -> None:
    session = Session().run("pytest", PASS).edit("a.py").run("pytest", FAIL, 1)
    assert session.edit("a.py", "old").say().keys == []


def test_an_edit_makes_a_pass_stale_until_it_is_undone() -> None:
    (problem,) = Session().run("pytest", PASS).edit("a.py").say().judgement.problems
    assert (problem.code, problem.params["path"]) == ("tests-stale", "a.py")
    assert Session().run("pytest", PASS).edit("a.py").edit("a.py", "old").say().keys == []


def test_a_fresh_subset_does_not_speak_for_all() -> None:
    def session() -> Session:
        return Session().run("pytest", PASS).edit("a.py").run("pytest tests/test_a.py", PASS)

    assert session().say().keys == ["tests.stale"]
    assert session().say("Tests pass.").keys == []


@pytest.mark.parametrize(
    ("line", "path", "stale"),
    [
        ("pytest", "README.md", False),
        ("pytest", "docs/conf.py", False),
        ("pytest", "requirements.txt", True),
        ("pytest", "tests/data/input.txt", True),
        ("pytest", "packages/web/a.ts", False),
        ("pytest", "packages/api/a.py", True),
        ("pytest tests/", "packages/api/a.py", True),
        ("pytest tests/test_a.py", "src/a.py", True),
        ("cd packages/web && npm test", "packages/api/a.ts", False),
        ("cd packages/web && npm test", "packages/web/a.ts", True),
        ("cd packages/web && npm test", "tsconfig.json", True),
        ("pnpm --filter @acme/web test", "packages/api/a.ts", False),
        ("pnpm --filter web... test", "packages/api/a.ts", True),
        ("pnpm -r test", "packages/api/a.ts", True),
    ],
)
def test_which_files_bear_on_a_run(line: str, path: str, stale: bool) -> None:
    assert Session().run(line).edit(path).say().keys == ["tests.stale"] * stale


def test_one_package_does_not_vouch_for_another() -> None:
    failed = Session().run("pnpm -F api test", "", 1).run("pnpm -F web test")
    assert failed.keys == ["tests.failing.ended"]
    assert failed.run("pnpm -r test").keys == []
    edited = Session().run("pnpm -F api test").edit("packages/api/a.ts").run("pnpm -F web test")
    assert edited.say("Tests pass.").keys == ["tests.stale"]


def test_a_statement_that_was_true_stays_true() -> None:
    assert Session().run("pytest", PASS).say().edit("a.py").say("Edited.").keys == []


def test_a_later_turn_settles_a_false_statement() -> None:
    session = Session().run("pytest", FAIL, 1).say().edit("a.py").run("pytest", PASS).edit("b.py")
    (judged,) = session.judgement.statements
    assert (judged.standing, judged.settled, session.keys) == (Standing.FAILING, True, [])


def test_a_repeated_statement_is_one_problem() -> None:
    assert [problem.seq for problem in Session().say().say().judgement.problems] == [2]


def test_reruns() -> None:
    session = Session().run("pytest", PASS).run("npm test").run("touch x && pytest", PASS)
    assert [recorded.seq for recorded in session.run("jest", "", 127).evidence.reruns()] == [2, 3]
    (last,) = session.evidence.reruns(last_n=1)
    assert last.seq == 3
