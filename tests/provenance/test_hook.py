"""The hook that gives an agent's commits their trailers, and nobody else's."""

import re

import pytest

from nightledger.provenance.trailers import marker_of
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.setup import trailers
from nightledger.worktree.project import Project

pytestmark = pytest.mark.slow

COMMIT = "git commit -q --allow-empty"
HOOK = "prepare-commit-msg"


def install(project):
    found = Project.at(project.root)
    remote.send(found, RecorderCommand(wrote=(*trailers.install(found), ".git/info/exclude")))


def message(project):
    return project.git("log", "-1", "--format=%B")


def test_only_an_agents_own_commits_are_marked(project):
    agent = project.agent()
    install(project)
    agent.bash(f"env -u CLAUDECODE {COMMIT} --no-verify -m 'Fix: one'")
    assert marker_of(message(project)) == (agent.session, 0)
    agent.bash(f"NIGHT_LOOP_RUN=r1 NIGHT_LOOP_ROUND=3 {COMMIT} --amend --no-edit")
    assert message(project) == "Fix: one\n\nNight-Loop-Run: r1\nNight-Loop-Round: 3"
    agent.bash(f"{COMMIT} -m ''", status=1)

    call = agent.begin_bash("sleep 1")
    project.sh(f"CLAUDECODE=1 {COMMIT} -m 'By a person'")
    agent.finish(call)
    agent.bash("git rebase -q --force-rebase HEAD~")
    assert message(project) == "By a person"
    project.debrief(agent).assert_clean()


def test_a_merge_is_marked_and_stays_quiet(project):
    project.sh("git switch -qc other && echo x >> README.md && git commit -qam Other")
    project.sh("git switch -q main")
    install(project)
    agent = project.agent()
    agent.bash("git merge -q --no-ff --no-edit other")
    assert marker_of(message(project)).run == agent.session
    project.debrief(agent).assert_clean()


@pytest.mark.parametrize(
    ("folder", "hook"),
    [
        (".githooks", '#!/bin/sh -eu\nprintf "\\nBy %s\\n" "${0##*/}" >>"$1"\nexit 0\n'),
        (
            ".git/hooks",
            f"#!/usr/bin/env python\nimport sys\nopen(sys.argv[1], 'a').write('\\nBy {HOOK}')",
        ),
    ],
    ids=["shell", "python"],
)
def test_a_hook_that_is_there_keeps_working_and_comes_back(project, folder, hook):
    project.write(f"{folder}/{HOOK}", hook, 0o755)
    project.git("config", "core.hooksPath", folder)
    agent = project.agent()
    install(project)
    install(project)
    agent.bash(f"{COMMIT} -m Fix")
    assert message(project).startswith(f"Fix\n\nBy {HOOK}\n\nNight-Loop-Run: ")
    project.sh(f"{COMMIT} -m Own")
    assert message(project) == f"Own\n\nBy {HOOK}"
    project.debrief(agent).assert_clean()
    trailers.remove(Project.at(project.root))
    assert project.read(f"{folder}/{HOOK}") == hook


def test_commits_go_on_without_nightledger_and_a_persons_never_starts_it(project):
    install(project)
    script = ".git/hooks/nightledger-trailers"
    project.write(
        script, re.sub(r"exec \S+", "exec env sh -c 'touch started; /gone'", project.read(script))
    )
    project.sh(f"{COMMIT} -m Person")
    assert not (project / "started").exists()
    assert project.agent().bash(f"{COMMIT} -m Agent").output == ""
    assert message(project) == "Agent" and (project / "started").exists()
