"""Accept the change at some lines, and no other."""

from collections.abc import Sequence

from nightledger.audit.findings import Finding, LineRange
from nightledger.errors import NightledgerError
from nightledger.review import accepting
from nightledger.review.debrief import debrief_of
from nightledger.store.store import Store


def accept_lines(store: Store, path: str, lines: LineRange, session: str | None) -> list[Finding]:
    store.refresh()
    debrief = debrief_of(store, store.find_session(session))
    chosen = [f for f in debrief.findings if f.path == path and _touches(f.lines, lines)]
    if not chosen:
        raise NightledgerError(f"There is no finding at those lines of {path}.")
    # One finding may gather the changes of several records.
    parts = [part for change in debrief.changes if change.path == path for part in change.parts]
    seqs = {part.mark.seq for part in parts if part.lines and _touches(part.lines, lines)}
    seqs = seqs or {finding.seq for finding in chosen if finding.seq is not None}
    return accepting.accept(store, [path], sorted(seqs), session)


def _touches(ranges: Sequence[LineRange], lines: LineRange) -> bool:
    """What concerns a whole file is at its first line."""
    return any(first <= lines[1] and lines[0] <= last for first, last in ranges or [(1, 1)])
