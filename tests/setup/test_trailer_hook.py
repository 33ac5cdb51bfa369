"""The trailer hook beside the real hook managers, and under git's settings for messages."""

import json

import pytest

from nightledger.provenance.trailers import marker_of
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.setup import trailers
from nightledger.worktree.project import Project
from tests.harness import tools

COMMIT = "git commit -q --allow-empty"
HOOK = "prepare-commit-msg"


def install(project):
    found = Project.at(project.root)
    remote.send(found, RecorderCommand(wrote=(*trailers.install(found), ".git/info/exclude")))


def remove(project):
    trailers.remove(Project.at(project.root))


def is_sound(project):
    [(_, fix)] = trailers.check(Project.at(project.root))
    return fix is None


def commit(project, agent, options="-m Fix"):
    """The message, and whether it has the trailers."""
    agent.bash(f"{COMMIT} {options}")
    message = project.git("log", "-1", "--format=%B")
    return message, marker_of(message).run == agent.session


def traces(folder):
    files = (file for file in folder.iterdir() if file.is_file())
    return [file.name for file in files if "nightledger" in file.name + file.read_text()]


def test_a_linked_hook_keeps_its_name_and_its_neighbours(project):
    script = '#!/bin/sh\n. "$(dirname "$0")/$(basename "$0").d/step"\n'
    project.write("scripts/dispatch", script, 0o755)
    project.write(f".git/hooks/{HOOK}.d/step", 'echo By step >>"$1"; ! grep -q Bad "$1"\n')
    (project / f".git/hooks/{HOOK}").symlink_to("../../scripts/dispatch")
    install(project)
    agent = project.agent()

    message, is_marked = commit(project, agent)
    assert "By step" in message and is_marked
    agent.bash(f"{COMMIT} -m Bad", status=1)
    assert list((project / ".git").glob("hooks.*")) == []
    remove(project)
    assert (project / f".git/hooks/{HOOK}").is_symlink()


@pytest.mark.parametrize("own", [None, 'echo By husky >>"$1"\n'])
def test_trailers_outlive_husky_writing_its_hooks_again(project, own):
    project.env["PATH"] += f":{tools.npm().parent}"
    project.seed({f".husky/{HOOK}": own} if own else {})
    project.execute(tools.installed("husky"))
    install(project)
    project.execute(tools.installed("husky"))

    message, is_marked = commit(project, project.agent())
    assert (is_marked, "By husky" in message, is_sound(project)) == (True, bool(own), True)
    remove(project)
    assert project.git("status", "--porcelain") == ""
    assert traces(project / ".husky") == []


@pytest.mark.parametrize("manager", ["lefthook", "pre-commit"])
def test_a_manager_that_installs_afterwards_is_noticed_or_carries_on(project, manager):
    project.env["PATH"] += f":{tools.npm().parent}"
    step = "sh -c 'echo By manager >>\"$0\"'"
    local = {"id": "a", "name": "a", "entry": step, "language": "system", "stages": [HOOK]}
    project.seed(
        {
            "lefthook.yml": json.dumps({HOOK: {"commands": {"a": {"run": f"{step} {{1}}"}}}}),
            ".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": [local]}]}),
        }
    )
    install(project)
    options = ("-t", HOOK) if manager == "pre-commit" else ()
    project.execute(tools.installed(manager), "install", *options)
    assert is_sound(project) == (manager == "pre-commit")
    if manager == "lefthook":
        assert "init --trailers" in project.says("doctor", status=1)

    install(project)
    message, is_marked = commit(project, project.agent())
    assert (is_marked, message.count("By manager")) == (True, 1)
    remove(project)
    assert traces(project / ".git/hooks") == []


def test_a_hook_that_projects_share_stays_until_the_last_has_left(project, make_project, tmp_path):
    other = make_project("other").seed().init()
    project.git("config", "--global", "core.hooksPath", str(tmp_path / "hooks"))
    install(project)
    install(other)

    remove(other)
    assert commit(project, project.agent())[1]
    remove(project)
    assert list((tmp_path / "hooks").iterdir()) == []


def test_a_commit_that_git_would_abort_is_aborted(project):
    project.write("template.txt", "Subject\n")
    install(project)
    agent = project.agent(GIT_EDITOR="true")
    for options in ("-t template.txt", "--cleanup=strip -m '# note'", "-s -m ''", "-v"):
        agent.bash(f"{COMMIT} {options}", status=1)
    project.git("config", "core.commentChar", ";")
    agent.bash(COMMIT, status=1)

    project.git("config", "trailer.separators", "=")
    project.git("config", "trailer.ifmissing", "doNothing")
    assert commit(project, agent, "-m ';1 fix'")[1]
