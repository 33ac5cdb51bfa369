"""Which words of a command may be paths, and which of those it opens."""

import re
from collections.abc import Iterator

from nightledger.shell.flow import pipelines
from nightledger.shell.model import Command, Script, Word
from nightledger.shell.programs import operands
from nightledger.shell.usage import usage_of

_SEARCHERS = frozenset({"grep", "egrep", "rg", "ag"})
_TAKES_PROSE = re.compile(r"-am|--(message|title|body|exclude(-dir)?|ignore(-pattern)?)")
_SHORT_FOR_PROSE = {"git": ("-m",), "gh": ("-t", "-b"), "glab": ("-t", "-d"), "zip": ("-x",)}
_PRINTS_NAMES = (
    "ls|tree|find|fd|echo|printf|basename|dirname|realpath|readlink|which|stat|du|file",
    "git status|ls-files|ls-tree|check-ignore|check-attr",
)
# These leave a file's content alone, if they are given one of the options, where there are any.
_UNOPENED = {
    "test|[|chmod|chown|chgrp|mkdir|cd|venv|virtualenv": "",
    "git update-index": "--assume-unchanged --skip-worktree",
    "git rm": "--cached",
    "git restore": "--staged -S",
    "git reset": "",
    "git diff|show": "--stat --name-only --name-status --quiet",
}
_INTERPRETERS = re.compile(r"python[\d.]*|node|deno|bun|perl|ruby|php")
# In code: a string that is one path, or a path after a program that prints it.
_PATH_IN_CODE = re.compile(
    r"""["'`]([\w~./@+-]{1,300})\\?["'`]|\b(?:cat|source|head|tail) ([\w~./@+-]{1,300})"""
)


def path_words(command: Command) -> Iterator[Word]:
    """All but those that are only text to it, such as a commit's message."""
    yield from _around(command)
    program = command.program
    if program in ("echo", "printf") and not command.enclosed:
        return
    if command.argv[:2] == ("git", "check-ignore"):
        return
    text = None
    if program in _SEARCHERS and "-f" not in command.argv:
        text = next(iter(operands(command.unwrapped[1:])), None)
    is_prose, short = False, _SHORT_FOR_PROSE.get(program, ())
    for index, word in enumerate(command.words):
        option, has_value, _ = word.text.partition("=")
        takes_prose = bool(_TAKES_PROSE.fullmatch(option)) or option in short
        is_program = index == 0 and "/" not in word.text
        if not (is_prose or takes_prose or is_program or word is text):
            yield word
        is_prose = takes_prose and not has_value


def opened_words(script: Script) -> Iterator[tuple[Command, list[Word]]]:
    """For each command, the words that name what it may read or write."""
    unknown = " ".join(w.text for it in script.commands for w in it.words if not w.literal)
    # As `ls` is in `cat $(ls a)`.
    substituted = set(re.findall(r"(?:\$\(|`)\s*(\w+)", unknown))
    for piped in pipelines(script):
        hands_on = any(later.program in ("xargs", "parallel", "read") for later in piped[1:])
        for command in (inner for outer in piped for inner in outer.with_inner()):
            yield command, list(_opened(command, hands_on or command.program in substituted))


def _opened(command: Command, hands_on: bool) -> Iterator[Word]:
    usage = usage_of(command)
    prints_names = any(map(usage.runs, _PRINTS_NAMES)) and not usage.has("-delete")
    if (
        (prints_names and not (hands_on or command.inner))
        or any(usage.runs(n) and (not o or usage.has(*o.split())) for n, o in _UNOPENED.items())
        or (usage.runs("git log") and not usage.has("-p", "-u", "--patch", "-L"))
    ):
        yield from _around(command)
    elif usage.runs("grep|egrep|fgrep|rg|ag") and not usage.has("-f"):
        has_pattern = usage.has("-e", "--regexp")
        yield from (*_around(command), *usage.operands[0 if has_pattern else 1 :])
        yield from map(Word, usage.values("--include", "-g", "--glob"))
    elif search := usage.runs("git grep"):
        yield from (*_around(command), *search.operands[1:])
    elif command.program == "find":
        yield from (*_around(command), *_sought(command.unwrapped[1:]))
    else:
        yield from path_words(command)
    if _INTERPRETERS.fullmatch(command.program):
        code = "\n".join((*command.argv[1:], command.stdin))
        yield from (Word(quoted or bare) for quoted, bare in _PATH_IN_CODE.findall(code))


def _sought(words: tuple[Word, ...]) -> Iterator[Word]:
    """The arguments of `find`, without the names that it is to leave out."""
    for at, word in enumerate(words):
        if not {"-not", "!"} & {it.text for it in words[max(at - 2, 0) : at]}:
            yield from (word, Word(word.text.rstrip("*")))


def _around(command: Command) -> Iterator[Word]:
    yield from (*command.redirects, *command.inputs, *(word for _, word in command.env))
