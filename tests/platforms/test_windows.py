"""Python for Windows, with the wheels for Windows, under Wine."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import tools
from tests.harness.home import CALLER_ENV
from tests.platforms.wine import rig

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(900)]


def test_a_night_is_recorded_reviewed_and_rolled_back(tmp_path):
    programs = [tools.program(name, "run .ci/install-rigs") for name in ("wine", rig.COMPILER)]
    if not rig.PYTHON.exists():
        tools.missing("Python for Windows", "run .ci/install-rigs")
    folders = {str(it.parent) for it in (*programs, tools.ip())}
    script = Path(__file__).with_name("windows_night.py")

    done = subprocess.run(
        [*tools.unshare("--net"), sys.executable, "-m", rig.__name__, tmp_path, script],
        cwd=tools.CHECKOUT,
        env={"PATH": ":".join((*folders, CALLER_ENV["PATH"]))},
        capture_output=True,
        text=True,
    )

    assert "rolled back" in done.stdout, done.stdout + done.stderr
