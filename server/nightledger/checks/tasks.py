"""What a project's own script, task or target does, by its name and by its definition."""

import json
import posixpath
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from nightledger.ledger.testing import Topic

_KINDS = {
    Topic.TESTS: r"(?:\w*tests?|t|specs?|e2e|coverage|cov|jest|vitest|rspec|py\d+|py)",
    Topic.LINT: (
        r"(?:\w*lint(?:ers?|ing)?|clippy|vet|ruff|flake8|rubocop|biome|shellcheck|golangci)"
    ),
    Topic.TYPES: r"(?:types|type ?check\w*|typing|typescript|tsc|ts check|mypy|pyright)",
    Topic.BUILD: r"(?:build|compile|bundle)",
}
# Tasks that check nothing, or never end.
_NO_CHECK = re.compile(
    r"\b(?:watch|clean|setup|install|deps|debug|dev|start|serve|preview|fmt|format|prettier"
    r"|gen|generate|migrate|seed|deploy|docs|db|help|report|(?<=test )ui|(?<=e2e )(?:ui|open))\b"
)
# `test:ci` is the whole suite, run another way.
_SAME_SUITE = re.compile(r"\b(?:tests?|t|ci|all|full|run|once|cov|coverage|race|verbose)\b| ")


@dataclass(frozen=True)
class ProjectFiles:
    """`read` gives the text at an absolute path, if any. `git_hooks` names those in force."""

    root: str
    read: Callable[[str], str | None] = lambda _: None
    git_hooks: frozenset[str] = frozenset()


def _words(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name.lower())


def checks_nothing(name: str) -> bool:
    return _NO_CHECK.search(_words(name)) is not None and not name.startswith(("lint", "build"))


def kinds_by_name(name: str) -> tuple[Topic, ...]:
    """`test:types` checks types and `build:tests` builds, so any other kind outranks tests."""
    words = _words(name)
    kinds = [kind for kind, text in _KINDS.items() if re.search(rf"\b{text}\b", words)]
    if checks_nothing(name) or "watch" in words or "latest" in words:
        return ()
    if Topic.BUILD in kinds and words.startswith(("build", "compile")):
        return (Topic.BUILD,)
    return tuple(kinds if " and " in words else [k for k in kinds if k != Topic.TESTS] or kinds)


def names_part_of_suite(name: str) -> bool:
    return bool(_SAME_SUITE.sub("", _words(name)))


def body_of(runner: str, name: str, folder: str, files: ProjectFiles) -> str | None:
    """The task as shell commands, in which each task that it depends on is a call of the runner."""
    names, reader = _FILES.get(runner, ("", _package_script))
    while names and f"{folder}/".startswith(f"{files.root.rstrip('/')}/") and folder != "/":
        for file in names.split():
            if text := files.read(posixpath.join(folder, file)):
                return _read(reader, text, name)
        folder = posixpath.dirname(folder)
    return None


@lru_cache(maxsize=64)
def _read(reader: Callable[[str, str], Iterator[str]], text: str, name: str) -> str | None:
    try:
        return "\n".join(reader(text.replace("\r\n", "\n"), name)) or None
    # The file is the project's, and may be broken or of any shape.
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def _strings(value: object) -> list[str]:
    return [it for it in (value if isinstance(value, list) else [value]) if isinstance(it, str)]


def _package_script(text: str, name: str) -> Iterator[str]:
    manifest = json.loads(text)
    scripts = manifest.get("scripts") or manifest["tasks"]
    name = "test" if name == "t" else name
    for script in (scripts.get(f"pre{name}"), scripts[name], scripts.get(f"post{name}")):
        yield from _strings(script)


def _recipe(text: str, name: str, runner: str) -> Iterator[str]:
    """Make and just both write `name: dependencies`, over indented lines."""
    values = dict(re.findall(r"""^(\w+) *[:?]?= *["']?([^"'\n]{0,200})""", text, re.M))
    values["MAKE"] = "make"
    target = re.escape(name) if name else r"\w[\w-]*"
    rule = re.search(rf"^@?{target}(?: [^:\n]*)?:(?!=)([^#\n]*).*((?:\n(?:[ \t].*)?)*)", text, re.M)
    if rule:
        yield from (f"{runner} {other}" for other in re.findall(r"(?<!\S)\w[\w-]*(?!\S)", rule[1]))
        lines = re.sub(r"^[ \t]+[@+-]*", "", rule[2], flags=re.M)
        yield re.sub(r"(?:\$[({]|\{\{) ?(\w+) ?[)}]\}?", lambda m: values.get(m[1], "$X"), lines)


def _make_target(text: str, name: str) -> Iterator[str]:
    return _recipe(text, name, "make")


def _just_recipe(text: str, name: str) -> Iterator[str]:
    return _recipe(text, name, "just")


def _mise_task(text: str, name: str) -> Iterator[str]:
    task = tomllib.loads(text)["tasks"][name]
    if isinstance(task, dict):
        yield from (f"mise run {other}" for other in _strings(task.get("depends")))
    yield from _strings(task.get("run") if isinstance(task, dict) else task)


def _poe_task(text: str, name: str) -> Iterator[str]:
    task = tomllib.loads(text)["tool"]["poe"]["tasks"][name]
    if isinstance(task, dict):
        task = task.get("cmd") or task.get("shell") or task["sequence"]
    yield from (f"poe {step}" if isinstance(task, list) else step for step in _strings(task))


def _taskfile_task(text: str, name: str) -> Iterator[str]:
    """Read by its lines, as a YAML parser takes longer than the hook may."""
    task = re.search(rf"^( +){re.escape(name)}:(.*(?:\n(?:\1[ -].*)?)*)", text, re.M)
    key = "cmds"
    for line in task[2].splitlines() if task else ():
        label, value = re.findall(r"[ -]*(?:(\w+):(?: |$))?(.*)", line)[0]
        key = label if label and not line.lstrip().startswith("-") else key
        listed = value.strip("[]").split(",") if value.startswith("[") else [value]
        for item in filter(None, (item.strip(" '\"|") for item in listed)):
            if key == "deps" or label == "task":
                yield f"task {item}"
            elif key in ("cmds", "cmd"):
                yield item


def _rake_task(text: str, name: str) -> Iterator[str]:
    pattern = rf"""^ *task[ (][:"']?{re.escape(name)}\b(.*)((?:\n(?! *(?:task|end)\b).*)*)"""
    if task := re.search(pattern, text, re.M):
        others = re.findall(r"[a-z]\w*", task[1])
        yield from (f"rake {other}" for other in others if other != "do")
        yield from re.findall(r"""\b(?:sh|system)[ (]["']([^"'\n]+)""", task[2])


def _tox_environment(text: str, name: str) -> Iterator[str]:
    for section in (f"[testenv:{name}]", "[testenv]"):
        settings = text.partition(section)[2].partition("\n[")[0]
        if commands := re.search(r"^commands *=(.*(?:\n[ \t].*)*)", settings, re.M):
            yield re.sub(r"\{[^{}]*\}", "", commands[1])
            return


def _nox_session(text: str, name: str) -> Iterator[str]:
    function = re.search(rf"^def {re.escape(name)}\(.*((?:\n(?:[ \t].*)?)*)", text, re.M)
    for call in re.findall(r"\.run\(([^()]*)", function[1] if function else ""):
        yield shlex.join(re.findall(r"""["']([^"'\n]*)["']""", call))


_FILES: dict[str, tuple[str, Callable[[str, str], Iterator[str]]]] = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "node"), ("package.json", _package_script)),
    "deno": ("deno.json package.json", _package_script),
    "composer": ("composer.json", _package_script),
    "make": ("GNUmakefile Makefile makefile", _make_target),
    "just": ("justfile Justfile .justfile", _just_recipe),
    "mise": ("mise.toml .mise.toml .config/mise.toml", _mise_task),
    "poe": ("pyproject.toml", _poe_task),
    "task": ("Taskfile.yml Taskfile.yaml", _taskfile_task),
    "rake": ("Rakefile", _rake_task),
    "tox": ("tox.ini", _tox_environment),
    "nox": ("noxfile.py", _nox_session),
}
