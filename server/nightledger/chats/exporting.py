"""Write an export to a file that only the user can read."""

import os
import stat
from pathlib import Path

from nightledger.recorder.own_output import note_report
from nightledger.system.files import open_descriptor
from nightledger.worktree.project import Project


def save_export(project: Project, path: Path, text: str) -> list[str]:
    """Gives what to tell the person."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(open_descriptor(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), "wb") as file:
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            path.chmod(0o600)
        file.write(text.encode())
    said = [f"Wrote {path}. It is not encrypted."]
    if note_report(project, path):
        said.append(
            "It lies in the project. Unless git ignores it, a commit can publish it, and the "
            "store has a copy in clear, for rollback."
        )
    return said
