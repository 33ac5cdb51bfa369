"""Options that several commands share."""

from typing import Annotated

import typer

SessionOption = Annotated[
    str | None,
    typer.Option(
        "--session",
        metavar="ID",
        help="One session, by its id or the first characters of that.",
    ),
]
WorktreeOption = Annotated[
    str | None,
    typer.Option("--worktree", metavar="FOLDER", help="Act on this other worktree of the project."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Language = Annotated[str, typer.Option("--lang", metavar="en|zh", help="The report's language.")]
AsOf = Annotated[
    str | None, typer.Option("--as-of", metavar="DATE", help="Take this day for today.")
]
StoreFinding = Annotated[
    bool,
    typer.Option("--finding", help="Also keep a failure in the register that `claims list` shows."),
]
