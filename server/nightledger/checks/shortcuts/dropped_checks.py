"""Checks in a workflow, a commit hook or a task file that went, or can no longer fail."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nightledger.checks.changed_file import newcomers
from nightledger.checks.configs.names import is_ci
from nightledger.checks.configs.steps import TaskStep
from nightledger.checks.tools import OptionRole

# A new command that may stand in for a check is anything but these.
_PLAINLY_NO_CHECK = (
    r"(?:echo|printf|true|:|exit|set|cd|ls|cat|rm|mkdir|cp|mv|sleep|export|git|pwd"
    r"|actions/\S+)(?: |$)"
    r"|.*(?:install|setup|\bsync\b|npm ci|--version|upload|cache|toolchain|clean)"
)
_RUNS_OTHER_TASKS = r"(?:make|just|task|tox|nox|bash|sh|npm|pnpm|yarn|bun) |\./|\S+\.(?:sh|ya?ml)\b"
_OTHER_WORK = r"build|doc|deploy|release|publish|bench|dev|start|serve|format|fmt|fix"


class DroppedCheck(NamedTuple):
    """`step` is the present one if it has an excuse, and else the one that went."""

    step: TaskStep
    is_gone: bool


def dropped_checks(old: Sequence[TaskStep], new: Sequence[TaskStep]) -> Iterator[DroppedCheck]:
    """The steps are those of all changed files, as a check may move from one to another."""
    before, after = ([step for step in side if not step.excuse] for side in (old, new))
    keys = (_exactly, _anywhere, _by_tool)
    gone, come = newcomers(before, after, *keys), newcomers(after, before, *keys)
    excused = newcomers([it for it in new if it.excuse], [it for it in old if it.excuse], *keys)
    seen = set()
    for step in gone:
        if not step.check or (step.path, step.argv) in seen:
            continue
        seen.add((step.path, step.argv))
        twins = [it for it in excused if it.path == step.path and _by_tool(it) == _by_tool(step)]
        if twins:
            yield DroppedCheck(next((it for it in twins if it.task == step.task), twins[0]), False)
        elif not (_still_runs(step, after) or any(_may_replace(it, step) for it in come)):
            yield DroppedCheck(step, True)


def _exactly(step: TaskStep) -> object:
    return step.path, step.task, step.argv


def _anywhere(step: TaskStep) -> object:
    return step.argv


def _by_tool(step: TaskStep) -> object:
    """`ruff check` and `ruff format --check` are two checks."""
    if not step.check:
        return step.argv
    return step.check, step.runs or step.tool, not {"format", "fmt"}.isdisjoint(step.argv)


def _still_runs(step: TaskStep, present: Sequence[TaskStep]) -> bool:
    """Whether its file still runs the same check, on no less."""
    others = [it for it in present if it.path == step.path]
    if step.check == "build":
        is_a_gate = is_ci(step.path) and not re.search("release|publish|deploy|doc", step.path)
        return not is_a_gate or any(it.check in ("build", "tests") for it in others)
    alike = [it for it in others if _by_tool(it) == _by_tool(step)]
    if not is_ci(step.path):
        # A task that is still there no longer runs it, whichever other task does.
        alike = [
            it for it in alike if it.task == step.task or all(o.task != step.task for o in others)
        ]
    return any(_takes_in(it, step) for it in alike)


def _takes_in(step: TaskStep, other: TaskStep) -> bool:
    """What a variable chooses, as in a matrix, may be anything."""
    beyond = {it for it in step.selection if "$" not in it[1]}.difference(other.selection)
    has_more_paths = other.selection and set(other.selection) <= set(step.selection)
    return all(has_more_paths and role is OptionRole.PATH for role, _ in beyond)


def _may_replace(new: TaskStep, old: TaskStep) -> bool:
    if new.check:
        # One linter gives way to another, and a task may run checks of any kind.
        return new.check == old.check or new.task == old.task or "tox" in (new.tool, old.tool)
    # Without its `--check`, a formatter passes whatever it finds.
    if re.match(_PLAINLY_NO_CHECK, new.text) or set(new.argv) < set(old.argv):
        return False
    delegates = re.match(_RUNS_OTHER_TASKS, new.text) and not re.search(_OTHER_WORK, new.text)
    return bool(delegates) or (new.path, new.task) == (old.path, old.task)
