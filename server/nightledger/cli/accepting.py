"""Commands that record what a person or an agent says of a change."""

from typing import Annotated

import typer

from nightledger.cli import options
from nightledger.errors import NightledgerError


def accept(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[PATH]...", show_default=False)
    ] = None,
    lines: Annotated[
        str | None, typer.Option(metavar="A-B", help="With one file: only these lines.")
    ] = None,
    seq: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="What step N did, as numbered in a report or the log."),
    ] = None,
    code: Annotated[
        list[str] | None,
        typer.Option(metavar="KIND", help="With --seq: only findings of this kind, and no change."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Mark one whole session as reviewed.")
    ] = False,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back the last accept, or the one at --seq.")
    ] = False,
    session: options.SessionOption = None,
    worktree: options.WorktreeOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Clear the findings on changes that you have read and want to keep."""
    from nightledger.cli.common import open_store, project_paths, report
    from nightledger.cli.places import line_range
    from nightledger.report.catalogue import Catalogue
    from nightledger.review import accepting
    from nightledger.review.accept_views import (
        review_document,
        review_json,
        undo_document,
        undo_json,
    )
    from nightledger.review.elsewhere import accept_paths, accept_session
    from nightledger.review.line_review import accept_lines

    if undo and (paths or lines or code or everything or len(seq or ()) > 1):
        raise NightledgerError(
            "--undo takes back one whole accept. Give it alone, or with --seq N."
        )
    if not undo and everything == bool(paths or seq):
        raise NightledgerError("Say what to accept: some paths, --seq N, or else --all.")
    if lines is not None and (len(paths or ()) != 1 or seq):
        raise NightledgerError("--lines goes with exactly one file, and without --seq.")
    if code and (paths or not seq):
        raise NightledgerError("--code goes with --seq N, and without paths.")
    with open_store(catch_up=False, session=session, worktree=worktree) as store:
        named = project_paths(store.project, paths or ())
        if undo:
            back = accepting.undo_accept(store, seq[0] if seq else None)
            report(as_json, undo_json(back, Catalogue()), lambda: undo_document(back))
            return
        whole = None
        if lines is not None:
            cleared = accept_lines(store, named[0], line_range(lines), session)
        elif seq:
            cleared = accepting.accept(store, named, seq, session, code or ())
        elif everything:
            whole, cleared = accept_session(store, session)
        elif worktree:
            cleared = accepting.accept(store, named, session=session)
        else:
            cleared = accept_paths(store, named, session)
    data = review_json(cleared, Catalogue())
    report(as_json, data, lambda: review_document(cleared, accepted=True, session=whole))


def declare(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", show_default=False)],
    why: Annotated[str, typer.Option(metavar="TEXT", help="Why the change was made this way.")],
    as_json: options.JsonOption = False,
) -> None:
    """Give the reason for a change that no edit tool made."""
    from nightledger.cli.common import open_store, project_paths, report
    from nightledger.report.catalogue import Catalogue
    from nightledger.report.document import Paragraph, span
    from nightledger.review import accepting
    from nightledger.review.accept_views import review_document, review_json

    with open_store(catch_up=False) as store:
        lowered = accepting.declare(store, project_paths(store.project, paths), why)
    if lowered is None:
        said = "Declared. It is recorded when this command has ended."
        return report(as_json, {"cleared": [], "pending": True}, lambda: [Paragraph(span(said))])
    return report(
        as_json, review_json(lowered, Catalogue()), lambda: review_document(lowered, accepted=False)
    )
