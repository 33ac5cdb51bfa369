"""Where a check ran, what it selected, and how to start it again."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator

from nightledger.checks.commands import CheckCommand
from nightledger.checks.preview import Redact, preview
from nightledger.checks.tasks import ProjectFiles
from nightledger.checks.tools import OptionRole
from nightledger.ledger.testing import Invocation, Subset
from nightledger.shell import Command, Flow, Word, programs

MAX_SELECTORS = 20

_PROJECT_FILE = re.compile(
    r"(?:^|/)(?:Cargo\.toml|pom\.xml|tsconfig[^/]*|[^/]*\.(?:sln|[cf]sproj))$"
)
_SCRATCH = re.compile(r"^mktemp|^cd .*(?:te?mp|scratch)", re.IGNORECASE)
_SETS_ENVIRONMENT = frozenset({"source", ".", "eval", "nvm", "conda", "direnv"})


def relative(path: str, root: str) -> str | None:
    """An absolute path as seen from the project, or None if it is outside."""
    prefix = root.rstrip("/") + "/"
    return (path + "/")[len(prefix) :].rstrip("/") if (path + "/").startswith(prefix) else None


def locate(
    check: CheckCommand, flow: Flow, cwd: str | None, files: ProjectFiles, redact: Redact
) -> tuple[str, Subset | None] | None:
    """The command's folder and subset, or None if what it checks is not this checkout."""
    if cwd is None and any(_SCRATCH.search(" ".join(it.argv)) for it in flow.before):
        return None
    selection, root, cwd = check.selection, files.root, cwd or files.root
    base = posixpath.normpath(posixpath.join(cwd, *selection[OptionRole.FOLDER]))
    named = [_path(check, operand) for operand in selection[OptionRole.PATH]] or ["."]
    absolute = (posixpath.normpath(posixpath.join(base, path)) for path in named)
    paths = [path for path in (relative(path, root) for path in absolute) if path is not None]
    if not paths or _is_another_checkout(base, files):
        return None
    folder = relative(cwd, root) or ""
    if len(paths) > MAX_SELECTORS:
        paths = [posixpath.commonpath(paths)]
        selection[OptionRole.FILTER].append("listed files")

    def stored(values: Iterable[str]) -> tuple[str, ...]:
        return tuple(preview(value, redact) for value in sorted(set(values))[:MAX_SELECTORS])

    subset = Subset(
        paths=() if paths == [folder] else stored(paths),
        packages=stored(selection[OptionRole.PACKAGE]),
        names=stored(selection[OptionRole.NAME]),
        filters=stored([*selection[OptionRole.FILTER], *_implied_filters(check)]),
    )
    return folder, None if subset == Subset() else subset


def invocation(flow: Flow, root: str, redact: Redact) -> Invocation | None:
    command = flow.command
    env = dict(command.env)
    if command.cwd is None or relative(command.cwd, root) is None:
        return None
    if not all(word.literal for word in (*command.words, *env.values())):
        return None
    venv = None
    for earlier in flow.before:
        if earlier.argv[:1] and earlier.argv[0] in _SETS_ENVIRONMENT:
            venv = _activated(earlier)
            if venv is None:
                return None
            venv = relative(venv, root) or venv
    argv = [word.text for word in command.words]
    # These are words of the shell's own, not programs.
    while argv[0] in ("time", "exec", "command"):
        argv.pop(0)
    settings = {name: word.text for name, word in env.items()}
    text = " ".join([venv or "", *(f"{name}={value}" for name, value in settings.items()), *argv])
    if "sudo" in argv or argv[0].startswith("-") or preview(text, redact) != text:
        return None
    return Invocation(argv=tuple(argv), env=settings, venv=venv)


def shown(command: Command, redact: Redact) -> str:
    def quoted(word: Word) -> str:
        return shlex.quote(word.text) if word.literal else word.text

    return preview(" ".join(map(quoted, command.words)), redact)


def shown_briefly(command: Command, redact: Redact) -> str:
    """`git commit`, without its message."""
    return preview(
        re.split(r" (?:-[a-z]*[mtb]|--message|--title|--body)", shown(command, redact))[0], redact
    )


def is_experiment(flow: Flow) -> bool:
    """Whether the line changes the code for this command alone, and then takes that back."""
    changers = [it for it in flow.before if programs.may_write(it)]
    named = {word.text for it in changers for word in (*it.unwrapped[1:], *it.output_files)}
    return bool(changers) and any(
        it.argv[-1] in {*named, "."}
        for it in flow.after
        if it.program in ("cp", "mv", "rm")
        or it.argv[:2] in (("git", "checkout"), ("git", "restore"))
    )


def _is_another_checkout(folder: str, files: ProjectFiles) -> bool:
    """A linked worktree may lie within the project. A submodule has a `.git` file too."""
    while relative(folder, files.root):
        is_linked = "/worktrees/" in (files.read(f"{folder}/.git") or "")
        if is_linked or posixpath.dirname(folder).endswith(("/.worktrees", "/.claude/worktrees")):
            return True
        folder = posixpath.dirname(folder)
    return False


def _activated(command: Command) -> str | None:
    script = command.resolve(command.unwrapped[-1])
    return script.removesuffix("/bin/activate") if script and script.endswith("/activate") else None


def _path(check: CheckCommand, operand: str) -> str:
    if check.tool.name == "unittest" and "/" not in operand and not operand.endswith(".py"):
        return _module_path(operand)
    # A pattern stands for the folder that it starts in, and a project file for its project.
    if wildcard := re.search(r"[*$]|\.\.\.$", operand):
        return operand[: wildcard.start()].rpartition("/")[0] or "."
    if _PROJECT_FILE.search(operand):
        return posixpath.dirname(operand) or "."
    return re.sub(r":(\d+)$", r"::\1", operand)


def _module_path(dotted: str) -> str:
    """`tests.test_a.Case.test_b` as `tests/test_a.py::Case::test_b`."""
    parts = dotted.split(".")
    at = next((i for i, part in enumerate(parts) if part.startswith("test_")), None)
    if at is None:
        return "/".join(parts) if dotted.strip(".") else dotted
    return "::".join(["/".join(parts[: at + 1]) + ".py", *parts[at + 1 :]])


def _implied_filters(check: CheckCommand) -> Iterator[str]:
    operands = check.selection[OptionRole.PATH]
    if check.tool.name == "go" and not any(path.endswith("...") for path in operands):
        yield "without subfolders"
    for operand in operands:
        if "$" in operand or re.search(r"(?<!test)(?<!test_)(?<=\w)\*", operand):
            yield operand
