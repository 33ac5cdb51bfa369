"""Things that are different stay apart, and what is the same is recorded once."""

import os

import pytest

from nightledger.ledger.records import Draft, Facts, Kind
from nightledger.recorder.requests import RecorderCommand
from nightledger.worktree.project import Project
from tests.harness.in_process import InProcessProject, in_process


@pytest.fixture
def project(home, tmp_path):
    with in_process(tmp_path / "project", home) as project:
        yield project


def test_session_ids_that_differ_only_outside_ascii_are_two_sessions(project):
    for name in ("夜-一", "夜-二"):
        agent = project.new_agent()
        agent.session = name
        agent.start().prompt().stop()

    assert len({it["session"] for it in project.json("sessions")["sessions"]}) == 2


def test_a_command_that_is_sent_again_is_recorded_once(project):
    draft = Draft(kind=Kind.CHECKPOINT, facts=Facts(checkpoint="evening"))
    command = RecorderCommand(draft=draft)

    answers = [project.recorder.command(command, os.getpid()) for _ in range(2)]

    assert answers[0].seq == answers[1].seq
    assert [record["kind"] for record in project.records()].count("checkpoint") == 1


def test_a_removed_worktree_is_not_taken_for_one_whose_name_it_starts_with(project, home, tmp_path):
    for name in ("job", "job-2"):
        project.git("worktree", "add", "-q", f"../{name}")
        InProcessProject(tmp_path / name, home).init(commit=False)
    project.git("worktree", "remove", "--force", "../job-2")

    removed = Project.at(project.root).removed_worktrees()

    assert [root.name for root in removed.values()] == ["job-2"]


def test_json_escapes_what_could_steer_a_terminal(project):
    name = "src/a\u009b31m\u202e夜.py"
    agent = project.agent()
    agent.write(name, "x = 1\n")

    printed = project.run("debrief", "--json").stdout

    assert "\\u009b31m\\u202e夜" in printed
    assert {"\u009b", "\u202e"}.isdisjoint(printed)
    assert project.debrief().origins == {name: "edit"}


def test_a_git_that_fails_does_not_move_the_store(project):
    store = Project.at(project.root).store
    project.append(".git/config", "[broken")

    assert Project.at(project.root).store == store
