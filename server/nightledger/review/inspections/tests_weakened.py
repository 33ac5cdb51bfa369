"""A test that was deleted, skipped or robbed of its assertions: a green run then proves less."""

import functools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from nightledger.audit.findings import Code, Finding
from nightledger.checks.changed_file import ChangedFile
from nightledger.checks.places import may_hold_tests
from nightledger.checks.secrets import safe_name
from nightledger.checks.shortcuts.hints import may_weaken_tests
from nightledger.ledger.records import EntryKind
from nightledger.review.changed_files import changed_files, texts_of, the_agents
from nightledger.review.view import SessionView

if TYPE_CHECKING:
    from nightledger.checks.weakening import Weakening


def inspect(session: SessionView) -> Iterator[Finding]:
    for change in session.changes:
        entries = [entry for entry in (change.before, change.after) if entry]
        was_stored = change.before and all(entry.kind == EntryKind.FILE for entry in entries)
        matters = change.is_scoped and may_hold_tests(change.source or change.path)
        if was_stored and matters and texts_of(session, change) is None:
            yield Finding(Code.NOT_COVERED, "weakened.pruned", path=change.path, session=session.id)
    yield from the_agents(session, in_diff(changed_files(session)))


def in_diff(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    # The other files matter only as places that a lost test may have moved to.
    if (suspects := tuple(filter(may_weaken_tests, files))) and _compared(suspects):
        near = (it for it in files if it in suspects or may_hold_tests(it.path))
        for found in _compared(tuple(near)):
            params = {"test": safe_name(found.test or ""), "detail": safe_name(found.detail or "")}
            key = f"weakened.{found.reason}{'' if found.test else '.several'}"
            yield Finding(Code.TESTS_WEAKENED, key, params, found.path, found.lines)


@functools.lru_cache(maxsize=8)
def _compared(files: tuple[ChangedFile, ...]) -> "Sequence[Weakening]":
    """An editor asks again after every call, and few calls change a test."""
    # The parsers take a while to load, and most commands meet no changed test.
    from nightledger.checks.weakening import weakenings

    before = {file.old_path: file.old.encode() for file in files if file.old is not None}
    after = {file.path: file.new.encode() for file in files if file.new is not None}
    return weakenings(before, after)
