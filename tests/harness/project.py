"""A real project folder, and what a person does in it."""

import contextlib
import json
import os
import stat
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import psutil

from nightledger.recorder.channel import address_of
from tests.harness.agent import Agent
from tests.harness.forked import fork_recorder, run_forked
from tests.harness.home import BIN, Home
from tests.harness.report import Report
from tests.harness.waiting import HANG, has_ended, wait_until

SCOPE = ("src/**", "tests/**")
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
# Line N of this file reads "<N in words> = N".
APP = "".join(f"{name} = {n}\n" for n, name in enumerate(_NUMBERS.split(), 1))
SEED = {
    ".gitignore": ".env\n.ruff_cache/\n__pycache__/\nbuild/\nnode_modules/\n",
    "README.md": "# Sample\n",
    "infra/deploy.yaml": "replicas: 1\nregion: north\n",
    "src/a.py": 'def greet(name):\n    return f"Hello, {name}"\n',
    "src/app.py": APP,
    "src/old.py": "OBSOLETE = True\n",
    "src/util.py": "def add(a, b):\n    return a + b\n",
    "tests/test_util.py": "from util import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
}

Files = Mapping[str, str | bytes]
Snapshot = dict[str, tuple[str, bytes | str | None]]


class Project:
    def __init__(self, root: Path, home: Home) -> None:
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()
        self.home = home
        self.env = home.environment()
        self.program = BIN / "nightledger"
        self.forks = False
        self._agents: list[Agent] = []
        self._recorders: set[psutil.Process] = set()

    def seed(self, files: Files = SEED, *, git: bool = True) -> Self:
        """Write files and commit them, in a new repository if there is none."""
        for path, content in files.items():
            self.write(path, content)
        if git:
            self.git("init", "-q")
            self.commit("Seed")
        return self

    def init(self, *options: str, commit: bool = True) -> Self:
        """Set Nightledger up, by default with the scope that the scenarios assume."""
        self.run("init", "--agent", "claude", *(options or ("--scope", *SCOPE)))
        if commit:
            self.git("add", ".nightledger.yaml")
            self.git("commit", "-qm", "Set up Nightledger", "--", ".nightledger.yaml")
        return self

    def agent(self, **env: str) -> Agent:
        """A session that has started and been given a task. `env` adds to its environment."""
        if self._may_fork and not env and "NIGHTLEDGER_RESIDENT" not in self.env:
            self._fork_recorder()
        return self.new_agent(**env).start().prompt()

    def new_agent(self, **env: str) -> Agent:
        """An agent that has sent no event yet."""
        agent = Agent(self.root, self.env | env, after_hook=self._remember_recorders)
        self._agents.append(agent)
        return agent

    # Files

    def __truediv__(self, path: str) -> Path:
        return self.root / path

    def write(self, path: str, content: str | bytes, mode: int | None = None) -> None:
        file = self / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        if mode is not None:
            file.chmod(mode)

    def read(self, path: str) -> str:
        return (self / path).read_bytes().decode()

    def append(self, path: str, text: str) -> None:
        self.write(path, self.read(path) + text)

    def replace(self, path: str, old: str, new: str) -> None:
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new, 1))

    def snapshot(self) -> Snapshot:
        """Mode and bytes (or link target) of everything but `.git`, folders included."""
        found: Snapshot = {}
        for folder, folders, files in os.walk(self.root):
            folders[:] = [name for name in folders if name != ".git"]
            for path in (Path(folder, name) for name in folders + files):
                mode = path.lstat().st_mode
                content = path.read_bytes() if stat.S_ISREG(mode) else None
                target = os.readlink(path) if stat.S_ISLNK(mode) else None
                found[str(path.relative_to(self.root))] = (stat.filemode(mode), target or content)
        return found

    # Programs

    def execute(
        self, *argv: str | Path, status: int | None = 0, cwd: str = ".", stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """Run a program as the person, and check its exit status unless that is None."""
        done = subprocess.run(
            argv,
            cwd=self / cwd,
            env=self.env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=HANG,
        )
        said = f"{argv} exited {done.returncode}\n{done.stdout}{done.stderr}"
        assert status in (None, done.returncode), said
        return done

    def sh(self, command: str) -> str:
        return self.execute("bash", "-ec", command).stdout

    def git(self, *args: str) -> str:
        return self.execute("git", *args).stdout.strip()

    def commit(self, message: str = "Work") -> None:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def run(
        self, *args: str, status: int | None = 0, cwd: str = ".", stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """Run `nightledger`."""
        try:
            if self._may_fork:
                done = run_forked(args, self / cwd, self.env, stdin)
            else:
                done = self.execute(self.program, *args, status=None, cwd=cwd, stdin=stdin)
        finally:
            self._remember_recorders()
        said = f"{args} exited {done.returncode}\n{done.stdout}{done.stderr}"
        assert status in (None, done.returncode), said
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return done

    def says(self, *args: str, status: int | None = 0) -> str:
        """All that `nightledger` prints, on either stream."""
        done = self.run(*args, status=status)
        return done.stdout + done.stderr

    def json(self, *args: str, status: int | None = 0, cwd: str = ".") -> Any:
        return json.loads(self.run(*args, "--json", status=status, cwd=cwd).stdout)

    def debrief(self, agent: Agent | None = None) -> Report:
        """The debrief of this agent's session, or of the default one."""
        return Report(self.json("debrief", *(("--session", agent.session) if agent else ())))

    def verify(self, status: int = 0) -> Report:
        return Report(self.json("verify", status=status))

    # The store

    @property
    def store(self) -> Path:
        """The folder that holds the chains of all this repository's worktrees."""
        found = self.execute("git", "rev-parse", "--git-common-dir", status=None)
        if found.returncode:
            return self.home.data / "nightledger"
        return (self / found.stdout.strip()).resolve() / "nightledger"

    def ledger_files(self) -> list[Path]:
        return sorted(self.store.glob("**/ledger/*.jsonl"))

    def records(self) -> list[dict[str, Any]]:
        lines = (line for file in self.ledger_files() for line in file.read_bytes().splitlines())
        return [json.loads(line) for line in lines]

    def places_holding(self, secret: str) -> list[Path]:
        """The files of the store and the home that hold this text, in clear or as a git object."""
        files = [f for top in (self.store, self.home.path) for f in top.rglob("*") if f.is_file()]
        places = [file for file in files if secret.encode() in file.read_bytes()]
        contents = self.store / "contents.git"
        objects = self.git(f"--git-dir={contents}", "cat-file", "--batch-all-objects", "--batch")
        return [*places, contents] if secret in objects else places

    def recorders(self) -> list[psutil.Process]:
        """The recorders that this project has started and that still run."""
        self._remember_recorders()
        return [process for process in self._recorders if not has_ended(process)]

    def kill_recorders(self) -> None:
        for process in self.recorders():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
            wait_until(lambda p=process: has_ended(p), "the recorder to die")

    @property
    def _may_fork(self) -> bool:
        return self.forks and self.program == BIN / "nightledger"

    def _fork_recorder(self) -> None:
        if self.recorders() or not (self / ".nightledger.yaml").exists():
            return
        recorder = fork_recorder(self.root, self.env)
        self._recorders.add(psutil.Process(recorder.pid))
        sockets = Path(self.env.get("XDG_STATE_HOME", self.home.state), "nightledger/run")
        address = sockets / address_of(self.root).name
        wait_until(lambda: address.exists() or not recorder.is_alive(), "the recorder to listen")

    def _remember_recorders(self) -> None:
        # Asked after every step, because a test may go on to delete or move the store.
        stores = [folder / ".git/nightledger" for folder in (self.root, self.root.parent)]
        files = [file for store in stores for file in store.glob("*/recorder.pid")]
        files += self.home.data.glob("nightledger/**/recorder.pid")
        if (self / ".git").is_file():
            files += self.store.glob("*/recorder.pid")
        for file in files:
            with contextlib.suppress(OSError, ValueError, psutil.Error):
                process = psutil.Process(int(file.read_text()))
                # A process that is younger than the file has only inherited the number.
                if process.create_time() <= file.stat().st_mtime + 2:
                    self._recorders.add(process)

    def close(self) -> None:
        """Leave no process behind."""
        try:
            for agent in self._agents:
                agent.quit()
            # One that an editor has just started may not have written its id yet.
            serving = ["serve", str(self.root)]
            for process in psutil.process_iter(["cmdline"]):
                if (process.info["cmdline"] or [])[-2:] == serving:
                    self._recorders.add(process)
            # As `nightledger stop` does, without the third of a second that it takes to start.
            for process in self.recorders():
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.terminate()
                    process.resume()
                wait_until(lambda p=process: has_ended(p), "the recorder to stop")
        finally:
            self.kill_recorders()
