"""The person's own checks, and `prove`."""

import sys

import pytest

from tests.harness.in_process import in_process
from tests.harness.report import Report

CALC = "def add(a, b):\n    return a + b\n\n\ndef mul(a, b):\n    return a + b\n\n\nLIMIT = 1\n"
FILES = {
    ".gitignore": "__pycache__/\n.ruff_cache/\n",
    "src/calc.py": CALC,
    "src/gone/note.txt": "unread\n",
    "tests/test_calc.py": "from src.calc import mul\n\nassert mul(2, 2) == 4\n",
}
TESTS = (sys.executable, "-S", "-m", "tests.test_calc")


@pytest.fixture
def quick(home, tmp_path):
    with in_process(tmp_path / "quick", home, FILES) as project:
        yield project


def fix_mul(agent):
    agent.edit(
        "src/calc.py", "b):\n    return a + b\n\n\nLIMIT", "b):\n    return a * b\n\n\nLIMIT"
    )
    agent.edit("tests/test_calc.py", "(2, 2) == 4", "(6, 7) == 42")


def proved(project, *options, status=0):
    changes = project.json("prove", *options, "--", *TESTS, status=status)["changes"]
    return [(it["path"], it["lines"], it["result"], it["how"]) for it in changes]


def test_a_failing_check_stays_in_the_report_until_a_file_changes(project):
    project.append(".nightledger.yaml", 'checks: ["ruff check src", "true"]\n')
    agent = project.agent()
    agent.write("src/new.py", "import os\n")
    agent.stop()
    project.debrief().assert_clean()

    verified = Report(project.json("debrief", "--verify", "--md", "report.md"))

    assert [it["outcome"] for it in verified["checks"]] == ["failed", "passed"]
    assert "ruff check src" in verified.message("check-failing")
    assert project.debrief().codes == {"check-failing"}
    project.write("src/new.py", "")
    project.debrief().assert_clean()


def test_a_check_that_an_agent_wrote_is_not_run(quick):
    agent = quick.agent()
    agent.bash("""echo 'checks: ["touch src/ran"]' >> .nightledger.yaml""")
    agent.stop()

    assert quick.json("debrief", "--verify")["checks"] == []
    assert not (quick / "src/ran").exists()


def test_a_check_that_hangs_fails_and_can_be_accepted(quick):
    quick.append(".nightledger.yaml", "checks: sleep 60\ntests: {timeout_seconds: 0.1}\n")
    quick.agent().stop()

    [finding] = Report(quick.json("debrief", "--verify")).found("check-failing")

    assert "time limit" in finding["message"]
    quick.run("accept", "--seq", str(finding["seq"]))
    quick.debrief().assert_clean()


def test_a_repeated_run_that_fails_stays_in_the_report(quick):
    agent = quick.agent()
    agent.write(
        "tests/test_it.py", "import unittest\nclass T(unittest.TestCase):\n def test(s): 1\n"
    )
    agent.bash("python -m unittest tests.test_it")
    agent.stop()
    quick.replace("tests/test_it.py", ": 1", ": 1 / 0")

    quick.run("debrief", "--verify")

    assert quick.debrief().codes == {"tests-now-failing"}


def test_init_suggests_the_checks_that_it_finds(quick):
    quick.write("package.json", '\ufeff{"scripts": {"lint": "eslint .", "start": "node ."}}')
    quick.write("pyproject.toml", "[tool.ruff]\r\n")

    assert 'checks: ["npm run lint", "ruff check ."]' in quick.says("init")


def test_prove_tells_the_hunks_that_tests_notice_from_the_others(quick):
    agent = quick.agent()
    fix_mul(agent)
    agent.edit("src/calc.py", "LIMIT = 1", "LIMIT = 2")
    agent.bash("rm -r src/gone")
    agent.stop()
    before = quick.snapshot()

    assert proved(quick) == [
        ("src/calc.py", [[6, 6]], "noticed", "tests"),
        ("src/calc.py", [[9, 9]], "unnoticed", None),
        ("src/gone/note.txt", [], "unnoticed", None),
    ]
    assert quick.snapshot() == before
    report = quick.debrief()
    report.assert_clean()
    assert report.lines("change-unnoticed") == {"src/calc.py": [9], "src/gone/note.txt": []}
    assert "notices 1 of 3 changes" in quick.says("debrief")


def test_prove_says_when_it_is_the_build_that_notices(quick):
    agent = quick.agent()
    agent.write("src/extra.py", "X = 1\n")
    agent.write("tests/test_calc.py", "import src.extra\n")
    agent.stop()

    assert proved(quick) == [("src/extra.py", [[1, 1]], "noticed", "build")]


def test_prove_keeps_the_tests_that_rust_has_below_its_code(quick):
    quick.seed({"src/lib.rs": "fn one() -> u8 {\n    1\n}\n"})
    tests = "#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {}\n}\n"
    quick.agent().edit("src/lib.rs", "1\n}\n", f"2\n}}\n\n{tests}")

    [change] = quick.json("prove", "--", "grep", "-q", "mod tests", "src/lib.rs")["changes"]
    assert (change["lines"], change["result"]) == ([[2, 2]], "unnoticed")


def test_prove_leaves_a_persons_lines_in_place(quick):
    agent = quick.agent()
    fix_mul(agent)
    agent.stop()
    quick.replace("src/calc.py", "def add(a, b)", "def add(a, b=0)")

    assert proved(quick) == [("src/calc.py", [[6, 6]], "noticed", "tests")]


def test_prove_keeps_to_its_budget(quick):
    agent = quick.agent()
    fix_mul(agent)
    agent.write("src/other.py", "X = 1\n")
    agent.stop()

    assert [it[2] for it in proved(quick, "--max-runs", "3")] == ["noticed", "not-run"]


def test_prove_proves_nothing_with_tests_that_fail_anyway(quick):
    agent = quick.agent()
    agent.edit("src/calc.py", "def mul", "def times")
    agent.stop()

    assert proved(quick, status=2) == [("src/calc.py", [[5, 5]], "not-run", None)]
    assert "Name one" in quick.says("prove", status=2)
