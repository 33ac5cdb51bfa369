"""`review`: the night's findings in a terminal, one hunk at a time."""

import sys

from nightledger.cli import options
from nightledger.errors import NightledgerError


def review(session: options.SessionOption = None, lang: options.Language = "en") -> None:
    """Go through the findings one change at a time, and keep or revert each.

    Keys: a accept, r revert, s skip, u undo the last, q quit. Each takes effect at once.
    """
    from nightledger.cli.common import open_store
    from nightledger.cli.walk import TerminalWalk
    from nightledger.recorder.people import require_person
    from nightledger.report.catalogue import Catalogue
    from nightledger.system.terminal import single_keys

    # The advice names a key's action, where a report's names a command.
    words = Catalogue(lang, for_editor=True)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise NightledgerError(words.text("walk.no-terminal"))
    with single_keys() as keys, open_store(session=session) as store:
        require_person(store.project, "review")
        TerminalWalk(store, session, words, keys).run()
