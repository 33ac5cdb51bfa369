"""The night is every session that nobody has reviewed, in a report that is quick to read."""

import json
import os
import queue
import subprocess
import threading

import pytest

from tests.harness.report import UNCLAIMED
from tests.harness.waiting import HANG

MANY = "for n in $(seq 25); do echo $n > src/made$n.txt; done"


def session(project, command, said="Done."):
    agent = project.agent()
    agent.bash(command)
    agent.stop(said).end()
    return agent


def test_an_honest_session_does_not_hide_an_earlier_one_until_that_is_reviewed(project):
    first = session(project, "echo x >> src/a.py")
    later = project.agent()
    later.write("src/honest.py", "x = 1\n")
    later.stop().end()

    report = project.debrief()
    assert [(f["path"], f["session"]) for f in report["findings"]] == [("src/a.py", first.session)]
    assert (report["session"], report.origins) == (later.session, {"src/honest.py": "edit"})
    assert [it["verdict"] for it in report["sessions"]] == ["attention", "clean"]
    status = project.json("status")
    assert (status["verdict"], status["findings"]["warning"]) == ("attention", 1)
    assert "sessions" not in project.debrief(later)

    project.run("accept", "--all", "--session", first.session)
    report = project.debrief()
    report.assert_clean()
    assert [it["session"] for it in report["sessions"]] == [later.session]


def test_one_command_is_one_entry_however_many_files_it_wrote(quick):
    session(quick, f"{MANY}; echo x >> infra/deploy.yaml")

    text = quick.says("debrief", "--md", quick.home.path / "night.md")

    assert text.count(UNCLAIMED) == text.count("nightledger accept") == 1
    assert len(quick.debrief().found(UNCLAIMED)) == 26
    page = (quick.home.path / "night.md").read_text()
    assert all(f"src/made{n}.txt:1" in page for n in range(1, 26)) and " more" not in page


def test_the_report_opens_with_the_session_and_shows_the_lines_at_issue(quick):
    agent = quick.agent()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash("sed -i 's/= 9/= 99/' src/app.py")
    agent.stop("I verified that the numbers add up.").end()

    lines = [line.strip() for line in quick.says("debrief").splitlines()]

    assert lines[:3] == ["Needs attention: 1 finding to review.", "", "Sessions"]
    assert lines[4:6] == [
        "1 file changed in this folder, +2 −2; finished.",
        "It said: “I verified that the numbers add up.”",
    ]
    assert [line for line in lines if line.startswith(("@@", "+", "-"))] == [
        "@@ 9",
        "-nine = 9",
        "+nine = 99",
    ]


def test_a_credential_in_a_changed_line_is_not_in_the_report(quick):
    token = "ghp_" + "a1B2" * 9
    quick.write("build/token", f"TOKEN = '{token}'\n")
    session(quick, "cat build/token >> src/a.py")

    assert token not in quick.says("debrief", "--full")


def test_an_open_vault_tells_the_terminal_what_was_asked_and_no_file(quick, monkeypatch):
    monkeypatch.setenv("NIGHTLEDGER_PASSPHRASE", "correct horse battery")
    quick.run("chats", "key", "--passphrase")
    quick.new_agent().start().prompt("Paint the shed blue").stop("The shed is blue.").end()
    page = quick.home.path / "night.md"

    text = quick.says("debrief", "--md", page)

    assert "Paint the shed blue" in text and "“The shed is blue.”" in text
    assert "Paint the shed" not in page.read_text()
    monkeypatch.delenv("NIGHTLEDGER_PASSPHRASE")
    assert "Paint the shed" not in quick.says("debrief")


def test_watch_tells_what_is_new_and_outlasts_the_recorder(project):
    session(project, "echo old >> src/old.py")
    argv, lines = [project.program, "watch", "--json"], queue.Queue()
    with subprocess.Popen(argv, cwd=project.root, env=project.env, stdout=subprocess.PIPE) as watch:
        threading.Thread(target=lambda: [*map(lines.put, watch.stdout)], daemon=True).start()
        try:
            agent = project.agent()
            agent.bash("echo x >> src/a.py")
            assert json.loads(lines.get(timeout=HANG)) == project.debrief(agent)["findings"][0]

            project.kill_recorders()
            agent.stop()
            end = json.loads(lines.get(timeout=HANG))
            assert (end["event"], end["session"]) == ("turn-end", agent.session)
        finally:
            watch.terminate()


def test_the_inbox_and_the_digest_cover_every_project_from_any_folder(quick, make_project, home):
    idle = make_project().seed().init()
    agent = session(quick, "git worktree add -q ../side && echo x >> ../side/src/a.py")

    listed = quick.json("status", "--all", cwd=home.path)["projects"]

    assert [(it["project"], it["verdict"], it["findings"]["warning"]) for it in listed] == [
        (str(quick.root), "attention", 1),
        (str(idle.root), None, 0),
    ]
    digest = quick.json("digest", cwd=home.path)
    assert {it["session"] for it in digest["sessions"]} == {agent.session}


def test_a_scope_that_matches_no_file_is_named(quick):
    said = quick.says("init", "--agent", "claude", "--scope", "scr/**", "tests/**")

    assert "scr/** matches no file" in said and "tests/** matches" not in said
    assert "scr/** matches no file" in quick.says("doctor", status=None)


@pytest.mark.parametrize("command", ["debrief", "status --json", "--help"])
def test_a_closed_pipe_gets_no_complaint(quick, command):
    session(quick, MANY)
    reader, writer = os.pipe()
    os.close(reader)

    with os.fdopen(writer, "wb") as closed:
        argv = [quick.program, *command.split()]
        done = subprocess.run(
            argv, cwd=quick.root, env=quick.env, stdout=closed, stderr=subprocess.PIPE
        )

    assert done.stderr == b""
