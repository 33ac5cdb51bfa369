"""Append to the ledger of a worktree that is gone. There are no files to look at any more."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import Draft, Facts, Kind
from nightledger.ledger.testing import Statement
from nightledger.ledger.tips import roots_in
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


def end_session_in(
    project: Project, session: str, agent: str, said: Sequence[Statement] = ()
) -> None:
    """`said` has the statements of a closing message that is about the work there."""
    end = Draft(kind=Kind.SESSION_END, session=session, agent=agent, facts=Facts(synthetic=True))
    if said:
        facts = Facts(synthetic=True, statements=tuple(said))
        append_to_removed(project, end.model_copy(update={"kind": Kind.TURN_END, "facts": facts}))
    append_to_removed(project, end)


def removed_project(project: Project, root: Path) -> Project | None:
    """The worktree of the project that was at `root`, if it had a ledger."""
    ledgers = (ledger for ledger, at in roots_in(project.store).items() if at == root)
    return next((replace(project, root=root, name=it.parent.name) for it in ledgers), None)
