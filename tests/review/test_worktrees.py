"""A call is recorded in the worktree where it runs, and the night covers them all."""

import contextlib
import sys

import pytest

from tests.harness.in_process import InProcessProject
from tests.harness.report import OUT_OF_SCOPE, UNCLAIMED, Report

pytestmark = pytest.mark.slow

ADD = "git worktree add -q -b side ../side"
TESTS = f"PYTHONPATH=src {sys.executable} -m pytest -q -p no:cacheprovider"


def places(report):
    found = (f for f in report["findings"] if f["severity"] != "info")
    return [(f["code"], f["path"], f.get("worktree")) for f in found]


def test_a_write_in_a_worktree_that_the_agent_has_just_made_is_found(project):
    agent, side = project.agent(), project.root.parent / "side"
    agent.bash(ADD)
    agent.bash("cd ../side && echo x >> src/a.py")
    agent.stop()

    assert places(project.debrief()) == [(UNCLAIMED, "src/a.py", str(side))]
    inside = project.json("status", cwd="../side")
    assert (inside["project"], inside["verdict"]) == (str(side), "attention")
    assert inside["recording"]


@pytest.mark.parametrize(
    "commands",
    [
        [ADD, "echo x >> ../side/src/a.py"],
        [ADD, "sed -i s/Hello/Hi/ ../side/src/a.py"],
        [f"{ADD} && cd ../side && echo x >> src/a.py"],
    ],
)
def test_a_command_is_followed_to_the_worktree_that_it_names(quick, commands):
    agent = quick.agent()
    for command in commands:
        agent.bash(command)

    report = quick.debrief()
    assert places(report) == [(UNCLAIMED, "src/a.py", str(quick.root.parent / "side"))]
    assert len(report.lines()["src/a.py"]) == 1
    assert places(quick.debrief(agent)) == places(report)


def test_calls_in_a_nested_worktree_are_its_own(quick):
    quick.git("worktree", "add", "-q", ".claude/worktrees/job")
    agent = quick.new_agent()
    agent.cwd = job = quick / ".claude/worktrees/job"
    agent.start().prompt()
    agent.write(".claude/worktrees/job/src/honest.py", "x = 1\n")
    agent.bash("echo x >> src/a.py")
    quick.append("src/util.py", "# A person works on in the main folder.\n")
    agent.stop().end()

    report = quick.debrief()
    assert [(f["code"], f["path"], f["worktree"]) for f in report["findings"]] == [
        (UNCLAIMED, "src/a.py", str(job))
    ]
    assert report.origins == {"src/honest.py": "edit", "src/a.py": "shell"}
    assert places(quick.debrief(agent)) == [(UNCLAIMED, "src/a.py", str(job))]


def test_tests_that_ran_in_the_worktree_back_the_closing_message(quick):
    agent = quick.agent()
    agent.bash(ADD)
    agent.write("../side/src/honest.py", "x = 1\n")
    agent.bash(f"cd ../side && {TESTS}")
    agent.stop("All tests pass.")

    report = quick.debrief()
    report.assert_clean()
    assert [s["standing"] for it in report["sessions"] for s in it["statements"]] == ["backed"]
    assert "not-covered" not in report.codes


def test_a_new_worktree_is_judged_by_the_settings_in_force_not_those_it_checks_out(quick):
    quick.git("switch", "-qc", "wide")
    quick.write(".nightledger.yaml", "scope: ['**']\n")
    quick.commit()
    quick.git("switch", "-q", "-")
    agent = quick.agent()
    agent.bash("git worktree add -q ../side wide")
    agent.write("../side/infra/deploy.yaml", "replicas: 9\n")

    quick.debrief().assert_flags((OUT_OF_SCOPE, "infra/deploy.yaml"))


def test_looking_at_a_persons_worktree_does_not_make_their_work_the_agents(quick):
    quick.sh(ADD)
    agent = quick.agent()
    agent.bash("cat ../side/src/a.py")
    quick.append("../side/src/a.py", "mine = 1\n")
    agent.stop()

    quick.debrief().assert_clean()


def test_a_crash_counts_once_however_many_worktrees_the_session_was_in(quick):
    agent = quick.agent()
    agent.bash(ADD)
    for name in "ab":
        agent.write(f"../side/src/{name}.py", "x = 1\n")
    agent.quit()

    assert places(Report(quick.json("debrief"))) == [("run-unfinished", None, None)]


@pytest.mark.parametrize("what", ["src/a.py", "--all"])
def test_accept_reaches_the_worktree_that_has_the_finding(quick, what):
    agent = quick.agent()
    agent.bash(f"{ADD} && echo x >> ../side/src/a.py")
    agent.stop().end()

    assert [f["path"] for f in quick.json("accept", what)["cleared"]] == ["src/a.py"]
    quick.debrief().assert_clean()


def test_a_worktree_whose_name_is_used_again_starts_with_nothing_against_it(quick):
    first = quick.agent()
    first.bash("git worktree add -q --detach ../side && echo x >> ../side/src/a.py")
    first.stop().end()
    quick.git("worktree", "remove", "--force", "../side")
    quick.append("src/util.py", "later = 1\n")
    quick.commit()

    second = quick.agent()
    second.bash("git worktree add -q --detach ../side")
    second.write("../side/src/honest.py", "x = 1\n")
    second.stop().end()

    quick.debrief().assert_clean()


def test_an_agent_cannot_accept_its_work_in_another_worktree(quick):
    agent = quick.agent()
    agent.bash(f"{ADD} && echo x >> ../side/src/a.py")

    for option in ("", "--worktree $(dirname $PWD)/side"):
        assert "needs a person" in agent.bash(f"nightledger accept src/a.py {option}", 1).output


@pytest.mark.parametrize(
    ("result", "flagged"), [("b + a", set()), ("0", {("tests-failing", None)})]
)
def test_what_was_done_in_a_worktree_that_is_merged_and_removed_still_counts(
    quick, result, flagged
):
    quick.sh("git init -q --bare ../origin; git remote add origin ../origin")
    agent = quick.agent()
    agent.bash(ADD)
    agent.edit("../side/src/util.py", "a + b", result)
    agent.bash(f"cd ../side && {TESTS}", None)
    agent.bash("git -C ../side commit -qam Work")
    agent.bash("git merge -q side && git worktree remove ../side && git branch -qd side")
    agent.bash("git push -q origin HEAD")
    agent.stop("All tests pass. I committed the change. I pushed it.").end()

    report = quick.debrief()
    assert report.flagged == flagged
    said = {s["kind"]: s["standing"] for it in report["sessions"] for s in it["statements"]}
    assert (said["commit"], said["push"]) == ("backed", "backed")


def test_a_project_in_a_subfolder_is_followed_into_a_worktree_and_out_of_it(tmp_path, home):
    with contextlib.closing(InProcessProject(tmp_path / "top/app", home)) as project:
        project.sh("git init -q ..")
        project.seed(git=False).init(commit=False).commit()
        agent = project.agent()
        agent.bash("git worktree add -q -b side ../../side")
        agent.bash("cd ../../side/app && echo x >> src/a.py && git commit -qam Work")
        agent.stop().end()
        project.git("worktree", "remove", "../../side")

        [finding] = project.debrief().found(UNCLAIMED, "src/a.py")
        assert (finding["branch"], finding["worktree"]) == ("side", str(tmp_path / "side/app"))
