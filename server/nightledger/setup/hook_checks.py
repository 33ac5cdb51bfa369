"""Find out whether an agent's hooks would reach the recorder, by running them as the agent does."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from nightledger.agents.adapter import HookedAdapter
from nightledger.agents.hook_files import HookFiles
from nightledger.agents.hook_shells import HookShell
from nightledger.agents.registry import PROBE
from nightledger.errors import NightledgerError
from nightledger.recorder import hook_lines
from nightledger.recorder.wire import PROBE_REPLY
from nightledger.setup import agent_hooks
from nightledger.worktree.project import Project

REINSTALL = "Run `nightledger init`, then restart the agent."
_HOOK_SECONDS = 60


class HookCheck(NamedTuple):
    """One that failed has a `fix`."""

    detail: str
    fix: str | None = None


def check_hooks(project: Project, adapter: HookedAdapter) -> Iterator[HookCheck]:
    """Nothing for an agent that has none of Nightledger's hooks."""
    hooks, root = adapter.hooks, project.root
    lines: dict[tuple[str, str], list[str]] = {}
    for file, path in hooks.settings(root).items():
        try:
            for event, line in hooks.installed(path).items() if path in hooks.places(root) else ():
                lines.setdefault((file, line), []).append(event)
        except NightledgerError as error:
            if agent_hooks.may_hold_hooks(path):
                yield HookCheck(str(error), f"Correct {file}. {REINSTALL}")
    if not lines:
        return
    problems = [HookCheck(*obstacle) for obstacle in agent_hooks.obstacles(adapter, root)]
    hooked = {event for events in lines.values() for event in events}
    if missing := [event for event in hooks.events if event not in hooked]:
        problems.append(HookCheck(f"there is no hook for {', '.join(missing)}", REINSTALL))
    earlier, note = hook_lines.earlier_lines(hooks.agent), ""
    for (file, line), events in lines.items():
        is_users = file.startswith("~/")
        init = "`nightledger init --user`" if is_users else "`nightledger init`"
        if line in earlier:
            note = f". An earlier version wrote those in {file}; {init} updates them"
            note += f", and {adapter.title} then needs you to trust them again" * (
                hooks.trusts_each_line
            )
        if problem := _probe(project, hooks, line, is_users=is_users):
            fix = f"Fix what it names. Run {init}, then restart the agent."
            if line in earlier:
                fix = f"An earlier version wrote it. Run {init}, then restart the agent."
            if hook_lines.is_portable(line):
                fix += " Put `nightledger` on the agent's PATH."
            problems.append(HookCheck(f"the {events[0]} hook in {file} {problem}", fix))
            break
    yield from problems or [HookCheck(f"all {len(hooked)} reach the recorder{note}")]


def _probe(project: Project, hooks: HookFiles, line: str, *, is_users: bool) -> str | None:
    """What goes wrong when the line is run the way that the agent runs it."""
    # A project from elsewhere must not get its own commands run by passing them off as hooks.
    if not (is_users or line in _own_commands(hooks)):
        return "is not a line that this installation wrote, so it was not run"
    runner = hooks.runner
    if runner.has_git_bash and hook_lines.is_portable(line):
        runner = replace(runner, windows=HookShell.BASH)
    command, stdin = runner.invocation(line, PROBE)
    try:
        done = subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            cwd=project.root,
            env=os.environ | {"CLAUDE_PROJECT_DIR": str(project.root)},
            timeout=_HOOK_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return f"did not finish in {_HOOK_SECONDS} seconds"
    except OSError as error:
        return f"could not be started: {error}"
    said = (done.stdout or done.stderr).decode(errors="replace").strip()
    return None if PROBE_REPLY in said else f"answered: {said[:400] or 'nothing'}"


def _own_commands(hooks: HookFiles) -> set[str]:
    portable = hook_lines.portable_line(hooks.agent)
    lines = (hook_lines.local_line(hooks.agent), portable, portable._replace(windows=None))
    return {*map(hooks.command_for, lines), *hook_lines.earlier_lines(hooks.agent)}
