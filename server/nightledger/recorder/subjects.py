"""Turn a prompt or a tool call into what the detectors look at, and put rewritten text back."""

import functools
import os
import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any

from nightledger.agents.events import Event, ToolUse
from nightledger.facts.edits import EditClaim
from nightledger.ledger.records import Action
from nightledger.policy.rules import Use
from nightledger.policy.subject import ShellLine, Subject
from nightledger.recorder.locations import Locator
from nightledger.shell import Command, Script, parse, pipelines, programs
from nightledger.system.project_root import repository_top
from nightledger.system.shell_paths import for_shell, native

# A call is parsed for the rules and then for the ledger.
_parse = functools.lru_cache(maxsize=1)(parse)

_PATH_ARGUMENT = re.compile(r"(?i)path|file|dir|folder|^(source|destination|ur[il])$")
_SAVING_TOOL = re.compile(r"(?i)(write|edit|patch|append|create|update)_?(to_|text_)?file")
_LISTING_TOOL = re.compile(r"(?i)(^|_)(glob|ls|list_?dir(ectory)?|file_?search)$")
_SAVES_INPUT = re.compile(r"(tee|(apply_)?patch|dd|git apply)\b|(sed|perl).* (-[a-zA-Z]*i|--in-)")
_WRITES_IN_CODE = re.compile(r"(?<!stdout)(?<!stderr)\.write|write_?[fF]ile|\.dump\(")


def parse_command(line: str, cwd: str | None) -> Script:
    return _parse(line, cwd and for_shell(cwd), _top_of, for_shell(os.path.expanduser("~")))


def _top_of(folder: str) -> str | None:
    top = repository_top(native(folder))
    return top and for_shell(top)


def subjects_of(event: Event, locator: Locator, cwd: str) -> list[Subject]:
    """One, except for an edit of several kinds of file: code is parsed by its file's language."""
    tool = event.tool
    if not (tool and tool.edits):
        return [_subject(event, locator, cwd)]
    kinds: dict[str, list[EditClaim]] = {}
    for claim in tool.edits:
        kinds.setdefault(posixpath.splitext(claim.path)[1], []).append(claim)
    claimed = {text for claim in tool.edits for text in claim.new_texts}
    rest = [t for t in _texts(tool.arguments, skip=tool.replaced_arguments) if t not in claimed]
    subjects = []
    for claims in kinds.values():
        paths = [claim.path for claim in claims]
        texts, rest = (*(text for c in claims for text in c.new_texts), *rest), []
        locations = functools.partial(locator.named, paths, cwd)
        subjects.append(Subject(Use.WRITE, texts, locations, file=paths[0]))
    return subjects


def _subject(event: Event, locator: Locator, cwd: str) -> Subject:
    tool = event.tool
    if tool is None:
        # What an agent tells itself, as when a job has ended, points nobody to a file.
        prose = "" if event.continues else event.text
        return Subject(Use.PROMPT, (event.text,), lambda: locator.in_prose(prose, cwd))
    texts = tuple(_texts(tool.arguments))
    if (line := tool.command) is not None:
        script = parse_command(line, cwd)
        start, home, root = map(for_shell, (cwd, locator.home, locator.root))
        git_folder = locator.git_folder and for_shell(locator.git_folder)
        return Subject(
            Use.COMMAND,
            texts,
            lambda: locator.in_command(line, script, cwd),
            opened=lambda: locator.opened_by(script, cwd),
            line=ShellLine(script, start, home, root, git_folder),
            written=lambda: _written(line, script),
        )
    paths = list(_paths(tool))
    use = Use.READ if tool.action is Action.READ else Use.SEND
    if tool.can_write and _SAVING_TOOL.search(tool.name):
        use = Use.WRITE
    opened = tuple if _LISTING_TOOL.search(tool.name) else None
    file = next(iter(paths), None)
    return Subject(use, texts, lambda: locator.named(paths, cwd), opened, file=file)


def with_texts(arguments: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """The arguments, with each text in them changed. Their own names belong to the tool."""

    def changed(value: object) -> object:
        if isinstance(value, dict):
            return {change(key): changed(item) for key, item in value.items()}
        if isinstance(value, list):
            return [changed(item) for item in value]
        return change(value) if isinstance(value, str) else value

    return {name: changed(value) for name, value in arguments.items()}


def _texts(arguments: dict[str, Any], skip: tuple[str, ...] = ()) -> Iterator[str]:
    pending = [value for name, value in arguments.items() if name not in skip]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            pending += [part for pair in value.items() if pair[0] not in skip for part in pair]


def _paths(tool: ToolUse) -> Iterator[str]:
    named = {name: value for name, value in tool.arguments.items() if _PATH_ARGUMENT.search(name)}
    yield from (text for text in _texts(named) if "://" not in text.removeprefix("file://"))
    yield from tool.searches


def _written(line: str, script: Script) -> Iterator[str]:
    """The parts of a command line that may become a file's content."""
    if not script.understood or _WRITES_IN_CODE.search(line):
        yield line
        return
    # What a block or a subshell saves may come from any here-document in it.
    if any(map(_saves, script.commands)):
        yield from (c.stdin for c in script.commands if c.program not in programs.NETWORK)
    for piped in (*pipelines(script), *(it.inner for it in script.all_commands)):
        # What a network program saves is the answer, not its own arguments.
        sources = list(takewhile(lambda it: it.program not in programs.NETWORK, reversed(piped)))
        if any(map(_saves, sources)):
            yield from (word.text for source in sources for word in source.words)


def _saves(command: Command) -> bool:
    return bool(command.output_files or _SAVES_INPUT.match(" ".join(command.argv)))
