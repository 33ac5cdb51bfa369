"""Commands about the rules."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nightledger.cli import options

group = typer.Typer(
    name="policy", help="Stop secrets and forbidden paths with rules.", no_args_is_help=True
)


# The policy's own `Use` would load pydantic for every command.
class _Use(StrEnum):
    PROMPT = "prompt"
    COMMAND = "command"
    WRITE = "write"
    READ = "read"
    SEND = "send"


@group.command("list")
def list_rules(as_json: options.JsonOption = False) -> None:
    """List the rules in force, with their hits."""
    from nightledger.cli.common import open_store, report
    from nightledger.rules.policy import policy_in_force
    from nightledger.rules.policy_views import policy_document, policy_json

    with open_store() as store:
        policy = policy_in_force(store)
    report(as_json, policy_json(policy), lambda: policy_document(policy))


@group.command()
def check(
    file: Annotated[
        Path | None, typer.Argument(help="Check this file alone.", show_default=False)
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Look for mistakes in the settings and in every file of rules."""
    from nightledger.cli.common import here, say
    from nightledger.report.as_json import dumps
    from nightledger.report.catalogue import count_of
    from nightledger.rules.policy import check_file, check_project

    count, problems = check_file(file) if file else check_project(here())
    if as_json:
        print(dumps({"valid": not problems, "rules": count, "problems": problems}))
    else:
        say(*problems or [f"No mistakes in {count_of(count, 'rule')}."])
    raise typer.Exit(1 if problems else 0)


@group.command("test")
def try_text(
    text: Annotated[str, typer.Argument(help="The text, or - to read standard input.")],
    use: Annotated[_Use, typer.Option("--as", help="What the text is.")] = _Use.PROMPT,
    path: Annotated[
        str | None, typer.Option("--file", metavar="FILE", help="With --as write: the file.")
    ] = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show what the rules would do with a text. Nothing is run or recorded."""
    from nightledger.cli.common import open_store, report, say
    from nightledger.policy.rules import Use
    from nightledger.rules import policy
    from nightledger.rules.policy_views import trial_document, trial_json

    if text == "-":
        text = sys.stdin.buffer.read().decode(errors="replace")
    with open_store() as store:
        pin = store.pin_in_force()
    checked = policy.try_text(store.project, pin, text, Use(use), path)
    report(as_json, trial_json(checked, text, pin), lambda: trial_document(checked, pin))
    if text in checked.rewritten and not as_json:
        say("", "Redacted:", *checked.rewritten[text].splitlines())
    raise typer.Exit(1 if checked.refused else 0)


@group.command()
def add(
    source: Annotated[
        str,
        typer.Argument(
            metavar="PACK|URL",
            help="secrets, personal-data, destructive-commands, sensitive-paths, or a URL.",
        ),
    ],
    sha256: Annotated[
        str | None, typer.Option(metavar="HASH", help="The hash that the URL's content must have.")
    ] = None,
) -> None:
    """Put a pack of rules in force in this project."""
    from nightledger.cli.common import here, say
    from nightledger.report.catalogue import count_of
    from nightledger.rules.packs import add_pack

    entry, count = add_pack(here(), source, sha256)
    say(f"The settings include {entry}, with {count_of(count, 'rule')}. Commit the change.")


@group.command()
def reveal(placeholder: str) -> None:
    """Show the original behind an encrypted placeholder. It needs a person."""
    from nightledger.cli.common import here, say
    from nightledger.rules import policy

    say(*policy.reveal(here(), placeholder).splitlines())


@group.command()
def schema() -> None:
    """Print the JSON Schema of the settings file."""
    from nightledger.policy.schema import schema_text
    from nightledger.policy.settings import Settings

    print(schema_text(Settings), end="")
