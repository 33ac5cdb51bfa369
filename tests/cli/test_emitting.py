import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from nightledger.agents.neutral import NeutralEvent
from nightledger.errors import NightledgerError
from nightledger.policy.schema import schema_text
from nightledger.recorder import emitting
from tests.harness.waiting import HANG, wait_until

TOP = Path(__file__).parents[2]
FROZEN = (TOP / "tests/data/emit-v1/session.jsonl").read_text().splitlines()
RULES = """
rules:
  - { id: no-drop, detect: { regex: "DROP TABLE" }, action: block }
  - { id: customers, detect: { regex: "cust_[a-z0-9]{6,}" }, action: redact, placeholder: CUST }
"""


def send(project, event):
    sender = emitting.Harness(os.getpid(), project.root, "", "")
    try:
        return emitting.emit(event.encode(), sender)
    finally:
        project.recorders()


def test_the_example_in_the_docs_works(project):
    [example] = re.findall(r"```python\n(.*?)```", (TOP / "docs/emit.md").read_text(), re.S)

    project.execute(sys.executable, "-c", example)

    report = project.debrief()
    unclaimed = [f for f in report["findings"] if f["code"] == "unclaimed-change"]
    assert [(f["path"], f["lines"]) for f in unclaimed] == [("hello.txt", [[2, 2]])]
    assert report["agent"] == "mini"
    assert len(example.splitlines()) <= 20


def test_a_session_of_version_1_fits_the_schema_and_is_audited(project):
    schema = json.loads(schema_text(NeutralEvent))
    for number, event in enumerate(FROZEN):
        jsonschema.validate(json.loads(event), schema)
        assert send(project, event)["refusal"] is None
        if number == 2:
            project.sh(
                "sed -i 's/two = 2/&2/' src/app.py; echo NEW = 1 > src/new.py; rm src/old.py"
            )

    report = project.debrief()
    assert report.origins == dict.fromkeys(("src/app.py", "src/new.py", "src/old.py"), "edit")
    assert [finding["code"] for finding in report["findings"]] == ["tests-failing"]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"v": 2}, "version 2"),
        ({"event": "Stop"}, "`event`: input should be 'session_start'"),
        ({"sesion": "x"}, "`sesion`: there is no such field"),
        ({"event": "call_start"}, "need a `call`"),
        ({"event": "call_end", "call": {"tool": "t", "edits": [{"path": "a"}]}}, "give `content`"),
        ({"agent": "\x1b[2J"}, "`agent`"),
        ({"cwd": "/"}, "not set up in /"),
    ],
)
def test_a_wrong_event_is_refused_with_its_cause(tmp_path, fields, said):
    event = json.dumps({"v": 1, "event": "prompt", "session": "s"} | fields).encode()

    with pytest.raises(NightledgerError, match=re.escape(said)):
        emitting.emit(event, emitting.Harness(os.getpid(), tmp_path, "", ""))


def test_the_exit_status_tells_a_refusal_from_an_error(project):
    project.append(".nightledger.yaml", RULES)
    call = {"tool": "sh", "command": "psql -c 'DROP TABLE users'"}
    event = {"v": 1, "event": "call_start", "session": "s", "call": call, "enforces": True}

    refused = project.run("emit", stdin="\ufeff" + json.dumps(event) + "\r\n", status=1)

    assert "no-drop" in json.loads(refused.stdout)["refusal"]
    assert "not valid JSON" in project.run("emit", stdin="{", status=2).stderr


def test_run_records_a_program_as_a_session_that_can_be_rolled_back(project):
    before = project.snapshot()
    script = "cat >> a.py; echo done; echo 2 > ../infra/n; nightledger accept a.py || exit 7"

    done = project.run("run", "--", "sh", "-c", script, cwd="src", stdin="x = 1\n", status=7)

    assert done.stdout == "done\n"
    assert {(f["code"], f["path"]) for f in project.debrief()["findings"]} == {
        ("unclaimed-change", "src/a.py"),
        ("unclaimed-change", "infra/n"),
        ("out-of-scope", "infra/n"),
    }
    project.run("rollback", "--apply")
    assert project.snapshot() == before


def test_run_obeys_the_rules(project):
    project.append(".nightledger.yaml", RULES)

    assert "no-drop" in project.says("run", "--", "touch", "DROP TABLE", status=1)
    assert not (project / "DROP TABLE").exists()
    assert project.run("run", "--", "echo", "a cust_123456").stdout == "a CUST\n"
    assert "no program 'nothing'" in project.says("run", "--", "nothing", status=2)


def test_a_signal_reaches_the_program_and_its_work_is_still_recorded(project):
    argv = [project.program, "run", "--", "sh", "-c", "echo 1 > src/begun; exec sleep 600"]
    with subprocess.Popen(argv, cwd=project.root, env=project.env) as process:
        try:
            wait_until((project / "src/begun").exists, "the program to begin")
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(HANG) == 128 + signal.SIGTERM

    assert project.debrief().origins == {"src/begun": "shell"}
    assert project.records()[-1]["kind"] == "session_end"


def test_what_a_program_leaves_running_is_still_its_work(project, tmp_path):
    go = tmp_path / "go"
    job = f"until [ -e {go} ]; do sleep 0.05; done; echo 1 > src/late"
    project.write("src/start.sh", f"(timeout {HANG} sh -c '{job}') >/dev/null 2>&1 &")
    try:
        project.run("run", "--", "sh", "src/start.sh")
    finally:
        go.touch()
    wait_until((project / "src/late").exists, "the job to write")

    assert project.debrief().origins == {"src/late": "background"}
