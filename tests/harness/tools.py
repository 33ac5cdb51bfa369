"""Finds the real programs that some tests drive. A missing one skips the test, but fails in CI."""

import functools
import os
import shutil
import subprocess
from pathlib import Path
from typing import NoReturn

import pytest

from tests.harness.home import CALLER_ENV

CHECKOUT = Path(__file__).resolve().parents[2]
_TOOLS = CHECKOUT / ".tools"
_INSTALL = "run .ci/install-tools"


def missing(what: str, remedy: str) -> NoReturn:
    reason = f"needs {what}: {remedy}"
    if CALLER_ENV.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def program(name: str, remedy: str, *first: Path) -> Path:
    folders = [*map(str, first), CALLER_ENV.get("PATH", os.defpath), "/usr/sbin", "/sbin"]
    return Path(shutil.which(name, path=os.pathsep.join(folders)) or missing(name, remedy))


def agent(name: str) -> Path:
    # Never from PATH: that would be the developer's own agent, at some other version.
    variable = f"NIGHTLEDGER_TEST_{name.upper()}"
    folder = _TOOLS / ("agents" if name == "claude" else name)
    path = Path(CALLER_ENV.get(variable, folder / "node_modules/.bin" / name))
    if not path.exists():
        missing(f"the agent {name}", f"{_INSTALL}, or name an install in {variable}")
    return path


def node_for(agent: str) -> Path:
    """OpenClaw needs a later one than the others."""
    return program("node", "install Node.js", *[_TOOLS / "node24/bin"] * (agent == "openclaw"))


def python(version: str) -> Path:
    name = f"python{version}"
    found = program(name, f"install it, or {_INSTALL}", _TOOLS / name / "bin")
    # What PATH has may be a version manager's stand-in, which works only in the caller's home.
    argv = [found, "-c", "import sys; print(sys.executable)"]
    asked = subprocess.run(argv, env=CALLER_ENV, capture_output=True, text=True)
    return Path(asked.stdout.strip() or missing(name, f"install it, or {_INSTALL}"))


def installed(name: str) -> Path:
    """A program at the version that .ci/install-tools gives it, and never the one on PATH."""
    found = (_TOOLS / name / folder / name for folder in ("bin", "node_modules/.bin"))
    return next((path for path in found if path.exists()), None) or missing(name, _INSTALL)


def actionlint() -> Path:
    return program("actionlint", _INSTALL, _TOOLS / "lint/bin")


def shell(name: str) -> Path:
    return program(name, f"install it, or {_INSTALL}", _TOOLS / "powershell/bin")


def nvim() -> Path:
    return program("nvim", _INSTALL, _TOOLS / "nvim/bin")


def code_server() -> Path:
    return program("code-server", _INSTALL, _TOOLS / "code-server/bin")


def chromium() -> Path:
    return program("chromium", f"install Chromium, or {_INSTALL}")


def playwright() -> Path:
    return _installed("playwright-core", _TOOLS / "browser/node_modules/playwright-core")


def vscode_client() -> Path:
    """The extension's folder, with the packages that build it."""
    return _installed("the extension's packages", CHECKOUT / "vscode-client/node_modules").parent


def _installed(what: str, path: Path) -> Path:
    return path if path.exists() else missing(what, _INSTALL)


def npm() -> Path:
    return program("npm", "install Node.js")


def ip() -> Path:
    return program("ip", f"install iproute2, or {_INSTALL}")


def unshare(*kinds: str) -> list[str]:
    """The start of a command line that runs a program in new namespaces of these kinds."""
    user = () if os.geteuid() == 0 else ("--map-current-user", "--keep-caps")
    argv = (str(program("unshare", "use Linux, with util-linux")), *user, *kinds)
    if not _succeeds(*argv, "true"):
        missing("namespaces", "run as root, or allow unprivileged user namespaces")
    return list(argv)


@functools.cache
def _succeeds(*argv: str) -> bool:
    return subprocess.run(argv, capture_output=True).returncode == 0
