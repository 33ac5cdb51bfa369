"""Keep an agent from what only a person may do."""

from nightledger.errors import NightledgerError, RefusedError
from nightledger.ledger.files import ledger_files
from nightledger.recorder import remote
from nightledger.recorder.requests import RecorderCommand
from nightledger.worktree.project import Project


def require_person(project: Project, command: str) -> None:
    """Refuse inside an agent's call. Where the ledger cannot be opened, that cannot be told."""
    try:
        if ledger_files(project.ledger):
            remote.send(project, RecorderCommand(needs_person=command))
    except RefusedError:
        raise
    except NightledgerError:
        return
