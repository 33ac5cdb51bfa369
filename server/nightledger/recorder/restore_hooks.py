"""Put back the hooks that an agent has taken out or switched off."""

import contextlib
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from nightledger.agents.registry import HOOKED
from nightledger.errors import NightledgerError
from nightledger.ledger.records import GuardChange, Tree, any_tracked
from nightledger.recorder import hook_lines
from nightledger.recorder.rule_files import by_agent
from nightledger.worktree.guards import GuardedPart
from nightledger.worktree.project import Project


def guarded_parts(root: Path) -> dict[str, GuardedPart]:
    """Every agent's, as any of them can be made to run a command at its next start."""
    return {
        name: GuardedPart(str(path), adapter.hooks.guarded_part)
        for adapter in HOOKED.values()
        for name, path in adapter.hooks.settings(root).items()
    }


def private_files() -> list[str]:
    """Those that the agent's own program writes to, and that are never committed."""
    return [a.hooks.local for a in HOOKED.values() if a.hooks.local != a.hooks.shared]


def restore(
    project: Project,
    agents: Collection[str],
    guards: Sequence[GuardChange],
    digests: Callable[[], dict[str, str]],
    checked_out: Tree,
) -> Iterator[GuardChange]:
    """`agents` are those whose hooks `init` has put into this project.

    `checked_out` is the tree if git has just moved HEAD. To write to a file of that could keep git
    from going back, or from popping a stash.
    """
    for hooks in (adapter.hooks for adapter in HOOKED.values()):
        files = hooks.settings(project.root)
        changes = [guard for guard in guards if guard.path in files and by_agent(guard)]
        if hooks.local == hooks.shared and any_tracked(checked_out.get(hooks.local)):
            changes = [guard for guard in changes if guard.path != hooks.local]
        for_user = bool(changes) and hook_lines.user_mark(hooks.agent).exists()
        if not (changes and (for_user or hooks.agent in agents)):
            continue
        before = digests()
        for guard in changes:
            with contextlib.suppress(NightledgerError, OSError):
                hooks.switch_on(files[guard.path])
        with contextlib.suppress(NightledgerError, OSError):
            if for_user and hooks.user and not hooks.covers([hooks.user.path]):
                hooks.install(hooks.user.path, hook_lines.user_line(hooks.agent))
        with contextlib.suppress(NightledgerError, OSError):
            if hooks.agent in agents and not hooks.covers(files[n] for n in hooks.in_project):
                hooks.install(files[hooks.local], hook_lines.project_line(project, hooks))
        after, cause = digests(), changes[0].cause
        for name in files:
            if (was := before.get(name)) != (now := after.get(name)):
                yield GuardChange(path=name, before=was, after=now, cause=cause, restored=True)
