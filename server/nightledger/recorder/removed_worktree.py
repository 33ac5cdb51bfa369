"""Append to the ledger of a worktree that is gone. There are no files to look at any more."""

from nightledger.errors import NightledgerError
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import Draft, Facts, Kind
from nightledger.ledger.writer import Writer
from nightledger.system.locks import locked
from nightledger.worktree.project import Project

_LOCK_SECONDS = 4


def append_to_removed(project: Project, draft: Draft | None) -> int:
    """Gives the number of the last record."""
    with locked(project.lock, _LOCK_SECONDS):
        writer = Writer(project.root, project.ledger, load_keys())
        if draft and writer.needs_opening:
            raise NightledgerError(
                f"The ledger of {project.root} is damaged, and that worktree is gone. Review its "
                "branch with git. `nightledger prune` drops the ledgers of removed worktrees."
            )
        if draft:
            writer.append(draft)
            writer.sync()
        return writer.head.seq


def end_session_in(project: Project, session: str, agent: str) -> None:
    facts = Facts(synthetic=True)
    append_to_removed(
        project, Draft(kind=Kind.SESSION_END, session=session, agent=agent, facts=facts)
    )
