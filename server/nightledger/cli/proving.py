"""The `prove` command."""

import os
from pathlib import Path
from typing import Annotated

import typer

from nightledger.cli import options

_SHOWN_LINES = 15


def prove(
    command: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[-- COMMAND]",
            help="What runs the tests. Default: the session's last full test run.",
            show_default=False,
        ),
    ] = None,
    max_runs: Annotated[
        int, typer.Option(metavar="N", min=2, help="Run the tests at most this many times.")
    ] = 40,
    session: options.SessionOption = None,
    lang: options.Language = "en",
    as_json: options.JsonOption = False,
) -> None:
    """Find the agent's changes that no test notices, by taking them back in a scratch copy.

    Exit status: 0 there is a report, 2 the tests fail even with every change in place.
    """
    from nightledger.cli.common import open_store, report, warn
    from nightledger.cli.progress import progress_bar
    from nightledger.ledger.own_runs import ProofResult
    from nightledger.report.catalogue import Catalogue
    from nightledger.review import proving
    from nightledger.review.own_run_views import proof_document, proof_json

    words = Catalogue(lang)
    with open_store() as store:
        folder = store.project.relative(Path.cwd(), follow=True) or ""
        given = proving.ProofCommand(command, folder, os.environ) if command else None
        found = proving.prove(store, session, given, max_runs, progress_bar)
    proved, failure = found.proved, found.failure
    data = proof_json(proved) | {"runs": found.runs}
    report(as_json, data, lambda: [] if failure else proof_document(proved, words))
    warn(*(f"{path} is too large or unreadable, and was not copied." for path in found.left_out))
    if failure:
        warn(*failure.output.splitlines()[-_SHOWN_LINES:])
        warn(f"`{proved.command}` does not pass with every change in place. Make it pass first.")
        raise typer.Exit(2)
    if any(change.result == ProofResult.NOT_RUN for change in proved.changes):
        warn(f"{max_runs} runs were not enough for session {proved.session[:8]}. Raise --max-runs.")
