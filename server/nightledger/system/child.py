"""Run one of the user's commands."""

import contextlib
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nightledger.system.groups import ENDING_SIGNALS, end_group

_MAX_OUTPUT_BYTES = 4 * 2**20


@dataclass(frozen=True)
class Finished:
    """`status` is None if the time ran out. `output` is the end of both streams."""

    status: int | None
    output: str


def run_child(argv: Sequence[str], folder: Path, env: Mapping[str, str], limit: float) -> Finished:
    """With no shell, and leaving nothing running. Raises OSError if it cannot be started."""
    # A file, not a pipe, which a process that the command left behind could hold open.
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            argv,
            cwd=folder,
            env={**env, "PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            status = process.wait(limit)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            end_group(process.pid, reaped=process.returncode is not None)
            process.wait()
        output.seek(max(output.seek(0, os.SEEK_END) - _MAX_OUTPUT_BYTES, 0))
        return Finished(status, output.read().decode(errors="replace"))


def run_in_foreground(argv: Sequence[str], env: Mapping[str, str]) -> int:
    """With this process's streams and terminal. Gives the exit status, as a shell would."""
    process: subprocess.Popen[bytes] | None = None
    early: list[int] = []

    def pass_on(number: int, _: object) -> None:
        if process is None:
            early.append(number)
        # A terminal sends its Ctrl-C to both processes.
        elif number != signal.SIGINT or not any(map(os.isatty, range(3))):
            process.send_signal(number)

    with contextlib.ExitStack() as stack:
        for number in (signal.SIGINT, *ENDING_SIGNALS):
            # What `nohup` has switched off stays off.
            if signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, pass_on))
        process = subprocess.Popen(argv, env=env, close_fds=False)
        for received in early:
            process.send_signal(received)
        status = process.wait()
    return status if status >= 0 else 128 - status


@contextmanager
def cleaning_up_on_signals() -> Iterator[None]:
    """A child has a session of its own, so no signal that ends this process reaches it."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    with contextlib.ExitStack() as stack:
        for number in ENDING_SIGNALS if on_main_thread else ():
            if signal.getsignal(number) == signal.SIG_DFL:
                stack.callback(signal.signal, number, signal.signal(number, _leave))
        yield


def _leave(number: int, _: object) -> None:
    raise SystemExit(128 + number)
