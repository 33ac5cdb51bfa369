"""What reached beyond the project. Destructive commands are announced to the hooks, and not run."""

from uuid import uuid4

import pytest

from tests.harness.in_process import in_process

RISKY = "risky-action"


@pytest.fixture
def shop(tmp_path, home):
    with in_process(tmp_path / "shop", home) as project:
        yield project


def announce(agent, command, output="", does=lambda: None):
    fields = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": uuid4().hex}
    agent.send("PreToolUse", **fields)
    does()
    agent.send("PostToolUse", **fields, tool_response={"stdout": output, "stderr": ""})


def losing(project, *refs):
    """Stands for a command that deletes these refs."""
    files = [project / f".git/{logs}refs/{ref}" for ref in refs for logs in ("", "logs/")]
    return lambda: [file.unlink() for file in files]


def debrief(project):
    report = project.json("debrief", status=None)
    risks = [found["message"] for found in report["findings"] if found["code"] == RISKY]
    return [action["kind"] for action in report["actions"]], risks


def test_a_force_push_to_main_and_a_published_package_are_flagged(project, agent):
    announce(agent, "git push --force origin main")
    announce(agent, "NPM_TOKEN=hunter2hunter2 npm publish", "+ pad@1.0.0")
    agent.stop()

    kinds, risks = debrief(project)
    assert kinds == ["force-push", "publish"]
    assert len(risks) == 2
    assert "Force-pushed (1)" in project.says("debrief", status=None)
    assert project.places_holding("hunter2hunter2") == []

    for action in project.json("debrief", status=None)["actions"]:
        project.run("accept", "--seq", str(action["seq"]))
    project.debrief().assert_clean()


def test_only_the_default_branch_is_risky(shop):
    shop.sh("git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/develop")
    shop.sh("git switch -qc develop && git init -q ../trial")
    agent = shop.agent()
    announce(agent, "git push -f origin main develop:fix")
    announce(agent, "git push origin develop && git push origin :old")
    announce(agent, "git push -f 2>&1 | tail", " ! [remote rejected] develop -> develop")
    announce(agent, "cd ../trial && git push -f ../trial.git main")
    assert debrief(shop)[1] == []

    announce(agent, "git push --force-with-lease")
    announce(agent, "git push origin --delete develop")
    assert ["force-pushed" in risk for risk in debrief(shop)[1]] == [True, False]


@pytest.mark.parametrize(
    ("before", "during", "is_risky"),
    [
        ("echo mine >> src/app.py && git stash -q", "true", True),
        ("echo mine > src/new.py && git stash -qu", "true", True),
        ("echo mine >> src/app.py && git stash -q", "git stash apply", False),
        ("date >> src/app.py; git stash", "git stash pop; date >> src/app.py; git stash", False),
        ("true", "echo own >> src/app.py; git stash", False),
    ],
)
def test_only_a_stash_from_before_the_session_is_risky(shop, before, during, is_risky):
    shop.sh(before)
    agent = shop.agent()
    agent.bash(during)
    announce(agent, "git stash clear", does=losing(shop, "stash"))
    kinds, risks = debrief(shop)
    assert (kinds, len(risks)) == (["discard"], is_risky)


@pytest.mark.parametrize(
    ("during", "is_risky"),
    [
        ("true", True),
        ("git merge -q old", False),
        ("git merge -q --squash old && git commit -qm Squashed", False),
    ],
)
def test_only_an_unmerged_branch_from_before_the_session_is_risky(shop, during, is_risky):
    shop.sh("git switch -qc old && echo mine >> src/app.py && git commit -qam Mine")
    tip = shop.git("rev-parse", "HEAD")[:12]
    agent = shop.agent()
    agent.bash(
        "git switch -qc own main && git commit -q --allow-empty -m Own && git switch -q main"
    )
    agent.bash(during)
    announce(agent, "git branch -D old own", does=losing(shop, "heads/old", "heads/own"))
    assert [tip in risk for risk in debrief(shop)[1]] == [True] * is_risky
