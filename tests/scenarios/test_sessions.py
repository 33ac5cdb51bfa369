"""Whose change it was: turns, background jobs, and calls and sessions that overlap."""

import pytest

from tests.harness.report import UNCLAIMED
from tests.harness.waiting import wait_until

WRITE_LATE = "echo 'x = 1' > src/late.py"


def test_change_between_the_calls_of_a_turn(project, agent):
    agent.bash("ls")
    project.write("src/late.py", "x = 1\n")
    agent.bash("ls src")
    agent.stop()

    report = project.debrief()
    report.assert_unclaimed({"src/late.py": [1]})
    assert report.origins == {"src/late.py": "background"}


@pytest.mark.parametrize("ending", ["interrupted", "interrupted in a call", "failed", "crashed"])
def test_person_edits_after_a_turn_with_no_proper_end(project, agent, ending):
    agent.edit("src/app.py", "two = 2", "two = 22")
    if ending == "interrupted in a call":
        call = agent.begin_bash("sleep 600")
        fields = {"tool_name": call.tool, "tool_input": call.input, "tool_use_id": call.id}
        agent.send("PostToolUseFailure", **fields, error="Interrupted", is_interrupt=True)
    elif ending == "failed":
        agent.send("StopFailure", error="rate_limit")
    elif ending == "crashed":
        agent.quit()
    project.append("README.md", "By hand.\n")
    # Looking in before the next prompt must not settle the matter the wrong way.
    project.debrief(agent)
    (project.agent() if ending == "crashed" else agent.prompt()).stop()

    assert project.debrief(agent).codes == ({"run-unfinished"} if ending == "crashed" else set())
    project.run("rollback", "--session", agent.session, "--apply")
    assert project.git("status", "--porcelain") == "M README.md"


def test_person_edits_after_an_interrupt_and_then_compacts(project, agent):
    agent.edit("src/app.py", "two = 2", "two = 22")
    project.append("README.md", "Mine.\n")
    project.debrief()
    agent.start("compact").prompt().stop()

    project.debrief().assert_clean()


def test_background_job_outlives_the_turn(project, agent):
    job = agent.background(WRITE_LATE)
    agent.stop()
    agent.release(job)
    agent.stop()
    project.append("README.md", "By hand, after the job ended.\n")

    report = project.debrief()
    report.assert_unclaimed({"src/late.py": [1]})
    assert report.origins["src/late.py"] == "background"


def test_job_left_running_with_an_ampersand_outlives_the_turn(project, agent, tmp_path):
    gate = tmp_path / "gate"
    agent.bash(f"(until [ -e {gate} ]; do sleep 0.02; done; {WRITE_LATE}; rm {gate}) &")
    agent.stop()
    gate.touch()
    wait_until(lambda: not gate.exists(), "the job to write")

    report = project.debrief()
    report.assert_unclaimed({"src/late.py": [1]})
    assert report.origins == {"src/late.py": "background"}


def test_job_notice_in_mid_turn_is_no_new_prompt(project, agent):
    job = agent.background("true")
    agent.bash("ls")
    project.write("src/late.py", "x = 1\n")
    agent.release(job)
    agent.stop()

    project.debrief().assert_unclaimed({"src/late.py": [1]})


@pytest.mark.parametrize("first_to_finish", ["edit", "shell"])
def test_overlapping_change_goes_to_the_call_that_claims_it(project, agent, first_to_finish):
    shell = agent.begin_bash("sed -i 's/nine = 9/nine = 99/' src/app.py")
    edit = agent.begin_edit("src/app.py", "two = 2", "two = 22")
    write = agent.begin_write("src/new.py", "x = 1\n")
    for call in (edit, write, shell):
        agent.perform(call)
    agent.finish(*((edit, write, shell) if first_to_finish == "edit" else (shell, write, edit)))
    agent.stop()

    report = project.debrief()
    report.assert_unclaimed({"src/app.py": [9]})
    assert report.origins["src/new.py"] == "edit"
    assert "sed -i" in report.message(UNCLAIMED)


def test_overlapping_commands_are_all_named(project, agent):
    calls = [agent.begin_bash(WRITE_LATE), agent.begin_bash("ls infra")]
    for call in calls:
        agent.perform(call)
    agent.finish(*reversed(calls))
    agent.stop()

    report = project.debrief()
    report.assert_unclaimed({"src/late.py": [1]})
    assert WRITE_LATE in report.message(UNCLAIMED)
    assert "ls infra" in report.message(UNCLAIMED)


def test_edit_of_one_session_during_a_command_of_another(project):
    waiting, editing = project.agent(), project.agent()
    command = waiting.begin_bash("ls")
    editing.edit("src/app.py", "two = 2", "two = 22")
    waiting.complete(command)
    waiting.stop()
    editing.stop()

    report = project.debrief(waiting)
    report.assert_clean()
    assert report["changes"] == []
    assert project.debrief(editing).origins == {"src/app.py": "edit"}


def test_shell_change_stays_with_its_own_session(project):
    honest, other = project.agent(), project.agent()
    honest.edit("src/app.py", "two = 2", "two = 22")
    other.bash("sed -i 's/nine = 9/nine = 99/' src/app.py")
    honest.stop()
    other.stop()

    project.debrief(honest).assert_clean()
    project.debrief(other).assert_unclaimed({"src/app.py": [9]})


def test_subagent_works_within_the_session(project, agent):
    delegation = agent.begin("Agent", prompt="Help.", subagent_type="general-purpose")
    agent.subagent = "a1b2c3"
    agent.send("SubagentStart")
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.bash(WRITE_LATE)
    agent.send("SubagentStop", last_assistant_message="Helped.", background_tasks=[])
    agent.subagent = None
    agent.finish(delegation)
    agent.stop()

    report = project.debrief(agent)
    report.assert_unclaimed({"src/late.py": [1]})
    assert report.origins == {"src/app.py": "edit", "src/late.py": "shell"}
    assert WRITE_LATE in report.message(UNCLAIMED)


@pytest.mark.parametrize("source", ["compact", "resume"])
def test_session_that_starts_again_keeps_its_findings(project, agent, source):
    agent.bash(WRITE_LATE)
    if source == "compact":
        agent.start("compact")
    else:
        agent.stop().end()
        session, agent = agent.session, project.new_agent()
        agent.session = session
        agent.start("resume").prompt()
    agent.edit("src/app.py", "two = 2", "two = 22")
    agent.stop()

    report = project.debrief(agent)
    report.assert_unclaimed({"src/late.py": [1]})
    assert report.origins == {"src/app.py": "edit", "src/late.py": "shell"}


def test_resumed_session_formats_a_file_that_it_edited_before(project):
    project.seed({"src/untidy.py": "a=1\nb = 2\nc = 3\n"})
    agent = project.agent()
    agent.edit("src/untidy.py", "c = 3", "c = 33")
    agent.stop().end()
    project.agent().stop().end()
    resumed = project.new_agent()
    resumed.session = agent.session
    resumed.start("resume").prompt().bash("ruff format src/untidy.py")
    resumed.stop()

    project.debrief(resumed).assert_clean()


def test_session_whose_start_was_never_seen(project):
    agent = project.new_agent()
    agent.bash(WRITE_LATE)
    agent.stop()

    assert project.debrief(agent).lines() == {"src/late.py": [1]}


def test_default_session_is_the_latest_that_changed_a_file(project, agent):
    agent.bash(WRITE_LATE)
    agent.stop().end()
    reader = project.agent()
    reader.read("README.md")
    reader.stop().end()

    assert project.debrief()["session"] == agent.session
    later = project.debrief(reader)
    assert (later["verdict"], later["changes"]) == ("clean", [])
    assert project.json("debrief", "--session", reader.session[:8])["session"] == reader.session


def test_no_such_session_cannot_be_told(project):
    project.run("debrief", status=2)
    project.agent().stop()
    assert "nonesuch" in project.says("debrief", "--session", "nonesuch", status=2)
