"""Build the neutral form of a tool call. Each adapter says which of its tools is which."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from nightledger.agents.events import ToolUse
from nightledger.agents.payloads import Payload, text
from nightledger.facts.edits import EditClaim
from nightledger.ledger.records import Action
from nightledger.system.abilities import HAS_POSIX_SHELL


def by_name(groups: Mapping[Action, str]) -> dict[str, Action]:
    return {name: action for action, names in groups.items() for name in names.split()}


def unknown(id: str | None, name: str | None, arguments: Payload, *subjects: str) -> ToolUse:
    """A tool that might write anything, such as an MCP server's. The others start from this."""
    subject = text(arguments, *subjects) or ""
    return ToolUse(
        id or "", name or "unknown", Action.EXEC, subject, can_write=True, arguments=arguments
    )


def harmless(
    tool: ToolUse, action: Action, patterns: Iterable[str | None] = (), folder: str | None = None
) -> ToolUse:
    """A tool that never writes to the project. A search goes through `patterns` in `folder`."""
    searches = tuple(absolute(folder, pattern) for pattern in patterns if pattern)
    return replace(tool, action=action, can_write=False, searches=searches)


def shell(tool: ToolUse) -> ToolUse:
    return replace(tool, command=text(tool.arguments, "command"))


def powershell(tool: ToolUse) -> ToolUse:
    # `status` loads the adapters, and has no use for the shells' grammars.
    from nightledger.shell.powershell import in_posix_words

    line = text(tool.arguments, "command")
    return replace(tool, command=line and in_posix_words(line))


def systems_shell(tool: ToolUse) -> ToolUse:
    """For a tool that runs its command in PowerShell on Windows."""
    return shell(tool) if HAS_POSIX_SHELL else powershell(tool)


def editing(tool: ToolUse, cwd: str | None, claims: Sequence[EditClaim], *replaced: str) -> ToolUse:
    """`replaced` names the arguments that hold text which is taken out."""
    edits = tuple(
        replace(
            claim,
            path=absolute(cwd, claim.path),
            source=claim.source and absolute(cwd, claim.source),
        )
        for claim in claims
        if claim.path
    )
    if not edits:
        return tool
    return replace(
        tool, action=Action.WRITE, subject=edits[0].path, edits=edits, replaced_arguments=replaced
    )


def folder_of(tool: ToolUse, cwd: str | None, argument: str = "workdir") -> str | None:
    """Where a call runs: a command may name a folder of its own."""
    folder = text(tool.arguments, argument) if tool.command else None
    return absolute(cwd, folder) if folder else cwd


def absolute(cwd: str | None, path: str) -> str:
    return os.path.join(cwd or "", path)
