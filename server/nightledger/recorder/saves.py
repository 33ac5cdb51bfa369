"""The `human` origin: the difference on disk across a save in an editor.

An editor reports a save after the bytes have landed, so a hook may have recorded them first.
That record is then amended. Where it is unsure whose a change is, the person gets no credit.
"""

import os
from collections.abc import Iterator
from dataclasses import replace

from nightledger.facts.changes import Attributor
from nightledger.facts.window import Window
from nightledger.ledger.files import ledger_files, parse_records
from nightledger.ledger.keys import load_keys
from nightledger.ledger.records import (
    Amendment,
    Cause,
    Change,
    Entry,
    EntryKind,
    Kind,
    Origin,
    Record,
)
from nightledger.ledger.times import parse_time
from nightledger.names import SETTINGS_FILE
from nightledger.recorder import pins
from nightledger.recorder.editor_reports import Save
from nightledger.recorder.journal import Journal
from nightledger.recorder.new_record import NewFacts
from nightledger.system.files import read_regular
from nightledger.system.statuses import changed_ns
from nightledger.worktree.contents import blob_id
from nightledger.worktree.guards import digests_when_empty

HUMAN = Cause(origin=Origin.HUMAN)
_SETTLED = frozenset({Origin.EDIT, Origin.ROLLBACK, Origin.HUMAN})
_RECORD_TIME_STEP = 0.001


def prepare(journal: Journal, path: str) -> None:
    """Record what others have done to a file that is about to be saved."""
    entry, data = _plain_entry(journal, path), content_of(journal, path)
    if entry is None or data is None or entry.id != blob_id(data):
        journal.observe(journal.window(), wait_for_edits=True)


def record(journal: Journal, save: Save) -> None:
    data = content_of(journal, save.path)
    if data is not None and blob_id(data) != save.after:
        return
    recent = list(records_since(journal, save.since))
    changes = [(r.seq, c) for r in recent for c in r.facts.changes[::-1] if c.path == save.path]
    # A file is briefly empty or missing while it is saved.
    passing = {save.after, *save.between, blob_id(b""), None} - {save.before}
    own = []
    while changes and _id_of(changes[0][1].after) in passing:
        own.append(changes.pop(0))
    start = own[-1][1].before if own else journal.state.tree.get(save.path)
    if start and start.stored and start.id not in (save.before, *save.between) and not changes:
        return  # Another's change was not recorded in time, and cannot be told from the save.
    _amend(journal, save, own, recent)
    _credit(journal, save.path, data)


def _amend(
    journal: Journal, save: Save, own: list[tuple[int, Change]], recent: list[Record]
) -> None:
    """`own` has the recorded changes that were part of the save."""
    # A guard file's content is not recorded, so there the time of the write has to tell.
    written = changed_ns(os.stat(journal.project.root / save.path)) / 1e9 - _RECORD_TIME_STEP
    passing = {None, *digests_when_empty(journal.writer.keys.digest)}
    guards = [
        (r.seq, guard.cause)
        for r in recent
        for guard in r.facts.guards
        if guard.path == save.path
        and (r.seq in dict(own) or _seconds(r) >= written or guard.after in passing)
    ]
    causes = [(seq, c) for seq, it in own for c in (it.cause, *(h.cause for h in it.hunks)) if c]
    wrong = {
        (seq, c.model_dump_json()): c for seq, c in causes + guards if c.origin not in _SETTLED
    }
    facts: NewFacts = {
        "amendments": [
            Amendment(seq=seq, was=cause, now=HUMAN, path=save.path)
            for (seq, _), cause in wrong.items()
        ]
    }
    if save.path == SETTINGS_FILE and guards and wrong:
        earlier = (r.facts.pin for r in _backwards(journal, b'"pin":') if r.seq < guards[-1][0])
        if pin := next(filter(None, earlier), None):
            text, digest = journal.finder.read_settings(), journal.state.guards.get(save.path)
            facts["pin"] = pins.next_pin(pin, text, digest, by_person=True)
    if wrong:
        journal.append(Kind.OBSERVED, facts)


def _credit(journal: Journal, path: str, data: bytes | None) -> None:
    """Record what is left of the save as the person's, unless an open edit call claims it."""
    entry = _plain_entry(journal, path)
    editing = [c for c in journal.window().calls if c.is_edit and path in (c.intent.writes or ())]
    if entry is None or data is None:
        if not editing:
            journal.observe(journal.window(known={path: HUMAN}), wait_for_edits=True)
    elif entry.id != blob_id(data) and all(call.intent.edits for call in editing):
        # This file alone: a command that is still running may have others half-written.
        saved = {path: replace(entry, id=journal.contents.put(data))}
        secret = load_keys().line_secret()
        attributor = Attributor(Window(tuple(editing)), journal.contents, lambda _: None, secret)
        changes = attributor.changes(journal.state.tree, saved, {})
        journal.append(Kind.OBSERVED, {"changes": [_as_human(change) for change in changes]})


def _as_human(change: Change) -> Change:
    is_claimed = change.cause.origin == Origin.EDIT
    return change if is_claimed else change.model_copy(update={"cause": HUMAN})


def _plain_entry(journal: Journal, path: str) -> Entry | None:
    """The recorded entry of a stored file that is no guard file."""
    entry = journal.state.tree.get(path)
    is_plain = entry and entry.kind == EntryKind.FILE and path not in journal.state.guards
    return entry if is_plain else None


def content_of(journal: Journal, path: str) -> bytes | None:
    limit = journal.settings.max_file_bytes
    data = read_regular(journal.project.root / path, limit)
    return data if data is not None and len(data) <= limit else None


def records_since(journal: Journal, since: float | None) -> Iterator[Record]:
    """Latest first."""
    if since is not None and journal.state.last_time > since:
        for found in _backwards(journal):
            if _seconds(found) <= since:
                return
            yield found


def _backwards(journal: Journal, marker: bytes = b"") -> Iterator[Record]:
    for line in reversed(ledger_files(journal.project.ledger)[-1].read_bytes().splitlines()):
        if marker in line:
            yield from parse_records([line])


def _seconds(found: Record) -> float:
    return parse_time(found.ts).timestamp()


def _id_of(entry: Entry | None) -> str | None:
    return entry.id if entry else None
