"""What the rest of a command line does to one command's exit status and output."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise

from nightledger.shell.model import Command, Script

_PIPES = ("|", "|&")
_NEVER_FAIL = frozenset({"echo", "printf", "true", ":", "set", "pwd", "date", "sleep", "touch"})
_PREPARE = frozenset({"cd", "pushd", "popd", "source", ".", "mkdir"})
_COPY_INPUT = frozenset({"tee", "cat"})
_SEARCH = frozenset({"grep", "egrep", "rg"})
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

    def __init__(self, script: Script, at: int) -> None:
        commands, self._understood = script.commands, script.understood
        self.command = commands[at]
        first = last = at
        while first and commands[first - 1].then in _PIPES:
            first -= 1
        while last + 1 < len(commands) and commands[last].then in _PIPES:
            last += 1
        self.piped_into = commands[at + 1 : last + 1]
        self._end = commands[last]
        self.before = commands[:first]
        self.after = commands[last + 1 :]
        self._is_fallback = bool(first) and commands[first - 1].then == "||"
        self._is_conditional = any(c.program not in _NEVER_FAIL | _PREPARE for c in self._gates())

    def skipped(self, exit_code: int | None, output: str) -> bool:
        """Whether the line stopped before this command, given that it printed nothing known."""
        if self.status(exit_code, output) is not None:
            return False
        if self._is_unprepared(output):
            return True
        if exit_code is None or self.view(output) is View.NONE:
            return False
        return self._is_conditional if exit_code else self._is_fallback

    def status(self, exit_code: int | None, output: str) -> int | None:
        """The command's own exit status, where the line's status or an `echo $?` gives it away."""
        if not self._understood or self.command.enclosed or self._end.then == "&":
            return None
        echoed, of_first = self._echoed_status(output)
        code = exit_code if echoed is None else echoed
        if code is None or self._is_fallback:
            return None
        if self.piped_into and not of_first:
            blameless = all(c.program in _COPY_INPUT | {"tail"} for c in self.piped_into)
            if not self.command.pipefail or (code and not blameless):
                return None
        if code and (self._is_conditional or self._is_unprepared(output)):
            return None
        return code if echoed is not None or self._decides_line(code) else None

    @property
    def hides_failure(self) -> bool:
        """Whether the script plainly succeeds even if this command fails, as with `|| true`."""
        if not self._understood or self.command.enclosed or self._is_fallback:
            return False
        for at, command in enumerate(self.before):
            is_chained = at and self.before[at - 1].then in ("&&", "||")
            if command.argv == ("exit", "0") and not (command.enclosed or is_chained):
                return True
        passes_it_on = any(
            c.program in ("false", "wait") or (c.program == "exit" and c.argv[1:] != ("0",))
            for c in self.after
        )
        return not (passes_it_on or self._decides_line(0))

    def _is_unprepared(self, output: str) -> bool:
        """Whether a `cd` or the like, on which the command depends, complained."""
        return bool(self._gates()) and _PREPARATION_FAILED.search(output[:300]) is not None

    def view(self, output: str) -> View:
        filters = list(self.piped_into)
        if target := self._end.stdout:
            readers = [c for c in self.after if target.text in c.argv[1:] and c.argv[0] != "rm"]
            if not readers:
                return View.NONE
            filters.append(readers[0])
        views = (_view_through(command, output) for command in filters)
        return max(views, key=lambda view: view.value, default=View.WHOLE)

    @property
    def runs_to_its_end(self) -> bool:
        """Whether the line waits for the command, and no branch or loop decides if it runs."""
        return not (self.command.enclosed or self.command.detaches or self._end.then == "&")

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
        if previous.then == "||" and self.after and self.after[0].program == "exit":
            return code == 0 and self.after[0].argv[1:] != ("0",)
        for command in self.after:
            stops = previous.then == "&&" or (previous.errexit and previous.then in ("", ";"))
            if not stops and (previous is self._end or previous.then not in _PIPES):
                return False
            if code and command.program not in _NEVER_FAIL:
                return False
            previous = command
        return True

    def _echoed_status(self, output: str) -> tuple[int | None, bool]:
        """What a following `echo $?` printed, and whether that was a pipe's first status."""
        if self._end.then not in ("", ";") or not self.after or self.after[0].program != "echo":
            return None, False
        text = " ".join(self.after[0].argv[1:])
        parts = [part.strip() for part in _STATUS.split(text)]
        if len(parts) != 2:
            return None, False
        start, end = map(re.escape, parts)
        printed = re.findall(rf"^{start} ?(\d{{1,3}}) ?{end}$", output, re.MULTILINE)
        return (int(printed[0]), "PIPESTATUS" in text) if len(printed) == 1 else (None, False)


def pipelines(script: Script) -> Iterator[tuple[Command, ...]]:
    """The commands, grouped so that each in a group reads the output of the one before it."""
    ends = [at + 1 for at, command in enumerate(script.commands) if command.then not in _PIPES]
    return (script.commands[a:b] for a, b in pairwise(sorted({0, *ends, len(script.commands)})))


def _stash(command: Command) -> str | None:
    if command.argv[:2] != ("git", "stash"):
        return None
    return next((word for word in command.argv[2:3] if not word.startswith("-")), "")


def _view_through(command: Command, output: str) -> View:
    program, arguments = command.program, " ".join(command.argv[1:])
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
