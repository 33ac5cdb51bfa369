"""Files as they were when a session began, and how they differ now."""

from collections.abc import Sequence
from dataclasses import replace

from nightledger.audit.changes import FileChange
from nightledger.facts.lines import is_text
from nightledger.facts.paths import is_named
from nightledger.ledger.records import Entry
from nightledger.report.diffs import unified
from nightledger.review.night import Coverage, Night
from nightledger.store.store import Store


def original_text(store: Store, session: str | None, path: str) -> str | None:
    """None if there was no such file, or it was not text. A file that moved is followed back."""
    entry = _first_entry(store, store.find_session(session), path)
    data = store.contents.get(entry.id) if entry and entry.stored else None
    return data.decode("utf-8-sig", "replace") if data is not None and is_text(data) else None


def night_changes(night: Night, *, by_anyone: bool = False) -> list[tuple[str | None, FileChange]]:
    """What the agents left of each file, with its worktree, from the first one's start."""
    found: dict[tuple[str, str, str], FileChange] = {}
    for debrief in night.sessions:
        for change in debrief.changes:
            if by_anyone or any(part.mark.own for part in change.parts):
                where = (debrief.worktree or "", change.branch or "")
                first = found.pop((*where, change.path), change)
                found[*where, change.path] = replace(first, after=change.after)
    return [(place[0] or None, change) for place, change in sorted(found.items())]


def net_diff(store: Store, night: Night, paths: Sequence[str]) -> str:
    """A unified diff of what is left of the agents' changes: to some paths, or else to all."""
    return "".join(
        f"{line}\n"
        for _, c in night_changes(night, by_anyone=night.coverage is Coverage.SESSION)
        if is_named(c.path, paths or [""])
        for line in unified(c.path, c.before, c.after, store.contents.get, c.source)
    )


def _first_entry(store: Store, session: str, path: str) -> Entry | None:
    audit = store.audit(session)
    files = audit.attribution.files
    if history := files.get(path):
        return files[history.now.home].first.entry or history.first.entry
    # The session left it alone, but it may have changed between the snapshot and the session.
    entry = store.contents.get_snapshot(audit.snapshot).get(path) if audit.snapshot else None
    for record in store.records(store.start_of_file_with(audit.first_seq)):
        if record.seq >= audit.first_seq:
            break
        entry = next((c.after for c in reversed(record.facts.changes) if c.path == path), entry)
    return entry
