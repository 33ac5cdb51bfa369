"""Commands that go back."""

from typing import Annotated

import typer

from nightledger.cli import options
from nightledger.errors import NightledgerError

Paths = Annotated[
    list[str] | None, typer.Option("--path", metavar="PATH...", help="Only these files or folders.")
]


def rollback(
    point: Annotated[
        str | None,
        typer.Argument(
            metavar="[POINT]",
            help="Undo only what came after this record, checkpoint label or turn:N.",
            show_default=False,
        ),
    ] = None,
    path: Paths = None,
    lines: Annotated[
        str | None,
        typer.Option(metavar="A-B", help="Only these lines of the one file that --path names."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SEQ|turn:N",
            help="Only this call, by its number in the log, or this turn. Can be repeated.",
        ),
    ] = None,
    all_sessions: Annotated[
        bool, typer.Option("--all-sessions", help="Undo what every session did after the point.")
    ] = False,
    unclaimed: Annotated[
        bool, typer.Option("--unclaimed", help="Only the unclaimed changes.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Reverse the last rollback.")] = False,
    apply: Annotated[
        bool, typer.Option("--apply", help="Write the files. Without it: a preview.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Go on despite conflicts or a running turn.")
    ] = False,
    session: options.SessionOption = None,
    worktree: options.WorktreeOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Undo the agent's changes, and keep everyone else's."""
    from nightledger.cli.common import open_store, report
    from nightledger.cli.places import line_range, paths_from_here
    from nightledger.history.rollback import RollbackRequest
    from nightledger.history.rollback import rollback as roll_back
    from nightledger.history.rollback_views import rollback_document, rollback_json

    with open_store(catch_up=False, session=session, worktree=worktree) as store:
        if not store.project.root.is_dir():
            raise NightledgerError(
                f"The worktree {store.project.root} is gone, so there are no files to roll back. "
                "What it committed is on its branch: change that with git."
            )
        request = RollbackRequest(
            session=session,
            to=point,
            paths=paths_from_here(store, path or ()),
            lines=None if lines is None else line_range(lines),
            only=only or (),
            unclaimed=unclaimed,
            undo=undo,
            apply=apply,
            force=force,
            all_sessions=all_sessions,
        )
        outcome, read = roll_back(store, request), store.contents.get
        data = rollback_json(outcome, read) if as_json else {}
        report(as_json, data, lambda: rollback_document(outcome, request, read))
    raise typer.Exit(1 if outcome.failed(request) else 0)


def checkpoint(
    message: Annotated[
        str | None, typer.Option("-m", "--message", metavar="TEXT", help="Its label.")
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Make a restore point with a label."""
    from nightledger.cli.common import here, report
    from nightledger.history.points import make_checkpoint
    from nightledger.report.document import Paragraph, span

    seq, label = make_checkpoint(here(), message)
    said = f"Checkpoint #{seq}: {label}. `nightledger rollback {seq}` comes back to it."
    report(as_json, {"seq": seq, "label": label}, lambda: [Paragraph(span(said))])


def checkpoints(session: options.SessionOption = None, as_json: options.JsonOption = False) -> None:
    """List the restore points that have a label."""
    from nightledger.cli.common import open_store, report
    from nightledger.history.points import checkpoints_document, checkpoints_json, list_checkpoints

    with open_store() as store:
        found = list_checkpoints(store, session)
    report(as_json, checkpoints_json(found), lambda: checkpoints_document(found))
