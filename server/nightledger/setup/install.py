"""Set a project up for recording, and take that back."""

import contextlib
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nightledger.agents.registry import HOOKED
from nightledger.errors import NightledgerError, RefusedError
from nightledger.ledger.files import ledger_files
from nightledger.ledger.keys import generate_key, has_usable_key, public_path
from nightledger.ledger.records import Draft, Facts, Kind
from nightledger.names import SETTINGS_FILE
from nightledger.policy.globs import glob_problem
from nightledger.policy.settings import Settings
from nightledger.policy.settings_text import MAX_SETTINGS_BYTES, parse_settings, with_values
from nightledger.recorder import remote, restore_hooks
from nightledger.recorder.checkouts import NEW_CHAIN, begin_anew, is_new_checkout
from nightledger.recorder.commands import carry_out
from nightledger.recorder.installed_hooks import choose_agents
from nightledger.recorder.people import require_person
from nightledger.recorder.recorder import Recorder
from nightledger.recorder.requests import RecorderCommand
from nightledger.setup import agent_hooks
from nightledger.setup import trailers as commit_trailers
from nightledger.setup.agent_hooks import Hooked, Removal
from nightledger.setup.scope_check import scope_warning
from nightledger.setup.suggested_checks import suggested_checks
from nightledger.system.files import read_regular, rewrite
from nightledger.system.project_root import find_root, is_too_wide, tip_path
from nightledger.worktree.guards import GIT_EXCLUDE
from nightledger.worktree.project import Project
from nightledger.worktree.trailer_hook import repository_for_trailers

_FOR_USER = f"Your own hooks record in every folder that has a {SETTINGS_FILE}, and in no other."


@dataclass
class Installation:
    """`new_chain`: an earlier ledger is gone."""

    project: Project
    settings: Settings
    hooked: list[Hooked] = field(default_factory=list)
    for_user: bool = False
    files: int = 0
    new_chain: bool = False
    trailer_hook: str | None = None
    scope_warning: str | None = None


def init(
    folder: Path,
    *,
    goal: str | None = None,
    scope: Sequence[str] = (),
    agents: Sequence[str] = (),
    shared: bool = False,
    user: bool = False,
    trailers: bool = False,
    progress: Callable[[int], None] | None = None,
) -> Installation:
    """Everything is checked before anything is written."""
    if shared and user:
        raise NightledgerError("Give either --shared or --user: each says where the hooks go.")
    project = Project.at(_root_for(folder.resolve()))
    adapters = choose_agents(agents, project.root)
    for adapter in adapters:
        adapter.hooks.check_place(project.root, shared=shared, user=user)
    if trailers:
        repository_for_trailers(project)
    text = _settings_text(project, goal, scope)
    done = Installation(
        project, parse_settings(text), for_user=user, new_chain=_forget_lost_chain(project)
    )
    with contextlib.closing(Recorder(project.root)) as recorder:
        recorder.progress = progress
        # Under the lock, so that no recorder takes these writes for an agent's.
        with recorder.writing() as journal:
            carry_out(journal, RecorderCommand(), os.getpid())
            if text != read_regular(project.settings_file, MAX_SETTINGS_BYTES):
                rewrite(project.settings_file, text)
            done.hooked = [
                agent_hooks.install_for_user(adapter, project.root)
                if user
                else agent_hooks.install_in_project(project, adapter, shared=shared)
                for adapter in adapters
            ]
            added = () if user else (adapter.name for adapter in adapters)
            names = tuple(dict.fromkeys((*journal.state.agents, *added)))
            git_hooks = commit_trailers.install(project) if trailers else []
            done.trailer_hook = next(iter(git_hooks), None)
            carry_out(journal, _setup_command(project, names, git_hooks), os.getpid())
            done.files = sum(entry.stored for entry in journal.state.tree.values())
            done.scope_warning = scope_warning(done.settings.scope, journal.state.tree)
    return done


def is_project(folder: Path) -> bool:
    """Whether `init --user` has more to do here than to install the hooks."""
    folders = (it for it in (folder.resolve(), *folder.resolve().parents) if not is_too_wide(it))
    return find_root(folder) is not None or any((it / ".git").exists() for it in folders)


def init_user(folder: Path, agents: Sequence[str]) -> list[str]:
    """Install the user's hooks, outside any project. Gives what to tell the person."""
    adapters = choose_agents(agents, Path.home())
    for adapter in adapters:
        adapter.hooks.check_place(folder, user=True)
    if not has_usable_key():
        generate_key()
    hooked = [agent_hooks.install_for_user(adapter, folder) for adapter in adapters]
    steps = [
        *hook_steps(hooked, ""),
        f"Run `nightledger init --user` in each project that has no {SETTINGS_FILE} yet.",
    ]
    return [_FOR_USER, *_hook_lines(hooked), *_numbered(steps)]


def next_steps(done: Installation) -> list[str]:
    project, settings = done.project, done.settings
    lines = [
        f"Nightledger is set up in {project.root}",
        f"  Settings  {SETTINGS_FILE}, scope: {', '.join(settings.scope) or 'every path'}",
        *_hook_lines(done.hooked),
        *([f"  Trailers  {done.trailer_hook}"] if done.trailer_hook else ()),
        f"  Store     {project.store}, with {done.files} files",
    ]
    if project.repository and project.repository.top != project.root:
        lines.append(f"Only this folder is recorded, not the rest of {project.repository.top}.")
    if done.scope_warning:
        lines.append(done.scope_warning)
    if done.new_chain:
        lines.append(NEW_CHAIN)
    if done.for_user:
        lines.append(_FOR_USER)
    steps = [
        *hook_steps(done.hooked, " in this folder"),
        f"Commit {SETTINGS_FILE}."
        if settings.scope
        else f"List what the agent may change under `scope` in {SETTINGS_FILE}, and commit it.",
        *_check_steps(done),
        "After the run: `nightledger debrief`. To check the set-up now: `nightledger doctor`.",
    ]
    return [*lines, *_numbered(steps)]


def uninstall(project: Project | None) -> Removal:
    """Remove the project's hooks and the user's, and end the recorder."""
    removal = Removal()
    if project is None:
        removal.from_user()
        return removal
    require_person(project, "uninstall")
    with contextlib.ExitStack() as stack:
        journal = None
        # The hooks must come out even if the ledger can no longer be written.
        with contextlib.suppress(NightledgerError, OSError):
            if ledger_files(project.ledger):
                recorder = stack.enter_context(contextlib.closing(Recorder(project.root)))
                journal = stack.enter_context(recorder.writing())
        removal.from_project(project)
        removal.from_user()
        git_hooks = commit_trailers.remove(project)
        removal.cleaned += git_hooks[:1]
        if journal:
            carry_out(journal, _setup_command(project, (), git_hooks), os.getpid())
    remote.stop(project)
    return removal


def keygen(folder: Path, *, force: bool) -> Path:
    """Make a new signing key. Gives the path of its public half."""
    if root := find_root(folder):
        require_person(Project.at(root), "keygen")
    if has_usable_key() and not force:
        raise RefusedError(
            "There is a signing key already. `nightledger keygen --force` makes a new one; "
            "what the old one signed still verifies."
        )
    return public_path(generate_key())


def _root_for(folder: Path) -> Path:
    """The project around the folder, unless a repository of its own lies between them."""
    if is_too_wide(folder):
        which = (
            "the root of the file system"
            if folder == folder.parent
            else "your home folder, or above it"
        )
        raise RefusedError(
            f"{folder} is {which}. Nightledger would store a copy of every file below it. "
            "Run `nightledger init` in a project's folder."
        )
    root = find_root(folder)
    between = [path for path in (folder, *folder.parents) if root and root in path.parents]
    return next((path for path in between if (path / ".git").exists()), root or folder)


def _settings_text(project: Project, goal: str | None, scope: Sequence[str]) -> bytes:
    for glob in scope:
        if problem := glob_problem(glob):
            raise NightledgerError(f"--scope: the glob {glob!r} {problem}.")
    existing = read_regular(project.settings_file, MAX_SETTINGS_BYTES)
    values: dict[str, object] = {"goal": goal} if goal else {}
    if scope or existing is None:
        values["scope"] = list(scope)
    return with_values(existing, values) if values or existing is None else existing


def _forget_lost_chain(project: Project) -> bool:
    """A new clone where an old one was starts afresh, and so does a folder that has no hooks."""
    if ledger_files(project.ledger) or not tip_path(project.root).exists() or remote.ping(project):
        return False
    files = ((a.hooks, project.root / name) for a in HOOKED.values() for name in a.hooks.in_project)
    with contextlib.suppress(NightledgerError):
        if any(hooks.installed(file) for hooks, file in files) and not is_new_checkout(project):
            return False
    begin_anew(project)
    return True


def _check_steps(done: Installation) -> list[str]:
    checks = [] if done.settings.checks else suggested_checks(done.project.root)
    step = f"For `debrief --verify` to run your own checks, add to {SETTINGS_FILE}: checks: "
    return [step + json.dumps(checks)] if checks else []


def _hook_lines(hooked: Sequence[Hooked]) -> list[str]:
    return [f"  Hooks     {it.file}, for {it.title}" for it in hooked]


def hook_steps(hooked: Sequence[Hooked], where: str) -> list[str]:
    titles = ", ".join(it.title for it in hooked)
    steps = [step for it in hooked for step in it.steps]
    steps.append(f"Restart {titles}{where}. A session that is already running is not recorded.")
    if files := ", ".join(it.file for it in hooked if it.to_commit):
        steps.append(f"Commit {files}. The hooks there need `nightledger` on the agent's PATH.")
    return steps


def _numbered(steps: Sequence[str]) -> list[str]:
    return ["", "Next:", *(f"  {number}. {step}" for number, step in enumerate(steps, 1))]


def _setup_command(
    project: Project, agents: tuple[str, ...], git_hooks: Sequence[str]
) -> RecorderCommand:
    hook_files = restore_hooks.guarded_parts(project.root)
    draft = Draft(kind=Kind.SETUP, facts=Facts(agents=agents))
    return RecorderCommand(draft=draft, wrote=(SETTINGS_FILE, GIT_EXCLUDE, *hook_files, *git_hooks))
