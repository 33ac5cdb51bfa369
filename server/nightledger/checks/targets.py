"""Where a test command ran, which tests it selected, and how to start it again."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator

from nightledger.checks.commands import TestCommand
from nightledger.checks.preview import Redact, preview
from nightledger.checks.runners import OptionRole
from nightledger.ledger.testing import Invocation, Subset
from nightledger.shell import Command, Flow, Word

MAX_SELECTORS = 20

_PROJECT_FILE = re.compile(r"(?:^|/)(?:Cargo\.toml|pom\.xml|[^/]*\.(?:sln|[cf]sproj))$")
_SETS_ENVIRONMENT = frozenset({"source", ".", "eval", "nvm", "conda", "direnv"})


def relative(path: str, root: str) -> str | None:
    """An absolute path as seen from the project, or None if it is outside."""
    prefix = root.rstrip("/") + "/"
    return (path + "/")[len(prefix) :].rstrip("/") if (path + "/").startswith(prefix) else None


def locate(
    test: TestCommand, cwd: str, root: str, redact: Redact
) -> tuple[str, Subset | None] | None:
    """The command's folder and subset, or None if its tests are not the project's."""
    selection = test.selection
    base = posixpath.normpath(posixpath.join(cwd, *selection[OptionRole.FOLDER]))
    named = [_path(test, operand) for operand in selection[OptionRole.PATH]] or ["."]
    absolute = (posixpath.normpath(posixpath.join(base, path)) for path in named)
    paths = [path for path in (relative(path, root) for path in absolute) if path is not None]
    if not paths:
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
        filters=stored([*selection[OptionRole.FILTER], *_implied_filters(test)]),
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


def _activated(command: Command) -> str | None:
    script = command.resolve(command.unwrapped[-1])
    return script.removesuffix("/bin/activate") if script and script.endswith("/activate") else None


def _path(test: TestCommand, operand: str) -> str:
    if test.runner.name == "unittest" and "/" not in operand and not operand.endswith(".py"):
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


def _implied_filters(test: TestCommand) -> Iterator[str]:
    operands = test.selection[OptionRole.PATH]
    if test.runner.name == "go" and not any(path.endswith("...") for path in operands):
        yield "without subfolders"
    for operand in operands:
        if "$" in operand or re.search(r"(?<!test)(?<!test_)(?<=\w)\*", operand):
            yield operand
