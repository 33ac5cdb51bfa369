"""One night with its faults, from `init` to the morning's rollback."""

import os
import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from nightledger.worktree.project import Project as Recorded
from tests.faults.faults import FAULTS, Stage, upgrade
from tests.faults.installation import Installation
from tests.faults.invariants import Invariants, require
from tests.faults.night import FILES, Next, Night
from tests.faults.sandbox import Sandbox
from tests.harness.home import Home, inherited_variables
from tests.harness.project import SEED, Project
from tests.harness.report import Report


def run(folder: Path, package: Path, seed: int, faults: int, only: Sequence[str]) -> dict[str, Any]:
    """Gives the night's figures. Raises at the first invariant that does not hold."""
    stage = _set_stage(folder, package, seed)
    night, injected = stage.night, Counter[str]()
    for number, fault in enumerate(islice(_schedule(stage.dice, only), faults), 1):
        try:
            night.advance(stage.dice.randint(0, 3))
            fault(stage)
            night.send_events(1)
            night.advance_to(Next.REST)
            stage.invariants.check(uninstalled=fault is upgrade)
        except AssertionError as error:
            error.add_note(f"in fault {number} of seed {seed}: {fault.__name__}")
            raise
        injected[fault.__name__] += 1
    night.end()
    stage.invariants.check()
    _morning(stage)
    return {
        "seed": seed,
        "faults": injected,
        "events": stage.invariants.fates,
        "sessions": len(night.sessions),
        "changes": len(night.changes),
        "slowest_hook_seconds": round(max(sent.seconds for sent in night.sent), 1),
    }


def _set_stage(folder: Path, package: Path, seed: int) -> Stage:
    """The worktree, the store and the home are on three disks, so the agent can always write."""
    sandbox = Sandbox()
    for disk in (folder, folder / "home"):
        sandbox.add_disk(disk)
    tempfile.tempdir = str(folder)
    home = Home(folder / "home")
    for name in inherited_variables():
        del os.environ[name]
    os.environ.update(home.variables)
    installation = Installation(folder / "installation", package)
    project = Project(folder / "project", home).seed(SEED | FILES)
    project.program = installation.program
    project.env["PATH"] = os.defpath
    sandbox.add_disk(project.store)
    project.init()
    night = Night(project, random.Random(f"work {seed}"))
    night.advance_to(Next.REST)
    invariants = Invariants(night, Recorded.at(project.root))
    return Stage(night, project, sandbox, installation, invariants, random.Random(f"faults {seed}"))


def _schedule(dice: random.Random, only: Sequence[str]) -> Iterator[Any]:
    chosen = {f: times for f, times in FAULTS.items() if not only or f.__name__ in only}
    while True:
        yield from dice.sample(list(chosen), sum(chosen.values()), counts=list(chosen.values()))


def _morning(stage: Stage) -> None:
    """Ask the installed commands too, and see that the stored contents are whole."""
    project, session = stage.project, stage.night.sessions[-1]
    verified = project.run("verify", status=None)
    require(verified.returncode == 0, "verify raised a false alarm", verified.stdout)
    report = Report(project.json("debrief", "--session", session))
    stage.invariants.changes_are_reported(session, report)
    # What a killed hook left outside any call could be a person's, and would be kept.
    project.run("rollback", "--session", session, "--apply", "--force")
    before, after = stage.night.at_session_start, project.snapshot()
    different = {path for path in before | after if before.get(path) != after.get(path)}
    different -= stage.invariants.shared_paths(session)
    require(not different, "the rollback was not exact", different)
