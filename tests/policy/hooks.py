"""Hook events given to a real recorder in this process, which is far quicker than a hook line."""

import contextlib
import json
import os
import uuid
from pathlib import Path
from typing import Any

from nightledger.agents.claude import Claude
from nightledger.audit.findings import Finding
from nightledger.ledger.files import ledger_files, parse_record
from nightledger.ledger.records import Draft, Facts, Kind, Pin, Record, Review
from nightledger.recorder import client
from nightledger.recorder.apply_rules import RuleChecker, RuleResult
from nightledger.recorder.hook_recorder import HookRecorder
from nightledger.recorder.requests import RecorderCommand
from nightledger.recorder.wire import Request
from nightledger.review.debrief import debrief_of
from nightledger.store.store import Store
from nightledger.worktree.project import Project

Json = dict[str, Any]


def rule(action: str = "block", name: str = "r", **detect: Any) -> Json:
    return {"id": name, "detect": detect, "action": action}


def payload(root: Path, event: str, **fields: Any) -> bytes:
    common = {"session_id": "night", "cwd": str(root), "hook_event_name": event}
    return json.dumps(common | fields).encode()


def call_fields(tool: str, arguments: Json) -> Json:
    return {"tool_name": tool, "tool_input": arguments, "tool_use_id": uuid.uuid4().hex}


def denial(reply: Json) -> str | None:
    specific = reply.get("hookSpecificOutput", {})
    return specific["permissionDecisionReason"] if "permissionDecision" in specific else None


class Trial:
    """Some settings, applied to events with no ledger."""

    def __init__(self, root: Path, *rules: Json, **settings: Any) -> None:
        self._root = root
        project = Project(root, None, root / ".store", "main")
        self._checker = RuleChecker(project, [Pin(settings={"rules": list(rules), **settings})])

    def prompt(self, text: str) -> RuleResult:
        return self._check(payload(self._root, "UserPromptSubmit", prompt=text))

    def call(self, tool: str, **arguments: Any) -> RuleResult:
        return self._check(payload(self._root, "PreToolUse", **call_fields(tool, arguments)))

    def bash(self, command: str) -> RuleResult:
        return self.call("Bash", command=command)

    def _check(self, raw: bytes) -> RuleResult:
        return self._checker.check(Claude().parse(raw), None)


class Hooks:
    def __init__(self, root: Path) -> None:
        self.root, self.recorder = root, HookRecorder(root)

    def restart(self) -> None:
        self.recorder.close()
        self.recorder = HookRecorder(self.root)

    def send(self, event: str, **fields: Any) -> Json:
        return self.send_raw(payload(self.root, event, **fields))

    def send_raw(self, raw: bytes, identifier: str | None = None) -> Json:
        identifier = identifier or uuid.uuid4().hex[:12]
        request = Request(client.__file__, "claude", identifier, os.getpid(), 0, "", "", raw)
        return json.loads(self.recorder.hook(request) or "{}")

    def prompt(self, text: str = "Go on.") -> Json:
        return self.send("UserPromptSubmit", prompt=text)

    def stop(self, message: str = "Done.") -> Json:
        return self.send("Stop", last_assistant_message=message)

    def bash(self, command: str, does=lambda: None, output: str = "") -> Json:
        """The reply before the call. Unless that refuses it, `does` stands for its work."""
        fields = call_fields("Bash", {"command": command})
        reply = self.send("PreToolUse", **fields)
        if not denial(reply):
            does()
            self.send("PostToolUse", **fields, tool_response={"stdout": output})
        return reply

    def refuses(self, command: str) -> bool:
        return denial(self.bash(command)) is not None

    def write(self, name: str | Path, **content: Any) -> None:
        """Write a file of settings or rules."""
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(json.dumps({"version": 1} | content))

    def accept(self, **what: Any) -> None:
        draft = Draft(kind=Kind.REVIEW, facts=Facts(review=Review(accepted=True, **what)))
        assert self.recorder.command(RecorderCommand(draft=draft), os.getpid()).error is None

    def records(self) -> list[Record]:
        files = ledger_files(self.recorder.project.ledger)
        return [parse_record(line) for file in files for line in file.read_bytes().splitlines()]

    def findings(self) -> list[Finding]:
        with contextlib.closing(Store(self.recorder.project)) as store:
            store.refresh()
            return list(debrief_of(store, "night").findings)

    def flagged(self) -> set[tuple[str, str | None]]:
        """The findings about files."""
        return {(f.code, f.path) for f in self.findings() if f.path and f.severity != "info"}
