"""Choose the agents to record, put their hooks in place, and take them out again."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nightledger.agents import settings_files
from nightledger.agents.adapter import HookedAdapter, Obstacle
from nightledger.agents.hook_files import HookFiles
from nightledger.agents.registry import HOOKED
from nightledger.errors import NightledgerError
from nightledger.recorder import hook_lines
from nightledger.recorder.installed_hooks import hooked_files
from nightledger.system.files import make_private_folder
from nightledger.worktree import exclude
from nightledger.worktree.project import Project


@dataclass(frozen=True)
class Hooked:
    """Where an agent's hooks went, and what the user must do before they run."""

    title: str
    file: str
    steps: tuple[str, ...]
    to_commit: bool = False


def install_in_project(project: Project, adapter: HookedAdapter, *, shared: bool) -> Hooked:
    """Into one file only, as the agent would run the hooks of both."""
    hooks, root, portable = adapter.hooks, project.root, hook_lines.portable_line(adapter.name)
    has_two_files = hooks.local != hooks.shared
    with contextlib.suppress(NightledgerError):
        shared = shared or (has_two_files and bool(hooks.installed(root / hooks.shared)))
    file = hooks.shared if shared else hooks.local
    line = portable if shared else hook_lines.project_line(project, hooks)
    is_users_own = not has_two_files and (root / file).exists()
    hooks.install(root / file, line)
    if line != portable and not is_users_own:
        for name in hooks.local_files:
            exclude.add(project, name)
    elif shared and has_two_files:
        with contextlib.suppress(NightledgerError):
            hooks.remove(root / hooks.local)
    elif shared:
        for name in hooks.local_files:
            exclude.remove(project, name, everywhere=True)
    steps = (*(obstacle.fix for obstacle in obstacles(adapter, root)), adapter.caveat)
    return Hooked(adapter.title, file, tuple(filter(None, steps)), line == portable)


def install_for_user(adapter: HookedAdapter, root: Path) -> Hooked:
    hooks, mark = adapter.hooks, hook_lines.user_mark(adapter.name)
    if hooks.user is None:
        step = f"{adapter.title} takes hooks only from a project: run `nightledger init` in each."
        return Hooked(adapter.title, "none", (step,))
    hooks.install(hooks.user.path, hook_lines.user_line(adapter.name))
    make_private_folder(mark.parent)
    mark.touch()
    steps = tuple(obstacle.fix for obstacle in obstacles(adapter, root))
    return Hooked(adapter.title, str(hooks.user.path), steps)


def obstacles(adapter: HookedAdapter, root: Path) -> Iterator[Obstacle]:
    """All that keeps the agent from running the hooks that are installed."""
    for name, path in adapter.hooks.settings(root).items():
        with contextlib.suppress(NightledgerError):
            if setting := adapter.hooks.switched_off_by(path):
                yield Obstacle(f"{name} switches the hooks off", f"Remove `{setting}` from {name}.")
    yield from adapter.obstacles(root, hooked_files(adapter.hooks, root))


def may_hold_hooks(path: Path) -> bool:
    """For a file that cannot be parsed, which may be none of Nightledger's business."""
    try:
        return b"nightledger" in settings_files.read(path)
    except NightledgerError:
        return False


class Removal:
    """A file that cannot be changed does not keep the hooks in the others."""

    def __init__(self) -> None:
        self.cleaned: list[str] = []
        self._problems: list[str] = []
        self._for_user = False

    @property
    def was_needed(self) -> bool:
        return bool(self.cleaned or self._problems)

    def summary(self) -> list[str]:
        said = [f"Removed the hooks from {', '.join(self.cleaned)}."] if self.cleaned else []
        if self._for_user:
            said.append(
                "Your own hooks served every project. `nightledger init --user` restores them."
            )
        return said if self.was_needed else ["No hooks were installed."]

    def raise_problems(self) -> None:
        if self._problems:
            raise NightledgerError(" ".join(self._problems))

    def from_project(self, project: Project) -> None:
        for hooks in (adapter.hooks for adapter in HOOKED.values()):
            for name in hooks.in_project[::-1]:
                self._remove(hooks, project.root / name, name, project.root)
            if hooks.local == hooks.shared or not (project.root / hooks.local).exists():
                for name in hooks.local_files:
                    exclude.remove(project, name)

    def from_user(self) -> None:
        for hooks in (adapter.hooks for adapter in HOOKED.values()):
            # First, so that no project's recorder puts the hooks back.
            mark = hook_lines.user_mark(hooks.agent)
            mark.unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                mark.parent.rmdir()
            if hooks.user and may_hold_hooks(path := hooks.user.path):
                self._for_user |= self._remove(hooks, path, str(path), hooks.user.folder.parent)

    def _remove(self, hooks: HookFiles, path: Path, shown: str, top: Path) -> bool:
        """Folders below `top` go too, if that leaves them empty."""
        try:
            if not hooks.remove(path):
                return False
        except NightledgerError as error:
            self._problems.append(str(error))
            return False
        self.cleaned.append(shown)
        with contextlib.suppress(OSError):
            for folder in path.parents[: len(path.relative_to(top).parts) - 1]:
                folder.rmdir()
        return True
