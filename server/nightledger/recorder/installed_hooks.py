"""Which agents are present in a project, and whether their hooks are in place."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from nightledger.agents.adapter import HookedAdapter
from nightledger.agents.hook_files import HookFiles
from nightledger.agents.registry import DEFAULT_AGENT, HOOKED, hooked_adapter
from nightledger.errors import NightledgerError
from nightledger.worktree.project import Project


def choose_agents(names: Sequence[str], root: Path) -> list[HookedAdapter]:
    """Those that are named, or else those that are present."""
    named = {adapter.name: adapter for adapter in map(hooked_adapter, names)}
    chosen = list(named.values()) or [a for a in HOOKED.values() if a.is_present(root)]
    return chosen or [HOOKED[DEFAULT_AGENT]]


def hooked_files(hooks: HookFiles, root: Path) -> list[Path]:
    """The readable files that have any of Nightledger's hooks."""
    found = []
    for path in dict.fromkeys(hooks.places(root)):
        with contextlib.suppress(NightledgerError):
            found += [path] if hooks.installed(path) else []
    return found


def agents_in_use(project: Project) -> dict[str, bool]:
    """For each agent that is present: whether its hooks are installed and switched on."""
    return {
        adapter.name: _is_hooked(project, adapter) for adapter in choose_agents((), project.root)
    }


def _is_hooked(project: Project, adapter: HookedAdapter) -> bool:
    """Trust does not count here, as an agent can also be given it for one run."""
    hooks = adapter.hooks
    for path in hooks.settings(project.root).values():
        with contextlib.suppress(NightledgerError):
            if hooks.switched_off_by(path):
                return False
    return hooks.covers(hooked_files(hooks, project.root))
