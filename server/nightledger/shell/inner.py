"""The commands that other commands start: `xargs`, `find -exec`, `eval`, `ssh`, a piped shell."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from nightledger.shell.model import Command, Word

# Parses a text, as run in a folder.
ReadText = Callable[[str, str | None], tuple[Command, ...]]

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh"})
_MAX_DEPTH = 8
_MAX_FIND_RUNS = 4
_UNKNOWN = Word("…", literal=False)
# Their command follows their options, of which these take a value, and so many operands.
_STARTERS = {
    "xargs": ("-a -d -E -I -J -L -n -P -s", 0),
    "parallel": ("-j -I -n", 0),
    "watch": ("-n", 0),
    "flock": ("-w -E", 1),
    "ssh": ("-b -c -D -E -F -i -J -l -L -m -o -p -R -S -W", 1),
    "exec": ("-e -u -w --env --env-file --user --workdir --index", 1),
}
_AFTER_DASHES = frozenset(
    {"mise", "dotenv", "dotenvx", "doppler", "op", "aws-vault", "infisical", "devbox", "kubectl"}
)
# A package manager starts these from the project's packages.
_INSTALLED_TOOLS = frozenset(
    {"cdk", "changeset", "firebase", "lerna", "netlify", "rimraf", "sst", "vercel", "wrangler"}
)
_CONTAINERS = frozenset({"docker", "podman", "docker-compose"})
_FIND_RUNS = frozenset({"-exec", "-execdir", "-ok", "-okdir"})
_FIND_TAKES_ALL = re.compile(r"-(type|mindepth|maxdepth|depth|xdev|print0?)|[fd]|\d+")


def with_inner(commands: Sequence[Command], read: ReadText, depth: int = 0) -> tuple[Command, ...]:
    """The commands, each with what it starts, and with what a pipe is sure to give it."""
    done: list[Command] = []
    for command in commands:
        source = done[-1] if done and done[-1].then in ("|", "|&") else None
        if source and not command.stdin and (text := _printed_by(source)):
            command = replace(command, stdin=text)
        if depth < _MAX_DEPTH and (inner := tuple(_started_by(command, source, read))):
            inner = tuple(replace(it, remote=it.remote or command.remote) for it in inner)
            command = replace(command, inner=with_inner(inner, read, depth + 1))
        done.append(command)
    return tuple(done)


def _started_by(command: Command, source: Command | None, read: ReadText) -> Iterator[Command]:
    program, argv, words, cwd = command.program, command.argv, command.unwrapped, command.cwd
    if program in SHELLS or program == "su":
        yield from read(text, cwd) if (text := _script_of(command)) else ()
    elif program == "eval":
        yield from read(" ".join(argv[1:]), cwd)
    elif program == "watch":
        yield from read(" ".join(word.text for word in _command_in(words)), cwd)
    elif program == "ssh":
        text = " ".join(word.text for word in _command_in(words)) or command.stdin
        started = read(text, None) if text else ()
        yield from (replace(it, remote=True, stdin=it.stdin or command.stdin) for it in started)
    elif program in ("xargs", "parallel"):
        yield Command(_filled(_command_in(words), _words_from(source, command.stdin)), cwd)
    elif program == "find":
        for at in [at for at, text in enumerate(argv) if text in _FIND_RUNS][:_MAX_FIND_RUNS]:
            template = takewhile(lambda word: word.text not in (";", "+"), words[at + 1 :])
            yield Command(_filled(tuple(template), found_by(command)), cwd)
    elif program in ("pnpm", "yarn", "bun") and _INSTALLED_TOOLS.intersection(argv[1:2]):
        yield Command(words[1:], cwd)
    elif program == "flock":
        yield Command(_command_in(words), cwd)
    elif program in _CONTAINERS and "exec" in argv[:6]:
        started_words = _command_in(words[argv.index("exec") :])
        yield Command(started_words, None, stdin=command.stdin, remote=True)
    elif program in _AFTER_DASHES and "--" in argv:
        is_remote, rest = program == "kubectl", words[argv.index("--") + 1 :]
        yield Command(rest, None if is_remote else cwd, stdin=command.stdin, remote=is_remote)


def found_by(find: Command) -> Sequence[Word]:
    """What `find` is sure to come upon: its folders if it takes all, or one name in each."""
    folders = list(takewhile(lambda word: word.text[:1] not in "-(!", find.unwrapped[1:]))
    given = find.argv[1 + len(folders) :]
    tests = takewhile(lambda text: text not in (*_FIND_RUNS, "-delete"), given)
    folders = folders or [Word(".")]
    match [text for text in tests if not _FIND_TAKES_ALL.fullmatch(text) and text != "-prune"]:
        case []:
            return folders
        case ["-name", name] if "*" not in name:
            return [Word(f"{path}/{name}") for folder in folders for path in folder.choices]
    return [_UNKNOWN]


def _script_of(shell: Command) -> str:
    """The text after `-c`, or else the input of a shell that is given no file."""
    arguments = shell.argv[1:]
    for at, text in enumerate(arguments):
        if re.fullmatch(r"-[a-z]*c|--command", text):
            return next((it for it in arguments[at + 1 :] if not it.startswith("-")), "")
    files = [text for text in arguments if not re.match(r"[-+]|pipefail$|/dev/stdin$", text)]
    return shell.stdin if "-s" in arguments or not files else ""


def _command_in(words: tuple[Word, ...]) -> tuple[Word, ...]:
    takes_value, operands = _STARTERS[words[0].text]
    at = 1
    while at < len(words) and ((is_option := words[at].text.startswith("-")) or operands):
        operands -= not is_option
        at += 2 if words[at].text in takes_value.split() else 1
    return words[at:]


def _printed_by(command: Command) -> str:
    if command.program in ("echo", "printf"):
        texts = (text for text in command.argv[1:] if text not in ("-n", "-e"))
        return " ".join(texts).replace("\\n", "\n")
    return command.stdin if command.argv == ("cat",) else ""


def _words_from(source: Command | None, stdin: str) -> Sequence[Word]:
    if source and source.program == "find":
        return found_by(source)
    if source and source.program == "ls" and all(text[:1] == "-" for text in source.argv[1:]):
        return [Word("*", literal=False, pattern="*")]
    if source and source.program == "echo" and not all(word.literal for word in source.words):
        return source.unwrapped[1:]
    return [Word(text) for text in stdin.split()[:100]] or [_UNKNOWN]


def _filled(template: tuple[Word, ...], values: Sequence[Word]) -> tuple[Word, ...]:
    """The values take the place of the first `{}`, or go at the end."""
    at = next((at for at, word in enumerate(template) if word.text == "{}"), len(template))
    return template and (*template[:at], *values, *template[at + 1 :])
