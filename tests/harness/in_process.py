"""A project whose hooks and commands run in the test's own process, which is many times quicker.

The recorder, git, the shell and the files are as real as ever.
"""

import contextlib
import io
import json
import os
import subprocess
import uuid
from collections.abc import Iterator
from pathlib import Path

from nightledger.cli import app
from nightledger.recorder import client
from nightledger.recorder.hook_recorder import HookRecorder
from nightledger.recorder.wire import Request
from nightledger.review.nudge import nudge
from tests.harness.agent import Agent, Json
from tests.harness.home import Home
from tests.harness.project import SCOPE, SEED, Files, Project


class InProcessAgent(Agent):
    def __init__(self, project: "InProcessProject") -> None:
        super().__init__(project.root, project.env)
        self._recorder = project.recorder

    def send_raw(self, event: str, *payloads: bytes, tool: str | None = None) -> list[Json]:
        pid = self._process.pid
        for payload in payloads:
            request = Request(
                client.__file__, "claude", uuid.uuid4().hex, pid, pid, "", "", payload
            )
            assert b"could not record" not in self._recorder.hook(request)
        return []


class InProcessProject(Project):
    def __init__(self, root: Path, home: Home) -> None:
        super().__init__(root, home)
        self._recorder: HookRecorder | None = None

    @property
    def recorder(self) -> HookRecorder:
        self._recorder = self._recorder or HookRecorder(self.root, nudge=nudge)
        return self._recorder

    def new_agent(self, **env: str) -> Agent:
        self._agents.append(InProcessAgent(self))
        return self._agents[-1]

    def run(
        self, *args: str, status: int | None = 0, cwd: str = ".", stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        streams = [io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2)]
        code = 0
        with (
            contextlib.chdir(self / cwd),
            contextlib.redirect_stdout(streams[0]),
            contextlib.redirect_stderr(streams[1]),
        ):
            try:
                app.run([str(argument) for argument in args])
            except SystemExit as ending:
                code = int(ending.code or 0)
        output, errors = (os.fsdecode(stream.buffer.getvalue()) for stream in streams)
        assert "internal error" not in errors, errors
        assert status in (None, code), f"{args} exited {code}\n{output}{errors}"
        return subprocess.CompletedProcess(args, code, output, errors)

    def json(self, *args: str, status: int | None = 0, cwd: str = ".") -> Json:
        command, *rest = args
        return json.loads(self.run(command, "--json", *rest, status=status, cwd=cwd).stdout)

    def ledger_files(self) -> list[Path]:
        """This worktree's alone."""
        return sorted(self.recorder.project.ledger.glob("*.jsonl"))

    def last_seq(self) -> int:
        return self.records()[-1]["seq"]

    def close(self) -> None:
        if self._recorder:
            self._recorder.close()
        super().close()


@contextlib.contextmanager
def in_process(
    root: Path, home: Home, files: Files = SEED, *, git: bool = True
) -> Iterator[InProcessProject]:
    with contextlib.closing(InProcessProject(root, home)) as project:
        yield project.seed(files, git=git).init("--scope", *SCOPE, commit=False)
