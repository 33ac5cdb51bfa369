"""Test commands in task files and workflows that now run fewer tests."""

import contextlib
import re
from collections.abc import Iterator, Sequence

from nightledger.checks.changed_file import ChangedFile, UnparsedError
from nightledger.checks.configs.documents import line_of
from nightledger.checks.configs.names import task_file
from nightledger.checks.configs.steps import TaskStep, steps_in
from nightledger.checks.tools import OptionRole
from nightledger.checks.weakening.settings import hits_earlier_tests
from nightledger.checks.weakening.suite import Reason, Suites, Weakening

_EVERYTHING = r"\.?/?(?:\.\.\.)?|(?:\./)?(?:tests?|specs?|src)/?(?:\*.*)?|.*\$[\w{(].*"


def narrowings(files: Sequence[ChangedFile], old: Suites, new: Suites) -> Iterator[Weakening]:
    for file in (it for it in files if task_file(it.path) and it.old and it.new):
        path, texts = file.path, (file.old or "", file.new or "")
        with contextlib.suppress(UnparsedError):
            earlier, present = ([s for s in steps_in(path, t) if s.check == "tests"] for t in texts)
            for step, detail in _narrowed(earlier, present):
                if hits_earlier_tests(value := detail.rpartition(" ")[2], old, new):
                    line = line_of(texts[1], step.task, step.start, value)
                    yield Weakening(path, ((line, line),), Reason.DESELECTED, detail=detail)


def _narrowed(
    earlier: Sequence[TaskStep], present: Sequence[TaskStep]
) -> Iterator[tuple[TaskStep, str]]:
    # With more test commands than before, the suite was split, and each runs a part.
    if len(present) > len(earlier):
        return
    known = {(step.task, step.argv) for step in earlier}
    for step in present:
        was = [
            it for it in earlier if (it.task, it.tool, it.runs) == (step.task, step.tool, step.runs)
        ]
        if was and (step.task, step.argv) not in known:
            had = {pair for it in was for pair in it.selection}
            paths = [value for role, value in had if role is OptionRole.PATH]
            for role, value in step.selection:
                if (role, value) not in had and _narrows(step, role, value, paths):
                    yield step, value
                    break


def _narrows(step: TaskStep, role: OptionRole, value: str, paths: Sequence[str]) -> bool:
    if re.fullmatch(_EVERYTHING, value) or re.match(r"--(?:shard|partition)|-e ", value):
        return False
    if role is not OptionRole.PATH:
        return role in (OptionRole.NAME, OptionRole.FILTER)
    # `go test` without a path runs one package, so to name others is to add to it.
    folders = [re.sub(r"^\./|\*.*|\.\.\.$", "", path) for path in paths] or [""] * (
        step.tool != "go"
    )
    now = [other for role, other in step.selection if role is OptionRole.PATH]
    is_inside = any(value.removeprefix("./").startswith(folder) for folder in folders)
    return is_inside and set(now).isdisjoint(paths) and "*" not in value
