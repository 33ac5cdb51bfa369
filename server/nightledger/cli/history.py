"""Commands that search the history, and the one that shortens it."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from nightledger.cli import options
from nightledger.cli.restoring import Paths
from nightledger.errors import NightledgerError


def diff(
    start: Annotated[
        str | None,
        typer.Argument(
            metavar="[A]",
            help="A record, checkpoint label or turn:N. Default: the session's start.",
            show_default=False,
        ),
    ] = None,
    end: Annotated[
        str | None,
        typer.Argument(metavar="[B]", help="Another. Default: now.", show_default=False),
    ] = None,
    path: Paths = None,
    session: options.SessionOption = None,
    worktree: options.WorktreeOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show how the files differ between two points."""
    from nightledger.cli.common import open_store, report
    from nightledger.cli.places import paths_from_here
    from nightledger.history.comparing import compare, comparison_json, patch
    from nightledger.report.document import Diff

    with open_store(session=session, worktree=worktree) as store:
        found = compare(store, session, start, end, paths_from_here(store, path or ()))
        read = store.contents.get
        if as_json or sys.stdout.isatty():
            data = comparison_json(found, read) if as_json else {}
            report(as_json, data, lambda: [Diff(list(patch(found.files, read)))])
        else:
            # Into a pipe or a file goes a patch with the exact bytes.
            for line in patch(found.files, read, exact=True):
                sys.stdout.buffer.write(f"{line}\n".encode(errors="surrogateescape"))
    if not (found.files or as_json):
        print(f"No file differs between #{found.start} and #{found.end}.", file=sys.stderr)


def blame(
    path: Annotated[str, typer.Argument(metavar="PATH", show_default=False)],
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this session's lines. Default: all.")
    ] = None,
    worktree: options.WorktreeOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show who changed each line of a file, with the call and the time."""
    from nightledger.cli.common import open_store, project_paths, report
    from nightledger.history import blame as blaming

    with open_store(session=session, worktree=worktree) as store:
        [name] = project_paths(store.project, [path])
        found = blaming.blame(store, name, session)
    report(as_json, blaming.blame_json(name, found), lambda: blaming.blame_document(name, found))


def bisect(
    command: Annotated[
        list[str],
        typer.Argument(
            metavar="COMMAND", help="After `--`, as in: bisect -- pytest -q", show_default=False
        ),
    ],
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="POINT", help="Where it passed. Default: the session's start."
        ),
    ] = None,
    session: options.SessionOption = None,
    worktree: options.WorktreeOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find the step at which a command began to fail, in a scratch copy.

    Exit status: 0 found, 1 the command passes, 2 it fails from the start.
    """
    from nightledger.cli.common import open_store, report
    from nightledger.cli.progress import progress_bar
    from nightledger.history import bisecting
    from nightledger.history.bisect_views import bisection_document, bisection_json
    from nightledger.history.bisecting import BisectResult

    with open_store(session=session, worktree=worktree) as store:
        folder = store.project.relative(Path.cwd(), follow=True) or ""
        found = bisecting.bisect(store, session, start, command, folder, progress_bar)
        data = bisection_json(store, found) if as_json else {}
        report(as_json, data, lambda: bisection_document(store, found))
    raise typer.Exit(
        {BisectResult.FOUND: 0, BisectResult.PASSES: 1, BisectResult.FAILS_FROM_START: 2}[
            found.result
        ]
    )


def prune(
    everything: Annotated[
        bool,
        typer.Option(
            "--all", help="Drop every record and restore point, even of a damaged ledger."
        ),
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Drop the records and file contents that the retention settings no longer keep."""
    from nightledger.cli.common import open_store, report
    from nightledger.history import pruning
    from nightledger.history.prune_views import pruning_document, pruning_json
    from nightledger.recorder.people import require_person

    if everything and dry_run:
        raise NightledgerError("--all keeps nothing but the present files. Leave out --dry-run.")
    with open_store(catch_up=False) as store:
        require_person(store.project, "prune")
        if everything and sys.stdin.isatty():
            typer.confirm("Drop all sessions and restore points for good?", abort=True, err=True)
        done = pruning.prune_all(store) if everything else pruning.prune(store, apply=not dry_run)
    report(as_json, pruning_json(done), lambda: pruning_document(done))


LOOKING = (diff, blame)
RESTORING = (bisect, prune)
