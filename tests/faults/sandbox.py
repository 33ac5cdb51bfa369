"""Disks, limits and processes that belong to this run alone, in namespaces of its own."""

import contextlib
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import psutil

from tests.harness.waiting import has_ended, wait_until

# The shell is the namespace's first process: it reaps orphans, and all others end with it.
ENTER = (
    *("unshare", "--user", "--map-root-user", "--mount", "--pid", "--mount-proc"),
    *("--fork", "--kill-child", "sh", "-c", '"$@"; exit', "sh"),
)
_DISK_BYTES, _DISK_FILES = 64 * 2**20, 100_000
_PAGE = 4096


def is_inside() -> bool:
    maps_one_user = Path("/proc/self/uid_map").read_text().split()[2:] == ["1"]
    return (
        maps_one_user and os.getppid() == 1 and psutil.Process(1).cmdline()[:3] == [*ENTER[-4:-1]]
    )


class Sandbox:
    def __init__(self) -> None:
        assert is_inside(), "the faults would reach the rest of the machine"

    def add_disk(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        options = f"size={_DISK_BYTES},nr_inodes={_DISK_FILES},mode=0700"
        _run("mount", "-t", "tmpfs", "-o", options, "tmpfs", folder)

    @contextlib.contextmanager
    def full(self, disk: Path, *, free_pages: int) -> Iterator[None]:
        status, ballast = os.statvfs(disk), disk / "ballast"
        size = status.f_bavail * status.f_frsize - free_pages * _PAGE
        with ballast.open("wb") as file, contextlib.suppress(OSError):
            os.posix_fallocate(file.fileno(), 0, size)
        yield
        ballast.unlink()

    @contextlib.contextmanager
    def out_of_inodes(self, disk: Path) -> Iterator[None]:
        """No file or folder can be made. A full tmpfs would still allow that; ext4 may not."""

        def shrink() -> bool:
            status = os.statvfs(disk)
            return _set_inodes(disk, status.f_files - status.f_ffree)

        wait_until(shrink, "a moment at which no file is being made")
        yield
        assert _set_inodes(disk, _DISK_FILES)

    @contextlib.contextmanager
    def read_only(self, folder: Path) -> Iterator[None]:
        _run("mount", "--bind", folder, folder)
        _run("mount", "-o", "remount,bind,ro", folder)
        yield
        _run("umount", "--lazy", folder)

    @contextlib.contextmanager
    def without(self, resource: str) -> Iterator[None]:
        """The limits in this folder are those of the caller's own user namespace."""
        limit = Path(f"/proc/sys/user/max_{resource}")
        usual = limit.read_text()
        limit.write_text("0")
        yield
        limit.write_text(usual)

    def recorders(self) -> list[psutil.Process]:
        """This /proc lists no process but the run's own."""
        return [
            process
            for process in psutil.process_iter(["cmdline"])
            if {"nightledger.recorder_process", "serve"} <= {*(process.info["cmdline"] or ())}
        ]

    def kill(self, processes: Sequence[psutil.Process]) -> None:
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        wait_until(lambda: all(map(has_ended, processes)), "the processes to die")


def _set_inodes(disk: Path, count: int) -> bool:
    remount = ("mount", "--options-mode=ignore", "-o", f"remount,nr_inodes={count}", disk)
    return subprocess.run(remount, capture_output=True).returncode == 0


def _run(*argv: Any) -> None:
    subprocess.run(argv, check=True)
