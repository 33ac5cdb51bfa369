"""A project: its root, the repository around it if any, and its store."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.ledger.tips import Tips, roots_in
from nightledger.names import SETTINGS_FILE
from nightledger.system.folders import data_folder, name_for
from nightledger.system.project_root import find_root, tip_path
from nightledger.system.shell_paths import native
from nightledger.system.spelling import as_on_disk
from nightledger.worktree.git import Git

# The end of a store folder's name, where the project is a subfolder of its repository.
_SUBFOLDER = re.compile(r"-[0-9a-f]{20}$")


@dataclass(frozen=True)
class Repository:
    top: Path
    git_dir: Path
    common_dir: Path

    @cached_property
    def exclude_file(self) -> Path:
        return self.common_dir / "info" / "exclude"


@dataclass(frozen=True)
class Project:
    """Its paths are kept once made, as pathlib is slow and each hook needs them."""

    root: Path
    repository: Repository | None
    store: Path
    name: str

    @classmethod
    def at(cls, root: Path) -> "Project":
        repository = _repository_around(root)
        # A project that began without git keeps its store after `git init`.
        own_store = data_folder() / "projects" / name_for(root)
        if repository is None or own_store.is_dir():
            return cls(root, repository, own_store, "main")
        linked = repository.git_dir != repository.common_dir
        name = f"worktree-{repository.git_dir.name}" if linked else "main"
        if root != repository.top:
            name += f"-{name_for(root.relative_to(repository.top))}"
        return cls(root, repository, repository.common_dir / "nightledger", name)

    @classmethod
    def around(cls, folder: Path) -> "Project":
        root = find_root(folder)
        if root is None:
            raise NightledgerError(
                f"There is no {SETTINGS_FILE} in {folder} or above it. "
                "Run `nightledger init` in your project's top folder."
            )
        return cls.at(root)

    @cached_property
    def folder(self) -> Path:
        """This worktree's part of the store."""
        return self.store / self.name

    @cached_property
    def ledger(self) -> Path:
        return self.folder / "ledger"

    @cached_property
    def lock(self) -> Path:
        return self.folder / "lock"

    @cached_property
    def answered_early(self) -> Path:
        """This file is there from the answer to a hook until the record of its event."""
        return self.folder / "answered"

    @cached_property
    def contents(self) -> Path:
        return self.store / "contents.git"

    @cached_property
    def settings_file(self) -> Path:
        return self.root / SETTINGS_FILE

    @cached_property
    def register(self) -> Path:
        """The register of claims. Projects that share it are worktrees of one another."""
        return self.store / f"claims{''.join(_SUBFOLDER.findall(self.name))}"

    def forget_register_if_gone(self) -> None:
        """For when the store was removed on purpose, which would else show as a cut."""
        if not self.register.exists():
            Tips(self.register, self.register).forget()

    def removed_worktrees(self) -> dict[Path, Path]:
        """The ledgers, each with its root, of the worktrees that git has forgotten."""
        if self.repository is None:
            return {}
        known = {f"worktree-{p.name}" for p in self.repository.common_dir.glob("worktrees/*")}
        return {
            ledger: root
            for ledger, root in roots_in(self.store).items()
            if ledger.parent.name.startswith("worktree-")
            and not (_SUBFOLDER.sub("", ledger.parent.name) in known or root.exists())
        }

    def git(self) -> Git:
        """Without a repository, the private one stands in, so that .gitignore files still apply."""
        if self.repository:
            return Git(self.root)
        return Git(self.root, f"--git-dir={self.contents}", f"--work-tree={self.root}")

    def relative(self, path: Path | str, *, follow: bool = False) -> str | None:
        """An absolute path as the ledger spells it, or None if it lies outside the project."""
        if (path := native(str(path))) == str(self.root):
            return ""
        parent, name = os.path.split(os.path.normpath(path))
        try:
            real = as_on_disk(
                os.path.realpath(path) if follow else os.path.join(os.path.realpath(parent), name)
            )
        except ValueError:
            return None
        prefix = os.path.join(self.root, "")
        if real == str(self.root):
            return ""
        return real.removeprefix(prefix).replace(os.sep, "/") if real.startswith(prefix) else None


def _repository_around(root: Path) -> Repository | None:
    git = Git(root)
    answer = git.ask("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
    if answer is None or answer.count("\n") != 2:
        # Git has failed where a ledger of ours lies. A new store elsewhere would hide it.
        is_ours = (root / ".git/nightledger").is_dir() and tip_path(root).exists()
        return Repository(root, root / ".git", root / ".git") if is_ours else None
    top, git_dir, common_dir = ((root / part).resolve() for part in answer.split("\n"))
    # A repository that ignores the whole project, as one for dotfiles may, would hide every file.
    if top != root and git.ask("check-ignore", f"../{root.name}") is not None:
        return None
    return Repository(top, git_dir, common_dir)
