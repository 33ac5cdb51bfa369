"""The command lines that go into an agent's settings. Once installed, each must work for good.

Every path through a line exits 0: some agents deny all tools after any other status.
"""

import json
import re
import shlex
import sys
from pathlib import Path

from nightledger.agents.hook_files import HookFiles
from nightledger.agents.hook_shells import HookLine, HookShell
from nightledger.agents.registry import HOOKED
from nightledger.recorder import client
from nightledger.system.abilities import HAS_POSIX_SHELL
from nightledger.system.folders import data_folder
from nightledger.worktree.project import Project

_GONE = (
    "Nightledger is not installed here any more, so nothing is being "
    "recorded. Install it and run `nightledger init`, or remove this hook."
)
_GONE_REPLY = json.dumps({"systemMessage": _GONE.replace("`", "")})


def local_line(agent: str) -> HookLine:
    """The second part of the Unix form still works after a new Python has moved site-packages."""
    if not HAS_POSIX_SHELL:
        return HookLine(windows=windows_line(agent, sys.executable, client.__file__))
    return HookLine(unix=unix_line(agent, sys.executable, client.__file__))


def user_line(agent: str) -> HookLine:
    return local_line(f"{agent}:user")


def portable_line(agent: str) -> HookLine:
    """The Windows form is harmless in any shell, as a colleague's Mac may be given it."""
    ending = "" if _windows_shell(agent) is HookShell.CMD else "; exit 0"
    return HookLine(_in_sh(_by_name(agent)), f"nightledger hook {agent}{ending}")


def unix_line(agent: str, python: str, script: str) -> str:
    python, script = _sh_word(python), _sh_word(script)
    return _in_sh(
        f"[ -x {python} ] && [ -r {script} ] && exec {python} -I -S {script} {agent}; "
        f"{python} -E -P -m {_by_name(agent)}"
    )


def windows_line(agent: str, python: str, script: str) -> str:
    """It starts with the program, as Cursor pipes the event into `& LINE`."""
    shell = _windows_shell(agent)
    if shell is HookShell.SH:
        return unix_line(agent, python.replace("\\", "/"), script.replace("\\", "/"))
    if shell is HookShell.CMD:
        # A missing module exits 1, which is reported. A missing script's 2 would deny the tool.
        # Codex may use PowerShell instead, to which a line that starts with a quote is a text.
        is_plain = re.fullmatch(r"[\w:\\.-]+", python)
        program = python if is_plain else f'cmd /d /c call "{python}"'
        return f"{program} -E -P -m nightledger hook {agent}"
    return (
        f"{_powershell_word(python)} -I -S {_powershell_text(script)} {agent}; "
        f"if (-not $?) {{ ConvertTo-Json @{{ systemMessage = {_powershell_text(_GONE)} }} }}; "
        "exit 0"
    )


def earlier_lines(agent: str) -> dict[str, HookLine]:
    """The lines that earlier versions installed, each with the one that replaces it."""
    python, script = shlex.quote(sys.executable), shlex.quote(client.__file__)
    ending = f"2>/dev/null || echo {shlex.quote(json.dumps({'systemMessage': _GONE}))}"
    lines = {f"nightledger hook {agent} {ending}": portable_line(agent)}
    for name in (agent, f"{agent}:user"):
        fast = f"[ -x {python} ] && [ -r {script} ] && exec {python} -I -S {script} {name}"
        lines[f"{fast}; {python} -E -P -m nightledger hook {name} {ending}"] = local_line(name)
    return lines | {it.unix.removeprefix("exec "): it for it in lines.values() if it.unix}


def user_mark(agent: str) -> Path:
    """An empty file that is there for as long as the user wants their own hooks for the agent."""
    return data_folder() / "user-hooks" / agent


def project_line(project: Project, hooks: HookFiles) -> HookLine:
    """The line for the agent's `local` file. No path of this machine goes into a committed one."""
    is_committed = hooks.local == hooks.shared and (
        any(map(is_portable, hooks.installed(project.root / hooks.local).values()))
        or (project.repository and project.git().ask("ls-files", "--", hooks.local))
    )
    return portable_line(hooks.agent) if is_committed else local_line(hooks.agent)


def is_portable(command: str) -> bool:
    return re.search(r"(?<!-m )nightledger hook ", command) is not None


def _windows_shell(agent: str) -> HookShell:
    return HOOKED[agent.partition(":")[0]].hooks.runner.windows


def _by_name(agent: str) -> str:
    return f"nightledger hook {agent} 2>/dev/null || echo {_sh_word(_GONE_REPLY)}"


def _in_sh(script: str) -> str:
    """As one command, it reads the same in fish, and gets a here-document that is put after it.

    Without `exec`, dash would fork first, which takes a tenth of Python's start.
    """
    return f"exec /bin/sh -c {shlex.quote(script)}"


def _sh_word(text: str) -> str:
    """In double quotes, as it will stand within single ones."""
    escaped = re.sub(r'[\\"$`]', r"\\\g<0>", text)
    return text if shlex.quote(text) == text else f'"{escaped}"'


def _powershell_word(path: str) -> str:
    """A word that starts with a quote would be a text, and no command."""
    return re.sub(r"[^\w\\/:.-].*", lambda rest: _powershell_text(rest[0]), path)


def _powershell_text(text: str) -> str:
    return "'{}'".format(re.sub("['‘’‚‛]", r"\g<0>\g<0>", text))
