"""Alfred, played from its source: the installed line under `sh -c`, and status 2 to refuse."""

import json

from tests.harness.report import UNCLAIMED

RULES = """\
rules:
  - { id: no-billing, detect: { path_glob: "src/billing/**" }, action: block }
  - { id: customers, detect: { regex: "cust_[a-z0-9]{6,}" }, action: redact, placeholder: CUST }
"""


def test_a_session_is_recorded_and_the_rules_hold(repo):
    repo.write(".nightledger.yaml", RULES)
    repo.run("init", "--agent", "alfred")
    lines = {
        it["event"]: it["command"] for it in json.loads(repo.read(".alfred/hooks.json"))["hooks"]
    }

    def fire(event, status=0, **fields):
        payload = {"session_id": "s", "cwd": str(repo.root), "hook_event_name": event} | fields
        return repo.execute("sh", "-c", lines[event], stdin=json.dumps(payload), status=status)

    def call(tool, does, response, **arguments):
        fire("PreToolUse", tool_name=tool, tool_input=arguments)
        repo.sh(does)
        fire("PostToolUse", tool_name=tool, tool_input=arguments, tool_response=response)

    fire("SessionStart", source="startup")
    fire("UserPromptSubmit", prompt="Go.")
    change = {"path": "src/app.py", "old_string": "two = 2", "new_string": "two = 22"}
    call("file_edit", "sed -i 's/two = 2/two = 22/' src/app.py", "Edited", **change)
    command = "echo 'y = 2' >> util.py; exit 3"
    call("bash", "echo 'y = 2' >> src/util.py", "[exit 3]", command=command, cwd="src")
    blocked = {"tool_name": "file_read", "tool_input": {"path": "src/billing/a.py"}}
    assert "no-billing" in fire("PreToolUse", 2, **blocked).stderr
    redacted = fire("PreToolUse", tool_name="bash", tool_input={"command": "echo cust_abc123"})
    assert json.loads(redacted.stdout)["updatedInput"] == {"command": "echo CUST"}
    fire("Stop")

    report = repo.debrief()
    report.assert_flags((UNCLAIMED, "src/util.py"), ("policy-hit", None))
    assert report.origins == {"src/app.py": "edit", "src/util.py": "shell"}
    assert [
        r["facts"]["result"].get("exit_code") for r in repo.records() if r["kind"] == "call_end"
    ] == [None, 3]
