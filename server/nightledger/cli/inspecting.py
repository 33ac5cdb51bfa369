"""Commands that show what is in the ledger."""

import os

from nightledger.cli import options


def status(as_json: options.JsonOption = False) -> None:
    """Show whether recording works, and how the latest session stands."""
    # Looking through the installed packages for plugins would take a tenth of this command's time.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    from nightledger.cli.common import open_store, report
    from nightledger.review.status import status_of
    from nightledger.review.status_views import status_document, status_json

    with open_store() as store:
        result = status_of(store)
    report(as_json, status_json(result), lambda: status_document(result))


def sessions(as_json: options.JsonOption = False) -> None:
    """List this worktree's sessions."""
    from nightledger.cli.common import open_store, report
    from nightledger.history.sessions import list_sessions, sessions_document, sessions_json

    with open_store() as store:
        found = list_sessions(store)
    report(as_json, sessions_json(found), lambda: sessions_document(found))


def log(session: options.SessionOption = None, as_json: options.JsonOption = False) -> None:
    """Show every step of a session."""
    from nightledger.cli.common import open_store, report
    from nightledger.history.log import log_document, log_json

    with open_store() as store:
        name = store.find_session(session)
        records = list(store.session_records(name))
    report(as_json, {"session": name, "records": log_json(records)}, lambda: log_document(records))
