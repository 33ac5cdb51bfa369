"""All the ways in which the changed settings and task files now check less."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from nightledger.checks.changed_file import ChangedFile, UnparsedError
from nightledger.checks.configs.documents import line_of
from nightledger.checks.configs.options import ToolOption, options_in, options_of
from nightledger.checks.configs.steps import TaskStep, steps_in
from nightledger.checks.shortcuts.dropped_checks import dropped_checks
from nightledger.checks.shortcuts.laxer_options import laxer_options

# Tools of which a project uses one, so that one's settings go when another's come.
_RIVALS = (
    {"ruff", "flake8", "pylint", "pycodestyle", "bandit"},
    {"mypy", "pyright", "ty"},
    {"eslint", "xo", "standard", "biome", "oxlint"},
    {"jest", "vitest", "nyc"},
)


class Loosening(NamedTuple):
    """`line` is in the earlier text of a file if what stood there `is_gone`."""

    file: ChangedFile
    line: int
    is_gone: bool
    how: str
    params: Mapping[str, str]


class CheckSetup(NamedTuple):
    """What one text of a file sets and runs."""

    options: Sequence[ToolOption] = ()
    steps: Sequence[TaskStep] = ()


def setup_in(path: str, text: str | None) -> CheckSetup:
    if text is None:
        return CheckSetup()
    steps = steps_in(path, text)
    given = (options_of(path, it.tool, it.argv, (it.task, it.start)) for it in steps if it.check)
    return CheckSetup([*options_in(path, text), *(it for found in given for it in found)], steps)


@lru_cache(maxsize=8)
def loosenings(files: tuple[ChangedFile, ...]) -> Sequence[Loosening]:
    old: list[CheckSetup] = []
    new: list[CheckSetup] = []
    for file in files:
        # Nothing is guessed about a file that does not parse.
        with contextlib.suppress(UnparsedError):
            sides = setup_in(file.path, file.old), setup_in(file.path, file.new)
            old.append(sides[0])
            new.append(sides[1])
    by_path = {file.path: file for file in files}
    found = (*_of_steps(old, new, by_path), *_of_options(old, new, by_path))
    return list({(it.file, it.line, *it.params.values()): it for it in found}.values())


def _of_steps(
    old: Sequence[CheckSetup], new: Sequence[CheckSetup], files: Mapping[str, ChangedFile]
) -> Iterator[Loosening]:
    for found in dropped_checks(
        *([step for it in side for step in it.steps] for side in (old, new))
    ):
        step, file = found.step, files[found.step.path]
        text = (file.old if found.is_gone else file.new) or ""
        is_setting = step.excuse not in ("", "-", step.argv[0]) and step.excuse in file.added
        line = line_of(text, step.task, step.excuse if is_setting else step.start)
        how = "step-gone" if found.is_gone else "step-harmless"
        yield Loosening(file, line, found.is_gone, how, {"command": step.text})


def _of_options(
    old: Sequence[CheckSetup], new: Sequence[CheckSetup], files: Mapping[str, ChangedFile]
) -> Iterator[Loosening]:
    before, after = ([option for it in side for option in it.options] for side in (old, new))
    incomparable = _incomparable(old, new)
    commands = {(step.path, step.task, step.start) for it in new for step in it.steps}
    for found in laxer_options(before, after):
        option, file = found.option, files[found.option.path]
        if option.tool in incomparable:
            continue
        # A second tsconfig serves one script or folder. It goes with that, or comes for tests.
        is_aside = file.new is None or (file.old is None and "test" in file.path)
        if is_aside and option.tool == "tsc" and file.path != "tsconfig.json":
            continue
        # A command that went as a whole is reported as such.
        if found.is_gone and option.command and (option.path, *option.command) not in commands:
            continue
        text = (file.old if found.is_gone else file.new) or ""
        name = (
            f"--{option.name}"
            if option.command and option.name not in text.split()
            else option.name
        )
        line = line_of(text, *option.command, *option.scope[-2:], name, option.value)
        params = {"tool": option.tool, "name": option.name, "value": option.value, "was": found.was}
        yield Loosening(file, line, found.is_gone, found.how, params)


def _incomparable(old: Sequence[CheckSetup], new: Sequence[CheckSetup]) -> set[str]:
    """The tools that came, gave way to a rival, or had their settings put in another form."""
    before, after = ([option for it in side for option in it.options] for side in (old, new))
    ran, runs = ({step.tool for it in side for step in it.steps} for side in (old, new))
    had = {it.tool for it in before}
    come = ({it.tool for it in after} | runs) - had - ran
    swapped = {tool for rivals in _RIVALS if rivals & come and rivals & had for tool in rivals}
    earlier, present = ({_form(it) for it in side} for side in (before, after))
    converted = {tool for tool, form in present - earlier if form and tool in had}
    return swapped | converted | (come & runs)


def _form(option: ToolOption) -> tuple[str, str]:
    """These two tools have a newer form of settings, with other names and other defaults."""
    if option.key == ("golangci-lint", (), "version"):
        return option.tool, option.value
    return option.tool, "flat" if "eslint.config." in option.path else ""
