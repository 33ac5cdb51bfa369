"""Times as ratios to a baseline taken in turn with them, so that a busy machine slows both."""

import math
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE

from tests.harness.agent import Agent, hook_argv
from tests.harness.project import Project

BARE_PYTHON = (sys.executable, "-I", "-S", "-c", "pass")


def seconds(
    argv: Sequence[str | Path], cwd: Path, env: dict[str, str], stdin: bytes = b""
) -> float:
    """How long a whole process takes."""
    started = time.perf_counter()
    # No timeout: with one, `subprocess` polls for the exit, and the sleeps would be measured.
    with subprocess.Popen(argv, cwd=cwd, env=env, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        # In one write, as the agents do. `communicate` would make one of every 4 kB.
        process.stdin.write(stdin)
        output, errors = process.communicate()
    elapsed = time.perf_counter() - started
    assert process.returncode == 0, (output, errors)
    assert b"Nightledger could not" not in output and b"not recording" not in output
    return elapsed


def timed(project: Project, *argv: str) -> float:
    return seconds(argv, project.root, project.env)


def floor(agent: Agent) -> float:
    return seconds(BARE_PYTHON, agent.cwd, agent.hook_env)


def timed_hook(agent: Agent, event: str, **fields: object) -> float:
    [entry] = agent.hooks[event]
    return seconds(hook_argv(entry), agent.cwd, agent.hook_env, agent.payload(event, **fields))


def _line(met: bool, name: str, figures: str) -> str:
    return f"{'met ' if met else 'MISS'}  {name}: {figures}"


@dataclass
class Comparison:
    """The most that the median, and the 99th percentile, may be of the baseline's median."""

    name: str
    target: float
    p99_target: float | None = None
    measured: list[float] = field(default_factory=list)
    baseline: list[float] = field(default_factory=list)

    def add(self, measured: float, baseline: float) -> None:
        self.measured.append(measured)
        self.baseline.append(baseline)

    @property
    def met(self) -> bool:
        base = statistics.median(self.baseline)
        return all(figure <= target * base for _, figure, target in self._figures())

    def __str__(self) -> str:
        base = statistics.median(self.baseline)
        parts = [
            f"{label} {figure / base:.2f}x of {target:g}x ({figure * 1000:.1f} ms)"
            for label, figure, target in self._figures()
        ]
        figures = f"{', '.join(parts)}; against {base * 1000:.1f} ms, {len(self.measured)} runs"
        return _line(self.met, self.name, figures)

    def _figures(self) -> list[tuple[str, float, float]]:
        figures = [("median", statistics.median(self.measured), self.target)]
        if self.p99_target:
            p99 = sorted(self.measured)[math.ceil(len(self.measured) * 0.99) - 1]
            figures.append(("p99", p99, self.p99_target))
        return figures


@dataclass
class Amount:
    name: str
    value: float
    limit: float
    unit: str

    @property
    def met(self) -> bool:
        return self.value <= self.limit

    def __str__(self) -> str:
        return _line(self.met, self.name, f"{self.value:.0f} of {self.limit:g} {self.unit}")
