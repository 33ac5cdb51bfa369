"""Assemble the commands, and turn errors into messages and exit statuses.

Each command imports what it needs when it runs, which keeps `--help` and start-up quick.
"""

import io
import os
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from nightledger import __version__
from nightledger.cli import (
    accepting,
    baseline,
    chats,
    claims,
    decisions,
    editors,
    emitting,
    gate,
    history,
    inspecting,
    policy,
    proving,
    restoring,
    reviewing,
    upkeep,
    walking,
)
from nightledger.cli.start_up import skip_plugin_search
from nightledger.errors import NightledgerError, describe
from nightledger.system.abilities import HAS_POSIX_SHELL

_PANELS: dict[str, Sequence[Callable[..., None]]] = {
    "Daily": (
        upkeep.init,
        reviewing.debrief,
        accepting.accept,
        restoring.rollback,
        inspecting.status,
        walking.review,
        inspecting.watch,
    ),
    "Look closer": (
        inspecting.sessions,
        inspecting.log,
        reviewing.verify,
        proving.prove,
        *history.LOOKING,
    ),
    "Restore points": (restoring.checkpoint, restoring.checkpoints, *history.RESTORING),
    "Rules and conversations": (policy.group, chats.group),
    "Pull requests": gate.COMMANDS,
    "Across nights": (claims.group, decisions.group, baseline.group),
    "Without hooks": (emitting.run, emitting.emit),
    "Upkeep": (
        upkeep.demo,
        *editors.SETUP,
        upkeep.doctor,
        upkeep.keygen,
        upkeep.stop,
        upkeep.uninstall,
    ),
    "Run by agents and editors": (accepting.declare, upkeep.hook, editors.lsp),
}
# Options that take several values in a row, as in `--scope a b`.
_LISTS = frozenset({"--scope", "--agent", "--path", "--changed"})


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"nightledger {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """See what your coding agent really did.

    Exit status: 0 it holds, 1 it does not, 2 cannot tell.
    """


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        """In the order of the panels. Typer would put every group last."""
        names = (_name(command) for commands in _PANELS.values() for command in commands)
        return [name for name in names if name in self.commands]

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _show_flags_bare(self, ctx)
        return super().parse_args(ctx, args)


def _show_flags_bare(command: Any, context: typer.Context) -> None:
    """Typer's help has `<bool>` after a flag, as if it took a value."""
    for parameter in command.get_params(context):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for inner in getattr(command, "commands", {}).values():
        _show_flags_bare(inner, context)


def create_app(asked: str | None = None) -> typer.Typer:
    """If `asked` is a command, the app has that one alone, which is much quicker to build."""
    app = typer.Typer(
        cls=_Commands,
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    listed = [(panel, command) for panel, commands in _PANELS.items() for command in commands]
    for panel, command in [item for item in listed if _name(item[1]) == asked] or listed:
        if isinstance(command, typer.Typer):
            app.add_typer(command, rich_help_panel=panel)
        else:
            app.command(rich_help_panel=panel)(command)
    return app


def _name(command: Callable[..., None]) -> str:
    return str(command.info.name if isinstance(command, typer.Typer) else command.__name__)


def spread_lists(arguments: Sequence[str]) -> list[str]:
    """Write `--scope a b` as `--scope a --scope b`."""
    spread: list[str] = []
    option = None
    for index, argument in enumerate(arguments):
        if argument == "--":
            return [*spread, *arguments[index:]]
        if argument.startswith("-"):
            option = argument if argument in _LISTS else None
        elif option and spread[-1] != option:
            spread.append(option)
        spread.append(argument)
    return spread


def run(arguments: Sequence[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows, a pipe would get the code page.
            encoding = None if HAS_POSIX_SHELL else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    skip_plugin_search(arguments)
    try:
        create_app(next(iter(arguments), None))(spread_lists(arguments), prog_name="nightledger")
    except Exception as error:
        if os.environ.get("NIGHTLEDGER_DEBUG"):
            raise
        from nightledger.report.document import printable

        message = describe(error)
        if isinstance(error, OSError):
            message += ". Check the path, its permissions and the free space, then try again."
        elif not isinstance(error, NightledgerError):
            message += ". Please report it, with the output under NIGHTLEDGER_DEBUG=1."
        print(f"nightledger: {printable(message)}", file=sys.stderr)
        sys.exit(getattr(error, "exit_status", 2))
