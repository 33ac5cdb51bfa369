"""`python -m tests.platforms.wine.rig FOLDER SCRIPT` runs a script in Python for Windows.

It must be started in a new network namespace. Everything that it writes lies in FOLDER.
"""

import os
import subprocess
import sys
from pathlib import Path

from tests.harness.tools import CHECKOUT
from tests.platforms.wine.git_server import PORT, serve_git

PYTHON = CHECKOUT / ".tools/windows-python/python.exe"
COMPILER = "x86_64-w64-mingw32-gcc"


def on_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def main(folder: Path, script: Path) -> int | str:
    if subprocess.check_output(["ip", "link", "show", "up"]):
        return "This is not a new network namespace."
    subprocess.check_call(["ip", "link", "set", "lo", "up"])
    here, programs = Path(__file__).parent, folder / "programs"
    programs.mkdir(exist_ok=True)
    git = [here / "git.c", f"-DPORT={PORT}", "-municode", "-lws2_32", "-o", programs / "git.exe"]
    library = [here / "bcryptprimitives.c", "-shared", "-o", programs / "bcryptprimitives.dll"]
    for arguments in (git, library):
        subprocess.check_call([COMPILER, *arguments])
    users_packages = folder / "user/Python311/site-packages"
    users_packages.mkdir(parents=True, exist_ok=True)
    (users_packages / "nightledger.pth").write_text(on_windows(CHECKOUT / "server"))
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(folder),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
        "WINEPATH": on_windows(programs),
        "PYTHONUSERBASE": on_windows(folder / "user"),
    }
    serve_git()
    try:
        if not (folder / "wine").exists():
            subprocess.run(["wineboot", "--init"], env=env, capture_output=True, check=True)
        # Python looks for a library's DLLs in few places, and PATH is none of them.
        (programs / "bcryptprimitives.dll").replace(
            folder / "wine/drive_c/windows/system32/bcryptprimitives.dll"
        )
        argv = ["wine", PYTHON, on_windows(script), on_windows(folder)]
        return subprocess.call(argv, env=env, stdin=subprocess.DEVNULL)
    finally:
        subprocess.call(["wineserver", "--kill"], env=env, stderr=subprocess.DEVNULL)


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
