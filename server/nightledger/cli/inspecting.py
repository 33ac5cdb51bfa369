"""Commands that show what is in the ledger."""

import contextlib
import os
import sys
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from nightledger.cli import options
from nightledger.cli.start_up import collect_often


def status(
    everywhere: Annotated[
        bool, typer.Option("--all", help="List every project that you record, from any folder.")
    ] = False,
    as_json: options.JsonOption = False,
) -> None:
    """Show whether recording works, and whether the night needs your review."""
    from nightledger.cli.common import open_store, report
    from nightledger.review.status import status_of
    from nightledger.review.status_views import status_document, status_json

    if everywhere:
        from nightledger.review.inbox import inbox, inbox_document, inbox_json

        rows = inbox()
        report(as_json, inbox_json(rows), lambda: inbox_document(rows))
        return
    with open_store() as store:
        result = status_of(store)
    report(as_json, status_json(result), lambda: status_document(result))


def watch(lang: options.Language = "en", as_json: options.JsonOption = False) -> None:
    """Print each new finding, and each turn's end, as it happens."""
    from nightledger.cli.common import here, say, warn
    from nightledger.report.as_json import dumps
    from nightledger.report.catalogue import Catalogue
    from nightledger.review.watch_views import news_json, news_lines
    from nightledger.review.watching import news_of
    from nightledger.system import processes

    collect_often()
    words, project, own = Catalogue(lang), here(), processes.identify(os.getpid())
    # What happens while this process is still loading is news too.
    started = datetime.now(UTC) - timedelta(seconds=processes.uptime() - own[1] if own else 0)
    with contextlib.suppress(KeyboardInterrupt):
        for number, news in enumerate(news_of(project, started)):
            if not number and sys.stderr.isatty():
                warn(words.text("watch.begun", project=project.root))
            json_lines = (dumps(it, indent=None) for it in news_json(news, words))
            for line in json_lines if as_json else news_lines(news, words):
                say(line)
            sys.stdout.flush()


def sessions(as_json: options.JsonOption = False) -> None:
    """List this worktree's sessions."""
    from nightledger.cli.common import open_store, report
    from nightledger.history.sessions import list_sessions, sessions_document, sessions_json

    with open_store() as store:
        found = list_sessions(store)
    report(as_json, sessions_json(found), lambda: sessions_document(found))


def log(
    session: options.SessionOption = None,
    worktree: options.WorktreeOption = None,
    as_json: options.JsonOption = False,
) -> None:
    """Show every step of a session."""
    from nightledger.cli.common import open_store, report
    from nightledger.history.log import log_document, log_json
    from nightledger.report.document import Heading

    with open_store(session=session, worktree=worktree) as store:
        name = store.find_session(session)
        records = list(store.session_records(name))
    report(
        as_json,
        {"session": name, "records": log_json(records)},
        lambda: [Heading(f"Session {name}"), *log_document(records)],
    )
