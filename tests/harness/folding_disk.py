"""A disk that ignores case and Unicode form, as a Mac's does."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from nightledger.system.spelling import ignores_case
from tests.harness import tools
from tests.harness.waiting import HANG, wait_until

_REMEDY = "run .ci/install-tools, as a user who may open /dev/fuse"


@contextlib.contextmanager
def folding_disk(folder: Path) -> Iterator[Path]:
    """An empty folder on such a disk, made within `folder`."""
    program, files, disk = folder / "program", folder / "files", folder / "disk"
    files.mkdir()
    disk.mkdir()
    if ignores_case(folder):
        yield disk
        return
    asking = [tools.program("pkg-config", _REMEDY), "--cflags", "--libs", "fuse3", "libutf8proc"]
    flags = subprocess.run(asking, capture_output=True, text=True).stdout.split()
    if not (flags and os.access("/dev/fuse", os.W_OK)):
        tools.missing("FUSE", _REMEDY)
    source = Path(__file__).with_suffix(".c")
    subprocess.run([tools.program("cc", _REMEDY), "-O", source, "-o", program, *flags], check=True)
    process = subprocess.Popen([program, files, disk])
    try:
        wait_until(lambda: disk.is_mount() or process.poll() is not None, "the disk")
        if not disk.is_mount():
            tools.missing("the right to mount with FUSE", _REMEDY)
        yield disk
    finally:
        process.terminate()
        process.wait(HANG)
