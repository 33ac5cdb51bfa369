"""Delete all that is kept for a project. What another project needs stays."""

import contextlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from nightledger.ledger.keys import signing_path
from nightledger.ledger.tips import Tips, all_roots
from nightledger.recorder import channel, spool_files
from nightledger.system.files import allow_deleting
from nightledger.system.folders import data_folder, state_folder
from nightledger.vault.keychain import ATTENDED_SECONDS, SERVICE
from nightledger.vault.keys import clear_keychain
from nightledger.worktree.project import Project


@dataclass(frozen=True)
class Purge:
    """`ledgers` has, with its root, this worktree's and those of removed worktrees."""

    project: Project
    ledgers: dict[Path, Path]
    whole_store: bool
    keys: bool

    @property
    def question(self) -> str:
        place = self.project.store if self.whole_store else self.project.folder
        question = f"Delete the ledger, the conversations and every restore point in {place}"
        if self.whole_store and self.project.register.is_dir():
            question += ", with the register of claims"
        if self.keys:
            question += f", and your keys in {_key_folder()}, which no other project here uses"
        return f"{question}?"


def plan(project: Project) -> Purge:
    ledgers = project.removed_worktrees() | {project.ledger: project.root}
    whole_store = set(project.store.glob("*/ledger")) <= ledgers.keys()
    other_stores = set((data_folder() / "projects").glob("*")) - {project.store}
    is_last = whole_store and not other_stores and all_roots() <= set(ledgers.values())
    return Purge(project, ledgers, whole_store, is_last)


def purge(planned: Purge) -> list[str]:
    """Gives what to tell the person."""
    project = planned.project
    for ledger, root in planned.ledgers.items():
        for folder in (ledger.parent, *spool_files.folders(root, None)):
            _delete(folder)
        Tips(root, ledger).forget()
        address = channel.address_of(root)
        for path in address.parent.glob(f"{address.name}*"):
            path.unlink(missing_ok=True)
    if planned.whole_store:
        _delete(project.store)
        project.forget_register_if_gone()
    said = ["Deleted the ledger, the conversations and the restore points."]
    if not planned.whole_store:
        said.append(f"What other worktrees need is still in {project.store}.")
    said += _delete_keys() if planned.keys else [_keys_stay()]
    return [*said, f"{project.settings_file.name} is yours, and stays."]


def _delete_keys() -> list[str]:
    left = clear_keychain(ATTENDED_SECONDS)
    _delete(_key_folder())
    for top in (data_folder(), state_folder()):
        for folder in (*top.glob("*"), top):
            with contextlib.suppress(OSError):
                folder.rmdir()
    notes = (f"The keychain did not answer. Delete its entry {SERVICE}, {it}." for it in left)
    return ["Deleted your keys.", *notes]


def _keys_stay() -> str:
    return f"Your keys stay in {_key_folder()}, since they serve other projects or worktrees."


def _key_folder() -> Path:
    return signing_path().parent


def _delete(folder: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        allow_deleting(folder)
        shutil.rmtree(folder)
