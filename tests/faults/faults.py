"""The faults. Each lets the night go on for a few steps while it lasts, and then ends.

The number of steps never depends on what the product does, so a seed always gives the same night.
"""

import contextlib
import os
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.faults.installation import Installation
from tests.faults.invariants import Invariants
from tests.faults.night import Next, Night
from tests.faults.sandbox import Sandbox
from tests.harness.project import Project
from tests.harness.waiting import wait_until

_HOUR = 3600
# Within the default retention, beyond which earlier sessions are pruned as they should be.
_CLOCK_OFFSETS = (0, 3, -3, _HOUR, -_HOUR, 13 * _HOUR, 7 * 24 * _HOUR, -7 * 24 * _HOUR)


@dataclass
class Stage:
    night: Night
    project: Project
    sandbox: Sandbox
    installation: Installation
    invariants: Invariants
    dice: random.Random

    def go_on(self) -> None:
        """Now and then the recorder dies as well, and takes along what only it knew."""
        self.night.advance(self.dice.randint(1, 4))
        if self.dice.random() < 0.25:
            self.kill_recorder()
            self.night.advance(self.dice.randint(0, 1))
        self.invariants.verify_is_quiet()

    def kill_recorder(self) -> None:
        self.sandbox.kill(self.sandbox.recorders())

    @contextlib.contextmanager
    def doomed(self, victim: bytes, *, within: int) -> Iterator[None]:
        """The victim dies before, during or after one of its next writes."""
        controls = self.installation.controls
        deaths = controls.deaths
        controls.victim, controls.halves_written = victim, self.dice.randint(0, 2)
        controls.writes_left = self.dice.randint(1, within)
        yield
        assert controls.deaths > deaths, "the victim wrote too little to die"


def kill_recorder_at_rest(stage: Stage) -> None:
    stage.kill_recorder()


def kill_recorder_at_a_write(stage: Stage) -> None:
    with stage.doomed(b"serve", within=10):
        stage.night.send_events(5)


def kill_hook(stage: Stage) -> None:
    with stage.doomed(b"client.py", within=1):
        stage.night.send_events(1)


def kill_hook_that_records(stage: Stage) -> None:
    """Without a resident, a hook's child does the work. A recorder that is there must cope."""
    with stage.doomed(b"once", within=3), stage.night.without_resident():
        stage.night.send_events(3)


def fill_disk(stage: Stage) -> None:
    with contextlib.ExitStack() as stack:
        for disk in _some_disks(stage):
            stack.enter_context(stage.sandbox.full(disk, free_pages=stage.dice.choice((0, 0, 1))))
        # The ledger's last block still has room for a few records.
        stage.night.send_events(5)
        stage.go_on()


def use_up_inodes(stage: Stage) -> None:
    with contextlib.ExitStack() as stack:
        for disk in _some_disks(stage):
            stack.enter_context(stage.sandbox.out_of_inodes(disk))
        stage.night.send_events(2)
        stage.go_on()


def make_store_read_only(stage: Stage) -> None:
    store = stage.project.store
    with stage.sandbox.read_only(stage.dice.choice((store, store / "contents.git"))):
        stage.go_on()


def tear_last_line(stage: Stage) -> None:
    """What a writer leaves that died in an append, to the last file or to a new one."""
    stage.kill_recorder()
    file = stage.project.ledger_files()[-1]
    lines = file.read_bytes().splitlines()
    if stage.dice.random() < 0.3:
        file = file.with_stem(f"{int(file.stem) + len(lines):010}")
    with file.open("ab") as ledger:
        ledger.write(lines[-1][: stage.dice.randint(1, 200)])
    stage.invariants.verify_is_quiet()


def cut_power(stage: Stage) -> None:
    """What was written from now on and not flushed is dropped, emptied or left as zeros."""
    store, dice = stage.project.store, stage.dice

    def files() -> list[Path]:
        return sorted((*store.glob("*/ledger/*.jsonl"), *store.glob("contents.git/objects/??/*")))

    earlier, first = {file: file.stat().st_size for file in files()}, len(stage.night.sent)
    with stage.installation.flushes() as flushed:
        stage.night.send_events(dice.randint(1, 4))
        stage.kill_recorder()
    # Which files there are depends on the product, and must not change what comes next.
    fate = random.Random(dice.random())
    for file in files():
        status = file.stat()
        safe = max(earlier.get(file, 0), flushed.get(status.st_ino, 0))
        if safe < status.st_size:
            kept = fate.randint(safe, status.st_size) if file.suffix else 0
            os.truncate(file, kept)
            if fate.random() < 0.3:
                os.truncate(file, status.st_size)
            elif not kept and fate.random() < 0.5:
                file.unlink()
    for sent in stage.night.sent[first:]:
        sent.before_a_power_cut = True
    stage.invariants.verify_is_quiet(but="chain.lost-end")


def overflow_queue(stage: Stage) -> None:
    """The recorder is held while the queue fills, so the call's own change is never queued."""
    stage.night.advance_to(Next.CHANGE)
    recorders = stage.sandbox.recorders()
    for recorder in recorders:
        recorder.suspend()
        wait_until(lambda r=recorder: r.status() == psutil.STATUS_STOPPED, "the recorder to stop")
    # Two files in turn, as the kernel merges an event with its like.
    files = [str(stage.project / name) for name in ("README.md", ".gitignore")]
    for n in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
        os.utime(files[n % 2])
    stage.night.advance()
    for recorder in recorders:
        recorder.resume()


def exhaust_watches(stage: Stage) -> None:
    """A folder is made that cannot be watched, and the next change is inside it."""
    with stage.sandbox.without("inotify_watches"), stage.night.in_a_new_folder():
        for _ in range(2):
            stage.night.advance()
            stage.night.advance_to(Next.REST)
        stage.go_on()


def move_clock(stage: Stage) -> None:
    controls = stage.installation.controls
    others = [offset for offset in _CLOCK_OFFSETS if offset != controls.clock_offset]
    controls.clock_offset = stage.dice.choice(others)


def collect_garbage(stage: Stage) -> None:
    project = stage.project
    project.git("reflog", "expire", f"--expire={stage.dice.choice(('now', 'never'))}", "--all")
    project.git("gc", "--quiet", "--prune=now")
    if stage.dice.random() < 0.5:
        project.git(f"--git-dir={project.store}/contents.git", "gc", "--quiet")


def upgrade(stage: Stage) -> None:
    with stage.installation.upgrading():
        if stage.dice.random() < 0.5:
            stage.night.send_events(1)


def _some_disks(stage: Stage) -> tuple[Path, ...]:
    store, home = stage.project.store, stage.project.home.path
    return stage.dice.choice(((store,), (home,), *[(store, home)] * 3))


# Each with how often it comes in a round. Those that cost a recorder's start come less often.
FAULTS: dict[Callable[[Stage], None], int] = {
    kill_recorder_at_rest: 1,
    kill_recorder_at_a_write: 3,
    kill_hook: 3,
    kill_hook_that_records: 1,
    fill_disk: 3,
    use_up_inodes: 2,
    make_store_read_only: 2,
    tear_last_line: 1,
    cut_power: 2,
    overflow_queue: 2,
    exhaust_watches: 2,
    move_clock: 2,
    collect_garbage: 2,
    upgrade: 1,
}
