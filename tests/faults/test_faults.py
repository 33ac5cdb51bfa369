import json
import shutil
import subprocess
import sys

import pytest

from tests.faults.faults import FAULTS
from tests.faults.installation import PACKAGE
from tests.harness import tools

pytestmark = pytest.mark.timeout(900)

# For each invariant: a fault, and the module and code that take away the defence against it.
SABOTAGE = {
    "the agent was blocked": (
        "make_store_read_only",
        "recorder/hook_recorder.py",
        "HookRecorder._spill = lambda *_: Reply(refusal='No.')",
    ),
    "an event left no gap": (
        "make_store_read_only",
        "recorder/spool.py",
        "Spool.add = lambda *_: None",
    ),
    "a change went unreported": (
        "overflow_queue",
        "worktree/watcher.py",
        "InotifyWatcher.drain = lambda self, drain=InotifyWatcher.drain: drain(self) or set()",
    ),
    "verify raised a false alarm": (
        "tear_last_line",
        "ledger/writer.py",
        "Writer._resume = lambda self, path, _, resume=Writer._resume: resume(self, path, b'')",
    ),
}


def night_of_faults(*options):
    tools.unshare("--user", "--mount", "--pid", "--fork")
    tools.program("cc", "install a C compiler")
    argv = (sys.executable, "-m", "tests.faults", *options)
    return subprocess.run(argv, cwd=tools.CHECKOUT, capture_output=True, text=True)


def test_a_hundred_faults_lose_nothing():
    done = night_of_faults("--seed", "1", "--faults", "100")

    assert done.returncode == 0, done.stderr
    figures = json.loads(done.stdout)
    assert figures["faults"].keys() == {fault.__name__ for fault in FAULTS}
    assert figures["events"].keys() == {"recorded", "reported as a gap", "not acknowledged"}


@pytest.mark.parametrize("invariant", SABOTAGE)
def test_each_check_can_fail(invariant, tmp_path):
    fault, module, code = SABOTAGE[invariant]
    package = shutil.copytree(PACKAGE, tmp_path / "nightledger")
    with (package / module).open("a") as source:
        source.write(f"{code}\n")

    done = night_of_faults("--package", package, "--only", fault, "--faults", "20")

    assert f"BrokenInvariantError: {invariant}" in done.stderr
