"""Accepting some lines or one session, and taking it back: in the debrief and at the gate."""

import pytest

from tests.gate.branches import UNDECLARED
from tests.harness.report import GUARD, UNCLAIMED, Report

pytestmark = pytest.mark.slow

APP = "src/app.py"
TWO_LINES = f"sed -i -e 's/two = 2/two = 0/' -e 's/= 11/= 0/' {APP}"


def night(project):
    return Report(project.json("debrief"))


def open_lines(project):
    """Those that the debrief flags, which must be those that the gate refuses."""
    lines = night(project).lines().get(APP, [])
    assert Report(project.json("attest", status=None)).lines(UNDECLARED).get(APP, []) == lines
    return lines


def test_lines_are_accepted_one_by_one_and_a_later_change_is_flagged_anew(project):
    agent = project.agent()
    agent.bash(TWO_LINES)
    agent.stop()

    [cleared] = project.json("accept", APP, "--lines", "2-2")["cleared"]
    assert (cleared["lines"], open_lines(project)) == ([[2, 2]], [11])

    agent.prompt().edit(APP, "one = 1\n", "zero = 0\none = 1\n")
    assert open_lines(project) == [12]
    project.run("accept", APP, "--lines", "12")
    assert open_lines(project) == []

    agent.bash(f"sed -i 's/two = 0/two = 5/' {APP}")
    assert open_lines(project) == [3]


def test_half_of_one_hunk_and_a_removal(project):
    agent = project.agent()
    agent.bash(f"sed -i -e '2,4s/$/0/' -e /eight/d {APP}")
    project.run("accept", APP, "--lines", "3-3")
    assert open_lines(project) == [2, 4, 8]
    project.run("accept", APP, "--lines", "8")
    assert open_lines(project) == [2, 4]


def test_accepted_lines_stay_so_through_a_stash_and_a_rollback(project):
    agent = project.agent()
    agent.bash(TWO_LINES)
    agent.bash(f"sed -i 's/six = 6/six = 0/' {APP}")
    project.run("accept", APP, "--lines", "2")
    agent.bash("git stash -q")
    agent.bash("git stash pop -q")
    agent.stop()
    project.run("rollback", "--path", APP, "--lines", "6-6", "--apply")
    assert open_lines(project) == [11]


def test_accepts_are_undone_from_the_last_one_back(project):
    project.agent().bash(TWO_LINES)
    project.run("accept", APP, "--lines", "2")
    project.run("accept", "--all")
    assert open_lines(project) == []

    [reopened] = project.json("accept", "--undo")["reopened"]
    assert (reopened["lines"], open_lines(project)) == ([[11, 11]], [11])
    project.run("accept", "--undo")
    assert open_lines(project) == [2, 11]
    assert "no accept to undo" in project.says("accept", "--undo", status=2)
    assert "undo of #" in project.says("log")


def test_an_undo_brings_back_a_guard_file_but_not_old_settings(project):
    agent = project.agent()
    agent.bash("echo A=1 > .env; echo 'goal: other' >> .nightledger.yaml")
    agent.stop()
    project.run("accept", ".env")
    project.run("accept", "--undo")
    assert (GUARD, ".env") in night(project).flagged

    project.run("accept", ".nightledger.yaml", "--lines", "1-999")
    assert ".nightledger.yaml" not in {path for _, path in night(project).flagged}
    assert "cannot be undone" in project.says("accept", "--undo", status=2)


def test_naming_a_session_leaves_the_others_findings(project):
    first, second = project.agent(), project.agent()
    first.bash(f"sed -i 's/two = 2/two = 0/' {APP}")
    second.bash(f"sed -i 's/six = 6/six = 0/' {APP}")

    for narrowed in ([APP], [APP, "--lines", "1-12"], ["--all"]):
        project.run("accept", *narrowed, "--session", first.session)
        assert open_lines(project) == [6]
        project.run("accept", "--undo")
    told = project.says("accept", APP)
    assert first.session[:8] in told and second.session[:8] in told


def test_a_deletion_counts_as_line_one_and_an_empty_file_does_not_settle_it(project):
    agent = project.agent()
    agent.bash("find src -name old.py -delete")
    agent.stop()
    project.write("src/old.py", "")
    night(project).assert_flags((UNCLAIMED, "src/old.py"))
    project.run("accept", "src/old.py", "--lines", "1")
    night(project).assert_clean()


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ([APP, "--lines", "5-7"], "is waiting at lines 5-7"),
        ([APP, "--lines", "7-5"], "--lines takes"),
        ([APP, "src/a.py", "--lines", "2"], "exactly one file"),
        (["--seq", "1", "--code", "nonsense"], "no kind of finding"),
        (["--undo", "--seq", "1"], "no accept to undo at record 1"),
    ],
)
def test_a_mistake_accepts_nothing(project, arguments, problem):
    project.agent().bash(TWO_LINES)
    assert problem in project.says("accept", *arguments, status=2)
    assert night(project).lines() == {APP: [2, 11]}


def test_accepting_one_kind_of_finding_leaves_the_calls_changes(project):
    rule = "{id: no-sed, detect: {regex: 'sed -i'}, action: warn-and-allow}"
    project.append(".nightledger.yaml", f"rules: [{rule}]\n")
    project.agent().bash(TWO_LINES)
    [hit] = night(project).found("policy-hit")

    project.run("accept", "--seq", str(hit["seq"]), "--code", "policy-hit")
    night(project).assert_unclaimed({APP: [2, 11]})
