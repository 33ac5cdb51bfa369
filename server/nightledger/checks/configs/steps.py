"""The commands of a workflow, a commit hook or a task file, and which of them are checks."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from nightledger.checks.commands import recognise
from nightledger.checks.configs.recipes import Recipe, recipes
from nightledger.checks.tasks import kinds_by_name
from nightledger.checks.tools import OptionRole
from nightledger.ledger.testing import CHECKS, Topic
from nightledger.shell import Command, Flow, parse

MAX_RECIPES = 2000

# Actions and pre-commit hooks that are checks, by their names.
_PACKAGED = {
    Topic.TYPES: r"mypy|pyright|\btsc\b|cargo check",
    Topic.LINT: r"lint|ruff|flake8|clippy|black|biome|fmt|bandit|staticcheck|pre-commit/|shellcheck"
    r"|codeql-action/analyze|govulncheck",
    Topic.TESTS: r"(?<![a-z])(?:py)?tests?(?![a-z])|tarpaulin",
}
_ONLY_HELPS = r"setup|install|upload|report|cache|comment|toolchain|result"
# Checks of which no closing message speaks, so that the table of tools lacks them.
_UNLISTED = {
    Topic.LINT: r"(?:ruff format|black|isort|prettier|cargo (?:\+\S+ )?fmt"
    r"|deno fmt) .*(?:--check|-c\b)"
    r"|gofmt -[ld]|(?:pre-commit|prek) run|(?:lint-staged|standard|xo|bandit|govulncheck"
    r"|golint|revive|gosec|errcheck)(?: |$)",
    Topic.TESTS: r"coverage report .*--fail-under|cargo (?:llvm-cov|tarpaulin)|(?:tap"
    r"|ava|borp)(?: |$)",
}
_PASS_ON = ("tee", "tail", "head", "cat")
_RUNS_SEVERAL = ("run-s", "run-p", "npm-run-all")
_NEVER_FAILS = r"--exit-zero|--(?:issues-)?exit-code[= ]0|--cap-lints"


class TaskStep(NamedTuple):
    """One command, in the job or target `task`. `check` is its kind, if it is a check.

    `runs` is the project's own task that it starts. `excuse` is set where its failure does not
    count, to a word that stands at the cause.
    """

    path: str
    task: str
    argv: tuple[str, ...]
    tool: str
    check: str = ""
    runs: str = ""
    excuse: str = ""
    selection: tuple[tuple[OptionRole, str], ...] = ()

    @property
    def text(self) -> str:
        return " ".join(self.argv)

    @property
    def start(self) -> str:
        """A word to find it by in its file, where a prerequisite has no `make` before it."""
        return self.runs or self.argv[0]


@lru_cache(maxsize=64)
def steps_in(path: str, text: str) -> Sequence[TaskStep]:
    found = list(recipes(path, text))[:MAX_RECIPES]
    return [step for recipe in found for step in _steps(path, recipe)]


def _steps(path: str, recipe: Recipe) -> Iterator[TaskStep]:
    def step(argv: tuple[str, ...], excuse: str = "") -> TaskStep:
        flag = re.search(_NEVER_FAILS, " ".join(argv))
        excuse = recipe.excuse or excuse or (flag[0] if flag else "")
        return TaskStep(path, recipe.task, argv, argv[0], excuse=excuse)

    if recipe.is_packaged:
        yield _packaged(step(tuple(recipe.script.split()) or ("",)))
        return
    script = parse(recipe.script, None)
    for at, command in enumerate(script.commands):
        if command.argv:
            flow = Flow(script, at)
            # A pipe has the status of its last command, unless the shell is told otherwise.
            readers = () if command.pipefail else flow.piped_into
            is_piped = any(it.program in _PASS_ON for it in readers)
            excuse = command.program if flow.hides_failure or is_piped else ""
            yield from _recognised(step(command.argv, excuse), command)


def _packaged(step: TaskStep) -> TaskStep:
    name = " ".join(step.argv[:2])
    kinds = (kind for kind, words in _PACKAGED.items() if re.search(words, name))
    check = "" if re.search(_ONLY_HELPS, step.argv[0]) else next(kinds, "")
    tool = re.sub(r".*/|-(?:action|check)$", "", step.tool)
    # Every hook of pre-commit's can refuse a commit.
    return step._replace(
        tool=tool, check=check or (Topic.LINT if ".pre-commit-config" in step.path else "")
    )


def _recognised(step: TaskStep, command: Command) -> Iterator[TaskStep]:
    """A command that starts several of the project's tasks is a step for each."""
    unlisted = next((kind for kind, words in _UNLISTED.items() if re.match(words, step.text)), "")
    known = None if unlisted else recognise(command, ())
    tasks = [task for task in known.tasks if task] if known else []
    if step.tool in _RUNS_SEVERAL:
        tasks = [word for word in step.argv[1:] if not word.startswith("-")]
    elif step.tool == "just":
        tasks += (it for it in step.argv[2:] if it not in tasks and kinds_by_name(it))
    if known:
        pairs = ((role, value) for role, values in known.selection.items() for value in values)
        chosen = tuple(pair for pair in pairs if pair[1] not in tasks)
        step = step._replace(tool=known.tool.name, check=_first(known.kinds), selection=chosen)
    for task in tasks:
        argv = step.argv if len(tasks) == 1 else (step.argv[0], task)
        yield step._replace(argv=argv, runs=task, check=_first(kinds_by_name(task)))
    if not tasks:
        check = step.check or unlisted
        yield step._replace(check=check) if check else _as_script(step, command)


def _as_script(step: TaskStep, command: Command) -> TaskStep:
    """A script of the project's, such as `scripts/check` or `bash ci/lint.sh`, goes by its name."""
    words = command.unwrapped[1:] if command.program in ("sh", "bash") else command.words
    folder, _, name = words[0].text.rpartition("/") if words else ("", "", "")
    if not re.fullmatch(r"(?:\./)?(?:scripts?|\.?ci|bin|tools)|\.", folder):
        return step
    check = Topic.LINT if name.partition(".")[0] == "check" else _first(kinds_by_name(name))
    return step._replace(check=check, runs=words[0].text)


def _first(kinds: Sequence[Topic]) -> str:
    return next((kind for kind in kinds if kind in CHECKS), "")
