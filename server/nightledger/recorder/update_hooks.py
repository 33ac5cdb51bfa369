"""Replace the hook lines that an earlier release installed, where that costs the user nothing."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nightledger.agents.hook_files import HookFiles
from nightledger.agents.hook_shells import HookLine
from nightledger.agents.registry import HOOKED
from nightledger.errors import NightledgerError
from nightledger.ledger.files import ledger_files
from nightledger.ledger.records import Cause, Origin
from nightledger.recorder import hook_lines
from nightledger.recorder.recorder import Recorder
from nightledger.worktree.project import Project

# A hook may be waiting for this. What is left undone is tried again at the next start.
_LOCK_SECONDS = 1


class _Outdated(NamedTuple):
    hooks: HookFiles
    name: str
    path: Path
    line: HookLine


def update_hooks(recorder: Recorder) -> None:
    project = recorder.project
    if not (ledger_files(project.ledger) and any(_outdated(project))):
        return
    with contextlib.suppress(NightledgerError, OSError), recorder.writing(_LOCK_SECONDS) as journal:
        # What an agent has done to these files so far stays the agent's.
        journal.observe(journal.window(), thorough=True, wait_for_edits=True)
        written = {}
        for hooks, name, path, line in _outdated(project):
            with contextlib.suppress(NightledgerError, OSError):
                hooks.install(path, line)
                written[name] = Cause(origin=Origin.HUMAN)
        journal.observe(journal.window(known=written), thorough=True, wait_for_edits=True)


def _outdated(project: Project) -> Iterator[_Outdated]:
    """Not those that an agent would stop trusting, and not those that are committed."""
    for hooks in (adapter.hooks for adapter in HOOKED.values()):
        if hooks.trusts_each_line:
            continue
        earlier, places = hook_lines.earlier_lines(hooks.agent), hooks.places(project.root)
        for name, path in hooks.settings(project.root).items():
            with contextlib.suppress(NightledgerError):
                commands = set(hooks.installed(path).values()) if path in places else set()
                if len(commands) != 1 or (command := commands.pop()) not in earlier:
                    continue
                if not (hook_lines.is_portable(command) or _is_tracked(project, name)):
                    yield _Outdated(hooks, name, path, earlier[command])


def _is_tracked(project: Project, name: str) -> bool:
    return bool(project.repository and project.git().ask("ls-files", "--", name))
