"""The scripts in workflows, commit hooks and task files, and whether their failure counts."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from nightledger.checks.changed_file import UnparsedError
from nightledger.checks.configs.documents import (
    MAX_CHARS,
    Document,
    document,
    items,
    strings,
    table,
)
from nightledger.checks.configs.names import TaskFile, task_file
from nightledger.checks.trees import arguments, enclosing_name, tree_of, unquoted

_STOP_AT_FAILURE = "set -e\n"
_EXPRESSION = r"\$?\{\{.*?\}\}|(?<!\$)\{[\w:\[\]./ -]+\}"
_NEVER = r"(?:\$\{\{ *)?(?:false|0)(?: &&.*| *\}\})?|.* && false(?: *\}\})?"
_ON_A_CHANGE = {"push", "pull_request", "pull_request_target", "merge_group", "workflow_call"}
_COMMAND_KEYS = ("run", "script", "command", "cmd", "cmds", "bash", "before_script")


class Recipe(NamedTuple):
    """`task` names its job, target or hook. `excuse` is the setting by which it may fail or idle.

    The `script` of a packaged check, such as an action or a pre-commit hook, is its name and
    arguments.
    """

    task: str
    script: str
    excuse: str = ""
    is_packaged: bool = False


def recipes(path: str, text: str) -> Iterator[Recipe]:
    if len(text) > MAX_CHARS:
        raise UnparsedError
    match task_file(path):
        case TaskFile.MAKE:
            yield from _make(text, "make")
        case TaskFile.JUST:
            yield from _make(text, "just")
        case TaskFile.SCRIPT:
            stops = ".husky/" in path or re.match(r"#!.* -\w*e", text)
            # A variable before a program's name holds its folder, as in `${PREFIX}ruff`.
            text = re.sub(r"(?m)^( *)\$\{\w+\}(?=\w)", r"\1", text)
            yield Recipe("", _STOP_AT_FAILURE + text if stops else text)
        case TaskFile.GITHUB:
            yield from _github(document(path, text))
        case TaskFile.GITLAB:
            yield from _gitlab(document(path, text))
        case TaskFile.OTHER_YAML:
            yield from _anywhere(document(path, text), "")
        case TaskFile.PRE_COMMIT:
            yield from _pre_commit(document(path, text))
        case TaskFile.PACKAGE:
            yield from _package(document(path, text))
        case TaskFile.LINT_STAGED:
            yield from _package({"lint-staged": document(path, text)})
        case TaskFile.NOX:
            yield from _nox(text)
        case TaskFile.TOX:
            for name, section in document(path, text).items():
                yield from _tox(name, section)
        case TaskFile.PYPROJECT:
            yield from _pyproject(table(document(path, text), "tool"))


def _shell(value: object, *, pipefail: bool = True) -> str:
    """Lines that run until one fails, with the templates' placeholders as plain words."""
    lines = re.sub(_EXPRESSION, "$_", "\n".join(strings(value)))
    return _STOP_AT_FAILURE + "set -o pipefail\n" * pipefail + lines


def _github(workflow: Document) -> Iterator[Recipe]:
    triggers = workflow.get("on")
    names = set(triggers) if isinstance(triggers, dict) else set(strings(triggers))
    idle = "on" if names and names.isdisjoint(_ON_A_CHANGE) else ""
    for name, job in (table(workflow, "jobs") or {"runs": workflow.get("runs")}).items():
        for step in map(table, [job, *items(table(job).get("steps"))]):
            excuse = _github_excuse(step) or _github_excuse(table(job)) or idle
            if "run" in step:
                # GitHub asks for `pipefail` only where a shell is named.
                shells = (step, *(table(it, "defaults", "run") for it in (job, workflow)))
                script = _shell(step["run"], pipefail=any("shell" in it for it in shells))
                yield Recipe(name, script, excuse)
            elif isinstance(action := step.get("uses"), str):
                given = (table(step, "with").get(key) for key in ("command", "args"))
                words = [action.partition("@")[0], *strings(list(given))]
                yield Recipe(name, " ".join(words), excuse, is_packaged=True)


def _github_excuse(step: Document) -> str:
    if step.get("continue-on-error") in ("true", "True", "${{ true }}"):
        return "continue-on-error"
    return "if" if re.fullmatch(_NEVER, str(step.get("if", "")).strip()) else ""


def _gitlab(pipeline: Document) -> Iterator[Recipe]:
    extended = {base for job in pipeline.values() for base in strings(table(job).get("extends"))}
    for name, value in pipeline.items():
        job = table(value)
        allowed = strings(job.get("allow_failure"))
        whens = [table(rule).get("when") for rule in items(job.get("rules"))] or [job.get("when")]
        excuses = {
            "allow_failure": not {"true", "True", "yes", "1"}.isdisjoint(allowed),
            "when": all(when in ("manual", "never") for when in whens),
            # A job whose name starts with a dot is only a template.
            name: name.startswith(".") and name not in extended,
        }
        excuse = next((key for key, holds in excuses.items() if holds), "")
        yield Recipe(name, _shell([job.get("before_script"), job.get("script")]), excuse)


def _anywhere(value: object, task: str) -> Iterator[Recipe]:
    """The many formats that keep their commands under `run`, `script` or the like."""
    for inner in value if isinstance(value, list) else ():
        yield from _anywhere(inner, task)
    settings = table(value)
    lenient = ("ignore_error", "continueOnError", "skip")
    excuse = next((key for key in lenient if settings.get(key) == "true"), "")
    for key, inner in settings.items():
        if key in _COMMAND_KEYS and not isinstance(inner, dict):
            yield Recipe(task, _shell(inner), excuse)
        else:
            yield from _anywhere(inner, task if key in ("steps", "run") else key)


def _pre_commit(config: Document) -> Iterator[Recipe]:
    for hook in (table(it) for repo in items(config.get("repos")) for it in _hooks(repo)):
        name, given = str(hook.get("id")), list(strings(hook.get("args")))
        left_out = "".join(str(hook.get("exclude", config.get("exclude", ""))).split())
        given += [f"--exclude={left_out}"] * bool(left_out)
        excuses = {
            "stages": items(hook.get("stages", config.get("default_stages"))) == ["manual"],
            "exclude": left_out in (".*", "^.*$", ".", "^"),
        }
        excuse = next((key for key, holds in excuses.items() if holds), "")
        if isinstance(entry := hook.get("entry"), str):
            yield Recipe(name, f"{entry} {shlex.join(given)}", excuse)
        else:
            yield Recipe(name, " ".join([name, *given]), excuse, is_packaged=True)


def _hooks(repo: object) -> list[object]:
    return items(table(repo).get("hooks"))


def _package(package: Document) -> Iterator[Recipe]:
    for keys in (("scripts",), ("lint-staged",), ("husky", "hooks"), ("simple-git-hooks",)):
        for name, script in table(package, *keys).items():
            yield Recipe(name, " && ".join(strings(script)))


def _tox(name: str, section: object) -> Iterator[Recipe]:
    settings = table(section)
    excuse = "ignore_outcome" if str(settings.get("ignore_outcome")).lower() == "true" else ""
    commands = settings.get("commands")
    if isinstance(commands, str):
        commands = commands.replace("\\\n", " ").split("\n")
    for command in items(commands):
        line = re.sub(r"^[\w,!-]+: ", "", " ".join(strings(command)))
        yield Recipe(name, _shell(line.lstrip("- ")), "-" if line.startswith("-") else excuse)


def _nox(text: str) -> Iterator[Recipe]:
    tree = tree_of(text, "python")
    if tree.is_broken:
        raise UnparsedError
    for call in tree.root.find_all(kind="call", regex=r"^\w+\.run\("):
        words = (unquoted(it) if it.kind() == "string" else "$_" for it in arguments(call))
        excuse = "success_codes" if "success_codes" in call.text() else ""
        yield Recipe(enclosing_name(call), " ".join(words), excuse)


def _pyproject(tools: Document) -> Iterator[Recipe]:
    tox = {"env_run_base": table(tools, "tox", "env_run_base"), **table(tools, "tox", "env")}
    for name, environment in tox.items():
        yield from _tox(name, environment)
    groups = [table(it, "scripts") for it in table(tools, "hatch", "envs").values()]
    groups += (table(tools, *it.split(".")) for it in ("pdm.scripts", "poe.tasks", "taskipy.tasks"))
    for group in groups:
        yield from (Recipe(name, _shell(script)) for name, script in group.items())


def _make(text: str, program: str) -> Iterator[Recipe]:
    """A target's prerequisites count as commands of its own."""
    text = re.sub(r"\\\n\s*", " ", text)
    variables = dict(re.findall(r"(?m)^(?:export )?(\w+) *[:?]?= *(.*)", text)) | {"MAKE": "make"}
    ignores_all = re.search(r"(?m)^\.IGNORE *: *$", text) is not None
    target = ""
    for line in text.split("\n"):
        for _ in range(2):
            line = re.sub(r"\$[({](\w+)[)}]", lambda it: variables.get(it[1], "$_")[:200], line)
        line = re.sub(r"(?<!\$)\$\([a-z]+ [^()]*\)", "$_", line)
        if rule := re.match(r"@?([^\s:=#][^:=#]*?) *::?(?!=)([^#;=]*)(?:;([^#]*))?(?:#.*)?$", line):
            target, line = rule[1], f"\t{rule[3] or ''}"
            if not target.startswith("."):
                names = re.findall(r"(?<!\S)[\w-]+(?!\S)", rule[2])
                yield from (Recipe(target, f"{program} {name}") for name in names)
        if target and (step := re.match(r"[ \t]+([-@+ ]*)([^#\s].*)", line)):
            excuse = "-" if "-" in step[1] else ".IGNORE" if ignores_all else ""
            yield Recipe(target, re.sub(_EXPRESSION, "$_", step[2].replace("$$", "$")), excuse)
