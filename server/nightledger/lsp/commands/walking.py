"""Commands that go through the night one hunk at a time."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import replace

from nightledger.errors import NightledgerError
from nightledger.facts.paths import is_named
from nightledger.history.deciding import RiskyRevertError, store_of
from nightledger.lsp import window
from nightledger.lsp.commands.call import CommandCall
from nightledger.lsp.commands.options import One, Strings, Text
from nightledger.lsp.core import DocumentPlace
from nightledger.lsp.hunks import change_json, hunk_json, placed_hunks
from nightledger.lsp.uris import path_or_uri
from nightledger.report.as_json import Json
from nightledger.report.document import Document, plain
from nightledger.report.entries import ReportEntry, entry_advice, entry_messages, whereabouts
from nightledger.review.accepting import undo_accept
from nightledger.review.hunk_text import hunk_document, line_counts
from nightledger.review.hunks import ReviewHunk, find_hunk, of_its_cause
from nightledger.review.night import Night, night_of
from nightledger.review.originals import night_changes
from nightledger.store.store import Store

MAX_LISTED = 1000
_MAX_MESSAGES = 3


async def review(call: CommandCall) -> Json:
    """What is left to review, by cause, and every file that the agents changed."""
    folder, words = call.folder, call.words
    night, hunks = folder.picture.night, folder.hunks
    unreviewed = tuple(debrief for debrief in night.sessions if not debrief.reviewed)
    by_entry: dict[int, list[ReviewHunk]] = {}
    for hunk in hunks[:MAX_LISTED]:
        by_entry.setdefault(id(hunk.entry), []).append(hunk)

    def entry_json(entry: ReportEntry, own: list[ReviewHunk]) -> Json:
        first = entry.first
        messages = [*map(plain, entry_messages(entry, words, _MAX_MESSAGES))]
        return {
            "cause": str(first.params.get("calls", "")).partition("\n")[0] or messages[0],
            "severity": entry.severity,
            "codes": entry.codes,
            "messages": messages,
            "advice": plain(entry_advice(entry, words)),
            "where": whereabouts(first.branch, first.worktree, words),
            "session": first.session,
            "seq": first.seq,
            "hunks": [hunk_json(folder, hunk, words) for hunk in own],
        }

    def listed(store: Store) -> Json:
        files = _files(store, replace(night, sessions=unreviewed), [])
        entries = [entry_json(own[0].entry, own) for own in by_entry.values()]
        return {"left": len(_open(hunks)), "entries": entries, "files": files}

    step = {} if call.quiet else await _go_to(call, next(iter(_open(hunks)), None))
    return step | await folder.work(listed)


async def changes(call: CommandCall, *, path: Strings = (), session: Text = None) -> Json:
    """Both sides of each file that was changed: in the night, unless a session is named."""
    paths, night = call.relative(path), call.folder.picture.night

    def listed(store: Store) -> list[Json]:
        return _files(store, night_of(store, session) if session else night, paths, bool(session))

    return {"files": await call.folder.work(listed)}


async def next_hunk(
    call: CommandCall,
    *,
    hunk: Text = None,
    path: One | None = None,
    line: int = 1,
    backward: bool = False,
) -> Json:
    """From the hunk that is named or at that line, or else from the one that was shown last."""
    folder = call.folder
    hunks = _open(folder.hunks)[:: -1 if backward else 1]
    here = _at(call, path, line) or find_hunk(hunks, hunk or folder.last_shown, folder.read)
    index = next((at for at, it in enumerate(hunks) if it is here), -1)
    return await _go_to(call, hunks[(index + 1) % len(hunks)] if hunks else None)


async def accept_hunk(
    call: CommandCall,
    *,
    hunk: Strings = (),
    path: One | None = None,
    line: int = 1,
    cause: bool = False,
) -> Json:
    folder, chosen = call.folder, _chosen(call, hunk, path, line, cause)
    later = _after(call, chosen[-1])
    await folder.work(lambda store: folder.decisions.accept(store, *chosen))
    return await _move_on(call, later)


async def revert_hunk(
    call: CommandCall,
    *,
    hunk: Strings = (),
    path: One | None = None,
    line: int = 1,
    cause: bool = False,
    force: bool = False,
) -> Json:
    folder, chosen = call.folder, _chosen(call, hunk, path, line, cause)
    later = _after(call, chosen[-1])
    _require_saved(call, chosen)
    await _insisting(call, force, lambda it, on: folder.decisions.revert(it, *chosen, force=on))
    return await _move_on(call, later)


async def undo_decision(call: CommandCall, *, force: bool = False) -> Json:
    """The last accept or revert of a hunk here, or else the last accept of any kind."""
    folder, decisions = call.folder, call.folder.decisions
    if not decisions.made:
        await folder.work(undo_accept)
        return await _move_on(call, [])
    last = decisions.made[-1]
    if last.is_revert:
        _require_saved(call, last.hunks)
    await _insisting(call, force, lambda store, on: decisions.undo(store, force=on))
    return await _move_on(call, last.hunks)


async def content(call: CommandCall, *, blob: str) -> Json:
    """One side of a change, of any kind of file."""
    is_id = blob.isalnum() and blob.isascii()
    data = await call.folder.work(lambda store: store.contents.find(blob)) if is_id else None
    if data is None:
        raise NightledgerError("That version of the file is not stored any more.")
    return {"base64": base64.b64encode(data).decode()}


def _files(store: Store, night: Night, paths: Sequence[str], by_anyone: bool = False) -> list[Json]:
    found = night_changes(night, by_anyone=by_anyone)
    files = []
    for worktree, change in [it for it in found if is_named(it[1].path, paths or [""])][
        :MAX_LISTED
    ]:
        added, removed = line_counts(store, change.before, change.after)
        files.append(change_json(change, worktree) | {"added": added, "removed": removed})
    return files


def _open(hunks: Sequence[ReviewHunk]) -> list[ReviewHunk]:
    return [hunk for hunk in hunks if hunk.is_open]


def _at(call: CommandCall, name: str | None, line: int) -> ReviewHunk | None:
    """`line` counts from 1, in the editor's buffer."""
    uri = name and (call.folder.path / path_or_uri(name)).as_uri()
    if not (uri and (place := call.server.place_of(uri))):
        return None
    there = placed_hunks(call.server, place, call.server.open_uri(place))
    found = [hunk for hunk, spot in there if spot.start.line < line <= spot.end.line + 1]
    return next(
        (it for it in found if it.id == call.folder.last_shown), found[0] if found else None
    )


def _chosen(
    call: CommandCall, ids: Strings, path: str | None, line: int, whole_cause: bool
) -> list[ReviewHunk]:
    hunks = _meant(call, ids, path, line)
    return of_its_cause(call.folder.hunks, hunks[0]) if whole_cause else hunks


def _meant(call: CommandCall, ids: Strings, path: str | None, line: int) -> list[ReviewHunk]:
    """Those that are named, else the one at that line, else the one that was shown last."""
    folder = call.folder
    if path and not ids and not path_or_uri(path).is_relative_to(folder.project.folder):
        if hunk := _at(call, path, line):
            return [hunk]
        raise NightledgerError("There is no finding on this line. “Next Finding” goes to one.")
    found = [find_hunk(folder.hunks, it, folder.read) for it in ids or [folder.last_shown]]
    if not all(found):
        raise NightledgerError("That change is not as it was shown any more. Look at it again.")
    return [hunk for hunk in found if hunk]


def _after(call: CommandCall, hunk: ReviewHunk) -> list[ReviewHunk]:
    hunks = call.folder.hunks
    return _open(hunks[next(at for at, it in enumerate(hunks) if it is hunk) + 1 :])


def _require_saved(call: CommandCall, hunks: Sequence[ReviewHunk]) -> None:
    roots = ((hunk.first.worktree or str(call.folder.root), hunk.path) for hunk in hunks)
    call.require_saved(f"{root}/{path}" for root, path in roots if path)


async def _insisting(
    call: CommandCall, force: bool, write: Callable[[Store, bool], object]
) -> None:
    try:
        await call.folder.work(lambda store: write(store, force))
    except RiskyRevertError as objection:
        if not await call.confirm(str(objection), "Revert anyway"):
            raise
        await call.folder.work(lambda store: write(store, True))


async def _move_on(call: CommandCall, wanted: Sequence[ReviewHunk]) -> Json:
    """To the first of these that is still there, or else to the first that is left."""
    folder = call.folder
    await folder.update()
    hunks = _open(folder.hunks)
    found = (find_hunk(hunks, hunk.id, folder.read) for hunk in wanted)
    return await _go_to(call, next(filter(None, found), hunks[0] if hunks else None))


async def _go_to(call: CommandCall, hunk: ReviewHunk | None) -> Json:
    """It is shown in its file if it has lines there, and else as a document."""
    server, folder, words = call.server, call.folder, call.words
    folder.last_shown = hunk.id if hunk else ""
    left = len(_open(folder.hunks))
    if hunk is None:
        call.say(words.text("walk.finished"))
        return {"left": left, "hunk": None, "line": None}

    def written(store: Store) -> Document:
        with store_of(store, hunk) as its:
            return hunk_document(its, hunk, words)

    place = DocumentPlace(folder, hunk.path or "")
    uri = server.open_uri(place)
    there = placed_hunks(server, place, uri) if uri in server.unsaved else ()
    # A saved buffer may not have caught up with a revert yet.
    line = hunk.lines[0] if hunk.lines and hunk.first.is_here else None
    line = line and next((spot.start.line + 1 for it, spot in there if it is hunk), line)
    if line and not call.quiet:
        window.show_file(server, folder.path / place.path, line - 1)
    elif not call.quiet:
        call.show_document("finding", await folder.work(written))
    return {"left": left, "hunk": hunk_json(folder, hunk, words), "line": line}
