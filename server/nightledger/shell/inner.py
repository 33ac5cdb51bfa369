"""The commands that other commands start: `xargs`, `find -exec`, `eval`, `ssh`, a piped shell."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, takewhile

from nightledger.shell.model import Command, Word

# Parses a text, as run in a folder.
ReadText = Callable[[str, str | None], tuple[Command, ...]]

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "ash", "fish"})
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
    "foreach": ("", 0),
    "direnv": ("", 2),
    "run": ("-e -u -w -v -p --env --user --workdir --volume --name --entrypoint", 1),
    "exec": ("-e -u -w --env --env-file --user --workdir --index", 1),
}
# These hand the value of an option to a shell.
_CODE_OPTIONS = {
    "su": r"-[a-z]*c|--command",
    "runuser": r"-[a-z]*c|--command",
    "script": r"-[a-z]*c|--command",
    "nix-shell": r"--run|--command",
}
_AFTER_DASHES = re.compile(
    r"mise|dotenvx?|doppler|op|aws-vault|infisical|devbox|railway|runuser|kubectl|oc"
)
# A package manager starts these from the project's packages.
_INSTALLED_TOOLS = re.compile(
    r"cdk|changeset|firebase|lerna|netlify|prisma|rimraf|serverless|sst|supabase|vercel|wrangler"
)
_CONTAINERS = frozenset({"docker", "podman", "docker-compose"})
_FIND_RUNS = frozenset({"-exec", "-execdir", "-ok", "-okdir"})
_FIND_TAKES_ALL = re.compile(r"-(type|mindepth|maxdepth|depth|xdev|print0?)|[fd]|\d+")


def with_inner(commands: Sequence[Command], read: ReadText, depth: int = 0) -> tuple[Command, ...]:
    """The commands, each with what it starts, and with what a pipe is sure to give it."""
    done: list[Command] = []
    for command in commands:
        source = done[-1] if done and done[-1].then in ("|", "|&") else None
        if source and not command.stdin and (text := source.prints):
            command = replace(command, stdin=text)
        if depth < _MAX_DEPTH and (inner := tuple(_started_by(command, source, read))):
            inner = tuple(replace(it, remote=it.remote or command.remote) for it in inner)
            command = replace(command, inner=with_inner(inner, read, depth + 1))
        done.append(command)
    return tuple(done)


def _started_by(command: Command, source: Command | None, read: ReadText) -> Iterator[Command]:
    program, argv, words, cwd = command.program, command.argv, command.unwrapped, command.cwd
    if code := _code_of(command):
        yield from read(code, cwd)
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
    elif program in ("pnpm", "yarn", "bun") and _INSTALLED_TOOLS.fullmatch("".join(argv[1:2])):
        yield Command(words[1:], cwd)
    elif program == "flock" or argv[:2] == ("direnv", "exec"):
        yield Command(_command_in(words), cwd)
    elif program in _CONTAINERS and (at := _container_verb(argv)):
        started_words = _command_in(words[at:])
        yield Command(started_words, None, stdin=command.stdin, remote=True)
    elif _AFTER_DASHES.fullmatch(program) and "--" in argv:
        is_remote, rest = program in ("kubectl", "oc"), words[argv.index("--") + 1 :]
        yield Command(rest, None if is_remote else cwd, stdin=command.stdin, remote=is_remote)


def found_by(find: Command) -> Sequence[Word]:
    """What `find` is sure to come upon in each of its folders: `**` for all, or one name."""
    words = list(dropwhile(lambda word: word.text in ("-H", "-L", "-P"), find.unwrapped[1:]))
    folders = list(takewhile(lambda word: word.text[:1] not in "-(!", words))
    given = (word.text for word in words[len(folders) :])
    tests = list(takewhile(lambda text: text not in (*_FIND_RUNS, "-delete"), given))
    match [text for text in tests if not _FIND_TAKES_ALL.fullmatch(text) and text != "-prune"]:
        case []:
            name = "*" if "-maxdepth" in tests else "**"
        case ["-name", name] if "*" not in name:
            pass
        case _:
            return [_UNKNOWN]
    paths = [path for folder in folders or [Word(".")] for path in folder.choices]
    return [Word(f"{path.rstrip('/')}/{name}") for path in paths] or [_UNKNOWN]


def _code_of(command: Command) -> str:
    """The text that it has a shell on this machine run."""
    program, argv, words = command.program, command.argv, command.unwrapped
    if program in SHELLS or program in ("source", "."):
        return _script_of(command)
    if program in _CODE_OPTIONS:
        return _after(_CODE_OPTIONS[program], words)
    if program == "git" and argv[1:3] == ("submodule", "foreach"):
        return _text_of(_command_in(words[2:]))
    if program == "git" and argv[1:2] == ("rebase",):
        return _after("-x|--exec", words)
    if program == "tmux" and re.fullmatch(
        r"send(-keys)?|new(-session|-window)?", "".join(argv[1:2])
    ):
        return "\n".join(text for text in argv[2:] if " " in text)
    if program == "watch":
        return _text_of(_command_in(words))
    return _text_of(words[1:2] if program == "trap" else words[1:] if program == "eval" else ())


def _script_of(shell: Command) -> str:
    """The text after `-c`, or what is read in the place of a file. `-n` only checks the syntax."""
    words = shell.unwrapped
    if any(re.fullmatch(r"-[a-z]{0,3}n[a-z]{0,3}", word.text) for word in words[1:2]):
        return ""
    files = [it for it in words[1:] if not re.match(r"[-+]|pipefail$|/dev/stdin$", it.text)]
    if files and "-s" not in shell.argv:
        return _after(r"-[a-z]*c", words) or (files[0].prints if files[0].text[:1] == "<" else "")
    return shell.stdin or "".join(word.prints for word in shell.inputs)


def _after(option: str, words: tuple[Word, ...]) -> str:
    rest = dropwhile(lambda word: not re.fullmatch(option, word.text), words[1:])
    return _text_of([word for word in rest if not word.text.startswith("-")][:1])


def _text_of(words: Sequence[Word]) -> str:
    return " ".join(word.prints or word.text for word in words)


def _container_verb(argv: tuple[str, ...]) -> int:
    """Where `exec` stands, or Compose's `run`. A plain `run` is lost with its container."""
    verbs = ("exec", "run") if "compose" in " ".join(argv[:2]) else ("exec",)
    return next((at for at, text in enumerate(argv[:8]) if text in verbs), 0)


def _command_in(words: tuple[Word, ...]) -> tuple[Word, ...]:
    takes_value, operands = _STARTERS[words[0].text]
    at = 1
    while at < len(words) and ((is_option := words[at].text.startswith("-")) or operands):
        operands -= not is_option
        at += 2 if words[at].text in takes_value.split() else 1
    return words[at:]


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
