"""The hook's slow path: find the project, then start its recorder or do the work without one.

It runs without site-packages, so it imports the standard library alone.
"""

import contextlib
import itertools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from nightledger.recorder import channel, hook_client, spool_files
from nightledger.recorder.wire import Request
from nightledger.system.abilities import HAS_POSIX_SHELL, NO_WINDOW, VITAL_VARIABLES
from nightledger.system.project_root import find_root, in_main_worktree
from nightledger.system.shell_paths import native

# Programs start far more slowly on Windows, and a second try would be no quicker.
_START_SECONDS = 10 if HAS_POSIX_SHELL else 20
# The agents end a hook after 30 s.
_HOOK_SECONDS = 26
# A recorder outlives the hook, so it must not hold the agent's API keys.
_INHERITED = (
    "HOME",
    "PATH",
    "LANG",
    "LC_",
    "TMPDIR",
    "XDG_",
    "GIT_CONFIG_",
    "GIT_CEILING_",
    "PYTHONUSERBASE",
    "NIGHTLEDGER_WATCHER",
    # Where the agents keep the user's own hooks.
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "COPILOT_HOME",
    "GEMINI_CLI_HOME",
    "OPENCLAW_STATE_DIR",
    *VITAL_VARIABLES,
)


def deliver(request: bytes, *, stuck: bool) -> bytes:
    """`stuck` says that a recorder is there but did not answer."""
    root = _find_project(request)
    return deliver_to(root, request, stuck=stuck) if root else b""


def deliver_to(root: Path, request: bytes, *, stuck: bool = False) -> bytes:
    deadline = time.monotonic() + _HOOK_SECONDS - (hook_client.PATIENCE_SECONDS if stuck else 0)
    if not stuck and may_be_resident():
        with contextlib.suppress(OSError):
            answer = _ask_resident(root, request)
            if answer is not None:
                return answer
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        return subprocess.run(
            _command("once", root),
            input=request,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env=_environment(),
            timeout=deadline - time.monotonic(),
            check=True,
        ).stdout
    spool_files.leave(root, None, Request.decode(request).event, b"")
    raise RuntimeError("the event could not be recorded")


def may_be_resident() -> bool:
    return os.environ.get("NIGHTLEDGER_RESIDENT") != "0"


def start_resident(root: Path) -> subprocess.Popen[bytes]:
    """Start a recorder. If the project has one already, the new one exits with status 0."""
    return subprocess.Popen(
        _command("serve", root),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env=_environment(),
        start_new_session=True,
        creationflags=NO_WINDOW,
    )


def _ask_resident(root: Path, request: bytes) -> bytes | None:
    started: subprocess.Popen[bytes] | None = None
    attempts = 0
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        with contextlib.suppress(FileNotFoundError, ConnectionError):
            answer = channel.exchange(root, request)
            if answer[:1] == b"+":
                return answer[1:]
        if started is None or started.poll() is not None:
            if attempts == 2 or (started and started.returncode):
                return None
            started, attempts = start_resident(root), attempts + 1
        time.sleep(0.01)
    return None


def _find_project(request: bytes) -> Path | None:
    """A worktree that was never set up goes to the recorder of the repository's first one."""
    named = [os.environ.get("CLAUDE_PROJECT_DIR")]
    with contextlib.suppress(OSError):
        named.append(os.getcwd())
    with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
        named.append(os.fspath(json.loads(Request.decode(request).payload)["cwd"]))
    starts = [Path(native(name)) for name in named if name]
    for start in itertools.chain(starts, filter(None, map(in_main_worktree, starts))):
        with contextlib.suppress(ValueError, OSError):
            if root := find_root(start):
                return root
    return None


def _command(mode: str, root: Path) -> list[str]:
    # Not -I, which would hide a package that was installed with --user.
    return [sys.executable, "-E", "-P", "-m", "nightledger.recorder_process", mode, str(root)]


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    # The search for them would delay the first hook of a session.
    return kept | {"PYDANTIC_DISABLE_PLUGINS": "1"}
