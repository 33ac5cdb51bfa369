"""`receipt` for a large file that was edited often, against the same file edited a few times."""

from collections.abc import Iterator

from tests.benchmarks.timing import Comparison, timed
from tests.benchmarks.trees import project_with

TARGET = 2
LINES = 10_000
FEW, MANY = 10, 200
RUNS = 3
PATH = "src/large.py"


def run() -> Iterator[Comparison]:
    comparison = Comparison(f"receipt, {LINES:,} lines, {MANY} edits against {FEW}", TARGET)
    with project_with(10) as project:
        project.git("switch", "-qc", "work")
        agent = project.agent()
        agent.write(PATH, "".join(f"value_{n} = {n}\n" for n in range(LINES)))

        def after_edits(numbers: range) -> list[float]:
            for n in numbers:
                agent.edit(PATH, f"value_{n * 30} = ", f"value_{n * 30} = -")
            command = ("nightledger", "receipt", "-o", "../receipt.jsonl")
            return [timed(project, *command) for _ in range(RUNS)]

        few = after_edits(range(FEW))
        for measured, baseline in zip(after_edits(range(FEW, MANY)), few, strict=True):
            comparison.add(measured, baseline)
    yield comparison
