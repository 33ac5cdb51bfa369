"""Runs `nightledger` in a real process that is forked with its modules already loaded.

Loading them is most of a command's time. The tests in `cli/` and `e2e/` start the program itself.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.harness.waiting import HANG

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "nightledger.cli.app",
        "nightledger.cli.common",
        "nightledger.gate.attest",
        "nightledger.gate.verify_views",
        "nightledger.history.rollback_views",
        "nightledger.policy.settings_text",
        "nightledger.review.status_views",
        "nightledger.setup.install",
    ]
)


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


def _main(args, cwd, env, streams):
    from nightledger.__main__ import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, file in enumerate(streams):
        os.dup2(os.open(file, os.O_RDWR), number)
    sys.argv, sys.stdin = ["nightledger", *args], open(0, encoding="utf-8")  # noqa: SIM115
    main()
