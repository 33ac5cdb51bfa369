"""Under Wine, the extension installs the server for Windows, which then records a night."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import tools
from tests.harness.home import BIN, CALLER_ENV
from tests.platforms.wine import rig

pytestmark = [pytest.mark.heavy, pytest.mark.timeout(1800)]

HERE = Path(__file__).parent
DATA = r"C:\users\Jane Doe\data"


def under_wine(folder, program, *arguments):
    needed = [tools.program(name, "run .ci/install-rigs") for name in ("wine", rig.COMPILER)]
    if not (rig.TOOLS / "wheels").exists():
        tools.missing("Python for Windows", "run .ci/install-rigs")
    folders = {str(it.parent) for it in (*needed, tools.ip())}
    words = [rig.on_windows(it) if isinstance(it, Path) else it for it in (program, *arguments)]
    done = subprocess.run(
        [*tools.unshare("--net"), sys.executable, "-m", rig.__name__, folder, *words],
        cwd=tools.CHECKOUT,
        env={"PATH": ":".join((*folders, CALLER_ENV["PATH"]))},
        capture_output=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_server_is_installed_and_a_night_is_recorded_reviewed_and_rolled_back(tmp_path):
    installer, bundled = tmp_path / "install.cjs", tmp_path / "bundled"
    esbuild = tools.vscode_client() / "node_modules/.bin/esbuild"
    bundling = ["--bundle", "--platform=node", "--alias:vscode=node:os", f"--outfile={installer}"]
    for argv in (
        [esbuild, HERE / "wine/install_server.mjs", *bundling],
        [BIN / "uv", "build", "--wheel", "--python", BIN / "python", "--out-dir", bundled],
    ):
        subprocess.run(argv, cwd=tools.CHECKOUT, env=CALLER_ENV, check=True)

    assert "Up to date." in under_wine(tmp_path, rig.TOOLS / "node.exe", installer, bundled, DATA)

    python = rf"{DATA}\nightledger\environment\Scripts\python.exe"
    assert "rolled back" in under_wine(tmp_path, python, HERE / "windows_night.py", tmp_path)
