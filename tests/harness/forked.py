"""Runs `nightledger` or its recorder in a real process that is forked with its modules loaded.

Loading them is most of their time. The tests in `e2e/` start the programs themselves.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.harness.waiting import HANG

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([__name__, "tests.harness.preloaded"])


def run_forked(args, cwd, env, stdin):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        for file, text in zip(streams, (stdin, "", ""), strict=True):
            file.write_bytes(os.fsencode(text))
        process = _FORKS.Process(target=_main, args=([*map(str, args)], cwd, env, streams))
        process.start()
        process.join(HANG)
        if (status := process.exitcode) is None:
            process.kill()
            raise subprocess.TimeoutExpired(args, HANG)
        output, errors = (file.read_text("utf-8", "surrogateescape") for file in streams[1:])
    return subprocess.CompletedProcess(args, status, output, errors)


def fork_recorder(root, env):
    """As a hook would start it."""
    process = _FORKS.Process(target=_serve, args=(root, env))
    process.start()
    return process


def _main(args, cwd, env, streams):
    from nightledger.__main__ import main

    _move_into(cwd, env, streams)
    sys.argv, sys.stdin = ["nightledger", *args], open(0, encoding="utf-8")  # noqa: SIM115
    main()


def _serve(root, env):
    from nightledger.recorder_process import main

    os.setsid()
    _move_into("/", env, [os.devnull] * 3)
    main("serve", root)


def _move_into(cwd, env, streams):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, file in enumerate(streams):
        os.dup2(os.open(file, os.O_RDWR), number)
