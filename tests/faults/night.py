"""An agent at work, one step at a time, with a diary of what it sent and what it changed."""

import contextlib
import json
import random
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count
from pathlib import Path

from tests.harness.agent import Agent, Call, Json, hook_argv
from tests.harness.project import Project
from tests.harness.waiting import HANG

FILES = {f"src/part{n % 4}/file{n}.txt": "first\n" for n in range(40)}


@dataclass
class Sent:
    """An event, and how its hook ended."""

    event: str
    session: str
    payload: bytes = field(repr=False)
    status: int
    output: str
    seconds: float
    before_a_power_cut: bool = False

    @property
    def killed(self) -> bool:
        return self.status in (-signal.SIGKILL, 128 + signal.SIGKILL)

    @property
    def reply(self) -> Json:
        return json.loads(self.output) if self.output.strip() and not self.killed else {}


@dataclass
class Change:
    """One line that a call added, or with no line, a file that it deleted."""

    session: str
    path: str
    line: int | None
    by_shell: bool
    events: list[Sent] = field(default_factory=list)


class Next(Enum):
    EVENT = auto()
    CHANGE = auto()
    # An event, and the last call is over.
    REST = auto()


class Night:
    def __init__(self, project: Project, dice: random.Random) -> None:
        self.sent: list[Sent] = []
        self.changes: list[Change] = []
        self.sessions: list[str] = []
        self.at_session_start = project.snapshot()
        self._project, self._dice, self._env = project, dice, dict(project.env)
        self._folder: str | None = None
        self._files, self._numbers = list(FILES), count()
        self._steps = self._work()
        self.next = next(self._steps)

    def advance(self, steps: int = 1) -> None:
        for _ in range(steps):
            self.next = next(self._steps)

    def advance_to(self, wanted: Next) -> None:
        while self.next is not wanted:
            self.advance()

    def send_events(self, events: int) -> None:
        wanted = len(self.sent) + events
        while len(self.sent) < wanted:
            self.advance()

    @contextlib.contextmanager
    def without_resident(self) -> Iterator[None]:
        self._env["NIGHTLEDGER_RESIDENT"] = "0"
        yield
        del self._env["NIGHTLEDGER_RESIDENT"]

    @contextlib.contextmanager
    def in_a_new_folder(self) -> Iterator[None]:
        self._folder = f"new{next(self._numbers)}"
        yield
        self._folder = None

    def end(self) -> None:
        self.advance_to(Next.REST)
        self._agent.stop().end()

    def _work(self) -> Iterator[Next]:
        """Each yield says what the following step is."""
        yield Next.EVENT
        while True:
            agent = self._agent = _WatchedAgent(self._project.root, self._env, self.sent)
            self.sessions.append(agent.session)
            self.at_session_start = self._project.snapshot()
            agent.start()
            for _ in range(self._dice.randint(1, 24)):
                yield Next.EVENT
                agent.prompt()
                yield Next.EVENT
                for _ in range(self._dice.randint(1, 9)):
                    yield from self._call(agent)
                agent.stop()
            yield Next.EVENT
            agent.end()
            yield Next.EVENT

    def _call(self, agent: Agent) -> Iterator[Next]:
        first = len(self.sent)
        call, change = self._begin(agent)
        yield Next.CHANGE
        agent.perform(call)
        assert call.status == 0, call.output
        yield Next.EVENT
        agent.finish(call, batch=False)
        change.events = self.sent[first:]
        self.changes.append(change)
        yield Next.EVENT
        agent.end_batch(call)
        yield Next.REST

    def _begin(self, agent: Agent) -> tuple[Call, Change]:
        dice, number = self._dice, next(self._numbers)
        text, by_shell, path = f"line {number}\n", dice.random() < 0.5, dice.choice(self._files)
        if self._folder or dice.random() < 0.2:
            folder = self._folder or dice.choice(("part0", f"new{number}/deep"))
            path = f"src/{folder}/made{number}.txt"
            self._files.append(path)
        elif by_shell and path in FILES and all(change.path != path for change in self.changes):
            self._files.remove(path)
            deletion = agent.begin_bash(f"find src -path {path} -delete")
            return deletion, Change(agent.session, path, None, by_shell)
        old = self._project.read(path) if (self._project / path).exists() else ""
        change = Change(agent.session, path, old.count("\n") + 1, by_shell)
        if not by_shell:
            return agent.begin_write(path, old + text), change
        commit = " && git add -A && git commit -qm Work" if dice.random() < 0.2 else ""
        command = f"mkdir -p {Path(path).parent} && echo {text.strip()} >> {path}{commit}"
        return agent.begin_bash(command), change


class _WatchedAgent(Agent):
    """Notes how each hook ends, and goes on whatever that is."""

    def __init__(self, root: Path, env: dict[str, str], sent: list[Sent]) -> None:
        super().__init__(root, env)
        self._sent = sent

    def send_raw(self, event: str, *payloads: bytes, tool: str | None = None) -> list[Json]:
        [entry], [payload], began = self.hooks[event], payloads, time.monotonic()
        pid = self._process.start(hook_argv(entry), self.cwd, self.hook_env, payload)
        status, output, _ = self._process.wait(pid, HANG)
        seconds = time.monotonic() - began
        self._sent.append(Sent(event, self.session, payload, status, output, seconds))
        return []
