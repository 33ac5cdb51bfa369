"""The files that a command plainly says it writes: its targets, or a package's manifest."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from nightledger.shell import Command, Word, programs, usage_of

# For each package manager: the manifests, and the subcommands whose job is to change them.
_NODE = "add|install|i|remove|rm|uninstall|un|update|up|upgrade|link|unlink|version|init"
_MANIFESTS = {
    "npm|pnpm|yarn|bun": ("package.json pnpm-workspace.yaml", _NODE),
    "deno": ("deno.json deno.jsonc package.json", "add|install|remove"),
    "uv|poetry|pdm|rye": ("pyproject.toml", "add|remove|version|init"),
    "pixi": ("pixi.toml pyproject.toml", "add|remove|upgrade"),
    "pipenv": ("Pipfile", "install|uninstall"),
    "cargo": ("Cargo.toml", "add|remove|rm|upgrade"),
    "go": ("go.mod go.work", "get|mod|work"),
    "bundle": ("Gemfile", "add|remove"),
    "composer": ("composer.json", "require|remove"),
    "dotnet": ("*.csproj *.fsproj Directory.Packages.props", "add|remove|package"),
    "dart|flutter": ("pubspec.yaml", "pub"),
}
_IN_PLACE = re.compile(r"-[a-zA-Z0]*i.*|--in-place.*")


def manifests(command: Command) -> tuple[str, ...]:
    """As globs. A command that runs the project's code may write anything, and has none."""
    if not programs.manages_packages(command.argv):
        return ()
    usage = usage_of(command)
    if usage.runs("yarn workspace"):
        usage = replace(usage, operands=usage.operands[2:])
    for managers, (names, verbs) in _MANIFESTS.items():
        if usage.runs(f"{managers} {verbs}"):
            return tuple(names.split())
    return ()


def targets(command: Command) -> Iterator[str]:
    """Absolute paths. A name that comes from a pattern or a variable is not plain."""
    for word in (*command.output_files, *_written_operands(command)):
        if not word.expanded and (path := command.resolve(word)):
            yield path


def _written_operands(command: Command) -> list[Word]:
    named = programs.operands(command.unwrapped[1:])
    match command.program:
        case "tee" | "touch" | "truncate":
            return named
        case "chmod":
            return named[1:] or named
        case "sed" | "perl" if any(map(_IN_PLACE.fullmatch, command.argv[1:])):
            return named[1:]
        case "cp" | "mv" | "install" | "ln" if len(named) > 1 and "-t" not in command.argv:
            *sources, target = named
            names = (posixpath.basename(it.text) for it in sources if it.literal)
            inside = (
                Word(f"{target.text}/{name}", target.literal, target.expanded) for name in names
            )
            return [target, *inside]
    return []
