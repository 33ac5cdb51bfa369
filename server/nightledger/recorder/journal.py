"""The ledger and the worktree, kept in step. The caller holds the store's lock."""

import contextlib
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Unpack

from nightledger import __version__
from nightledger.agents.registry import HOOKED
from nightledger.errors import NightledgerError
from nightledger.facts.intent import Intent
from nightledger.facts.window import OpenCall, Window
from nightledger.ledger.chain import Head
from nightledger.ledger.keys import Keys
from nightledger.ledger.records import (
    Cause,
    Draft,
    EntryKind,
    Facts,
    Gap,
    Kind,
    Opening,
    Pin,
    Record,
)
from nightledger.ledger.writer import Writer
from nightledger.names import SETTINGS_FILE
from nightledger.policy.redaction import redact
from nightledger.policy.settings import Settings
from nightledger.recorder import pins, spool_files
from nightledger.recorder.apply_rules import RuleChecker
from nightledger.recorder.new_record import NewFacts, NewFields
from nightledger.recorder.observe_changes import ChangeFinder
from nightledger.recorder.replay import replay
from nightledger.recorder.state import RecorderState
from nightledger.recorder.texts import TextKeeper
from nightledger.system.files import keep_private, make_private_folder
from nightledger.worktree import repair
from nightledger.worktree.contents import Contents, Growth
from nightledger.worktree.project import Project

_MAX_UNCOVERED = 500
# While sessions overlap, no new file begins that would forget the ended ones.
_MAX_ENDED_SESSIONS = 16
_MAX_CHECKED_AFTER_CRASH = 500
# So a power cut cannot hide a session, and nobody can pass off cutting a finished turn as one.
_FLUSHED_AT_ONCE = (Kind.SESSION_START, Kind.TURN_END, Kind.SESSION_END)


class Remembered(NamedTuple):
    """`head` is the last record that went into `state`."""

    state: RecorderState
    head: Head | None


class Journal:
    """`remembered` is what a resident recorder knew before it had to start again."""

    def __init__(
        self, project: Project, keys: Keys, *, watch: bool, remembered: Remembered | None
    ) -> None:
        self.project = project
        self.contents = Contents(project.contents)
        self.contents.create()
        self.writer = Writer(project.root, project.ledger, keys)
        self.state = RecorderState()
        # The full intents of the open calls. The ledger has only the paths that they can write.
        self.intents: dict[int, Intent] = {}
        self._settings: tuple[Pin | None, Settings] = (None, Settings())
        self._checker: RuleChecker | None = None
        self._changed_lately: deque[str] = deque(maxlen=_MAX_CHECKED_AFTER_CRASH)
        make_private_folder(project.folder)
        keep_private(project.store)
        self.finder = ChangeFinder(project, self.contents, keys, watch=watch)
        self._has_tree = self._recall(remembered)
        self._ignored_in_memo = self._ignored_now()

    def begin(
        self,
        progress: Callable[[int], None] | None = None,
        inherit: "Callable[[Journal], None] | None" = None,
    ) -> None:
        """Make the ledger ready for appending, and say in it what may be missing.

        `inherit` may correct the state that a new ledger starts from.
        """
        writer, state = self.writer, self.state
        lost_track = not self._has_tree and writer.head.seq >= 0
        if writer.follows and self._has_tree:
            self._adopt_new_secret()
        if not self._has_tree:
            state.pin = state.pin or pins.first_pin(self.finder.read_settings())
            self.finder.observer.progress = progress
            state.tree, state.guards, state.reflog = self.finder.baseline(self.settings)
            self.finder.observer.progress, self.contents.growth = None, Growth()
            state.agents = state.agents or _hooked_by_the_project(self.project)
            if inherit and writer.head.seq < 0:
                inherit(self)
        if writer.needs_opening or not self._has_tree:
            self.open_file()
        troubles = {
            "the last record was only partly written": writer.torn and not writer.lost_end,
            "the chain's tip was missing, so a cut-off end cannot be ruled out": (
                writer.tip_lost and not writer.follows
            ),
            "the recorder died after it had answered a hook": _take(self.project.answered_early),
            "the stored file contents were missing, so changes may have gone unseen": lost_track,
        }
        for reason in (reason for reason, happened in troubles.items() if happened):
            self.note_gap(reason)
        if writer.was_interrupted:
            repair.after_crash(self.project, self.contents, state.tree, self._changed_lately)
        if writer.lost_end:
            self._note_lost_end()
        spool_files.lay_in_spares(self.project.folder)

    @property
    def settings(self) -> Settings:
        pin = self.state.pin
        if pin is not self._settings[0]:
            self._settings = (pin, Settings.from_pin(pin.settings if pin else {}))
        return self._settings[1]

    def rule_checker(self, pending: NewFacts | None = None) -> RuleChecker:
        """The rules in force, or those that will be once the `pending` facts are recorded."""
        pin = self.finder.with_rule_files(self.state, pending or {}).get("pin")
        in_force = [pin or self.state.pin or Pin(settings={})]
        if self._checker is None or self._checker.pins != in_force:
            self._checker = RuleChecker(self.project, in_force)
        self._checker.env_files = self.finder.observer.secrets
        return self._checker

    def redact(self, text: str) -> str:
        """The start of a text, without secrets or anything else that a rule matches."""
        return redact(self.rule_checker().conceal(text))

    def append(
        self, kind: str, facts: NewFacts | None = None, **fields: Unpack[NewFields]
    ) -> Record:
        facts = self.finder.with_rule_files(self.state, facts or {})
        record = self.writer.append(Draft(kind=kind, facts=Facts(**facts), **fields))
        self._apply(record)
        self.finder.sources.save_memo()
        if kind in _FLUSHED_AT_ONCE:
            self.sync()
        return record

    def texts(self, pending: NewFacts | None = None) -> TextKeeper:
        return TextKeeper(self.project, self.writer.keys, self.rule_checker(pending).book)

    def add_message(self, draft: Draft, event: str | None = None) -> None:
        facts: NewFacts = {"chat": draft.facts.chat, "hits": draft.facts.hits}
        self.append(Kind.MESSAGE, facts, digests=draft.digests, event=event)

    def note_gap(self, reason: str, events: int = 0) -> None:
        gap = Gap(reason=reason, events=events, sessions=tuple(self.state.running()))
        self.append(Kind.GAP, {"gap": gap})

    def open_file(self) -> None:
        """Start a new file, which names a full snapshot, so that it can be read on its own."""
        state = self.state
        tree = {path: e for path, e in state.tree.items() if e.kind != EntryKind.IGNORED}
        uncovered = sorted(
            p for p, e in tree.items() if not e.stored and e.kind != EntryKind.FOLDER
        )
        opening = Opening(
            chain=self.writer.chain,
            version=__version__,
            snapshot=self.contents.put_snapshot(tree),
            guards=state.guards,
            uncovered={path: tree[path].kind for path in uncovered[:_MAX_UNCOVERED]},
        )
        facts: NewFacts = {
            "opening": opening,
            "pin": state.pin,
            "agents": state.agents,
            "reflog": state.reflog,
            "unjudged": state.unjudged,
        }
        self.append(Kind.OPEN, facts)
        state.tree = tree

    def window(
        self,
        *,
        closing: int | None = None,
        over: str | None = None,
        known: Mapping[str, Cause] = {},
    ) -> Window:
        """Who is at work. `closing` is the call that ends now, `over` an interrupted session."""
        calls, turns, sessions = [], [], self.state.sessions
        # A job may outlive its session.
        jobs = [OpenCall(seq, name, Intent()) for name, s in sessions.items() for seq in s.jobs]
        for name, session in self.state.running().items():
            for seq, call in session.calls.items():
                if call.can_write:
                    intent = self.intents.get(seq) or Intent(writes=call.writes)
                    calls.append(OpenCall(seq, name, intent, seq == closing, call.edits))
            if session.in_turn and name != over:
                turns.append(name)
        return Window(
            tuple(calls),
            tuple(turns),
            tuple(jobs),
            known,
            tuple(rule.paths for rule in self.settings.generated if rule.command is None),
            {name: session.edited for name, session in sessions.items()},
            {name: session.created for name, session in sessions.items()},
        )

    def look(
        self, window: Window, *, thorough: bool = False, wait_for_edits: bool = False
    ) -> NewFacts:
        """With `wait_for_edits`, a file stays unseen until the edit call that names it has ended.

        That is needed only where this process has not seen the call's text.
        """
        if thorough:
            self.finder.observer.doubt()
        unseen = [call for call in window.calls if call.is_edit and not call.intent.edits]
        postponed = {path for call in unseen for path in call.intent.writes or ()}
        postponed -= {claim.path for c in window.calls if c.closing for claim in c.intent.edits}
        return self.finder.look(
            self.state,
            self.settings,
            window,
            postponed if wait_for_edits else set(),
            may_wait=wait_for_edits or len(window.turns) > 1,
        )

    def observe(
        self, window: Window, *, thorough: bool = False, wait_for_edits: bool = False
    ) -> None:
        """Record what has changed, if anything has."""
        if found := self.look(window, thorough=thorough, wait_for_edits=wait_for_edits):
            self.append(Kind.OBSERVED, found)
        # Only the memo could tell a successor that a file, once it is no longer ignored, is not
        # the agent's to roll back.
        if (thorough or window.is_idle) and (now := self._ignored_now()) != self._ignored_in_memo:
            self._ignored_in_memo = now
            self.finder.observer.save_memo()

    def sync(self) -> None:
        """Put on disk what has been recorded. The recorder does this when no hook is waiting."""
        self.contents.sync()
        self.writer.sync()

    def close(self) -> None:
        self.sync()
        self.finder.close()
        self.contents.close()

    def _note_lost_end(self) -> None:
        """The records that are gone may have begun a turn, or ended a call."""
        running = self.state.running()
        reason = "the last records never reached the disk, as after a power cut"
        found = self.look(replace(self.window(), turns=tuple(running)), thorough=True)
        found["abandoned"] = [seq for session in running.values() for seq in session.calls]
        self.append(Kind.GAP, found | {"gap": Gap(reason=reason, sessions=tuple(running))})

    def _adopt_new_secret(self) -> None:
        """Digests from another home folder match nothing here, though no file may have changed."""
        state = self.state
        state.guards, state.reflog = self.finder.digests(state, self.settings)
        is_a_persons = state.pin is None or state.pin.offered is None
        digest = state.guards.get(SETTINGS_FILE)
        state.pin = self.finder.repin(state, digest, by_person=is_a_persons)

    def _ignored_now(self) -> int:
        return hash(frozenset(self.finder.observer.ignored))

    def _recall(self, remembered: Remembered | None) -> bool:
        """Take up the state. False if there is no tree to go on from."""
        is_cut_off = self.writer.needs_opening
        # On a full disk every event ends here, and a long night takes seconds to replay.
        if remembered and remembered.head == self.writer.head and not is_cut_off:
            self.state = remembered.state
            return True
        file, sources = self.writer.last_file, self.finder.sources
        has_tree = file is not None and replay(
            file, self.state, sources, self.contents, self._replayed
        )
        if remembered and is_cut_off:
            remembered.state.tree = self.state.tree
            self.state = remembered.state
        return has_tree

    def _replayed(self, record: Record) -> None:
        self._changed_lately.extend(change.path for change in record.facts.changes)
        self._apply(record)

    def _apply(self, record: Record) -> None:
        self.state.apply(record)
        self.finder.sources.apply(record)
        if record.kind == Kind.SESSION_END:
            sessions = self.state.sessions
            over = [
                name for name, session in sessions.items() if session.ended and not session.jobs
            ]
            for name in sorted(over, key=lambda n: sessions[n].last_seen)[:-_MAX_ENDED_SESSIONS]:
                if name != record.session:
                    del sessions[name]


def _take(marker: Path) -> bool:
    was_there = marker.exists()
    if was_there:
        marker.unlink()
    return was_there


def _hooked_by_the_project(project: Project) -> tuple[str, ...]:
    """Shared hooks come with a clone, and begin a ledger with no `init` to name their agents."""
    agents = []
    for name, adapter in HOOKED.items():
        with contextlib.suppress(NightledgerError, OSError):
            agents += [name] if adapter.hooks.installed(project.root / adapter.hooks.shared) else []
    return tuple(agents)
