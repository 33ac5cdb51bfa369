"""The programs that run a project's own scripts, tasks and targets."""

from nightledger.checks.tools.entry import (
    ANYWHERE,
    JS_NAMES,
    JS_OTHERS,
    OPTIONS,
    Format,
    OptionRole,
    Tool,
    tool,
)
from nightledger.ledger.testing import Topic

_NAME = r"\w[\w:./-]*"
_TASK = rf"(?P<tasks>{_NAME})"
_TASKS = rf"(?P<tasks>{_NAME}(?: {_NAME})*)"
# Without `run`, these words are the package manager's own.
_BUILT_IN = (
    r"(?!(?:add|audit|bin|cache|config|create|dedupe|dlx|exec|help|i|info|init|install|link|list|ls"
    r"|outdated|pack|patch|pm|prune|publish|rebuild|remove|rm|run|store|up|update|upgrade|version"
    r"|view|why|workspaces|x)(?: |$))"
)


def _scripts(name: str, task: str, packages: str = "", folders: str = "") -> Tool:
    return tool(
        name,
        "javascript",
        task=task,
        delegates=True,
        packages=packages,
        folders=folders,
        names=JS_NAMES,
        others=JS_OTHERS,
    )


def _tasks(name: str, task: str, programs: str = "", folders: str = "") -> Tool:
    """A task's arguments may be anything, so they are kept as a filter."""
    return tool(
        name,
        None,
        programs=programs,
        task=task,
        operands=OptionRole.FILTER,
        delegates=True,
        folders=folders,
        names="-run -k -t --grep",
        dry="--dry-run --dry --list --summary --show",
    )


TASK_RUNNERS = (
    _scripts("bun", rf"{OPTIONS}(?:run {OPTIONS}|{_BUILT_IN}){_TASK}", "--filter -F", "--cwd"),
    _scripts(
        "npm",
        rf"{OPTIONS}(?:run(?:-script)? {OPTIONS}|(?=t(?:est)?(?: |$))){_TASK}",
        "-w --workspace",
        "--prefix -C",
    ),
    _scripts("pnpm", rf"{OPTIONS}(?:run {OPTIONS}|{_BUILT_IN}){_TASK}", "--filter -F", "-C --dir"),
    _scripts(
        "yarn",
        rf"{OPTIONS}(?:workspaces (?:foreach )?{OPTIONS})?(?:run |{_BUILT_IN}){_TASK}",
        "workspace",
        "--cwd",
    ),
    _scripts("node", rf"--run {_TASK}"),
    _scripts("deno", rf"task {_TASK}"),
    tool(
        "turbo",
        "javascript",
        task=rf"{OPTIONS}(?:run )?{OPTIONS}{_TASKS}",
        operands=OptionRole.OTHER,
        delegates=True,
        packages="--filter -F",
        flags="--affected",
        dry="--dry --dry-run --graph",
    ),
    tool(
        "nx",
        "javascript",
        task=rf"(?:run (?P<package>[^\s:]+):|(?:run-many|(?P<variant>affected))"
        rf"(?::| {ANYWHERE}(?:--targets?|-t)[= ])|(?!run|affected))(?P<tasks>\w[\w,:-]*)",
        operands=OptionRole.PACKAGE,
        delegates=True,
        packages="-p --projects",
        names="--testNamePattern",
        filters="--exclude --testFile",
    ),
    tool(
        "make",
        None,
        programs="make gmake",
        task=rf"(?:(?:[-+]\S+|\w+=\S*|\d+)(?: |$))*{_TASKS}?",
        operands=OptionRole.OTHER,
        delegates=True,
        folders="-C --directory",
        dry="-n --dry-run --just-print",
    ),
    _tasks(
        "mise", rf"{OPTIONS}(?:run {OPTIONS}|r |(?=test|lint|build|check)){_TASK}", "", "--cd -C"
    ),
    _tasks("just", rf"{OPTIONS}{_TASK}"),
    _tasks("task", rf"{OPTIONS}{_TASKS}", "task go-task", "-d --dir"),
    _tasks("rake", rf"{OPTIONS}{_TASKS}?"),
    _tasks("poe", _TASK),
    _tasks("task-runner", rf"(?:run )?:?{_TASK}", "bb inv invoke lerna mage melos moon rush"),
    _tasks("task-runner", rf"run {_TASK}", "devbox pixi"),
    _tasks("task-runner", rf"(?:xtask|make) {_TASK}", "cargo"),
    _tasks("task-runner", r"(?P<tasks>test|lint|typecheck)", "pdm"),
    _tasks("composer", rf"(?:run(?:-script)? |{_BUILT_IN}){_TASK}"),
    tool(
        "tox",
        "python",
        task=r"(?!(?:l|list|c|config|d|devenv|e|exec)\b)(?=(?:.*-e ?(?P<tasks>[\w.,-]+))?)"
        r"(?:run-parallel|run|r|p)?",
        delegates=True,
        names="-k",
        filters="-e -m -f",
        others="-c",
        dry="-l -a --listenvs --notest --showconfig",
    ),
    tool(
        "nox",
        "python",
        task=r"(?=(?:.*(?:-s|-e|--sessions?) (?P<tasks>\w[\w.-]*(?: \w[\w.-]*)*))?)",
        operands=OptionRole.OTHER,
        delegates=True,
        dry="-l --list",
    ),
)

# A command that the settings name, and any other program that turns out to run checks.
CUSTOM = tool("custom", None, Topic.TESTS, operands=OptionRole.FILTER, delegates=True)
SCRIPT = tool("script", None, operands=OptionRole.OTHER, delegates=True)

# A task runner's word on what it started counts only where that says too little itself.
WRAPPER = tool(
    "wrapper",
    None,
    output=Format(
        (":)", ":(", "NX ", "ERR", "No ", "Tasks:", "*** ", "BUILD ", "exited with", "ELIFECYCLE"),
        ok=r"congratulations :\)|NX +Successfully ran target|Tasks: +([1-9]\d*) successful, \1 "
        r"|(?:\[INFO\] )?BUILD SUCCESS",
        bad=r"evaluation failed :\(|NX +Running targets? .*failed|ERROR +(?:run|task) failed"
        r"|ERR_PNPM_RECURSIVE_(?:RUN_FIRST_|EXEC_FIRST_)?FAIL|ELIFECYCLE"
        r"|g?make(?:\[\d+\])?: \*\*\* \[.*Error \d|error: (?:script )?\"\S+\" exited with code"
        r"|(?:\[INFO\] )?BUILD FAIL",
        none=r"NX +No tasks were run|WARNING +No tasks were executed|No projects matched",
    ),
)
