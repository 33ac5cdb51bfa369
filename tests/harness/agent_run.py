"""A real agent, on a scripted model, with no network and none of the caller's settings."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import psutil

from tests.harness import tools
from tests.harness.home import BIN
from tests.harness.launches import LAUNCHES, Step
from tests.harness.project import Project
from tests.harness.waiting import HANG, wait_until

# The model keeps the agent waiting here, in mid-turn, until `AgentRun.resume`.
HOLD: Step = {}
# From here on, the model answers every request with an error.
REFUSE: Step = {"refusal": True}


class AgentRun:
    """`with AgentRun(project, steps) as run:` starts the agent, and leaves no process behind."""

    def __init__(
        self,
        project: Project,
        steps: Sequence[Step],
        *,
        agent: str = "claude",
        cwd: str = ".",
        prompt: str = "Carry on with the task.",
        env: dict[str, str] | None = None,
        options: str | None = None,
    ) -> None:
        program, ip, unshare = tools.agent(agent), tools.ip(), tools.unshare("--net")
        launch = LAUNCHES[agent]
        launch.set_up(project.home.path)
        self._folder = Path(tempfile.mkdtemp(prefix=f"{agent}-", dir=project.home.path.parent))
        self._holds = [number for number, step in enumerate(steps) if step == HOLD]
        plan = {
            "ip": ip,
            "steps": steps,
            "argv": [program, *(options or launch.options).split(), prompt],
            "env": self._environment(project, agent) | launch.env | (env or {}),
        }
        (self._folder / "plan.json").write_text(json.dumps(plan, default=os.fspath))
        runner = Path(__file__).with_name("mock_model.py")
        with (self._folder / "output").open("wb") as output:
            self._process = subprocess.Popen(
                [*unshare, sys.executable, "-I", runner, self._folder],
                cwd=project / cwd,
                env={},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def _environment(self, project: Project, agent: str) -> dict[str, str]:
        node = tools.node_for(agent).parent
        return project.home.variables | {
            "PATH": os.pathsep.join([str(BIN), str(node), "/usr/bin", "/bin"]),
            "TMPDIR": str(self._folder),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
        }

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    @property
    def output(self) -> str:
        return (self._folder / "output").read_text(errors="replace")

    @property
    def requests(self) -> list[dict[str, Any]]:
        """Everything that the model has been sent."""
        log = (self._folder / "requests.jsonl").read_text()
        return [json.loads(line) for line in log.splitlines()]

    def wait_for_hold(self) -> None:
        held = self._folder / f"held-{self._holds[0]}"
        wait_until(lambda: held.exists() or not self.running, "the agent to reach the hold")
        assert self.running, self.output

    def resume(self) -> None:
        (self._folder / f"go-{self._holds.pop(0)}").touch()

    def finish(self, status: int | None = 0) -> str:
        """Wait for the whole script to be played, and return what the agent printed."""
        ended = self._process.wait(2 * HANG)
        assert status in (None, ended), self.output
        return self.output

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self.running:
            # Not by process group: the agent gives each of its commands a group of its own.
            runner = psutil.Process(self._process.pid)
            for process in [*runner.children(recursive=True), runner]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
            self._process.wait()
