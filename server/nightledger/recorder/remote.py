"""Send a command to the project's recorder. With none running, this process does the work."""

import contextlib
import json
import os
import time

from nightledger.errors import NightledgerError, RefusedError
from nightledger.recorder import channel, client
from nightledger.recorder.requests import Answer, RecorderCommand
from nightledger.recorder.wire import COMMAND, Request
from nightledger.worktree.project import Project

_PATIENCE_SECONDS = 60
_PING_SECONDS = 3
# Long enough for a hook that waits for the lock to get it.
_TURN_SECONDS = 0.02


def send(project: Project, command: RecorderCommand) -> Answer:
    if not project.root.is_dir():
        from nightledger.recorder.removed_worktree import append_to_removed

        return Answer(seq=append_to_removed(project, command.draft))
    answer = _ask(project, command, _PATIENCE_SECONDS)
    while answer and answer.judging:
        answer = _ask(project, command, _PATIENCE_SECONDS)
    if answer is None:
        from nightledger.recorder.recorder import Recorder

        with contextlib.closing(Recorder(project.root)) as recorder:
            while (answer := recorder.command(command, os.getpid())).judging:
                time.sleep(_TURN_SECONDS)
    if answer.error:
        raise (RefusedError if answer.refused else NightledgerError)(answer.error)
    return answer


def ping(project: Project) -> Answer | None:
    """The resident recorder's answer, if one is running."""
    return _ask(project, RecorderCommand(ping=True), _PING_SECONDS)


def stop(project: Project) -> bool:
    """End the resident recorder and wait until it has gone. False if none was running."""
    from nightledger.system import processes

    answer = _ask(project, RecorderCommand(stop=True), _PATIENCE_SECONDS)
    if answer is None or answer.pid is None:
        return False
    deadline = time.monotonic() + 10
    while processes.identify(answer.pid) and time.monotonic() < deadline:
        time.sleep(0.01)
    return True


def _ask(project: Project, command: RecorderCommand, patience: float) -> Answer | None:
    payload = json.dumps(command.model_dump(exclude_defaults=True)).encode()
    request = Request(client.__file__, COMMAND, "", os.getpid(), 0, "", "", payload)
    try:
        reply = channel.exchange(project.root, request.encode(), patience)
    except OSError:
        return None
    return Answer.model_validate(json.loads(reply[1:])) if reply[:1] == b"+" else None
