"""Record what has no hooks: one neutral event, or a whole program."""

import json
import os
import shlex
import shutil
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nightledger.agents.emit import Emit
from nightledger.agents.events import MalformedEventError
from nightledger.agents.neutral import VERSION, read_event
from nightledger.errors import NightledgerError, RefusedError
from nightledger.recorder import client, launcher
from nightledger.recorder.wire import Request
from nightledger.system import processes
from nightledger.system.child import run_in_foreground
from nightledger.system.project_root import find_root

EmitAnswer = dict[str, Any]

# Marks the processes of a `run`, so that those it leaves behind can be told from a person's.
_SESSION_VARIABLE = "NIGHTLEDGER_RUN"


@dataclass(frozen=True)
class Harness:
    """The program that the events come from, with the folder and the task that it works on."""

    pid: int
    cwd: Path
    goal: str
    scope: str


def harness(pid: int, goal: str | None = None, scope: Sequence[str] = ()) -> Harness:
    return Harness(
        pid,
        Path.cwd(),
        goal or os.environ.get("NIGHTLEDGER_GOAL", ""),
        "".join(f"{glob}\n" for glob in scope) or os.environ.get("NIGHTLEDGER_SCOPE", ""),
    )


def emit(raw: bytes, sender: Harness) -> EmitAnswer:
    """An event that is not valid is refused, so that its author hears of it at once."""
    try:
        if len(raw) > client.MAX_PAYLOAD_BYTES:
            raise MalformedEventError(f"it is over {client.MAX_PAYLOAD_BYTES >> 20} MB")
        event = read_event(raw)
    except MalformedEventError as error:
        raise NightledgerError(
            f"The event was not recorded: {error}. Give one JSON object on standard input. "
            "`nightledger emit --schema` prints its form."
        ) from None
    cwd = os.path.normpath(sender.cwd / (event.cwd or ""))
    root = find_root(Path(cwd))
    if root is None:
        raise NightledgerError(f"Nightledger is not set up in {cwd}. Run `nightledger init` there.")
    payload = json.dumps(event.model_dump(exclude_defaults=True) | {"cwd": cwd}).encode()
    request = Request(
        client.__file__,
        Emit.name,
        os.urandom(6).hex(),
        os.getpid(),
        sender.pid,
        sender.goal,
        sender.scope,
        payload,
    )
    try:
        return dict(json.loads(launcher.deliver_to(root, request.encode())))
    except (RuntimeError, ValueError):
        raise NightledgerError("The event was not recorded. Run `nightledger doctor`.") from None


def run_recorded(argv: Sequence[str], sender: Harness, tell: Callable[[str], None]) -> int:
    """Run a program as a session of one call. Gives its exit status, as a shell would."""
    if not shutil.which(argv[0]):
        raise NightledgerError(
            f"There is no program {argv[0]!r} to run. For a line of shell: run -- sh -c '…'"
        )
    session = str(uuid.uuid4())

    def send(event: str, **fields: object) -> EmitAnswer:
        known = {"v": VERSION, "event": event, "session": session, "agent": "run"}
        answer = emit(json.dumps(known | fields).encode(), sender)
        if answer["message"]:
            tell(answer["message"])
        return answer

    def send_afterwards(event: str, **fields: object) -> None:
        try:
            send(event, **fields)
        except (NightledgerError, OSError) as error:
            tell(f"Nightledger: {error}")

    send("session_start")
    try:
        send("prompt")
        call = {"id": "run", "tool": "run", "command": shlex.join(argv)}
        answer = send("call_start", call=call, enforces=True)
        if answer["refusal"]:
            raise RefusedError(answer["refusal"])
        call |= answer["arguments"] or {}
        result = _run(shlex.split(call["command"]) if answer["arguments"] else argv, session)
        send_afterwards("call_end", call=call, result=result)
    finally:
        send_afterwards("turn_end")
        send_afterwards("session_end")
    tell(f"Nightledger recorded this run: `nightledger debrief --session {session[:8]}`")
    return result["exit_code"]


def _run(argv: Sequence[str], session: str) -> dict[str, int]:
    began = processes.uptime()
    status = run_in_foreground(argv, {**os.environ, _SESSION_VARIABLE: session})
    return {
        "exit_code": status,
        "duration_ms": round((processes.uptime() - began) * 1000),
        "background": processes.any_inherited(_SESSION_VARIABLE, session, began - 1),
    }
