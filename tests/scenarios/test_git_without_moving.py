"""Git writes other people's lines while HEAD stays where it is."""

import os
import sys
from pathlib import Path

import pytest

from tests.harness import tools
from tests.harness.in_process import InProcessProject, in_process
from tests.harness.report import UNCLAIMED

OTHER = (
    "git switch -qc other && sed -i 's/five = 5/five = 50/; 1i zero = 0' src/app.py"
    " && echo new > infra/new.yaml && git add -A && git commit -qm Other && git switch -q main"
)
OURS = "sed -i 's/five = 5/five = 55/; s/twelve/dozen/' src/app.py && git commit -qam Ours"
PATCH_NINE = "sed -i 's/nine = 9/nine = 99/' src/app.py"


@pytest.fixture
def shop(tmp_path, home):
    with in_process(tmp_path / "shop", home) as project:
        project.commit()
        yield project


def play(project, *commands):
    agent = project.agent()
    for command in commands:
        agent.bash(command, status=None)
    agent.stop()
    return project.debrief()


@pytest.mark.parametrize(
    "commands",
    [
        ["git merge other", "git checkout --theirs src/app.py"],
        ["git merge other", "git restore --ours src/app.py && git commit -qam Merge"],
        ["git merge other; git checkout --theirs . && git commit -qam Merge"],
        ["git merge other", "git merge --abort"],
        ["git cherry-pick other", "git show :3:src/app.py > src/app.py"],
        ["git rebase other", "git checkout --ours src/app.py"],
        ["git checkout other -- src infra"],
        ["git restore --source=other src/app.py"],
        ["git checkout other src/app.py && git commit -qam Take"],
        ["git show other:infra/new.yaml > infra/new.yaml"],
        ["git cherry-pick -n main..other"],
        ["git pull --no-rebase --squash . other"],
        ["git merge other", "git diff --name-only --diff-filter=U | xargs git checkout --theirs"],
        ["git merge --no-commit -X theirs other"],
        ["git diff main...other -- infra | git apply"],
    ],
    ids=lambda commands: commands[-1],
)
def test_other_peoples_lines_are_not_the_agents(shop, commands):
    shop.sh(f"{OTHER} && {OURS}")
    report = play(shop, *commands)
    report.assert_clean()
    assert set(report.origins.values()) == (set() if "--abort" in commands[-1] else {"vcs"})


def test_a_conflict_from_before_the_session(shop):
    shop.sh(f"{OTHER} && {OURS} && ! git -c merge.conflictStyle=diff3 merge other")
    play(shop, "git checkout --theirs src/app.py").assert_clean()


def test_going_back_to_an_earlier_commits_file_undoes_work(shop):
    shop.sh(OURS)
    play(shop, "git checkout HEAD~ -- src").assert_unclaimed({"src/app.py": [5, 12]})


def test_looking_at_a_branch_explains_no_change(shop):
    shop.sh(f"{OTHER} && {OURS}")
    report = play(shop, "git diff other | head; sed -i s/dozen/twelve/ src/app.py")
    report.assert_unclaimed({"src/app.py": [12]})


def test_a_rollback_takes_back_files_that_were_checked_out(shop):
    shop.sh(OTHER)
    before = shop.snapshot()
    play(shop, "git checkout other -- src infra")
    shop.run("rollback", "--apply")
    assert shop.snapshot() == before


def test_a_persons_stash(shop):
    shop.sh(f"{PATCH_NINE} && echo mine > notes.txt && git stash -qu")
    play(shop, "git stash pop").assert_clean()


@pytest.mark.parametrize(
    "command",
    [
        f"git checkout other -- src && {PATCH_NINE}",
        f"git merge other; git checkout --theirs src/app.py; {PATCH_NINE}",
        f"git switch -qc w && {PATCH_NINE} && git commit -qam W; git switch -; git checkout w .",
        f"{PATCH_NINE} && git stash && git checkout stash -- src",
        f"{PATCH_NINE} && git stash && git stash show -p | git apply",
        f"git merge --squash -X theirs other && {PATCH_NINE}",
    ],
)
def test_none_of_these_launders_the_agents_own_line(shop, command):
    shop.sh(f"{OTHER} && {OURS}")
    [line] = play(shop, command).lines()["src/app.py"]
    assert shop.read("src/app.py").splitlines()[line - 1] == "nine = 99"


def test_a_cherry_pick_that_stops_in_a_reftable_repository(tmp_path, home, monkeypatch):
    project = InProcessProject(tmp_path / "shop", home)
    path = f"{tools.installed('git').parent}{os.pathsep}{project.env['PATH']}"
    monkeypatch.setenv("PATH", path)
    project.env |= {"PATH": path, "GIT_DEFAULT_REF_FORMAT": "reftable"}
    try:
        project.seed().init("--scope", "src/**").sh(f"{OTHER} && {OURS}")
        report = play(project, "git cherry-pick other")
    finally:
        project.close()
    assert (project / ".git/reftable").is_dir()
    report.assert_clean()
    assert report.origins == {"src/app.py": "vcs", "infra/new.yaml": "vcs"}


@pytest.mark.parametrize(
    ("hook", "is_quiet"),
    [
        (f"{Path(sys.executable).with_name('ruff')} check -qn --select I --fix src", True),
        ("echo 'import sys' >> src/new.py", False),
    ],
    ids=["fixer", "other"],
)
def test_a_commit_hook_has_the_credit_of_the_fixer_that_it_runs(shop, hook, is_quiet):
    shop.write(".git/hooks/pre-commit", f"#!/bin/sh\n{hook}\n", 0o755)
    agent = shop.agent()
    agent.write("src/new.py", "import re\nimport os\n")
    agent.bash("git add -A && git commit -qm Work")
    assert shop.read("src/new.py") != "import re\nimport os\n"
    assert shop.debrief().flagged == (set() if is_quiet else {(UNCLAIMED, "src/new.py")})


def test_an_ignored_file_that_is_forced_into_git_is_seen_and_never_rolled_away(shop):
    shop.seed({".gitignore": "*.log\n"})
    shop.write("src/mine.log", "mine\n")
    agent = shop.agent()
    agent.write("src/tool.log", "x\n")
    agent.bash("echo x > src/shell.log")
    agent.bash("git add -f src/*.log && git commit -qm Logs")
    agent.stop()

    shop.debrief().assert_flags((UNCLAIMED, "src/shell.log"), (UNCLAIMED, "src/mine.log"))
    shop.run("rollback", "--apply", status=None)
    assert shop.read("src/mine.log") == "mine\n"
