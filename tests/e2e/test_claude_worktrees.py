"""The real Claude Code, in the worktrees that it makes itself."""

import pytest

from tests.harness.agent_run import AgentRun
from tests.harness.launches import call, say
from tests.harness.report import UNCLAIMED

OPTIONS = "--permission-mode default --allowedTools Bash,Write,EnterWorktree"


@pytest.mark.parametrize(
    ("option", "entering"), [("--worktree job", []), ("", [call("EnterWorktree", name="job")])]
)
def test_its_calls_are_recorded_in_its_worktree(project, option, entering):
    job = project / ".claude/worktrees/job"
    steps = [
        *entering,
        call("Write", file_path=job / "src/honest.py", content="x = 1\n"),
        call("Bash", command="sed -i 's/nine = 9/nine = 99/' src/app.py"),
        say("Done."),
    ]
    with AgentRun(project, steps, options=f"{OPTIONS} {option} -p") as run:
        run.finish()

    report = project.debrief()
    report.assert_unclaimed({"src/app.py": [9]})
    assert report.found(UNCLAIMED)[0]["worktree"] == str(job)
    [there] = [it for it in report["sessions"] if it["worktree"] == str(job)]
    assert {it["path"]: it["origin"] for it in there["changes"]} == {
        "src/app.py": "shell",
        "src/honest.py": "edit",
    }
    inside = project.json("status", cwd=job)
    assert (inside["project"], inside["verdict"]) == (str(job), "attention")
