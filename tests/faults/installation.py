"""A private installation of the package, whose processes run with shim.c."""

import compileall
import contextlib
import ctypes
import mmap
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterator
from pathlib import Path

import nightledger

PACKAGE = Path(nightledger.__file__).parent


class Controls(ctypes.Structure):
    """Memory that is shared with the shim. The victim is named by one of its arguments."""

    _fields_ = (
        ("clock_offset", ctypes.c_int64),
        ("writes_left", ctypes.c_int64),
        ("halves_written", ctypes.c_int64),
        ("deaths", ctypes.c_int64),
        ("victim", ctypes.c_char * 32),
    )


class Installation:
    def __init__(self, folder: Path, source: Path) -> None:
        venv.create(folder, symlinks=True)
        self.python, self.program = folder / "bin/python", folder / "bin/nightledger"
        self.version = nightledger.__version__
        [packages] = folder.glob("lib/python*/site-packages")
        self._package, self._source = packages / "nightledger", source
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        compileall.compile_dir(source, quiet=1)
        shutil.copytree(source, self._package)

        shared, shim = folder / "controls", folder / "shim.so"
        self._flushed = shared.with_suffix(".flushed")
        shared.write_bytes(bytes(Controls()))
        with shared.open("r+b") as file:
            self.controls = Controls.from_buffer(mmap.mmap(file.fileno(), 0))
        code = Path(__file__).with_name("shim.c")
        build = ("cc", "-shared", "-fPIC", f'-DCONTROLS="{shared}"', "-o", shim, code, "-ldl")
        subprocess.run(build, check=True)
        # A recorder does not inherit the hook's environment, so the interpreter has to set it.
        # With -B, no process writes into the package while an upgrade removes it.
        real = shlex.quote(os.path.realpath(sys.executable))
        self.python.unlink()
        _script(self.python, f'LD_PRELOAD={shlex.quote(str(shim))} exec -a "$0" {real} -B "$@"')
        _script(self.program, f'exec {shlex.quote(str(self.python))} -P -m nightledger "$@"')

    @contextlib.contextmanager
    def flushes(self) -> Iterator[dict[int, int]]:
        """Afterwards it has, for the inode of each file that was flushed, its size at the time."""
        sizes: dict[int, int] = {}
        self._flushed.touch()
        yield sizes
        rows = map(str.split, self._flushed.read_text().splitlines())
        sizes.update((int(inode), int(size)) for inode, size in rows)
        self._flushed.unlink()

    @contextlib.contextmanager
    def upgrading(self) -> Iterator[None]:
        """As installers do it: the old version goes first, so for a while there is none."""
        shutil.rmtree(self._package)
        yield
        shutil.copytree(self._source, self._package)
        series, _, patch = self.version.rpartition(".")
        self.version = f"{series}.{int(patch) + 1}"
        marker = self._package / "__init__.py"
        marker.write_text(marker.read_text().replace(nightledger.__version__, self.version))


def _script(path: Path, line: str) -> None:
    path.write_text(f"#!{shutil.which('bash')}\n{line}\n")
    path.chmod(0o755)
