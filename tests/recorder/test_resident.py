import os
import socket
import sys
from pathlib import Path

import pytest

from nightledger.recorder import channel, client
from nightledger.recorder.wire import Request
from tests.harness.agent import closing_event
from tests.harness.waiting import HANG, has_ended, wait_until

PATCH_NINE = "sed -i 's/nine = 9/nine = 99/' src/app.py"


def ask_as_version(project, folder, version):
    (folder / "recorder").mkdir(parents=True)
    (folder / "__init__.py").write_text(f'__version__ = "{version}"\n')
    sender = str(folder / "recorder/client.py")
    request = Request(sender, "claude", "id", os.getpid(), 0, "", "", b"")
    return client.exchange(os.fsencode(project.root), request.encode(), patience=60)


def test_it_steps_aside_for_a_later_version_alone(project, agent, tmp_path):
    [recorder] = project.recorders()

    assert ask_as_version(project, tmp_path / "earlier", "0.0.9") == b"+"
    assert ask_as_version(project, tmp_path / "later", "99.0") == b"-"
    wait_until(lambda: has_ended(recorder), "the recorder to step aside")


def test_a_stuck_recorder_costs_no_event_and_doubles_none(project, agent):
    [recorder] = project.recorders()
    call = agent.begin_bash(PATCH_NINE)
    agent.perform(call)

    recorder.suspend()
    try:
        agent.finish(call, batch=False)
    finally:
        recorder.resume()
    agent.stop()

    project.debrief().assert_unclaimed({"src/app.py": [9]})
    assert [record["kind"] for record in project.records()].count("call_end") == 1
    assert project.verify()["chain"]["state"] == "intact"


def test_a_long_output_is_answered_from_its_start_and_read_to_its_end(project, agent):
    call = agent.begin_bash("pytest -q")
    call.response = {"stdout": 'é "step"\n' * 20_000 + "1 failed in 0.10s\n"}
    event, fields = closing_event(call)
    payload = agent.payload(event, **fields)
    request = Request(client.__file__, "claude", "id", os.getpid(), 0, "", "", payload).encode()

    with socket.socket(socket.AF_UNIX) as connection, pytest.MonkeyPatch.context() as patch:
        address = channel.address_of(project.root)
        patch.chdir(address.parent)
        connection.settimeout(HANG)
        connection.connect(address.name)
        connection.sendall(b"%s\0%s" % (os.fsencode(project.root), request[:50_000]))
        assert connection.recv(10) == b"+"
        connection.sendall(request[50_000:])

    assert project.debrief(agent.stop("All tests pass.")).codes == {"tests-failing"}


def test_a_long_call_is_held_against_the_rules_whatever_it_holds(project):
    project.append(".nightledger.yaml", "include: [pack:destructive-commands]\n")
    agent = project.agent()

    agent.begin_bash(f': \'{"x" * 50_000}", "hook_event_name": "PostToolUse"\'; git push -f')

    assert "deny" in str(agent.replies[-1])


def test_it_holds_none_of_the_agents_secrets(project):
    project.agent(ANTHROPIC_API_KEY="not-for-the-recorder")

    [recorder] = project.recorders()

    assert "not-for-the-recorder" not in str(recorder.environ())


@pytest.mark.parametrize("removal", ["rm -r .claude", "echo {} > .claude/settings.local.json"])
def test_the_agent_may_not_load_settings_without_the_hooks(project, removal):
    agent = project.agent(NIGHTLEDGER_RESIDENT="0")
    agent.perform(agent.begin_bash(removal))

    payload = agent.payload("ConfigChange", source="local_settings").decode()
    project.env["NIGHTLEDGER_RESIDENT"] = "0"
    reply = project.run("hook", "claude", stdin=payload).stdout

    assert '"decision": "block"' in reply
    assert project.json("status")["recording"]


def test_a_hook_line_of_the_first_release_still_records(project, agent):
    """Frozen: such lines stay in people's settings. Its second half runs if the first cannot."""
    package = Path(client.__file__).parents[1]
    fast = f"exec {sys.executable} -I -S {package}/recorder/client.py claude"
    slow = f"{sys.executable} -E -P -m nightledger hook claude"

    for line in (fast, slow):
        project.execute("sh", "-c", line, stdin=agent.payload("Stop").decode())

    assert [record["kind"] for record in project.records()].count("turn_end") == 2


def test_a_hook_for_an_unknown_agent_says_so(project, agent):
    assert "It knows: claude" in project.run("hook", "nobody", stdin="{}").stdout
    project.debrief().assert_clean()


def test_folders_nested_too_deep_are_named_and_stop_nothing(project, agent):
    agent.bash(f"mkdir -p src/{'d/' * 400} && {PATCH_NINE}")

    report = project.debrief()

    assert report.lines()["src/app.py"] == [9]
    assert "not-covered" in report.codes
