"""What one command wrote, committed or stashed, and took out of the worktree again.

No look at the worktree can see that, so it is read from git, and recorded as a way there and back.
"""

import posixpath
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

from nightledger.facts.changes import Attributor
from nightledger.facts.window import Window, as_origin
from nightledger.ledger.deltas import BlobDiff
from nightledger.ledger.records import Change, Entry, EntryKind, Origin, Tree
from nightledger.policy.settings import Settings
from nightledger.recorder.state import RecorderState
from nightledger.system.files import signature_of
from nightledger.worktree.contents import Contents
from nightledger.worktree.project import Project
from nightledger.worktree.shelves import Shelves

_MAX_FILES = 500
# A file's time comes from a coarser clock than a record's.
_TICK = 0.005
_Files = dict[str, Entry | None]


class Detours:
    def __init__(self, project: Project, contents: Contents, secret: Callable[[], bytes]) -> None:
        self._project, self._contents, self._secret = project, contents, secret
        self._stash_log = project.repository and project.repository.common_dir / "logs/refs/stash"

    def changes(
        self,
        window: Window,
        state: RecorderState,
        found: Mapping[str, Entry | None],
        made: Collection[str],
        settings: Settings,
    ) -> Iterator[Change]:
        """They come before the changes that the look has `found`. `made` has the new commits."""
        closing = [call for call in window.calls if call.closing and not call.is_edit]
        if not (closing and self._stash_log) or any(call.intent.commits_in for call in closing):
            return
        began = (state.sessions[call.session].began.get(call.seq) for call in closing)
        tree, since = state.tree, min(time or state.last_time for time in began)
        has_stashed = (
            signature_of(self._stash_log) and self._stash_log.stat().st_mtime >= since - _TICK
        )
        if not (made or has_stashed):
            return
        shelves = Shelves(self._project)
        stashed = shelves.newly_stashed(since) if has_stashed else []
        for diff in (*shelves.left_behind(made), *stashed):
            start, end = self._unseen(diff, tree, found, shelves, settings.max_file_bytes)
            # A file that the session had changed went into the commit from where it stood.
            start = {p: e for p, e in start.items() if not window.was_edited(p, window.suspects(p))}
            back: _Files = {path: tree.get(path) for path in end}
            now: _Files = dict(back)
            for files, by_git in ((start, True), (end, False), (back, True)):
                yield from self._steps(window, now, files, by_git=by_git)
                now |= files

    def _unseen(
        self,
        diff: BlobDiff,
        tree: Tree,
        found: Mapping[str, Entry | None],
        shelves: Shelves,
        max_bytes: int,
    ) -> tuple[_Files, _Files]:
        """Before and after the commit, the files whose committed version no look has seen."""
        start: _Files = {}
        end: _Files = {}
        for path, blobs in list(diff.items())[:_MAX_FILES]:
            seen = (tree.get(path), found.get(path, tree.get(path)))
            is_secret = posixpath.basename(path).startswith(".env")
            if is_secret or any(entry and entry.kind != EntryKind.FILE for entry in seen):
                continue
            if blobs[1] in (entry and entry.id for entry in seen):
                continue
            texts = [shelves.read(blob) if blob else b"" for blob in blobs]
            if any(text is None or len(text) > max_bytes for text in texts):
                continue
            if blobs[1] and any(self._is_same_text(entry, texts[1]) for entry in seen):
                continue
            like = seen[0] or Entry(EntryKind.FILE, "", "100644")
            start[path], end[path] = (
                replace(like, id=self._contents.put(text or b"")) if blob else None
                for blob, text in zip(blobs, texts, strict=True)
            )
            if blobs[0] and self._is_same_text(seen[0], texts[0]):
                del start[path]
        return start, end

    def _is_same_text(self, entry: Entry | None, committed: bytes | None) -> bool:
        """Git may keep other line ends than the worktree has."""
        seen = self._contents.find(entry.id) if entry else None
        return seen is not None and committed in (seen, seen.replace(b"\r\n", b"\n"))

    def _steps(self, window: Window, now: _Files, files: _Files, *, by_git: bool) -> list[Change]:
        differing = {path: entry for path, entry in files.items() if entry != now[path]}
        if by_git:
            known = {path: as_origin(Origin.VCS, window.suspects(path)) for path in differing}
            window = replace(window, known=known)
        attributor = Attributor(window, self._contents, lambda _: None, self._secret())
        return attributor.changes({p: e for p, e in now.items() if e}, differing, {})
