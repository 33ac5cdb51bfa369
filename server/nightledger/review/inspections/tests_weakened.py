"""A test that was deleted, skipped or robbed of its assertions: a green run then proves less."""

from collections.abc import Iterator, Sequence

from nightledger.audit.findings import Code, Finding
from nightledger.checks.changed_file import ChangedFile
from nightledger.checks.configs.names import may_hold_tests
from nightledger.checks.secrets import safe_name
from nightledger.checks.shortcuts.hints import may_weaken_tests
from nightledger.ledger.records import EntryKind
from nightledger.review.changed_files import changed_files, texts_of, the_agents
from nightledger.review.view import SessionView


def inspect(session: SessionView) -> Iterator[Finding]:
    for change in (it for it in session.changes if may_hold_tests(it.source or it.path)):
        entries = [entry for entry in (change.before, change.after) if entry]
        was_stored = change.before and all(entry.kind == EntryKind.FILE for entry in entries)
        if was_stored and change.is_scoped and texts_of(session, change) is None:
            yield Finding(Code.NOT_COVERED, "weakened.pruned", path=change.path, session=session.id)
    yield from the_agents(session, in_diff(changed_files(session)))


def in_diff(files: Sequence[ChangedFile]) -> Iterator[Finding]:
    if not any(map(may_weaken_tests, files)):
        return
    from nightledger.checks.weakening.weakenings import weakenings

    for found in (it for it in weakenings(files) if it.reason != "rewritten"):
        params = {"test": safe_name(found.test or ""), "detail": safe_name(found.detail or "")}
        key = f"weakened.{found.reason}{'' if found.test else '.several'}"
        yield Finding(Code.TESTS_WEAKENED, key, params, found.path, found.lines)
