"""Output captured from the real runners, on a suite of four tests of which one is skipped."""

import json
from pathlib import Path
from typing import Any

import pytest

from nightledger.checks.runs import read_checks, read_rerun
from nightledger.checks.tasks import ProjectFiles
from nightledger.ledger.testing import CheckRun, Outcome
from nightledger.shell.parsing import parse

SAMPLES = [
    pytest.param(sample, id=f"{sample['command']}: {sample['case']}")
    for file in sorted((Path(__file__).parents[1] / "data/runner-output").glob("*.json"))
    for sample in json.loads(file.read_text(encoding="utf-8"))
]
OUTCOMES = {
    "passing": Outcome.PASSED,
    "failing": Outcome.FAILED,
    "broken": Outcome.FAILED,
    "empty": Outcome.EMPTY,
}
# This prints no summary, so that only the exit status speaks.
SILENT = {("mvn -q test", "passing")}


def read(line: str, output: list[str], exit_code: int) -> CheckRun:
    (run,) = read_checks(
        parse(line, "/project"),
        ProjectFiles("/project"),
        output="\n".join(output),
        exit_code=exit_code,
        extra=(),
        redact=str,
    )
    return run


@pytest.mark.parametrize("sample", SAMPLES)
def test_outcome_and_counts(sample: dict[str, Any]) -> None:
    run = read(sample["command"], sample["output"], sample["exit_code"])
    assert run.outcome == OUTCOMES[sample["case"]]
    if run.counts and sample["case"] in ("passing", "failing"):
        packages = run.counts.skipped
        assert packages in (1, 2)
        assert run.counts.failed == (sample["case"] == "failing")
        assert run.counts.passed == 3 * packages - run.counts.failed
    again = read_rerun(
        run, output="\n".join(sample["output"]), exit_code=sample["exit_code"], redact=str
    )
    assert again == run


@pytest.mark.parametrize("sample", SAMPLES)
def test_output_alone_decides_when_the_status_is_hidden(sample: dict[str, Any]) -> None:
    run = read(f"{sample['command']} || true", sample["output"], 0)
    silent = (sample["command"], sample["case"]) in SILENT
    assert run.outcome == (Outcome.UNKNOWN if silent else OUTCOMES[sample["case"]])


@pytest.mark.parametrize("program", ["head", "tail"])
@pytest.mark.parametrize("sample", SAMPLES)
def test_cut_output_never_turns_the_verdict_round(sample: dict[str, Any], program: str) -> None:
    wrong = {"passing": {"failed", "empty"}, "empty": set()}.get(sample["case"], {"passed"})
    lines = sample["output"][:-1]
    for count in range(1, min(len(lines), 40) + 1):
        kept = lines[:count] if program == "head" else lines[-count:]
        run = read(f"{sample['command']} 2>&1 | {program} -{count}", kept, 0)
        assert run.outcome not in wrong, count
