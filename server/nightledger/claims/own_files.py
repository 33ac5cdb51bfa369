"""Write the project's files that are Nightledger's to keep: the manifest and the outcomes."""

import contextlib
import os
from collections.abc import Callable, Iterator

from nightledger.errors import RefusedError
from nightledger.evidence import files
from nightledger.ledger.files import ledger_files
from nightledger.ledger.records import Cause
from nightledger.recorder.commands import carry_out
from nightledger.recorder.journal import Journal
from nightledger.recorder.recorder import Recorder
from nightledger.recorder.requests import RecorderCommand
from nightledger.system.files import rewrite, signature_of
from nightledger.system.locks import locked
from nightledger.worktree.project import Project

_LOCK_SECONDS = 60

# Takes the file's new content, and the name of the command if this change needs a person.
Write = Callable[[bytes, str | None], None]


class ChangedError(RefusedError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} has changed since it was read. Look at it, then try again.")


@contextlib.contextmanager
def updating(project: Project, path: str) -> Iterator[Write]:
    """Read the file within this, and no change that is made to it meanwhile is lost.

    The ledger is held too, so that no hook sees the change first and lays it on an agent.
    """
    with contextlib.ExitStack() as stack:
        stack.enter_context(locked(project.folder / "own-files.lock", _LOCK_SECONDS))
        journal = stack.enter_context(_journal(project))

        seen = signature_of(project.root / path)

        def write(data: bytes, needs_person: str | None) -> None:
            # What was done to the file before keeps its own origin.
            caller = _tell(journal, RecorderCommand(needs_person=needs_person))
            with contextlib.suppress(files.AbsentError):
                files.located(project.root, path)
            if signature_of(project.root / path) != seen:
                raise ChangedError(path)
            rewrite(project.root / path, data)
            real = (project.relative(project.root / path, follow=True) or path,)
            _tell(journal, RecorderCommand(reports=real) if caller else RecorderCommand(wrote=real))

        yield write


def _tell(journal: Journal | None, command: RecorderCommand) -> Cause | None:
    """Gives the agent's call that this process belongs to, if any."""
    return carry_out(journal, command, os.getpid()).caller if journal else None


@contextlib.contextmanager
def _journal(project: Project) -> Iterator[Journal | None]:
    """None in a clone that records nothing."""
    if not ledger_files(project.ledger):
        yield None
        return
    with contextlib.closing(Recorder(project.root)) as recorder, recorder.writing() as journal:
        yield journal
