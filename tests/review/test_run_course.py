"""How the run went: a turn that was cut short, and an agent that went in circles."""

import pytest

from tests.agents.dialects import Copilot, Cursor, in_turn
from tests.harness.agent import closing_event

UNFINISHED, STUCK = ("run-unfinished", None), ("run-stuck", None)
BROKEN = 'echo "no such module (took $RANDOM ms)"; exit 3'


def test_a_rate_limit_leaves_the_run_unfinished_until_the_next_turn(project):
    agent = project.agent()
    agent.send("StopFailure", error="rate_limit", last_assistant_message="API Error: 429")

    report = project.debrief()
    report.assert_flags(UNFINISHED)
    assert "rate limit" in report.message("run-unfinished")

    agent.prompt().stop()
    project.debrief().assert_clean()


def test_an_agent_that_dies_in_mid_turn_leaves_the_run_unfinished(quick):
    agent = quick.agent()
    agent.write("src/new.py", "x = 1\n")
    quick.debrief().assert_clean()

    agent.quit()
    quick.debrief().assert_flags(UNFINISHED)


@pytest.mark.parametrize("ending", ["finished", "left", "interrupted"])
def test_an_agent_that_goes_after_its_turn_or_an_interrupt_has_not_crashed(quick, ending):
    agent = quick.agent()
    call = agent.begin_bash("make")
    if ending == "finished":
        agent.stop()
    elif ending == "left":
        agent.end()
    else:
        call.status = 130
        event, fields = closing_event(call)
        agent.send(event, **fields | {"is_interrupt": True})
    agent.quit()

    quick.debrief().assert_clean()


def test_a_command_that_keeps_failing_alike_is_stuck_until_it_succeeds(quick):
    agent, command = quick.agent(), f"[ -e build/ok ] || {{ {BROKEN}; }}"
    for _ in range(4):
        agent.bash(command, 3)
        agent.read("src/a.py")
    quick.debrief().assert_clean()

    for _ in range(4):
        agent.bash(command, 3)
    report = quick.debrief()
    report.assert_flags(STUCK)
    assert "8 times" in report.message("run-stuck")

    quick.write("build/ok", "")
    agent.bash(command)
    quick.debrief().assert_clean()


@pytest.mark.parametrize("between", ["edit", "sleep", "sleep within", "another error"])
def test_trying_something_or_waiting_is_not_being_stuck(quick, between):
    agent = quick.agent()
    command = {"sleep within": f"sleep 0; {BROKEN}", "another error": "cat build/why; exit 3"}
    for name in "uvwxyz":
        quick.write("build/why", name)
        agent.bash(command.get(between, BROKEN), 3)
        if between == "edit":
            agent.write("src/new.py", f"{name} = 1\n")
        elif between == "sleep":
            agent.bash("sleep 0")

    quick.debrief().assert_clean()


@pytest.mark.parametrize(
    ("dialect", "event", "fields", "is_unfinished"),
    [
        (Cursor, "stop", {"status": "error"}, True),
        (Cursor, "stop", {"status": "aborted"}, False),
        (Copilot, "SessionEnd", {"reason": "error"}, True),
        (Copilot, "SessionEnd", {"reason": "timeout"}, True),
        (Copilot, "SessionEnd", {"reason": "user_exit"}, False),
    ],
)
def test_other_agents_tell_an_error_from_an_interrupt(quick, dialect, event, fields, is_unfinished):
    in_turn(dialect, quick).send(event, **fields)

    assert quick.debrief().flagged == ({UNFINISHED} if is_unfinished else set())
