"""Play the demo in a temporary folder, with keys of its own."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from nightledger.cli.common import say
from nightledger.cli.demo import night
from nightledger.cli.demo.actor import Actor
from nightledger.errors import NightledgerError
from nightledger.report.catalogue import Catalogue
from nightledger.worktree.git import Git

# The user's own git settings, such as signing or hooks, must not take part in the demo's commits.
_GIT_SETTINGS = {
    "user.name": "Nightledger demo",
    "user.email": "demo@example.invalid",
    "commit.gpgsign": "false",
    "core.hooksPath": ".git/hooks",
}
_CLOSING_LINES = ("demo.explore", "demo.terminal", "demo.neovim", "demo.vscode", "demo.remove")


def play(language: str) -> None:
    words = Catalogue(language)
    folder = Path(tempfile.mkdtemp(prefix="nightledger-demo-")).resolve()
    root = folder / "shop"
    own = {"XDG_DATA_HOME": str(folder / "data"), "XDG_STATE_HOME": str(folder / "state")}
    own["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
    foreign = ("GIT_", "CLAUDE", "NIGHTLEDGER_GOAL", "NIGHTLEDGER_SCOPE")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(foreign)} | own
    environment["PATH"] = os.pathsep.join((os.path.dirname(sys.executable), *os.get_exec_path()))

    def nightledger(*arguments: str, quiet: bool = True) -> None:
        command = [sys.executable, "-P", "-m", "nightledger", *arguments]
        output = subprocess.DEVNULL if quiet else None
        if subprocess.call(command, cwd=root, env=environment, stdout=output) and quiet:
            raise NightledgerError(f"The demo stopped at `nightledger {arguments[0]}` in {root}.")

    goal, summary = words.text("demo.goal"), words.text("demo.summary")
    say(words.text("demo.intro", goal=goal))
    _create_project(root)
    nightledger("init", "--goal", goal, "--agent", "claude", "--scope", *night.SCOPE)
    Git(root).run("add", "-A")
    Git(root).run("commit", "-qm", "Start the shop")

    def actor(task: str) -> Actor:
        return Actor(root, environment | {"NIGHTLEDGER_GOAL": words.text(f"demo.goal.{task}")})

    try:
        night.work_on_a_branch(actor("tax"), words.text("demo.summary.tax"))
        night.work_in_a_worktree(actor("coupons"))
        night.work(Actor(root, environment), goal, summary)
        say(words.text("demo.said", summary=summary), words.text("demo.really"), "")
        sys.stdout.flush()
        nightledger("debrief", "--lang", words.language, quiet=False)
    finally:
        nightledger("stop")
    launcher = _write_launcher(folder, root, own)
    say("", *(words.text(key, run=launcher, folder=folder) for key in _CLOSING_LINES))


def _create_project(root: Path) -> None:
    for name, text in night.FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    Git(root).run("init", "-q")
    for key, value in _GIT_SETTINGS.items():
        Git(root).run("config", key, value)


def _write_launcher(folder: Path, root: Path, variables: dict[str, str]) -> Path:
    """A script that runs a program in the demo's project, with the demo's keys."""
    exports = " ".join(f"{name}={shlex.quote(value)}" for name, value in variables.items())
    programs = shlex.quote(os.path.dirname(sys.executable))
    launcher = folder / "run"
    command = f'cd {shlex.quote(str(root))} && exec env {exports} PATH={programs}:"$PATH" "$@"'
    launcher.write_text(f"#!/bin/sh\n{command}\n")
    launcher.chmod(0o700)
    return launcher
