"""Commands about the register of claims."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nightledger.cli import options

group = typer.Typer(
    name="claims", help="Keep track of what agents claimed, and of what held.", no_args_is_help=True
)

_Id = Annotated[str, typer.Argument(metavar="ID", help="Like nc-20260901-01.", show_default=False)]
_Date = Annotated[
    str | None, typer.Option("--date", metavar="DATE", help="A date, or yesterday. Default: today.")
]


# The register's own `Status` would load pydantic for every command.
class _Outcome(StrEnum):
    HELD = "held"
    FAILED = "failed"
    DISMISSED = "dismissed"


@group.command()
def capture(date: _Date = None, as_json: options.JsonOption = False) -> None:
    """Collect a day's claims from its sessions, commits and notes, for you to settle later."""
    from nightledger.claims import capture, register_views
    from nightledger.claims.days import parse_day
    from nightledger.cli.common import open_store, report, say, warn

    with open_store(catch_up=False) as store:
        done = capture.capture(store, parse_day(date, "--date"))
    warn(*done.warnings)
    new = sorted((*done.staged, *done.direct), key=lambda claim: (len(claim.id), claim.id))
    report(
        as_json,
        register_views.capture_json(done),
        lambda: register_views.items(done.contents, new),
    )
    if not as_json:
        say(register_views.capture_line(done))


@group.command()
def stage(
    candidate: Annotated[
        str,
        typer.Argument(metavar="[JSON|FILE]", help="Default: standard input.", show_default=False),
    ] = "-",
    date: _Date = None,
    as_json: options.JsonOption = False,
) -> None:
    """Add one claim to the register, given as JSON. It starts out unsettled, whatever it says.

    \b
    {"category": "trust_decay", "claim": "The version is 2.0.0",
     "claimant": "claude", "source_refs": ["PR 12"],
     "evidence_class": "mechanical",
     "predicate": {"type": "json_field_equals", "path": "package.json",
                   "field": "version", "expected": "2.0.0"}}

    Only the first two fields are needed.
    Categories: honesty, trust_decay, failure_modes, decision_outcomes.
    """
    from nightledger.claims import register_views, settling
    from nightledger.claims.days import parse_day
    from nightledger.claims.submitted import parse_candidate
    from nightledger.cli.common import open_store, report
    from nightledger.report.document import Paragraph, span

    day, parsed = parse_day(date, "--date"), parse_candidate(_candidate_text(candidate))
    with open_store(catch_up=False) as store:
        contents, claim, is_new = settling.stage(store, parsed, day)
    said = f"Staged {claim.id}." if is_new else f"A duplicate of {claim.id}. Nothing was added."
    data = register_views.entry_json(contents, claim) | {"duplicate": not is_new}
    report(as_json, data, lambda: [Paragraph(span(said))])


@group.command()
def check(
    kind: Annotated[
        str,
        typer.Option(
            "--type",
            metavar="TYPE",
            help="file_sha256_equals, json_field_equals or git_commit_present.",
        ),
    ],
    path: Annotated[
        list[str] | None, typer.Option("--path", metavar="FILE", help="A file in the project.")
    ] = None,
    field: Annotated[
        str | None, typer.Option(metavar="a.b.0", help="A field of that JSON file.")
    ] = None,
    expected: Annotated[
        str | None, typer.Option(metavar="VALUE", help="The file's SHA-256, or the field's value.")
    ] = None,
    commit: Annotated[str | None, typer.Option(metavar="ID", help="A commit's id.")] = None,
    finding: options.StoreFinding = False,
    as_json: options.JsonOption = False,
) -> None:
    """Check a hash, a JSON field or a commit. Prints PASS (exit 0), FAIL (1) or UNKNOWN (2)."""
    from nightledger.claims import checking
    from nightledger.claims.check_views import receipt_document, receipt_json
    from nightledger.cli.common import open_store, project_paths, report, warn
    from nightledger.errors import NightledgerError
    from nightledger.evidence.predicates import make_predicate

    if path and len(path) > 1:
        raise NightledgerError("--path takes one file. Check each on its own.")
    with open_store(catch_up=False) as store:
        file = project_paths(store.project, path)[0] if path else None
        predicate = make_predicate(kind, path=file, field=field, expected=expected, commit=commit)
        receipt, stored = checking.check(store, predicate, finding=finding)
    report(as_json, receipt_json(receipt, stored), lambda: receipt_document(receipt, stored))
    warn(*stored.warnings)
    raise typer.Exit(receipt.exit_status)


@group.command("list")
def list_entries(
    unresolved: Annotated[bool, typer.Option("--open", help="Only the unresolved.")] = False,
    as_json: options.JsonOption = False,
) -> None:
    """List the claims and the stored findings, oldest first."""
    from nightledger.claims.register import Register
    from nightledger.claims.register_views import list_document, list_json
    from nightledger.cli.common import here, report, warn

    contents = Register(here()).read()
    names = (name for name in contents.times if not (unresolved and name in contents.resolutions))
    entries = sorted(map(contents.find, names), key=lambda entry: entry.date)
    report(as_json, list_json(contents, entries), lambda: list_document(contents, entries))
    warn(*contents.warnings)
    contents.require_sound()


@group.command()
def show(
    name: _Id,
    words: Annotated[
        bool, typer.Option("--words", help="Open the exact words in the vault. An agent may not.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Show one claim, with the check that settled it."""
    from nightledger.claims.register import Register
    from nightledger.claims.register_views import entry_document, entry_json
    from nightledger.claims.settling import exact_words
    from nightledger.cli.common import open_store, report, warn
    from nightledger.cli.passphrase import ask_passphrase
    from nightledger.report.document import Quote

    with open_store(catch_up=False) as store:
        contents = Register(store.project).read()
        contents.require_sound()
        entry = contents.find(name)
        data, document = entry_json(contents, entry), entry_document(contents, entry)
        if words:
            data["words"] = exact_words(store, entry, ask_passphrase)
            document.append(Quote(data["words"]))
    report(as_json, data, lambda: document)
    warn(*(contents.warnings if entry.id in contents.unchecked else ()))


@group.command()
def resolve(
    name: _Id,
    outcome: Annotated[
        _Outcome | None, typer.Option(case_sensitive=False, help="Your judgement.")
    ] = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Kept with it.")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Say whether a claim held. Unless a check of it passes, only a person may.

    Without --outcome a claim has held, unless it has a predicate and that is not green.
    """
    from nightledger.claims import settling
    from nightledger.claims.entries import EntryStatus
    from nightledger.claims.register_views import resolved_document, resolved_json
    from nightledger.cli.common import open_store, report

    with open_store(catch_up=False) as store:
        done = settling.resolve(store, name, EntryStatus(outcome) if outcome else None, note)
    report(as_json, resolved_json(done), lambda: resolved_document(done))
    raise typer.Exit(done.refuted.exit_status if done.refuted else 0)


@group.command()
def review(
    as_of: options.AsOf = None,
    days: Annotated[int, typer.Option(metavar="N", min=1, max=366, help="How far back.")] = 7,
    md: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write Markdown.")] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Count the week's claims and findings, and show how far each agent's word held."""
    from nightledger.claims import week, week_views
    from nightledger.claims.days import parse_day
    from nightledger.cli.common import here, report, warn
    from nightledger.recorder.own_output import save_report
    from nightledger.report.markdown import to_markdown

    project = here()
    found = week.review(project, parse_day(as_of, "--as-of"), days)
    document = week_views.week_document(found)
    if md:
        save_report(project, md, to_markdown(document, "Nightledger claims review"))
    report(as_json, week_views.week_json(found), lambda: document)
    warn(*found.contents.warnings)


@group.command()
def reset() -> None:
    """Put the register aside, as after damage, and start an empty one. An agent may not."""
    from nightledger.claims import settling
    from nightledger.cli.common import here, say

    aside = settling.reset(here())
    say(
        f"The register is empty now. The old one is in {aside}."
        if aside
        else "The register is empty."
    )


def _candidate_text(given: str) -> str:
    from nightledger.claims.submitted import MAX_BYTES
    from nightledger.cli.passphrase import has_terminal
    from nightledger.errors import NightledgerError
    from nightledger.evidence import files
    from nightledger.system.files import read_regular

    data: bytes | None
    if given.lstrip().startswith(("{", "[")):
        data = given.encode(errors="replace")
    elif given == "-":
        data = None if has_terminal() else sys.stdin.buffer.read(MAX_BYTES + 1)
    else:
        data = read_regular(given, MAX_BYTES)
    if data is None:
        raise NightledgerError("Give the candidate as JSON, as a file that exists, or by a pipe.")
    if len(data) > MAX_BYTES:
        raise NightledgerError(f"The candidate is over {MAX_BYTES // 1024} kB. Shorten it.")
    return files.decoded(data, "The candidate")
