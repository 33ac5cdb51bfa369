"""A parsed command line, whichever shell it was written for."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from nightledger.shell.wrappers import program_at

_MAX_PATH_CHARS = 4096
_MAX_CHOICES = 64
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")


@dataclass(frozen=True)
class Word:
    """One argument. It is literal when the shell passes exactly `text`.

    `expanded` says that part of it came from a variable that the same line had set. A word that is
    not literal may have a `pattern`: all that it can stand for, with braces and wildcards. `prints`
    is what `$(…)` or `<(…)` is sure to print.
    """

    text: str
    literal: bool = True
    expanded: bool = field(default=False, compare=False)
    pattern: str | None = field(default=None, compare=False)
    prints: str = field(default="", compare=False)

    @property
    def choices(self) -> list[str]:
        """The texts that it stands for, with wildcards left in. None, if that is not known."""
        if self.literal or self.pattern is None:
            return [self.text] if self.literal else []
        done: list[str] = []
        pending = [self.pattern]
        while pending and len(done) < _MAX_CHOICES and len(self.pattern) <= _MAX_PATH_CHARS:
            text = pending.pop()
            if braces := _BRACES.search(text):
                start, end = text[: braces.start()], text[braces.end() :]
                pending += (start + part + end for part in braces[1].split(",")[_MAX_CHOICES::-1])
            else:
                done.append(text)
        return done


@dataclass(frozen=True)
class Command:
    """A simple command. `cwd` is None after a `cd` to a folder that cannot be worked out.

    `env` has the variables that the line sets for it. It writes to `redirects`, and reads the
    files `inputs` or the text `stdin`. `inner` has the commands that it starts in turn, as `xargs`
    and `eval` do. They are `remote` if they run on another machine or in a container.

    The fields from `then` to `enclosed` are for `Flow`: the operator that follows, the redirect
    that takes the standard output, the shell's options, and whether it is in a branch, loop,
    function, negation or substitution.
    """

    words: tuple[Word, ...]
    cwd: str | None
    env: tuple[tuple[str, Word], ...] = ()
    redirects: tuple[Word, ...] = ()
    then: str = ""
    stdout: Word | None = None
    errexit: bool = False
    pipefail: bool = False
    enclosed: bool = False
    inputs: tuple[Word, ...] = ()
    stdin: str = ""
    inner: tuple["Command", ...] = ()
    remote: bool = False

    @cached_property
    def argv(self) -> tuple[str, ...]:
        """The program's bare name and its arguments, without wrappers such as `uv run`."""
        return tuple(word.text for word in self.unwrapped)

    @cached_property
    def unwrapped(self) -> tuple[Word, ...]:
        words = self.words[program_at(tuple(word.text for word in self.words)) :]
        return words and (replace(words[0], text=posixpath.basename(words[0].text)), *words[1:])

    @property
    def program(self) -> str:
        return self.argv[0] if self.argv else ""

    @property
    def output_files(self) -> list[Word]:
        return [word for word in self.redirects if not word.text.startswith("/dev/")]

    @property
    def detaches(self) -> bool:
        return self.then == "&" or any(w.text in ("nohup", "setsid") for w in self.words[:1])

    @property
    def prints(self) -> str:
        """What it is sure to print."""
        if self.program in ("echo", "printf"):
            texts = (text for text in self.argv[1:] if text not in ("-n", "-e", "%s", "%s\\n"))
            return " ".join(texts).replace("\\n", "\n")
        return self.stdin if self.argv == ("cat",) else ""

    def resolve(self, word: Word) -> str | None:
        """The absolute path that a word names, if it is known."""
        if not word.literal or not word.text:
            return None
        path = posixpath.join(self.cwd or "", word.text)
        is_known = path.startswith("/") and len(path) <= _MAX_PATH_CHARS
        return posixpath.normpath(path) if is_known else None

    def folder_named(self, word: Word) -> str | None:
        """As `resolve`, and also for a word such as `~/a`, which stands for one path."""
        choices = word.choices
        is_one = len(choices) == 1 and (word.literal or not re.search(r"[*?\[]", choices[0]))
        return self.resolve(Word(choices[0])) if is_one else None

    def with_inner(self) -> Iterator["Command"]:
        yield self
        for command in self.inner:
            yield from command.with_inner()


@dataclass(frozen=True)
class Script:
    """`understood` is False when the line is over a limit, or not valid shell.

    `unread` has the texts of which that holds: the line, or one that it hands to another shell.
    """

    commands: tuple[Command, ...] = ()
    understood: bool = False
    unread: tuple[str, ...] = ()

    @cached_property
    def all_commands(self) -> tuple[Command, ...]:
        """With those that other commands start."""
        return tuple(inner for command in self.commands for inner in command.with_inner())
