"""What may not go into the register or a receipt, and where it goes instead."""

import re
from pathlib import Path

from nightledger.claims.entries import Words
from nightledger.claims.register import Privacy
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import KEPT, Role
from nightledger.policy import redaction
from nightledger.recorder.apply_rules import RuleChecker
from nightledger.recorder.texts import TextKeeper
from nightledger.store.store import Store


def privacy_of(store: Store) -> Privacy:
    """Previews lose secrets, what the project's rules match, and this machine's folders."""
    store.refresh()
    project = store.project
    checker = RuleChecker(project, [store.pin_in_force()])
    folders = {str(project.root): ".", str(Path.home()): "~"}
    named = re.compile(rf"(?<![\w.])(?:{'|'.join(map(re.escape, folders))})(?![\w-])")

    def redact(text: str) -> str:
        return redaction.redact(checker.conceal(named.sub(lambda it: folders[it[0]], text)))

    def seal(text: str, label: str) -> Words | None:
        digest = (
            TextKeeper(project, load_keys(), checker.book).keep(Role.REPLY, text, label).get(KEPT)
        )
        return Words(worktree=project.name, digest=digest, label=label) if digest else None

    return Privacy(redact, seal)
