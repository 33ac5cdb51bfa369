"""Commands that set recording up and look after it."""

from pathlib import Path
from typing import Annotated

import typer

from nightledger.cli import options
from nightledger.errors import NightledgerError, RefusedError


def init(
    goal: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the agent is to do.")
    ] = None,
    scope: Annotated[
        list[str] | None,
        typer.Option(metavar="GLOB...", help="The paths that it may change. Put each in quotes."),
    ] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME...",
            help="Of claude, codex, copilot, cursor, gemini, openclaw, opencode and alfred. "
            "Default: those that are present.",
        ),
    ] = None,
    shared: Annotated[
        bool, typer.Option("--shared", help="Put portable hooks in the committed settings.")
    ] = False,
    user: Annotated[
        bool, typer.Option("--user", help="Install the hooks once, for all your projects.")
    ] = False,
    trailers: Annotated[
        bool, typer.Option("--trailers", help="Mark the agent's commits with trailers.")
    ] = False,
) -> None:
    """Set this project up for recording."""
    from nightledger.chats import storage
    from nightledger.cli.common import say
    from nightledger.cli.passphrase import preset_passphrase
    from nightledger.cli.progress import progress_bar
    from nightledger.setup import install

    if user and not (goal or scope or shared or trailers or install.is_project(Path.cwd())):
        said = install.init_user(Path.cwd(), agent or ())
    else:
        with progress_bar("Storing the project's files") as advance:
            done = install.init(
                Path.cwd(),
                goal=goal,
                scope=scope or (),
                agents=agent or (),
                shared=shared,
                user=user,
                trailers=trailers,
                progress=advance,
            )
        said = install.next_steps(done)
    say(*said, "", f"Vault: {storage.set_up(preset_passphrase()).summary}")


def uninstall(
    purge: Annotated[
        bool, typer.Option("--purge", help="Also delete all that is kept for this project.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before purging.")] = False,
) -> None:
    """Remove the hooks from this project, and those that `init --user` installed."""
    from nightledger.cli.common import here, say
    from nightledger.setup import install, purging
    from nightledger.system.project_root import find_root

    if not (purge or find_root(Path.cwd())) and (removal := install.uninstall(None)).was_needed:
        say(*removal.summary())
        removal.raise_problems()
        return
    project = here()
    planned = purging.plan(project)
    if purge and not yes:
        try:
            answer = input(f"{planned.question} [y/N] ")
        except EOFError:
            raise NightledgerError(
                "--purge deletes data, so it asks first. Add --yes to agree."
            ) from None
        if answer.strip().lower() not in ("y", "yes"):
            raise RefusedError("Nothing was removed.")
    removal = install.uninstall(project)
    say(*removal.summary())
    removal.raise_problems()
    if purge:
        say(*purging.purge(planned))
    else:
        say(f"The ledger stays in {project.store}. `nightledger uninstall --purge` deletes it.")


def doctor(as_json: options.JsonOption = False) -> None:
    """Check that recording works, and say how to fix what does not."""
    from nightledger.cli.common import open_store, report
    from nightledger.setup.doctor import checks_document, checks_json, examine

    with open_store(catch_up=False) as store:
        checks = examine(store)
    report(as_json, checks_json(checks), lambda: checks_document(checks))
    raise typer.Exit(1 if any(check.fix for check in checks) else 0)


def keygen(
    force: Annotated[bool, typer.Option("--force", help="Replace a key that works.")] = False,
) -> None:
    """Make a new signing key. What earlier keys signed still verifies."""
    from nightledger.cli.common import say
    from nightledger.setup import install

    say(f"Made a new signing key. Its public half is {install.keygen(Path.cwd(), force=force)}")


def stop() -> None:
    """End this project's recorder. The next hook starts it again."""
    from nightledger.recorder import remote
    from nightledger.worktree.project import Project

    was_running = remote.stop(Project.around(Path.cwd()))
    print("The recorder has stopped." if was_running else "No recorder was running.")


def demo(lang: options.Language = "en") -> None:
    """Play a made-up night in a temporary repository, and show its debrief."""
    from nightledger.cli.demo.play import play

    play(lang)


def hook(agent: str) -> None:
    """Record one event of an agent's, from standard input. Always exits 0."""
    from nightledger.recorder import client

    client.main(agent)
