"""In which worktrees a call does its work, as far as its arguments tell."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from nightledger.agents.events import Event
from nightledger.checks.commands import recognise
from nightledger.facts.command_intent import action_of
from nightledger.ledger.records import Action
from nightledger.recorder.subjects import parse_command
from nightledger.shell import Script, programs
from nightledger.worktree.siblings import root_around

_MAX_PATHS = 200


def places_of(event: Event, roots: Sequence[Path]) -> list[Path]:
    """A call that only reads stays where it starts: to look at a worktree is not to enter it."""
    tool, script = event.tool, _script(event)
    if tool and tool.edits:
        paths = [path for claim in tool.edits for path in (claim.path, claim.source)]
    elif script and script.commands and action_of(script) != Action.READ:
        paths = list(dict.fromkeys(_named_in(script)))[:_MAX_PATHS]
    else:
        paths = []
    found = (root_around(path, roots) for path in paths if path)
    start = root_around(event.cwd, roots) if event.cwd else None
    return list(dict.fromkeys(filter(None, found))) or [start or roots[0]]


def runs_a_check(event: Event) -> bool:
    script = _script(event)
    checks = (recognise(it, ()) for it in script.commands) if script else ()
    return any(check and check.kinds for check in checks)


def _script(event: Event) -> Script | None:
    command = event.tool and event.tool.command
    return parse_command(command, event.cwd) if command else None


def _named_in(script: Script) -> Iterator[str | None]:
    for command in script.commands:
        if command.program == "git":
            located, words = programs.git_arguments(command)
            # To add or remove a worktree is no work in it.
            words = () if words and words[0].text == "worktree" else words
        else:
            located, words = command, command.unwrapped[1:]
        if command.program not in ("cd", "pushd", "popd"):
            yield located.cwd
            yield from map(located.resolve, words)
        yield from map(command.resolve, command.redirects)
