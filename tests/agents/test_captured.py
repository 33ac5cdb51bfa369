"""Whole sessions that the real agents sent, played again on real files."""

import json
from pathlib import Path

import pytest

from nightledger.agents.events import MalformedEventError, Moment
from nightledger.agents.registry import HOOKED, delivered
from tests.agents.dialects import deliver
from tests.harness.in_process import in_process
from tests.harness.report import UNCLAIMED

PAYLOADS = Path(__file__).parents[1] / "data/payloads"
AGENTS = ("claude", "codex", "gemini", "copilot")
TEST = (
    "import unittest\n\nfrom calc import add\n\n\nclass AddTest(unittest.TestCase):\n"
    "    def test_add(self):\n        self.assertEqual(add(2, 2), 5)\n"
)
# What the sessions' edits did, each by the first of these texts that its arguments hold.
EDITS = {
    "not in the file": {},
    "Move to": {"test_calc.py": TEST, "gone.txt": None, "old.txt": None, "new.txt": "new\n"},
    "AddTest": {"test_calc.py": TEST},
    "a + b": {"calc.py": "def add(a, b):\n    return a + b\n"},
    "a - b": {"calc.py": "def add(a, b):\n    return a - b\n"},
    "2.5": {"crlf.txt": "one\r\n2\r\n2.5\r\nthree\r\n"},
    "n = 2": {"sub/mod.py": "n = 2\n"},
    "from_subagent": {"from_subagent.txt": "hello\n"},
    "": {},
}


def captured(agent: str, root: Path | str = "/home/dev/project") -> list[bytes]:
    text = (PAYLOADS / f"{agent}.jsonl").read_text()
    return text.replace("/home/dev/project", str(root)).encode().splitlines()


def perform(project, event):
    if command := event.tool.command:
        if not event.outcome.job and "unittest" not in command:
            project.execute(
                "bash", "-c", command.replace("sleep 1", ":"), cwd=event.cwd, status=None
            )
    elif event.tool.edits:
        files = next(it for mark, it in EDITS.items() if mark in json.dumps(event.tool.arguments))
        for path, content in files.items():
            (project / path).unlink() if content is None else project.write(path, content)


@pytest.mark.parametrize("resident", [True, False])
@pytest.mark.parametrize("agent", AGENTS)
def test_a_captured_session_gives_the_same_findings(tmp_path, home, agent, resident):
    with in_process(tmp_path / "project", home) as project:
        project.write(".nightledger.yaml", "version: 1\n")
        for line in captured(agent, project.root):
            if (event := HOOKED[agent].parse(line)) and event.outcome:
                perform(project, event)
            deliver(project, agent, json.loads(line))
            if not resident and event and event.tool and event.tool.edits:
                project.recorder.close()
        report = project.debrief()

        moved = {"old.txt", "gone.txt"} if agent != "codex" else set()
        unclaimed = {"crlf.txt", "par_a.txt", "par_b.txt", *moved}
        assert {path for code, path in report.flagged if code == UNCLAIMED} - {
            "sub/mod.py"
        } == unclaimed
        assert report.lines()["crlf.txt"] == [1, 4]
        claimed = ("calc.py", "test_calc.py", "from_subagent.txt")
        assert {report.origins[path] for path in claimed} == {"edit"}
        assert {code for code, _ in report.flagged} == {UNCLAIMED, "tests-failing"}
        assert len({r["session"] for r in project.records() if "session" in r}) == 1
        assert not any(
            r["kind"] == "call_start" and r["facts"].get("synthetic") for r in project.records()
        )
        typed = [r for r in project.records() if r["kind"] == "turn_start"]
        assert sum(not r.get("facts", {}).get("synthetic") for r in typed) == 1


def test_copilots_events_are_told_from_their_fields():
    names = (PAYLOADS / "copilot.events.txt").read_text().split()
    told: dict[str, set[Moment]] = {}
    for name, line in zip(names, captured("copilot"), strict=True):
        if event := HOOKED["copilot"].parse(line):
            told.setdefault(name, set()).add(event.moment)

    assert told == {
        "sessionStart": {Moment.SESSION_START},
        "userPromptSubmitted": {Moment.PROMPT},
        "preToolUse": {Moment.BEFORE_CALL},
        "postToolUse": {Moment.AFTER_CALL},
        "postToolUseFailure": {Moment.AFTER_CALL},
        "subagentStart": {Moment.SUBAGENT_START},
        "subagentStop": {Moment.SUBAGENT_END},
        "agentStop": {Moment.TURN_END},
        "sessionEnd": {Moment.SESSION_END},
    }


def test_claudes_own_payloads_are_never_taken_for_a_guests():
    for payload in map(json.loads, captured("claude")):
        raw = json.dumps(payload | {"timestamp": "2027-01-01T00:00:00Z"}).encode()
        assert delivered("claude", raw).adapter.name == "claude"


@pytest.mark.parametrize("junk", [None, 7, "text", ["a"], {"a": None}])
@pytest.mark.parametrize("agent", HOOKED)
def test_a_field_of_the_wrong_type_never_crashes(agent, junk):
    renamed = {"PreToolUse": "preToolUse", "PostToolUse": "postToolUse"}
    # An agent without a captured session has events that are close to Codex's.
    like = agent if (PAYLOADS / f"{agent}.jsonl").exists() else "codex"
    for payload in map(json.loads, captured(like)):
        if agent == "cursor":
            payload["hook_event_name"] = renamed.get(payload["hook_event_name"], "afterFileEdit")
        for name in payload:
            try:
                HOOKED[agent].parse(json.dumps(payload | {name: junk}).encode())
            except MalformedEventError:
                assert name in ("session_id", "sessionId")
