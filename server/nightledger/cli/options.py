"""Options that several commands share."""

from typing import Annotated

import typer

SessionOption = Annotated[
    str | None,
    typer.Option(
        "--session",
        metavar="ID",
        help="A session's id, or its start. Default: the latest that changed a file.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Language = Annotated[str, typer.Option("--lang", metavar="en|zh", help="The report's language.")]
AsOf = Annotated[
    str | None, typer.Option("--as-of", metavar="DATE", help="Take this day for today.")
]
StoreFinding = Annotated[
    bool, typer.Option("--finding", help="Store what is wrong in the register of claims.")
]
