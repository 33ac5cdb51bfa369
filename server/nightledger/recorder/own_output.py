"""Write a report to a file."""

import contextlib
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.worktree.project import Project


def save_report(project: Project, path: Path, text: str) -> None:
    """Within the project, it is recorded as Nightledger's own output, and so raises no finding."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="backslashreplace")
    note_report(project, path)


def note_report(project: Project, path: Path) -> bool:
    """False for a file outside the project."""
    if relative := project.relative(path.absolute(), follow=True):
        with contextlib.suppress(NightledgerError):
            remote.send(project, RecorderCommand(reports=(relative,)))
    return bool(relative)


def save_output(root: Path, path: Path, text: str, *, append: bool = False) -> None:
    """Unlike `save_report`, this never begins a ledger: CI must not get a store or a key."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a" if append else "w", encoding="utf-8") as file:
        file.write(text)
    project = Project.at(root)
    if project.ledger.is_dir() and (relative := project.relative(path.absolute(), follow=True)):
        with contextlib.suppress(NightledgerError):
            remote.send(project, RecorderCommand(reports=(relative,)))
