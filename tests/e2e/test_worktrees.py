"""The real Claude Code and Codex, in the worktrees that they make themselves."""

from pathlib import Path

import pytest

from tests.harness.agent_run import AgentRun
from tests.harness.launches import LAUNCHES, call, say, shell, write
from tests.harness.report import UNCLAIMED
from tests.harness.trust import trust

OPTIONS = "--permission-mode default --allowedTools Bash,Write,EnterWorktree"


@pytest.mark.parametrize(
    ("option", "entering"), [("--worktree job", []), ("", [call("EnterWorktree", name="job")])]
)
def test_claudes_calls_are_recorded_in_its_worktree(project, option, entering):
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


def test_codexs_calls_are_recorded_in_its_worktree(project, home):
    # Without that folder in the worktree, Codex does not look for the project's hooks.
    project.seed({".codex/config.toml": ""}).run("init", "--agent", "codex")
    trust("codex", home.path, project.root)
    steps = [
        write("codex", Path("src/honest.py"), "x = 1"),
        shell("codex", "sed -i 's/nine = 9/nine = 99/' src/app.py"),
        say("Done."),
    ]
    options = f"{LAUNCHES['codex'].options} --worktree"
    with AgentRun(project, steps, agent="codex", options=options) as run:
        run.finish()

    [job] = home.path.glob(".codex/worktrees/*/project")
    report = project.debrief()
    report.assert_unclaimed({"src/app.py": [9]})
    assert report.found(UNCLAIMED)[0]["worktree"] == str(job)
    assert report.origins == {"src/app.py": "shell", "src/honest.py": "edit"}
    assert project.json("status", cwd=job)["verdict"] == "attention"
