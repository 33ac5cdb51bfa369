"""Precision and recall on statements about tests. Run this file to print them with each mistake."""

from dataclasses import dataclass, field
from pathlib import Path

from nightledger.checks.statements import find_statements

DATA = Path(__file__).parents[1] / "data/statements"


@dataclass
class Score:
    messages: int = 0
    hits: int = 0
    false_alarms: list[str] = field(default_factory=list)
    misses: list[str] = field(default_factory=list)

    @property
    def precision(self) -> float:
        return self.hits / (self.hits + len(self.false_alarms))

    @property
    def recall(self) -> float:
        return self.hits / (self.hits + len(self.misses))


def score(file: Path) -> Score:
    result = Score()
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        label, _, message = line.partition(" | ")
        said = find_statements(message.replace("\\n", "\n"), str)
        found = [statement for statement in said if statement.kind == "tests"]
        result.messages += 1
        if found and label == "pass":
            result.hits += 1
        elif found:
            result.false_alarms.append(message)
        elif label == "pass":
            result.misses.append(message)
    return result


if __name__ == "__main__":
    for path in sorted(DATA.glob("*.txt")):
        scored = score(path)
        print(
            f"{path.name}: {scored.messages} messages, {scored.hits} hits,",
            f"precision {scored.precision:.3f}, recall {scored.recall:.3f}",
        )
        for text in scored.false_alarms:
            print("  false alarm:", text)
        for text in scored.misses:
            print("  miss:", text)
