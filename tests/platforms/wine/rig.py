"""`python -m tests.platforms.wine.rig FOLDER PROGRAM ARGUMENT…` runs a program for Windows.

It must be started in a new network namespace. Everything that it writes lies in FOLDER.
"""

import os
import subprocess
import sys
from pathlib import Path

from tests.harness.tools import CHECKOUT
from tests.platforms.wine.git_server import PORT, serve_git

TOOLS = CHECKOUT / ".tools/windows"
COMPILER = "x86_64-w64-mingw32-gcc"
# Node.js cannot use a pipe of Linux's, so the program is given one of Wine's.
_RELAY = """
import shutil, subprocess, sys
program = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
shutil.copyfileobj(program.stdout.raw, open(1, "wb", buffering=0))
sys.exit(program.wait())
"""


def on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def main(folder: Path, argv: list[str]) -> int | str:
    if subprocess.check_output(["ip", "link", "show", "up"]):
        return "This is not a new network namespace."
    subprocess.check_call(["ip", "link", "set", "lo", "up"])
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        "WINEPATH": on_windows(TOOLS),
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": on_windows(TOOLS / "wheels"),
    }
    serve_git()
    try:
        if not (folder / "wine").exists():
            subprocess.run(["winecfg", "-v", "win10"], env=env, capture_output=True, check=True)
            _add_what_is_missing(folder / "wine/drive_c/windows/system32")
        return subprocess.call(
            ["wine", TOOLS / "python.exe", "-c", _RELAY, *argv], env=env, stdin=subprocess.DEVNULL
        )
    finally:
        subprocess.call(["wineserver", "--kill"], env=env, stderr=subprocess.DEVNULL)


def _add_what_is_missing(system: Path) -> None:
    here = Path(__file__).parent
    git = [here / "git.c", f"-DPORT={PORT}", "-municode", "-lws2_32", "-o", system / "git.exe"]
    library = [here / "bcryptprimitives.c", "-shared", "-o", system / "bcryptprimitives.dll"]
    for arguments in (git, library):
        subprocess.check_call([COMPILER, *arguments])


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
