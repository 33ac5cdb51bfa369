"""Commands that say who wrote commits and pull requests."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from nightledger.cli import options
from nightledger.errors import NightledgerError
from nightledger.provenance.names import ProvenanceVerdict

RepositoryOption = Annotated[
    str | None,
    typer.Option("--repo", metavar="OWNER/NAME", help="Default: that of the remote origin."),
]


class _ShowByDefault(TyperGroup):
    """`provenance RANGE` is short for `provenance show RANGE`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_named = args and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if is_named else ["show", *args])


GROUP = typer.Typer(
    name="provenance",
    cls=_ShowByDefault,
    help="Say who wrote some commits: `provenance RANGE` or `provenance --pr N`.",
)


@GROUP.command()
def show(
    revisions: Annotated[
        str | None, typer.Argument(metavar="[RANGE]", help="Such as main..HEAD.")
    ] = None,
    pr: Annotated[int | None, typer.Option(metavar="N", min=1, help="A pull request.")] = None,
    require: Annotated[
        ProvenanceVerdict | None,
        typer.Option(case_sensitive=False, help="Exit 1 on any other verdict."),
    ] = None,
    repo: RepositoryOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Give the verdict on a range or a pull request. The word `show` can be left out."""
    from nightledger.cli.common import report
    from nightledger.provenance import checking
    from nightledger.provenance.reports import provenance_document, provenance_json, to_amend

    place = checking.Checkouts.around(Path.cwd(), repo)
    if revisions and not pr:
        found = checking.of_range(place, revisions)
    elif pr and not revisions:
        with place.pulls() as pulls:
            found = checking.of_pull(place, pulls, pulls.get(pr))
    else:
        raise NightledgerError("Give either a range such as main..HEAD, or --pr N.")
    data = provenance_json(found)
    if require is ProvenanceVerdict.LOOP:
        data["amend"] = [judged.commit.id for judged in to_amend(found)]
    report(as_json, data, lambda: provenance_document(found, require))
    raise typer.Exit(0 if require in (None, found.verdict) else 1)


@GROUP.command()
def note(
    pr: Annotated[int, typer.Option(metavar="N", min=1, help="The pull request.")],
    event: Annotated[str, typer.Option(metavar="NAME", help="open, round or reconcile.")],
    ticket: Annotated[str | None, typer.Option(metavar="T", help="The work's ticket.")] = None,
    run: Annotated[
        str | None,
        typer.Option(metavar="ID", envvar="NIGHT_LOOP_RUN", help="Default: the calling session."),
    ] = None,
    round_: Annotated[
        str, typer.Option("--round", metavar="N", envvar="NIGHT_LOOP_ROUND", help="The round.")
    ] = "0",
    repo: RepositoryOption = None,
) -> None:
    """Add a comment that attests a step of the loop."""
    from nightledger.cli.common import say
    from nightledger.provenance import checking
    from nightledger.provenance.notes import KNOWN_EVENTS

    place = checking.Checkouts.around(Path.cwd(), repo)
    added, counts = checking.add_note(place, pr, event, ticket, run, round_)
    say(f"Noted {event} on #{pr}: run {added.run}, round {added.round}.")
    if not added.is_known:
        say(f"That is an unknown event. It is kept; the known ones are {', '.join(KNOWN_EVENTS)}.")
    if not counts:
        say("It will not count: use a token of the account that opened the pull request.")
        raise typer.Exit(1)


@GROUP.command()
def sweep(
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Append the verdicts here instead."),
    ] = None,
    repo: RepositoryOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Find the loop's orphaned and unmergeable pull requests, and keep every verdict."""
    from nightledger.cli.common import report
    from nightledger.provenance import checking
    from nightledger.provenance.reports import checked_json, sweep_document

    place = checking.Checkouts.around(Path.cwd(), repo)
    swept = checking.sweep(place, output or place.project.root / checking.SWEEP_FILE)
    data = {"pull_requests": [checked_json(checked) for checked in swept]}
    report(as_json, data, lambda: sweep_document(swept, str(output or checking.SWEEP_FILE)))
    raise typer.Exit(2 if any(checked.error for checked in swept) else 0)


def digest(
    since: Annotated[str, typer.Option(metavar="24h", help="How far back to look.")] = "24h",
    slack: Annotated[
        bool, typer.Option("--slack", help="Post it to the webhook in SLACK_WEBHOOK_URL.")
    ] = False,
    repo: RepositoryOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Sum up last night's sessions and pull requests, as Markdown."""
    from nightledger.provenance.checking import Checkouts
    from nightledger.provenance.digest import TITLE, digest_document, digest_json
    from nightledger.provenance.gathering import gather
    from nightledger.provenance.slack import post
    from nightledger.report.as_json import dumps
    from nightledger.report.markdown import to_markdown

    webhook = os.environ.get("SLACK_WEBHOOK_URL", "").strip()
    if slack and not webhook:
        raise NightledgerError("--slack needs the webhook's address in SLACK_WEBHOOK_URL.")
    gathered = gather(Checkouts.around(Path.cwd(), repo), since)
    document = digest_document(gathered)
    print(dumps(digest_json(gathered)) if as_json else to_markdown(document, TITLE).rstrip())
    if slack:
        post(webhook, document, TITLE)
