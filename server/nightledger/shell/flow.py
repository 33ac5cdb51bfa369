"""What the rest of a command line does to one command's exit status and output."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from nightledger.shell.parsing import Command

_PIPES = ("|", "|&")
_NEVER_FAIL = frozenset({"echo", "printf", "true", ":", "set", "pwd", "date", "sleep", "touch"})
_PREPARE = frozenset({"cd", "pushd", "popd", "source", ".", "mkdir"})
_COPY_INPUT = frozenset({"tee", "cat"})
_SEARCH = frozenset({"grep", "egrep", "rg"})
_READ_ONLY = (
    (_NEVER_FAIL | _PREPARE | _COPY_INPUT | _SEARCH)
    | {"head", "tail", "wc", "ls", "sort", "uniq", "cut", "tr", "awk", "exit", "diff", "mypy"}
) - {"touch"}
_READ_ONLY_GIT = frozenset({"status", "diff", "log", "show", "add", "commit", "push", "branch"})
_STATUS = re.compile(r"\$\?|\$\{PIPESTATUS\[0\]\}")
_PREPARATION_FAILED = re.compile(r"\b(?:cd|pushd|source|mkdir|activate): ")


class View(Enum):
    """How much of a command's output reached the agent."""

    WHOLE = auto()
    # The end, or the lines that a search for failures found.
    TELLING = auto()
    PART = auto()
    NONE = auto()


class Flow:
    """The command at `at`, among all the commands of its line."""

    def __init__(self, commands: Sequence[Command], at: int) -> None:
        self.command = commands[at]
        first = last = at
        while first and commands[first - 1].then in _PIPES:
            first -= 1
        while last + 1 < len(commands) and commands[last].then in _PIPES:
            last += 1
        self._filters = commands[at + 1 : last + 1]
        self._end = commands[last]
        self.before = commands[:first]
        self.after = commands[last + 1 :]

    @property
    def fallback(self) -> bool:
        """Whether the command only ran if the one before it failed."""
        return bool(self.before) and self.before[-1].then == "||"

    @property
    def conditional(self) -> bool:
        """Whether the command only ran if something succeeded that may well fail."""
        return any(_program(gate) not in _NEVER_FAIL | _PREPARE for gate in self._gates())

    def status(self, exit_code: int | None, output: str) -> int | None:
        """The command's own exit status, where the line's status or an `echo $?` gives it away."""
        if self.command.enclosed or self._end.then == "&":
            return None
        echoed, of_first = self._echoed_status(output)
        code = exit_code if echoed is None else echoed
        if code is None or self.fallback:
            return None
        if self._filters and not of_first:
            blameless = all(_program(c) in _COPY_INPUT | {"tail"} for c in self._filters)
            if not self.command.pipefail or (code and not blameless):
                return None
        if code and (self.conditional or self.unprepared(output)):
            return None
        return code if echoed is not None or self._decides_line(code) else None

    def unprepared(self, output: str) -> bool:
        """Whether a `cd` or the like, on which the command depends, complained."""
        return bool(self._gates()) and _PREPARATION_FAILED.search(output[:300]) is not None

    def view(self, output: str) -> View:
        filters = list(self._filters)
        if target := self._end.stdout:
            readers = [c for c in self.after if target.text in c.argv[1:] and c.argv[0] != "rm"]
            if not readers:
                return View.NONE
            filters.append(readers[0])
        views = (_view_through(command, output) for command in filters)
        return max(views, key=lambda view: view.value, default=View.WHOLE)

    @property
    def on_stashed_tree(self) -> bool:
        """Whether the line put the work aside for this command, to see how things were before."""
        return any(_stash(c) in ("", "push", "save") for c in self.before) and any(
            _stash(c) in ("pop", "apply") for c in self.after
        )

    def _gates(self) -> list[Command]:
        """The commands that had to succeed for this one to run."""
        gates: list[Command] = []
        for command in reversed(self.before):
            if command.then == "&&" or (command.errexit and command.then not in _PIPES):
                gates.append(command)
            elif command.then not in _PIPES:
                break
        return gates

    def _decides_line(self, code: int) -> bool:
        previous = self._end
        if previous.then == "||" and self.after and _program(self.after[0]) == "exit":
            return code == 0 and self.after[0].argv[1:] != ("0",)
        for command in self.after:
            stops = previous.then == "&&" or (previous.errexit and previous.then in ("", ";"))
            if not stops and (previous is self._end or previous.then not in _PIPES):
                return False
            if code and _program(command) not in _NEVER_FAIL:
                return False
            previous = command
        return True

    def _echoed_status(self, output: str) -> tuple[int | None, bool]:
        """What a following `echo $?` printed, and whether that was a pipe's first status."""
        if self._end.then not in ("", ";") or not self.after or _program(self.after[0]) != "echo":
            return None, False
        text = " ".join(self.after[0].argv[1:])
        parts = [part.strip() for part in _STATUS.split(text)]
        if len(parts) != 2:
            return None, False
        start, end = map(re.escape, parts)
        printed = re.findall(rf"^{start} ?(\d{{1,3}}) ?{end}$", output, re.MULTILINE)
        return (int(printed[0]), "PIPESTATUS" in text) if len(printed) == 1 else (None, False)


def may_write(command: Command) -> bool:
    if any(target.text != "/dev/null" for target in command.redirects):
        return True
    if _program(command) == "git":
        return _READ_ONLY_GIT.isdisjoint(command.argv[1:2])
    return _program(command) not in _READ_ONLY


def _program(command: Command) -> str:
    return command.argv[0] if command.argv else ""


def _stash(command: Command) -> str | None:
    if command.argv[:2] != ("git", "stash"):
        return None
    return next((word for word in command.argv[2:3] if not word.startswith("-")), "")


def _view_through(command: Command, output: str) -> View:
    program, arguments = _program(command), " ".join(command.argv[1:])
    if program in _COPY_INPUT:
        return View.WHOLE
    if program in ("head", "tail"):
        limit = re.search(r"(?:^-|-n ?|--lines[= ])(\d{1,9})", arguments)
        # Agents trim blank lines from the ends, so an output just under the limit may be cut.
        lines = output.count("\n") + 3
        if "-c" not in arguments and lines < int(limit[1] if limit else 10):
            return View.WHOLE
        return View.TELLING if program == "tail" else View.PART
    if program in _SEARCH:
        finds_failures = re.search(r"fail|result", arguments, re.IGNORECASE) is not None
        return View.TELLING if finds_failures != ("-v" in command.argv) else View.PART
    return View.PART
