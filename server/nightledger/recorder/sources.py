"""Note where new content may have come from, so that a rollback can spare the only copy."""

import contextlib
import marshal
import math
import os
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import islice

from nightledger.agents.events import ToolUse
from nightledger.facts.footprint import footprint_of
from nightledger.facts.mentions import Mentions, mentions_in, names_in, within
from nightledger.facts.paths import is_named
from nightledger.facts.window import Window
from nightledger.facts.words import sketch_of
from nightledger.ledger.records import PERSONAL, Action, Change, Kind, Origin, Record, Tree
from nightledger.ledger.sources import UNKNOWN_STAMP, ShownFile, Sources, UnstoredFile
from nightledger.ledger.times import parse_time
from nightledger.recorder.bystanders import bystanders, is_midway
from nightledger.shell.model import Script
from nightledger.system.files import write_atomically
from nightledger.system.shell_paths import for_shell
from nightledger.system.statuses import arrived_by_ns
from nightledger.worktree import unstored
from nightledger.worktree.contents import Contents, blob_id
from nightledger.worktree.observer import Observer
from nightledger.worktree.project import Project
from nightledger.worktree.stash import StashReader
from nightledger.worktree.unstored import Census, Stamps

_MEMO_VERSION = 1
_MAX_SPANS = 2000
_MAX_SCRIPTS, _MAX_SHOWN = 3, 5
_MAX_COMPARED, _MAX_COMPARED_BYTES = 20, 2**18
_PACKED = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".br")
# A file's date comes from a clock that may lag by a tick or two.
_TICK_NS = 20_000_000

# When each open call began, and whether what is written meanwhile may be someone else's: it had
# their files at hand, or only reads.
_OpenCalls = dict[int, tuple[int, bool]]
# For each running session, the times in which only its own content was written.
_OwnSpans = dict[str | None, deque[tuple[int, int]]]


class SourceTracker:
    def __init__(self, project: Project, contents: Contents, observer: Observer) -> None:
        self._project, self._contents, self._observer = project, contents, observer
        self._stash = StashReader(project)
        self._memo = self._load_memo()
        self._census = Census(str(project.root), *self._memo[:2])
        self._stashes: list[str] | None = self._memo[2]
        self._ignored: tuple[object, list[str]] = (None, [])
        self._discarded: list[str] = []
        self._open: _OpenCalls = {}
        self._own_spans: _OwnSpans = {}

    @property
    def folded(self) -> tuple[_OpenCalls, _OwnSpans]:
        """All that `apply` has gathered."""
        return self._open, self._own_spans

    @folded.setter
    def folded(self, value: tuple[_OpenCalls, _OwnSpans]) -> None:
        self._open, self._own_spans = value

    def apply(self, record: Record) -> None:
        facts = record.facts
        if facts.opening:
            self._own_spans.clear()
        if record.kind == Kind.SESSION_END:
            self._own_spans.pop(record.session, None)
        if facts.call and facts.call.can_write:
            is_barred = facts.sources is not None or record.action == Action.READ
            self._open[record.seq] = (_time_ns(record), is_barred)
        if facts.result and facts.result.call in self._open:
            began, is_barred = self._open.pop(facts.result.call)
            if not (is_barred or self._tells_of_sources(facts.sources)):
                spans = self._own_spans.setdefault(record.session, deque(maxlen=_MAX_SPANS))
                spans.append((began, _time_ns(record)))
        for seq in facts.abandoned:
            self._open.pop(seq, None)

    def at_start(
        self, tool: ToolUse, script: Script | None, cwd: str | None, tree: Tree, *, writes: bool
    ) -> str | None:
        """The id of the note for a call that is about to run, if there is anything to note."""
        folder = cwd or str(self._project.root)
        if script is None and not writes:
            return self._noted(Sources(shown=self._shown(within(folder, [tool.subject]), tree)))
        if script is None:
            claimed = (path for claim in tool.edits for path in (claim.path, claim.source) if path)
            named = self._of_others(within(str(self._project.root), claimed), tree)
            return self._noted(Sources(named=named))
        mentions = mentions_in(tool.command or "", script, folder)
        if not writes:
            return self._noted(Sources(shown=self._shown(mentions.shown, tree)))
        # What has gone by now is none of this command's doing.
        self._recount(is_idle=False)
        places = (place for name in mentions.discarded for place in unstored.expanded(name))
        self._discarded = list(filter(None, map(self._project.relative, places)))
        note = Sources(
            named=self._of_others(_names_at_hand(script, mentions, folder), tree),
            copies=mentions.only_copies,
            last_copies=self._last_copies(mentions.removed, tree),
            shown=self._shown((it for it in mentions.shown if it not in mentions.scripts), tree),
        )
        return self._noted(note)

    def with_changes(
        self, window: Window, tree: Tree, changes: Sequence[Change], *, rewound: bool
    ) -> str | None:
        """The id of the note for one look at the worktree. `tree` is from before the changes."""
        commands = [call for call in (*window.calls, *window.jobs) if not call.is_edit]
        may_remove = window.is_idle or any(call.intent.writes != () for call in commands)
        gone = self._recount(is_idle=window.is_idle) if may_remove else {}
        gone = {p: stamp for p, stamp in gone.items() if not is_named(p, self._discarded)}
        before, self._stashes = self._stashes, self._stash.entries()
        before = self._stashes if before is None else before
        new = [change for change in changes if _brings_content(change)]
        arrived = self._stamps(new) if new else {}
        began = {seq: began for seq, (began, _) in self._open.items()}
        unsure, personal = bystanders(self._project, window, changes, began)
        note = Sources(
            gone=tuple(unstored.as_files(gone)) if commands else (),
            copied=self._copied(new, arrived),
            older=tuple(self._older(new, arrived, tree)) if commands else (),
            stashed=tuple(it for it in self._stashes if it not in before) if commands else (),
            unstashed={it: self._stash.paths_of(it) for it in before if it not in self._stashes},
            rewound=rewound,
            unsure=unsure,
            personal=personal,
        )
        return self._noted(note)

    def save_memo(self) -> None:
        """For the next process, once what has been noticed is in the ledger."""
        memo = (self._census.loose, self._census.folders, self._stashes)
        if memo != self._memo:
            self._memo = memo
            with contextlib.suppress(OSError):
                data = marshal.dumps((_MEMO_VERSION, memo))
                write_atomically(self._project.folder / "unstored", data)

    def _load_memo(self) -> tuple[Stamps, unstored.CensusFolders, list[str] | None]:
        with contextlib.suppress(OSError, EOFError, ValueError, TypeError):
            version, memo = marshal.loads((self._project.folder / "unstored").read_bytes())
            if version == _MEMO_VERSION:
                loose, folders, stashes = memo
                return loose, folders, stashes
        return {}, {}, None

    def _of_others(self, names: Iterable[str], tree: Tree) -> tuple[UnstoredFile, ...]:
        found, listed = unstored.unstored_among(self._project, tree, names), self._census.files
        return tuple(
            it
            for it in found
            if it.path in listed or not self._is_own(it.mtime_ns, outside=os.path.isabs(it.path))
        )

    def _last_copies(self, removed: Iterable[str], tree: Tree) -> dict[str, UnstoredFile]:
        small = [it for it in self._of_others(removed, tree) if 0 < it.size <= _MAX_COMPARED_BYTES]
        by_blob = {self._blob_at(file): file for file in small[:_MAX_COMPARED]}
        return {p: by_blob[it.id] for p, it in tree.items() if it.id in by_blob} if by_blob else {}

    def _shown(self, names: Iterable[str], tree: Tree) -> tuple[ShownFile, ...]:
        """The agent may write down again what it reads. Of a `.env` file, no sketch is made."""
        places = filter(os.path.isfile, (it for name in names for it in unstored.expanded(name)))
        shown = []
        for file in self._of_others(islice(places, _MAX_SHOWN), tree):
            is_secret = os.path.basename(file.path).startswith(".env")
            data = b"" if is_secret else unstored.start_of(str(self._project.root / file.path))
            shown += [ShownFile(**file.model_dump(), sketch=sketch_of(data))] if file.size else []
        return tuple(shown)

    def _tells_of_sources(self, blob: str | None) -> bool:
        if blob is None or (data := self._contents.find(blob)) is None:
            return blob is not None
        note = Sources.decode(data)
        return bool(note.gone or note.copied or note.older or note.unstashed)

    def _noted(self, note: Sources) -> str | None:
        data = note.encode()
        return self._contents.put(data) if data else None

    def _recount(self, *, is_idle: bool) -> Stamps:
        ignored, secrets = self._observer.ignored, self._observer.secrets
        # Thousands of files may be ignored one by one, too many to sort for each call.
        size = (len(ignored), len(secrets))
        limit, unlisted = unstored.MAX_LOOSE_FILES, set[str]()
        if is_idle or size != self._ignored[0] or len(ignored) <= limit:
            unlisted = {*self._ignored[1][limit:]}.difference(ignored)
            self._ignored = (size, unstored.worth_listing({*ignored, *secrets}))
        self._census, gone = self._census.retaken(self._ignored[1][:limit], self._is_own)
        went = (path for path in unlisted if not os.path.lexists(self._project.root / path))
        return gone | dict.fromkeys(went, UNKNOWN_STAMP)

    def _is_own(self, mtime_ns: int, *, outside: bool = False) -> bool:
        """Outside the project, a file from the middle of a long call is more likely a download."""
        if any(began <= mtime_ns and not is_barred for began, is_barred in self._open.values()):
            return True
        recent = (spans for spans in self._own_spans.values() if spans[0][0] <= mtime_ns)
        return any(
            began <= mtime_ns <= end and not (outside and is_midway(began, mtime_ns, end))
            for spans in recent
            for began, end in reversed(spans)
        )

    def _stamps(self, changes: Sequence[Change]) -> dict[str, os.stat_result]:
        statuses = {}
        for change in changes:
            with contextlib.suppress(OSError):
                statuses[change.path] = os.lstat(f"{self._project.root}/{change.path}")
        return statuses

    def _older(
        self, changes: Sequence[Change], arrived: dict[str, os.stat_result], tree: Tree
    ) -> list[UnstoredFile]:
        began = min((began for began, _ in self._open.values()), default=math.inf)
        older = {
            path: (status.st_size, status.st_mtime_ns)
            for path, status in arrived.items()
            if status.st_mtime_ns + _TICK_NS < min(began, arrived_by_ns(status))
            and not self._is_own(status.st_mtime_ns)
        }
        stored = {entry.id for entry in tree.values()} if older else set()
        known = {change.path for change in changes if change.after and change.after.id in stored}
        known |= {path for path in older if _is_repacked(path, tree)}
        return unstored.as_files({p: stamp for p, stamp in older.items() if p not in known})

    def _copied(
        self, changes: Sequence[Change], arrived: dict[str, os.stat_result]
    ) -> dict[str, UnstoredFile]:
        sizes = {status.st_size for status in arrived.values()} & self._census.sizes
        listed = self._census.files if sizes else {}
        alike = unstored.as_files({p: stamp for p, stamp in listed.items() if stamp[0] in sizes})
        by_blob = {self._blob_at(file): file for file in alike[:_MAX_COMPARED]}
        return {c.path: by_blob[c.after.id] for c in changes if c.after and c.after.id in by_blob}

    def _blob_at(self, file: UnstoredFile) -> str:
        return blob_id(unstored.start_of(str(self._project.root / file.path), file.size))


def _brings_content(change: Change) -> bool:
    before, after = change.before, change.after
    if change.source or change.reveals or change.cause.origin in (*PERSONAL, Origin.ROLLBACK):
        return False
    return bool(after and after.stored and after.id != (before and before.id))


def _names_at_hand(script: Script, mentions: Mentions, folder: str) -> list[str]:
    """A log that a command's output only goes to is no source of it."""
    texts = map(unstored.text_of, mentions.scripts[:_MAX_SCRIPTS])
    names = [*mentions.read, *(at for it in texts for at in within(folder, names_in(it)))]
    names += footprint_of(script, lambda _: (), unstored.text_of).places_outside(folder)
    commands = script.commands
    read = {it.resolve(word) for it in commands for word in (*it.words, *it.inputs)}
    outputs = {it.resolve(word) for it in commands for word in it.output_files} - read
    return [name for name in names if for_shell(name) not in outputs]


def _is_repacked(path: str, tree: Tree) -> bool:
    """`gzip` and its like give their output the date of their input, which is a stored file."""
    forms = (it for suffix in _PACKED for it in (path + suffix, path.removesuffix(suffix)))
    return any(it != path and it in tree and tree[it].stored for it in forms)


def _time_ns(record: Record) -> int:
    return round(parse_time(record.ts).timestamp() * 1000) * 1_000_000
