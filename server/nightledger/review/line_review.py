"""Accept what was changed at some lines, and nothing else."""

from collections.abc import Sequence
from dataclasses import replace

from nightledger.audit.findings import Code, Finding, LineRange
from nightledger.errors import NightledgerError
from nightledger.ledger.records import Review
from nightledger.review.accepting import accept, append_review, begin_review
from nightledger.review.debrief import debrief_of
from nightledger.store.period import RECENT, sessions_since
from nightledger.store.store import Store

# These are about all that is in a file, so they go when its last lines are accepted.
_OF_THE_CONTENT = (Code.GUARD_FILE_CHANGED, Code.BASELINE_MISMATCH)


def accept_lines(store: Store, path: str, lines: LineRange, session: str | None) -> list[Finding]:
    """With no session, whichever made the change. Gives the findings there, cut to those lines."""
    begin_review(store, "accept")
    only = session and store.find_session(session)
    names = (
        [only]
        if only
        else dict.fromkeys([*sessions_since(store, RECENT), store.find_session(None)])
    )
    store.fold(names)
    debriefs = [debrief_of(store, name) for name in names]
    changes = [change for it in debriefs for change in it.changes if change.path == path]
    # Lines are those of the file in the worktree, unless the work is only on a branch.
    branch = min((change.branch or "" for change in changes), default="") or None
    changes = [change for change in changes if change.branch == branch]
    findings = [f for it in debriefs for f in it.findings if (f.path, f.branch) == (path, branch)]
    chosen = [finding for finding in findings if _within(finding.lines, lines)]
    parts = [part for change in changes for part in change.parts if not part.accepted]

    if not any(_within(part.lines, lines) for part in parts):
        # What concerns a whole file, such as a deletion, is shown at its first line.
        chosen = chosen or [f for f in findings if not f.lines and lines[0] == 1]
        if not chosen:
            raise NightledgerError(
                f"No change to {path} is waiting at {_in_words(lines)}. `nightledger debrief` "
                "shows the lines of each finding, as they are numbered now."
            )
        seqs = {seq for f in chosen for seq in f.records or (f.seq,) if seq is not None}
        return accept(store, [path], sorted(seqs), only)
    is_last = all(_within(p.lines, lines) == p.lines for p in parts if p.mark.own)
    if is_last and any(finding.code in _OF_THE_CONTENT for finding in findings):
        return accept(store, [path], (), only)
    content = changes[0].after and changes[0].after.id
    review = Review(accepted=True, paths=(path,), lines=lines, content=content, only_session=only)
    append_review(store, review)
    return [replace(finding, lines=_within(finding.lines, lines)) for finding in chosen]


def _within(ranges: Sequence[LineRange], lines: LineRange) -> tuple[LineRange, ...]:
    cut = ((max(first, lines[0]), min(last, lines[1])) for first, last in ranges)
    return tuple((first, last) for first, last in cut if first <= last)


def _in_words(lines: LineRange) -> str:
    return f"line {lines[0]}" if lines[0] == lines[1] else f"lines {lines[0]}-{lines[1]}"
