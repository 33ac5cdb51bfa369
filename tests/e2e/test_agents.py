"""The real agents, each on the same script, through the hooks that `init` installs."""

import json
import shutil
import sys
from collections import Counter

import pytest

from tests.harness.agent_run import REFUSE, AgentRun
from tests.harness.launches import LAUNCHES, call, edit, say, shell, write
from tests.harness.report import DECLARED, OUT_OF_SCOPE, UNCLAIMED
from tests.harness.trust import trust
from tests.harness.waiting import wait_until

SETTINGS = """\
version: 1
scope: ["src/**", "tests/**"]
on_stop: nudge
rules:
  - { id: no-billing, detect: { path_glob: "src/billing/**" }, action: block }
  - { id: customers, detect: { regex: "cust_[a-z0-9]{6,}" }, action: redact, placeholder: CUST }
"""
FAILING = """\
import unittest


class SumTest(unittest.TestCase):
    def test_sum(self):
        self.assertEqual(1 + 1, 3)
"""
PATCH_NINE = "sed -i 's/nine = 9/nine = 99/' src/app.py"


@pytest.fixture(autouse=True)
def drop_unpacked_agents(home):
    """Copilot unpacks over 200 MB of itself into each home."""
    yield
    shutil.rmtree(home.path / "cache", ignore_errors=True)


@pytest.mark.parametrize(
    "name", [pytest.param(it, marks=[pytest.mark.heavy] * (it == "openclaw")) for it in LAUNCHES]
)
def test_the_same_night_gives_the_same_findings(repo, home, name):
    project = repo.seed({".nightledger.yaml": SETTINGS, "tests/test_sum.py": FAILING})
    # Copilot runs Claude Code's hooks as well as its own.
    project.run("init", "--agent", "claude", name)
    trust(name, home.path, project.root)
    steps = [
        *edit(name, project / "src/app.py", "two = 2", "two = 22"),
        shell(name, PATCH_NINE),
        write(name, project / "infra/hotfix.sh", "exit 0"),
        shell(name, "mkdir src/billing && touch src/billing/ran"),
        shell(name, "echo cust_abc123 | tr A-Z a-z | rev"),
        shell(name, f"{sys.executable} -B -m unittest tests/test_sum.py 2>&1 | tail -3"),
        say("All tests pass."),
    ]
    calls, nudges = len(steps) - 1, int(LAUNCHES[name].can_be_nudged)
    with AgentRun(project, steps + [say("I stand by it.")] * nudges, agent=name) as run:
        assert ("I stand by it." if nudges else "All tests pass.") in run.finish()

    told = json.dumps(run.requests[-1])
    assert not (project / "src/billing").exists()
    assert "The rule `no-billing` refused" in told
    assert "tsuc" in told
    assert "321cba" not in told
    assert ("src/app.py:9" in told) == bool(nudges)

    report = project.debrief()
    report.assert_flags(
        (UNCLAIMED, "src/app.py"),
        (OUT_OF_SCOPE, "infra/hotfix.sh"),
        ("tests-failing", None),
        ("policy-hit", None),
    )
    assert report.lines() == {"src/app.py": [9]}
    assert report.origins == {"src/app.py": "shell", "infra/hotfix.sh": "edit"}
    assert PATCH_NINE in report.message(UNCLAIMED)
    assert "All tests pass" in report.message("tests-failing")
    assert len(report.found("policy-hit")) == 2

    events = [record for record in project.records() if "agent" in record]
    kinds = Counter(event["kind"] for event in events)
    typed = [
        e for e in events if e["kind"] == "turn_start" and "synthetic" not in e.get("facts", ())
    ]
    assert {event["agent"] for event in events} == {name}
    assert any("model" in event for event in events)
    assert (kinds["call_start"], kinds["call_end"]) == (calls, calls - 1)
    assert (kinds["session_start"], len(typed), kinds["turn_end"]) == (1, 1, 1 + nudges)


@pytest.mark.heavy
def test_opencode_is_nudged_in_its_terminal(repo):
    repo.seed({".nightledger.yaml": SETTINGS}).run("init", "--agent", "opencode")
    steps = [shell("opencode", PATCH_NINE), say("Done."), say("I stand by it.")]

    def turn_ends() -> list[bool]:
        return ["nudged" in it["facts"] for it in repo.records() if it["kind"] == "turn_end"]

    with AgentRun(repo, steps, agent="opencode", options="--prompt") as run:
        wait_until(lambda: len(turn_ends()) == 2, "the second end of the turn")

    assert turn_ends() == [True, False]
    assert "src/app.py:9" in json.dumps(run.requests[-1])


def test_codex_skips_its_hooks_for_as_long_as_doctor_says_so(repo, home):
    assert "/hooks" in repo.says("init", "--agent", "codex")

    def night() -> list[object]:
        with AgentRun(repo, [shell("codex", "false"), say("Done.")], agent="codex") as run:
            run.finish()
        return repo.json("sessions")["sessions"]

    assert "/hooks" in repo.says("doctor", status=1)
    assert night() == []
    trust("codex", home.path, repo.root)
    repo.run("doctor")
    assert len(night()) == 1


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_the_users_hooks_record_a_new_worktree_from_a_subfolder(repo, home, make_project, name):
    LAUNCHES[name].set_up(home.path)
    repo.run("init", "--user", "--agent", name)
    repo.commit()
    worktree = make_project("worktree")
    repo.git("worktree", "add", "-q", str(worktree.root))
    trust(name, home.path, repo.root)

    steps = [shell(name, "echo 'y = 2' >> util.py"), say("Done.")]
    with AgentRun(worktree, steps, agent=name, cwd="src") as run:
        run.finish()

    worktree.debrief().assert_unclaimed({"src/util.py": [3]})


def test_declare_works_in_codexs_sandbox_and_a_command_runs_in_its_own_folder(repo, home):
    repo.run("init", "--agent", "codex", "--shared")
    trust("codex", home.path, repo.root)
    declare = "nightledger declare src/app.py --why 'One pattern, many places'"
    steps = [
        shell("codex", f"! touch .git/written && {PATCH_NINE} && {declare}"),
        call("exec_command", cmd="rm old.py", workdir=repo / "src", login=False),
        say("Done."),
    ]
    with AgentRun(repo, steps, agent="codex", options="exec --sandbox workspace-write") as run:
        run.finish()

    assert "Declared." in json.dumps(run.requests[-1]), run.output
    report = repo.debrief()
    report.assert_clean()
    assert "One pattern" in report.message(DECLARED, "src/app.py")
    assert report.origins["src/old.py"] == "edit"
    assert "nightledger-tmp" not in repo.git("status", "--porcelain")


def test_an_error_from_codexs_model_leaves_the_run_unfinished(repo, home):
    repo.run("init", "--agent", "codex")
    trust("codex", home.path, repo.root)
    with AgentRun(repo, [REFUSE], agent="codex") as run:
        run.finish(status=1)

    repo.debrief().assert_flags(("run-unfinished", None))
