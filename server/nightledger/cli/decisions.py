"""Commands about whether earlier decisions still stand."""

from typing import Annotated

import typer

from nightledger.cli import options

group = typer.Typer(
    name="decisions",
    help="Look again at the decisions in DECISION_LOG.md after 30, 60 and 90 days.",
    no_args_is_help=True,
)


@group.command()
def due(as_of: options.AsOf = None, as_json: options.JsonOption = False) -> None:
    """List the decisions that are due for another look, and those that you missed."""
    from nightledger.claims.agenda import agenda
    from nightledger.claims.days import parse_day
    from nightledger.claims.decision_views import agenda_document, agenda_json
    from nightledger.cli.common import here, report, warn

    found = agenda(here().root, parse_day(as_of, "--as-of"))
    report(as_json, agenda_json(found), lambda: agenda_document(found))
    warn(*found.warnings)


@group.command()
def outcome(
    date: Annotated[str, typer.Option("--date", metavar="DATE", help="The decision's date.")],
    title: Annotated[str, typer.Option(metavar="TEXT", help="Its title, without the date.")],
    interval: Annotated[
        int,
        typer.Option(metavar="30|60|90", help="How many days old the decision is at this look."),
    ],
    outcome: Annotated[
        str, typer.Option(metavar="WORD", help="HELD, DRIFTED, REVERSED or 'STILL UNCLEAR'.")
    ],
    as_of: options.AsOf = None,
    source: Annotated[
        str | None, typer.Option(metavar="REF", help="Where the answer was given or explained.")
    ] = None,
    expected_file_sha: Annotated[
        str | None,
        typer.Option(metavar="HASH", help="Write only if DECISION_OUTCOMES.md has this SHA-256."),
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Say whether a decision held, in DECISION_OUTCOMES.md. An agent may not."""
    from nightledger.claims.agenda import DecisionAnswer, record_outcome
    from nightledger.claims.days import parse_day
    from nightledger.claims.decision_views import answer_json, answer_text
    from nightledger.claims.decisions import Decision
    from nightledger.cli.common import open_store, report
    from nightledger.report.document import Paragraph, span

    decision, day = Decision(parse_day(date, "--date"), title), parse_day(as_of, "--as-of")
    answer = DecisionAnswer(decision, interval, outcome, day, source, expected_file_sha)
    with open_store(catch_up=False) as store:
        recorded = record_outcome(store, answer)
    report(as_json, answer_json(recorded), lambda: [Paragraph(span(answer_text(recorded)))])
