"""Commands that record programs without hooks."""

import json
import os
import sys
from typing import Annotated

import typer

from nightledger.errors import NightledgerError


def emit(
    schema: Annotated[bool, typer.Option("--schema", help="Print the event's schema.")] = False,
) -> None:
    """Record one event of your own agent or script, given as JSON on standard input.

    Exit status: 0 go on, 1 the answer has a refusal, 2 not recorded.
    """
    from nightledger.agents.neutral import NeutralEvent
    from nightledger.policy.schema import schema_text
    from nightledger.recorder import emitting
    from nightledger.recorder.client import MAX_PAYLOAD_BYTES

    if schema:
        print(schema_text(NeutralEvent), end="")
        return
    if sys.stdin.isatty():
        raise NightledgerError("Pipe one JSON event into `emit`. `emit --schema` prints its form.")
    raw = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    answer = emitting.emit(raw, emitting.harness(os.getppid()))
    print(json.dumps(answer))
    raise typer.Exit(1 if answer["refusal"] else 0)


def run(
    command: Annotated[
        list[str],
        typer.Argument(
            metavar="COMMAND", help="After `--`, as in: run -- ./migrate.sh", show_default=False
        ),
    ],
    goal: Annotated[str | None, typer.Option(metavar="TEXT", help="What it is to do.")] = None,
    scope: Annotated[
        list[str] | None, typer.Option(metavar="GLOB...", help="The paths that it may change.")
    ] = None,
) -> None:
    """Run any program and record what it changes, as one session.

    Exits with the program's status.
    """
    from nightledger.recorder import emitting
    from nightledger.report.document import printable

    def tell(message: str) -> None:
        print("\n".join(map(printable, message.splitlines())), file=sys.stderr)

    sender = emitting.harness(os.getpid(), goal, scope or ())
    raise typer.Exit(emitting.run_recorded(command, sender, tell))
