"""The files that a command line may take content from, as far as its text shows."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, takewhile

from nightledger.shell import programs
from nightledger.shell.model import Command, Script

_MAX_NAMES = 200
_MAX_SEARCHED_CHARS = 32_000
_NAME = re.compile(r"""[^\s'"`;|&<>(),=:]{1,300}""")
_QUOTED = re.compile(r"""(?=(['"])([^'"\n]{1,300})\1)""")
_INPUT = re.compile(r"""(?<!<)<\s*(['"])?((?(1)[^'"\n]|[^\s'";|&<>()]){1,300})""")
_SCRIPT = re.compile(r"^\./|\.(py|sh|bash|js|mjs|cjs|ts|rb|pl)$")
# What these write may carry an old date, but its source stays.
_COPIERS = frozenset({"curl", "git", "rsync", "scp", "tar", "unzip", "wget"})
# These print nothing of a file's content.
_BLIND = re.compile(
    r"\[+|test|ls|find|stat|file|du|wc|\w+sum|real\w+|readlink|echo|printf|source|\.|cp|mv|rm\w*|ln"
    r"|mkdir|chmod|touch|tee|rsync|zip|g(un)?zip|git"
)
_REMOVERS = frozenset({"rm", "rmdir"})


@dataclass(frozen=True)
class Mentions:
    """Absolute paths, which may be patterns, or start with `~` or a variable.

    `scripts` may name further files. Of what is `removed`, the `discarded` goes before anything
    could read it. The content of the `shown` may be in the output.
    """

    read: tuple[str, ...]
    scripts: tuple[str, ...]
    removed: tuple[str, ...]
    discarded: tuple[str, ...]
    shown: tuple[str, ...]
    only_copies: bool


def mentions_in(text: str, script: Script, cwd: str) -> Mentions:
    commands = [command for command in script.commands if command.program not in ("cd", "pushd")]
    leading = list(takewhile(lambda command: command.program in _REMOVERS, commands))
    others = [command for command in commands if command.program not in _REMOVERS]
    unknown = [command for command in others if programs.written_words(command) is None]
    is_plain = not unknown and all(word.literal for it in others for word in it.words)
    plain_readers = [command for command in others if command.program not in ("echo", "printf")]
    readers = plain_readers if is_plain else commands[len(leading) :]
    words = {word.text for command in script.commands for word in command.words}
    folders = dict.fromkeys((cwd, *(command.cwd for command in commands if command.cwd)))
    names = [word.text for command in script.all_commands for word in command.inputs]
    if not script.understood:
        names += (name for _, name in _INPUT.findall(text))
    if not (is_plain and script.understood):
        names += names_in(text)
    loose = [name for name in names if name not in words]
    read = [*_located(readers, cwd), *(at for it in folders for at in within(it, loose))]
    printing = [it for it in others if not (it.stdout or _BLIND.fullmatch(it.program))]
    return Mentions(
        tuple(islice(dict.fromkeys(read), _MAX_NAMES)),
        tuple(_located(unknown, cwd, _SCRIPT)),
        tuple(_located((it for it in commands if it.program in _REMOVERS), cwd)),
        tuple(_located(leading, cwd)),
        tuple(_located(printing, cwd)[:_MAX_NAMES]),
        script.understood and _only_copies(others, unknown) and "--remove" not in text,
    )


def names_in(text: str) -> list[str]:
    """Whatever looks like a file's name, also in the code of another language."""
    start = text[:_MAX_SEARCHED_CHARS]
    names = dict.fromkeys((*(match[1] for match in _QUOTED.findall(start)), *_NAME.findall(start)))
    likely = (name for name in names if ("/" in name or "." in name) and name.strip("./*"))
    return list(islice(likely, _MAX_NAMES))


def within(folder: str, names: Iterable[str]) -> list[str]:
    return [name if name[0] in "~$" else posixpath.join(folder, name) for name in names if name]


def _located(
    commands: Iterable[Command], cwd: str, only: re.Pattern[str] | None = None
) -> list[str]:
    return [
        path
        for command in commands
        for word in (*command.words, *command.inputs)
        if not word.text.startswith("-") and (only is None or only.search(word.text))
        for path in within(command.cwd or cwd, [word.text])
    ]


def _only_copies(commands: list[Command], unknown: list[Command]) -> bool:
    names = {command.program for command in commands}
    if "mv" in names or any(command.argv[:2] == ("git", "mv") for command in commands):
        return False
    copiers = [it for it in unknown if it.program in _COPIERS or programs.manages_packages(it.argv)]
    return len(copiers) == len(unknown) and bool(copiers or names & {"cp", "touch"})
