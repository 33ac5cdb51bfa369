"""The store's size: after many small edits of a large file, and while a log churns."""

import random
from collections.abc import Iterator

from nightledger.system.files import size_of
from tests.benchmarks.timing import Amount
from tests.benchmarks.trees import project_with

LINES, EDITS, TARGET = 50_000, 100, 3
LIMIT_MB, LOG_MB, WRITES = 20, 1, 60


def run() -> Iterator[Amount]:
    yield _edits()
    yield _churn()


def _edits() -> Amount:
    dice = random.Random(1)
    text = "".join(f"value_{n} = {dice.getrandbits(32)}\n" for n in range(LINES))
    with project_with(0, lambda project: project.write("src/large.py", text)) as project:
        agent = project.agent()
        for n in range(0, LINES, LINES // EDITS):
            agent.edit("src/large.py", f"value_{n} = ", f"value_{n} = -")
        agent.stop().end()
        project.run("prune")
        share = 100 * size_of(project.store) / len(text)
        project.run("rollback", "--apply")
        assert project.read("src/large.py") == text, "not rolled back"
    name = f"store after {EDITS} edits of a file of {LINES:,} lines"
    return Amount(name, share, 100 * TARGET, "% of the file")


def _churn() -> Amount:
    with project_with(10) as project:
        project.append(".nightledger.yaml", f"retention: {{max_store_mb: {LIMIT_MB}}}\n")
        agent, peak = project.agent(), 0
        for _ in range(WRITES):
            agent.bash(f"head -c {LOG_MB}M /dev/urandom > src/out.log")
            peak = max(peak, size_of(project.store))
        agent.stop().end()
        project.run("prune")
    return Amount(f"store while a log is rewritten {WRITES} times", peak / 2**20, LIMIT_MB, "MB")
