"""Where an agent keeps its hooks, and what every form of them can do."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from nightledger.agents.hook_shells import HookLine, HookRunner

TIMEOUT_SECONDS = 30


class UserFile(NamedTuple):
    """`variable` moves the agent's folder or, with `names_home`, the home that holds it."""

    variable: str | None
    default_folder: str
    file: str
    names_home: bool = False

    @property
    def name(self) -> str:
        """What the ledger calls it, wherever it is."""
        return f"~/{self.default_folder}/{self.file}"

    @property
    def folder(self) -> Path:
        moved = os.environ.get(self.variable or "", "")
        if not os.path.isabs(moved):
            return Path.home() / self.default_folder
        return Path(moved, self.default_folder) if self.names_home else Path(moved)

    @property
    def path(self) -> Path:
        return self.folder / self.file


# `status` loads these classes, and each method that a dataclass is given takes time to make.
@dataclass(kw_only=True, eq=False, repr=False)
class HookFiles(ABC):
    """`local` stays out of git, and `shared` is committed. Most agents have one file for both.

    They and the `other_settings`, which can switch hooks off, are relative to the project. `user`
    is None for an agent that has no hooks but a project's. An agent that `trusts_each_line` skips
    one that has changed, until the user approves it.
    """

    agent: str
    local: str
    shared: str
    user: UserFile | None
    events: tuple[str, ...]
    runner: HookRunner = field(default_factory=HookRunner)
    trusts_each_line: bool = False
    other_settings: tuple[str, ...] = ()

    @property
    def in_project(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((self.shared, self.local)))

    @property
    def local_files(self) -> tuple[str, ...]:
        """All that `install` writes for `local`."""
        return (self.local,)

    def places(self, root: Path) -> list[Path]:
        """Wherever the hooks of a project can be."""
        users = [self.user.path] if self.user else []
        return [*users, *(root / name for name in self.in_project)]

    def settings(self, root: Path) -> dict[str, Path]:
        """Each file that has a say about the hooks, by its name in the ledger."""
        users = {self.user.name: self.user.path} if self.user else {}
        return users | {name: root / name for name in (*self.in_project, *self.other_settings)}

    def check_place(self, root: Path, *, shared: bool = False, user: bool = False) -> None:
        """Raise whatever installing there would, without writing."""
        in_project = root / (self.shared if shared else self.local)
        self.check(self.user.path if user and self.user else in_project)

    def covers(self, paths: Iterable[Path]) -> bool:
        """Whether these files together have a hook for every event."""
        return {event for path in paths for event in self.installed(path)} >= {*self.events}

    def switched_off_by(self, path: Path) -> str | None:
        """The name of the setting, if this file has one that turns the hooks off."""
        return None

    def switch_on(self, path: Path) -> None:
        return None

    def guarded_part(self, data: bytes) -> bytes | None:
        """The part of a file that an agent must not change. None if it has no such part."""
        return data

    @abstractmethod
    def check(self, path: Path) -> None:
        """Raise whatever `install` would, without writing."""

    @abstractmethod
    def installed(self, path: Path) -> dict[str, str]:
        """Nightledger's command for each event that has one."""

    @abstractmethod
    def command_for(self, line: HookLine) -> str:
        """What `installed` gives once this line is installed."""

    @abstractmethod
    def install(self, path: Path, line: HookLine) -> None: ...

    @abstractmethod
    def remove(self, path: Path) -> bool:
        """Take Nightledger's hooks out. False if there were none."""
