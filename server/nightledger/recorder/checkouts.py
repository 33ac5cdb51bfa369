"""Tell a new checkout, in a folder that once had a ledger, from a project that has lost its own."""

import os

from nightledger.ledger.files import ledger_files
from nightledger.ledger.tips import Tips
from nightledger.system.project_root import tip_path
from nightledger.worktree.project import Project

NEW_CHAIN = "An earlier ledger of this folder is gone, so a new one begins."


def is_new_checkout(project: Project) -> bool:
    """It has no ledger, and nothing at its top or in git's folder is as old as the last record."""
    folders = [project.root, *([project.repository.git_dir] if project.repository else ())]
    try:
        last_record = tip_path(project.root).stat().st_mtime_ns
        return not ledger_files(project.ledger) and all(
            os.lstat(folder / name).st_ctime_ns > last_record
            for folder in folders
            for name in os.listdir(folder)
        )
    except OSError:
        return False


def begin_anew(project: Project) -> None:
    Tips(project.root, project.ledger).retire()
    project.forget_register_if_gone()
