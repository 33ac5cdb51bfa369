"""The shells in which agents run a hook line, and how each hands over the event."""

import os
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from nightledger.system.abilities import HAS_POSIX_SHELL, SHELL
from nightledger.system.programs import find_program

_LAST_WORD = "CURSOR_HOOK_EOF"
_WITH_HERE_DOCUMENTS = ("sh", "bash", "dash", "zsh")


class HookShell(Enum):
    SH = "sh"
    BASH = "bash"
    # The one in $SHELL, which may be fish.
    USERS = "the user's shell"
    POWERSHELL = "powershell"
    CMD = "cmd"


class HookLine(NamedTuple):
    """One command in its form for each system. A line with this machine's paths has only one."""

    unix: str | None = None
    windows: str | None = None

    @property
    def here(self) -> str:
        forms = (self.unix, self.windows) if HAS_POSIX_SHELL else (self.windows, self.unix)
        return next(filter(None, forms), "")


class HookLaunch(NamedTuple):
    command: list[str] | str
    stdin: bytes


@dataclass(eq=False, repr=False)
class HookRunner:
    """With `in_the_line`, the event is written into the command, and not to standard input.

    With `has_git_bash`, a line that does not name its shell runs in that on Windows.
    """

    unix: HookShell = HookShell.SH
    windows: HookShell = HookShell.POWERSHELL
    in_the_line: bool = False
    has_git_bash: bool = False

    def invocation(self, line: str, event: bytes) -> HookLaunch:
        """What the agent starts on this system."""
        shell = self.unix if HAS_POSIX_SHELL else self.windows
        if shell is HookShell.CMD:
            return HookLaunch(f'"{find_program("cmd")}" /C "{line}"', event)
        if shell is HookShell.POWERSHELL:
            program = find_program("pwsh") or find_program("powershell") or "powershell.exe"
            return self.in_powershell(program, line, event)
        users = os.environ.get("SHELL") if shell is HookShell.USERS else None
        program = users or (find_program("bash") if shell is HookShell.BASH else None) or SHELL
        if not self.in_the_line:
            return HookLaunch([program, "-c", line], event)
        program = program if os.path.basename(program) in _WITH_HERE_DOCUMENTS else SHELL
        script = f"{line} <<'{_LAST_WORD}'\n{event.decode()}\n{_LAST_WORD}"
        return HookLaunch([program, "-c", script], b"")

    def in_powershell(self, program: str, line: str, event: bytes) -> HookLaunch:
        if self.in_the_line:
            line, event = f"@'\n{event.decode()}\n'@ | & {line}", b""
        return HookLaunch([program, "-NoProfile", "-NonInteractive", "-Command", line], event)
