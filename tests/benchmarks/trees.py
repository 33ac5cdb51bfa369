"""Projects of a given size, and nights of a given length."""

import contextlib
import os
import subprocess
import tempfile
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock

from nightledger.recorder import client
from nightledger.recorder.wire import Request
from tests.harness.agent import Agent
from tests.harness.home import Home
from tests.harness.project import Project

# BENCH_SCALE=0.1 makes every tree and ledger a tenth as large, for a quick look while tuning.
_SCALE = float(os.environ.get("BENCH_SCALE", 1))
SMALL, MEDIUM, LARGE = 1_000, round(10_000 * _SCALE), round(100_000 * _SCALE)
# A night's work edits the files numbered below this.
EDITED = 300


def path_of(number: int) -> str:
    return f"src/package{number // 1000}/part{number // 50 % 20}/module{number}.py"


def text_of(number: int) -> str:
    return "".join(f"value_{line} = {number}\n" for line in range(20))


@contextlib.contextmanager
def project_with(files: int, fill: Callable[[Project], object] = id) -> Iterator[Project]:
    """A committed tree of distinct files, with Nightledger set up, in a throwaway home."""
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        home = Home(Path(folder, "home"))
        with contextlib.closing(Project(Path(folder, "project"), home)) as project:
            for number in range(files):
                project.write(path_of(number), text_of(number))
            fill(project)
            # Without the harness's hang guard, which a large tree may outlast. Packing now
            # keeps git from doing so in the background, during the measurements.
            script = """
                git init -q; git add -A; git -c gc.auto=0 commit -qm Seed; git gc -q
                nightledger init --agent claude --scope 'src/**'
            """
            subprocess.run(
                ["sh", "-ec", script],
                cwd=project.root,
                env=project.env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                check=True,
            )
            yield project


@contextlib.contextmanager
def without_hook_processes(project: Project, agent: Agent) -> Iterator[None]:
    """The events go straight to the running recorder, which saves minutes."""

    def deliver(event: str, payload: bytes, tool: str | None = None) -> list[object]:
        pid = int(agent.hook_env["CLAUDE_PID"])
        request = Request(client.__file__, "claude", uuid.uuid4().hex, pid, pid, "", "", payload)
        answer = client.exchange(os.fsencode(project.root), request.encode(), patience=60)
        assert answer[:1] == b"+"
        return []

    with mock.patch.dict(os.environ, project.env), mock.patch.object(agent, "send_raw", deliver):
        yield


def work(project: Project, agent: Agent, records: int) -> None:
    """Three calls in ten edit a file."""
    with without_hook_processes(project, agent):
        for number in range(records // 2):
            if number % 10 < 3:
                line, file = divmod(number // 10 * 3 + number % 10, EDITED)
                old = project.read(path_of(file)).splitlines()[line % 10 * 2]
                agent.edit(path_of(file), old, f"{old.split()[0]} = '{uuid.uuid4().hex[:8]}'")
            else:
                agent.read(path_of(number % SMALL))
