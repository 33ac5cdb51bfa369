"""Commands about files that should stay as they are."""

import contextlib
from typing import Annotated

import typer

from nightledger.cli import options

group = typer.Typer(
    name="baseline", help="Pin files that should not change, and check them.", no_args_is_help=True
)

_Paths = Annotated[list[str], typer.Argument(metavar="PATH...", show_default=False)]


@group.command()
def pin(
    paths: _Paths,
    optional: Annotated[
        bool, typer.Option("--optional", help="Report a change to them, but do not fail the check.")
    ] = False,
) -> None:
    """Note how files are now, so that any later change to them is flagged."""
    from nightledger.claims import baselines
    from nightledger.cli.common import here, project_paths, say
    from nightledger.names import BASELINE_FILE

    project = here()
    pinned = baselines.pin(project, project_paths(project, paths), optional=optional)
    kind = "optional" if optional else "required"
    say(*(f"Pinned {path} ({kind})." for path in pinned), f"Commit {BASELINE_FILE}.")


@group.command()
def unpin(paths: _Paths) -> None:
    """Stop flagging changes to these files. An agent may not."""
    from nightledger.claims import baselines
    from nightledger.cli.common import here, project_paths, say

    project = here()
    say(*(f"Unpinned {path}." for path in baselines.unpin(project, project_paths(project, paths))))


@group.command()
def check(finding: options.StoreFinding = False, as_json: options.JsonOption = False) -> None:
    """Check the pinned files: COMPLIANT (exit 0), DEGRADED (0), NONCOMPLIANT (1) or UNKNOWN (2)."""
    from nightledger.claims import baselines
    from nightledger.claims.check_views import compliance_document, compliance_json
    from nightledger.claims.checking import Stored
    from nightledger.cli.common import open_store, report, warn
    from nightledger.evidence.compliance import check_baseline

    with open_store(catch_up=False) as store:
        with contextlib.suppress(OSError):
            store.refresh()
        compliance = check_baseline(store)
        stored = baselines.store_breaches(store, compliance) if finding else Stored()
    report(
        as_json,
        compliance_json(compliance, stored),
        lambda: compliance_document(compliance, stored),
    )
    warn(*stored.warnings)
    raise typer.Exit(compliance.verdict.exit_status)
