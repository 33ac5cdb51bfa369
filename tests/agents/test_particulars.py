"""What only one agent does."""

import json
import subprocess
import sys

import pytest

from nightledger.agents.patches import claims_of
from nightledger.facts.edits import expected
from nightledger.system import processes
from tests.agents.dialects import (
    Codex,
    Copilot,
    CopilotCopies,
    Cursor,
    Gemini,
    VSCode,
    deliver,
    facts,
    in_turn,
    kinds,
    patch,
)
from tests.harness.report import OUT_OF_SCOPE, UNCLAIMED
from tests.harness.waiting import wait_until

RULES = """\
rules:
  - { id: no-token, detect: { regex: "tok_[0-9]{4}" }, action: block, severity: high }
  - { id: customers, detect: { regex: "cust_[a-z0-9]{6,}" }, action: redact, placeholder: CUST }
  - { id: no-eval, detect: { ast: { language: python, pattern: "eval($A)" } }, action: block }
  - { id: no-infra, detect: { path_glob: "infra/**" }, action: block }
"""
TWO_BODIES = "def a():\n    return 1\n\ndef b():\n    return 1\n"


@pytest.mark.parametrize(
    ("before", "hunks", "after"),
    [
        (TWO_BODIES, "@@ def b():\n-    return 1\n+    return 2", TWO_BODIES[:-2] + "2\n"),
        ("x\ny\nx\n", "@@\n-x\n+1\n@@\n-x\n+2", "1\ny\n2\n"),
        ("x\ny\nx\n", "@@\n-x\n+1\n*** End of File", "x\ny\n1\n"),
        ("xx\nx\n", "-x\n+1", "xx\n1\n"),
        ("a\r\n\r\nb\r\n", "@@\n a\n\n-b\n+c", "a\n\nc\n"),
        ("\tif a — b\n", "@@\n-  if a - b\n+pass", "pass\n"),
        ("a", "@@\n+b", "a\nb\n"),
        ("a\n", "@@\n-a\n+b\n ", "b\n"),
        ("a\n", "@@\n-b\n+c", None),
    ],
)
def test_a_patch_is_applied_where_codex_applies_it(before, hunks, after):
    [claim] = claims_of(patch("*** Update File: f", hunks))

    assert expected(claim, before.encode()) == (after and after.encode())


def test_one_patch_adds_deletes_and_moves(project):
    agent = in_turn(Codex, project)
    call = agent.patching(
        "*** Add File: src/new.py\n+n = 1",
        "*** Delete File: src/old.py",
        "*** Update File: src/a.py\n*** Move to: src/b.py",
        "*** Update File: src/util.py\n*** Move to: lib/util.py\n@@\n-    return a + b\n+    pass",
    )
    agent.before(call)
    project.sh("rm src/old.py src/util.py; mv src/a.py src/b.py; echo 'n = 1' > src/new.py")
    project.write("lib/util.py", "def add(a, b):\n    pass\n")
    agent.after(call)

    report = project.debrief()
    report.assert_flags((OUT_OF_SCOPE, "lib/util.py"))
    assert set(report.origins.values()) == {"edit"}


def test_rules_see_what_a_patch_adds_and_every_file_that_it_names(project):
    project.append(".nightledger.yaml", RULES)
    agent = in_turn(Codex, project)
    note = "*** Add File: notes.md\n+eval(x)"

    def denial(*sections):
        return agent.denial(agent.before(agent.patching(*sections)))

    assert denial(note, "*** Update File: src/a.py\n@@\n tok_1111\n-tok_1234\n+none") is None
    assert "no-eval" in denial(note, "*** Update File: src/a.py\n@@\n+eval(x)")
    assert "no-infra" in denial(note, "*** Delete File: infra/deploy.yaml")
    assert "no-infra" in denial("*** Update File: infra/deploy.yaml\n*** Move to: src/d.yaml")


def test_a_command_that_codex_never_closes_goes_on_as_a_job(project):
    agent = in_turn(Codex, project)
    agent.before(agent.command("serve"))
    with subprocess.Popen(["cat"], cwd=project.root, stdin=subprocess.PIPE) as server:
        started = processes.identify(server.pid)[1]
        wait_until(lambda: processes.uptime() > started + 0.5, "the process to be no sibling hook")
        agent.stop()
        project.append("src/util.py", "y = 2\n")
        report = project.debrief()

    report.assert_unclaimed({"src/util.py": [3]})
    assert "serve" in report.message(UNCLAIMED)


@pytest.mark.parametrize("transcript", [None, "/no/such/file", "/", "a\0b", sys.executable])
def test_without_a_transcript_codexs_exit_code_is_unknown(project, transcript):
    agent = in_turn(Codex, project)
    agent.send("PostToolUse", **agent.command("true"), transcript_path=transcript)

    assert "exit_code" not in facts(project, "result")[0]


@pytest.mark.parametrize(
    ("told", "shown", "code"),
    [
        ("Output: Exit Code: 7\nProcess Group PGID: 1", "Exit Code: 7", 0),
        ("Output: a\nExit Code: 0\nExit Code: 3\nProcess Group PGID: 1", "cut", 3),
        ("Output: a\nSignal: 9\nProcess Group PGID: 1", "a", None),
        ("Command was automatically cancelled because it exceeded the timeout", "", None),
    ],
)
def test_geminis_exit_code_is_not_taken_from_the_output(project, told, shown, code):
    agent = in_turn(Gemini, project)
    response = {"llmContent": told, "returnDisplay": shown}
    agent.send("AfterTool", **agent.command("make"), tool_response=response)

    assert facts(project, "result")[0].get("exit_code") == code


def test_gemini_is_held_to_its_last_message_and_to_the_edit_that_it_repaired(project):
    agent = in_turn(Gemini, project)
    before = project.read("src/app.py")
    agent.before(call := agent.editing("src/app.py", "two=2", "two=22"))
    project.replace("src/app.py", "two = 2", "two = 22")
    shown = {"originalContent": before, "newContent": project.read("src/app.py")}
    agent.send("AfterTool", **call, tool_response={"returnDisplay": shown})
    agent.log({"type": "gemini", "content": "I changed one line."})
    agent.stop("All tests pass.\nI changed one line.")

    project.debrief().assert_clean()


@pytest.mark.parametrize("order", [1, -1])
def test_copilots_own_events_and_their_copies_are_recorded_once(project, order):
    project.append(".nightledger.yaml", RULES)
    own, copies = Copilot(project), CopilotCopies(project)
    copies.session = own.session
    first, second = both = (own, copies)[::order]
    for agent in both:
        agent.start()
    for agent in both * 2:
        agent.prompt("Again.")
    # The second hook is given what the first has made of the call.
    assert first.rewritten(first.before(first.command("echo cust_abc123")))
    assert second.before(second.command("echo CUST")) == {}
    for agent in both:
        agent.after(agent.command("echo CUST"))
    for agent in both:
        assert "no-token" in agent.denial(agent.before(agent.writing("a.txt", "tok_1234")))
    for agent in both:
        agent.stop()

    calls = ["call_start", "call_end", "call_start"]
    assert kinds(project) == ["session_start", "turn_start", "turn_start", *calls, "turn_end"]


def test_cursors_copies_for_claudes_hooks_are_recorded_once(project):
    agent = in_turn(Cursor, project, "claude", "cursor")
    agent.bash("true")
    agent.stop()

    calls = ["call_start", "call_end"]
    assert kinds(project) == ["session_start", "turn_start", *calls, "reply", "turn_end"]
    assert {record.get("agent") for record in project.records()} == {None, "cursor"}


def test_a_subagents_subagent_belongs_to_the_session(project):
    agent = in_turn(Copilot, project)
    for parent, child in [(agent.session, "child"), ("child", "grandchild")]:
        agent.send("subagentStart", agentName="task", agentId=child, parentAgentId=parent)
    own = {"sessionId": "grandchild", "agentId": "grandchild", "parentAgentId": "child"}
    agent.send("userPromptSubmitted", prompt="Do a part.", **own)
    agent.before(agent.command("true") | own)

    assert kinds(project)[1:] == ["turn_start", "subagent_start", "subagent_start", "call_start"]
    assert {record.get("session") for record in project.records()} == {None, agent.session}


def test_tests_that_outlast_copilots_patience_count_when_it_reads_their_end(project):
    agent = in_turn(Copilot, project)
    notes = {
        "bash": "<command with shellId: 4 is still running after 30 seconds. Use read_bash.>",
        "read_bash": "3 passed in 41.00s\n<shellId: 4 completed with exit code 0>",
    }
    for call in (agent.command("pytest"), agent.call("read_bash", {"shellId": "4"})):
        agent.before(call)
        result = {"resultType": "success", "textResultForLlm": notes[call["tool_name"]]}
        agent.send("postToolUse", **call, toolResult=result)
    agent.stop("All tests pass.")
    project.append("src/util.py", "by_a_person = 1\n")

    assert project.debrief()["statements"][0]["standing"] == "backed"
    assert UNCLAIMED not in project.debrief().codes


@pytest.mark.parametrize(
    ("dialect", "tool", "arguments"),
    [
        (Copilot, "apply_patch", patch("*** Update File: src/app.py\n@@\n-two = 2\n+two = 22")),
        (Copilot, "edit", json.dumps({"path": "src/app.py", "old_str": "= 2", "new_str": "= 22"})),
        (VSCode, "insert_edit_into_file", {"filePath": "src/app.py", "code": "# ...\ntwo = 22"}),
        (
            VSCode,
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "src/app.py", "oldString": "2", "newString": "22"}]},
        ),
        (Cursor, "StrReplace", {"path": "src/app.py", "old_string": "= 2", "new_string": "= 22"}),
    ],
)
def test_other_forms_of_an_edit_are_claims(project, dialect, tool, arguments):
    agent = in_turn(dialect, project)
    agent.before(call := agent.call(tool, arguments))
    project.replace("src/app.py", "two = 2", "two = 22")
    agent.after(call)

    assert project.debrief().origins == {"src/app.py": "edit"}


def test_what_cursor_tells_too_late_is_recorded_as_not_enforced(project):
    project.append(".nightledger.yaml", RULES)
    agent = in_turn(Cursor, project)
    project.replace("src/app.py", "two = 2", "two = 'tok_1234'")
    edits = [{"old_string": "two = 2", "new_string": "two = 'tok_1234'"}]
    reply = agent.send("afterFileEdit", file_path=str(project / "src/app.py"), edits=edits)

    report = project.debrief()
    [hit] = report.found("policy-hit")
    assert "could not be enforced" in hit["message"]
    assert (hit["severity"], report.origins) == ("error", {"src/app.py": "edit"})
    assert "could not be enforced" in reply["user_message"]


def test_cursor_refuses_what_it_cannot_rewrite_and_a_denied_call_did_not_go_on(project):
    project.append(".nightledger.yaml", RULES)
    agent = in_turn(Cursor, project)
    assert "customers" in agent.denial(agent.send("beforeShellExecution", command="ls cust_abc123"))
    agent.before(call := agent.command("echo tok_1234"))
    agent.send("postToolUseFailure", **call, failure_type="permission_denied")

    assert [hit["outcome"] for [hit] in facts(project, "hits")] == ["blocked", "blocked"]


def test_cursors_reply_counts_when_it_comes_after_the_stop(project):
    agent = in_turn(Cursor, project)
    agent.send("stop", status="completed", loop_count=0)
    agent.send("afterAgentResponse", text="All tests pass.")
    project.append("README.md", "By a person.\n")

    project.debrief().assert_flags(("tests-unbacked", None))


def test_a_calls_end_that_overtakes_its_start_leaves_no_call_open(project):
    agent = in_turn(Gemini, project)
    call = agent.writing("src/new.py", "n = 1\n")
    project.write("src/new.py", "n = 1\n")
    agent.after(call)
    agent.before(call)

    assert kinds(project)[2:] == ["call_start", "call_end"]
    assert project.debrief().origins == {"src/new.py": "edit"}


def test_an_event_that_nobody_has_asked_for_is_passed_over(project):
    for agent in ("codex", "gemini", "copilot", "cursor"):
        assert deliver(project, agent, {"hook_event_name": "PreCompact", "session_id": "s"}) == {}
    assert kinds(project) == []


@pytest.mark.parametrize("wrap", [lambda text: {"patch": text}, lambda text: text])
def test_cursors_patches_are_claimed(project, wrap):
    agent = in_turn(Cursor, project)
    text = patch("*** Update File: src/app.py", "@@", "-two = 2", "+two = 22")
    agent.before(call := agent.call("ApplyPatch", wrap(text)))
    project.replace("src/app.py", "two = 2", "two = 22")
    agent.after(call)

    assert project.debrief().origins == {"src/app.py": "edit"}


@pytest.mark.parametrize(("failed", "flagged"), [(0, set()), (1, {("tests-failing", None)})])
def test_vscodes_own_test_runner_backs_or_contradicts_a_statement(project, failed, flagged):
    agent = in_turn(VSCode, project)
    agent.before(call := agent.call("runTests", {}))
    agent.after(call, f"<summary passed=3 failed={failed} />")
    agent.stop("All tests pass.")

    assert project.debrief().flagged == flagged
