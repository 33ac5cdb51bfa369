"""Each command in a finding's advice works as printed, and touches that finding alone."""

import sys

import pytest

from tests.harness.advice import causes, commands, follow_all_advice
from tests.harness.project import APP

pytestmark = pytest.mark.slow


def open_findings(project):
    return [f for f in project.debrief()["findings"] if f["severity"] != "info"]


@pytest.fixture
def night(quick):
    """Findings that lie close together: in one file, from one call, at one record."""
    first = quick.agent()
    first.bash("sed -i 's/= 2$/= 22/' src/app.py; echo x > 'src/odd name.txt'")
    first.bash("sed -i 's/= 6$/= 66/' src/app.py")
    first.write("infra/deploy.yaml", "replicas: 9\n")
    first.bash("git rm -q tests/test_util.py")
    first.bash("echo KEY=1 > .env")
    first.stop("All tests pass. Lint is clean. I have pushed the changes.").end()
    second = quick.agent()
    second.bash("sed -i 's/= 11$/= 111/' src/app.py")
    second.bash("git worktree add -q -b side ../side && echo x >> ../side/src/a.py")
    second.bash("git worktree add -q -b gone ../gone")
    second.bash("cd ../gone && echo x >> src/util.py && git commit -qam Work")
    second.bash("git worktree remove ../gone")
    second.bash("git switch -qc night/a; echo x >> src/old.py; git commit -qm W src/old.py")
    second.bash("git switch -q -")
    for _ in range(5):
        second.bash("cat missing", 1)
    second.send("StopFailure", error="server_error")
    second.end()
    return quick


def test_accepting_as_advised_clears_one_finding_at_a_time(night):
    findings = open_findings(night)
    left = causes(findings)
    assert len(left) == len(findings) >= 14

    for finding in findings:
        [command] = commands(finding, "accept")
        night.run(*command)
        left -= causes([finding])
        assert causes(open_findings(night)) == left, command


def test_undoing_as_advised_takes_back_one_change_at_a_time(night):
    findings = [f for f in open_findings(night) if commands(f, "rollback")]
    left = causes(f for f in open_findings(night) if f["path"])
    assert len(findings) == 7 and not any("branch" in finding for finding in findings)

    for finding in findings:
        night.run(*commands(finding, "rollback")[0])
        left -= causes([finding])
        assert causes(f for f in open_findings(night) if f["path"]) == left, finding


def test_undoing_a_command_spares_the_edit_that_ended_while_it_ran(quick):
    agent = quick.agent()
    shell = agent.begin_bash("sed -i 's/nine = 9/nine = 99/' src/app.py")
    edit = agent.begin_edit("src/app.py", "two = 2", "two = 22")
    for call in (edit, shell):
        agent.perform(call)
    agent.finish(edit, shell)
    agent.stop().end()

    [finding] = open_findings(quick)
    quick.run(*commands(finding, "rollback")[0])

    assert quick.read("src/app.py") == APP.replace("two = 2", "two = 22")


def test_a_change_that_either_of_two_sessions_may_have_made_is_accepted_once(quick):
    agents = quick.agent(), quick.agent()
    quick.append("src/a.py", "x = 1\n")
    for agent in agents:
        agent.stop().end()

    [finding] = open_findings(quick)
    quick.run(*commands(finding, "accept")[0])

    quick.debrief().assert_clean()


def test_the_advice_on_tests_runs_them_where_and_how_they_ran(quick, tmp_path):
    tests = f"LIMIT=2 {sys.executable} -B check.py"
    quick.append(".nightledger.yaml", f"tests: {{commands: ['{sys.executable} -B check.py']}}\n")
    quick.write(
        "src/check.py", "import os, util\nassert util.add(1, 1) == int(os.environ['LIMIT'])\n"
    )
    quick.commit()
    agent = quick.agent()
    agent.bash(f"cd src && {tests}")
    agent.edit("src/util.py", "a + b", "a - b")
    agent.stop("All tests pass.").end()

    [stale] = open_findings(quick)
    quick.run(*commands(stale, "debrief")[0], status=None)
    [broken] = quick.debrief().found("tests-now-failing")

    assert "Edit src/util.py" in quick.says(*commands(broken, "bisect")[0])
    follow_all_advice(quick, [tmp_path, quick.home.path])
