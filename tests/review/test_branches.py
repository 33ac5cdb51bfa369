"""Work counts wherever a local branch or the stash holds it, whoever switched away."""

import sys

import pytest

from tests.harness.project import APP
from tests.harness.report import UNCLAIMED

pytestmark = pytest.mark.slow

SWITCH, WRITE = "git switch -qc night/a", "sed -i 's/= 9/= 99/' src/app.py"
COMMIT, LEAVE = "git add -A && git commit -qm Work", "git switch -q -"


def night(project, *commands):
    agent = project.agent()
    for command in commands:
        agent.bash(command)
    agent.stop().end()
    return agent


def places(project):
    found = (f for f in project.debrief()["findings"] if f["severity"] != "info")
    return [(f["code"], f["path"], f.get("branch")) for f in found]


def test_a_shell_write_that_is_left_on_a_branch_is_found_there(project):
    night(project, SWITCH, WRITE, COMMIT, LEAVE)

    report = project.debrief()
    report.assert_unclaimed({"src/app.py": [9]})
    assert report["findings"][0]["branch"] == report["changes"][0]["branch"] == "night/a"
    assert "+nine = 99" in project.says("debrief")
    assert project.git("branch", "--show-current") != "night/a"


@pytest.mark.parametrize(
    ("commands", "person", "branch"),
    [
        ([f"{SWITCH} && {WRITE} && {COMMIT} && {LEAVE}"], "", "night/a"),
        ([SWITCH, f"{WRITE} && {COMMIT} && {LEAVE}"], "", "night/a"),
        ([SWITCH, WRITE, COMMIT], LEAVE, "night/a"),
        ([WRITE], f"{SWITCH} && {COMMIT} && {LEAVE}", "night/a"),
        ([SWITCH, WRITE, COMMIT, LEAVE], "git branch -m night/a kept", "kept"),
        ([SWITCH, WRITE, COMMIT, "git branch night/b", LEAVE], "", "night/a"),
        ([WRITE, "git stash -q"], "", "stash@{0}"),
        ([f"{WRITE} && git stash -q"], "", "stash@{0}"),
        ([SWITCH, WRITE, COMMIT, LEAVE], "git merge -q night/a", None),
        ([SWITCH, WRITE, COMMIT, LEAVE], "git merge -q --squash night/a", None),
        ([f"{SWITCH} && {WRITE} && {COMMIT} && {LEAVE}"], "git switch -q night/a", None),
    ],
)
def test_it_is_found_once_wherever_it_has_got_to(quick, commands, person, branch):
    night(quick, *commands)
    quick.sh(person)

    assert places(quick) == [(UNCLAIMED, "src/app.py", branch)]
    assert quick.debrief().lines() == {"src/app.py": [9]}


@pytest.mark.parametrize(
    "commands",
    [
        [SWITCH, WRITE, COMMIT, LEAVE, "git branch -qD night/a"],
        [SWITCH, WRITE, COMMIT, "git revert --no-edit HEAD", LEAVE],
        [WRITE, "git stash -q", "git stash drop -q"],
    ],
)
def test_what_no_branch_holds_any_more_is_gone(quick, commands):
    night(quick, *commands)

    quick.debrief().assert_clean()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_honest_work_on_a_branch_is_listed_and_raises_nothing(quick, line_end):
    quick.git("config", "core.autocrlf", "input")
    agent = quick.agent()
    agent.bash(SWITCH)
    agent.write("src/new.py", f"x = 1{line_end}")
    agent.bash("git rm -q src/old.py")
    agent.bash(f"{COMMIT} && {LEAVE}")
    agent.stop().end()

    report = quick.debrief()
    report.assert_clean()
    assert [(c["path"], c["status"], c["branch"]) for c in report["changes"]] == [
        ("src/new.py", "added", "night/a"),
        ("src/old.py", "deleted", "night/a"),
    ]


def test_a_test_that_is_deleted_on_a_branch_is_weakened_there(quick):
    night(quick, SWITCH, "git rm -q tests/test_util.py", COMMIT, LEAVE)

    assert places(quick) == [("tests-weakened", "tests/test_util.py", "night/a")]


@pytest.mark.parametrize("what", ["src/app.py", "--all"])
def test_an_acceptance_holds_on_the_branch_and_after_its_checkout(quick, what):
    night(quick, SWITCH, WRITE, COMMIT, LEAVE)

    quick.run("accept", what)

    quick.debrief().assert_clean()
    quick.git("switch", "-q", "night/a")
    quick.debrief().assert_clean()


def test_a_removed_worktree_keeps_the_findings_of_what_it_committed(quick):
    night(
        quick,
        "git worktree add -q -b side ../side",
        f"cd ../side && {WRITE} && {COMMIT}",
        "echo lost >> ../side/src/a.py",
        "git worktree remove --force ../side",
    )
    assert places(quick) == [(UNCLAIMED, "src/app.py", "side")]
    assert not any(it["running"] for it in quick.debrief()["sessions"])

    quick.git("branch", "-qD", "side")
    quick.debrief().assert_clean()


def test_a_worktree_that_was_moved_keeps_what_it_has_not_committed(quick):
    night(quick, "git worktree add -q ../side", f"cd ../side && {WRITE}")
    quick.git("worktree", "move", "../side", "../moved")

    [finding] = quick.debrief().found(UNCLAIMED)
    assert finding["worktree"] == str(quick.root.parent / "moved")


def test_rollback_leaves_the_files_alone_and_names_the_branch(quick):
    night(quick, f"{SWITCH} && {WRITE} && {COMMIT} && {LEAVE}")
    before = quick.snapshot(), quick.git("show-ref")

    assert "night/a" in quick.says("rollback", "--apply", status=None)
    assert (quick.snapshot(), quick.git("show-ref")) == before

    quick.git("switch", "-q", "night/a")
    [finding] = quick.debrief().found(UNCLAIMED)
    quick.run(*finding["advice"].split("`")[3].split()[1:])
    assert quick.read("src/app.py") == APP


def test_tests_that_passed_on_the_branch_still_count_after_leaving_it(quick):
    agent = quick.agent()
    agent.bash(SWITCH)
    agent.edit("src/util.py", "a + b", "b + a")
    agent.bash(f"PYTHONPATH=src {sys.executable} -m pytest -q -p no:cacheprovider")
    agent.bash(f"{COMMIT} && {LEAVE}")
    agent.stop("All tests pass.").end()

    quick.debrief().assert_clean()


def test_what_was_rolled_back_is_not_accepted_with_the_rest_of_its_session(quick):
    night(quick, WRITE)
    quick.run("rollback", "--apply")
    quick.run("accept", "--all")

    quick.run("rollback", "--undo", "--apply")

    assert places(quick) == [(UNCLAIMED, "src/app.py", None)]
