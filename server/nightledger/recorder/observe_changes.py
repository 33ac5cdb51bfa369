"""Look at the worktree, and work out the facts about whatever has changed."""

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from nightledger.facts.changes import Attributor
from nightledger.facts.incoming import Incoming, IncomingTexts
from nightledger.facts.window import Window
from nightledger.ledger.deltas import BlobDiff
from nightledger.ledger.keys import Keys
from nightledger.ledger.records import Cause, Commit, Entry, GuardChange, Origin, Pin, Tree
from nightledger.names import SETTINGS_FILE
from nightledger.policy.settings import Settings
from nightledger.recorder import pins, restore_hooks
from nightledger.recorder.detours import Detours
from nightledger.recorder.half_written import half_written
from nightledger.recorder.new_record import NewFacts
from nightledger.recorder.rule_files import MAX_READ_BYTES, RuleFiles, by_agent, cause_for
from nightledger.recorder.sources import SourceTracker
from nightledger.recorder.state import RecorderState
from nightledger.system.files import read_regular
from nightledger.system.folders import data_folder, state_folder
from nightledger.worktree.contents import Contents
from nightledger.worktree.guards import Guards
from nightledger.worktree.history import GitHistory, ReflogStep
from nightledger.worktree.observer import Observer
from nightledger.worktree.project import Project
from nightledger.worktree.sparse import SparseCheckout
from nightledger.worktree.watcher import start_watcher

_MANY_FILES = 25


class ChangeFinder:
    def __init__(self, project: Project, contents: Contents, keys: Keys, *, watch: bool) -> None:
        self._project, self._contents, self._keys = project, contents, keys
        private = [project.relative(folder) or "" for folder in (data_folder(), state_folder())]
        self.watcher = start_watcher(project.root, project.folder) if watch else None
        self.observer = Observer(
            project, contents, self.watcher, [*private, *restore_hooks.private_files()]
        )
        # Called once the contents are stored, if working out their causes will take long.
        self.on_stored: Callable[[], None] | None = None
        self._sparse = SparseCheckout(project, contents)
        self.sources = SourceTracker(project, contents, self.observer)
        self._hook_settings = restore_hooks.guarded_parts(project.root)
        self._guards = Guards(project, keys.digest, self._hook_settings)
        self.rule_files = RuleFiles(project)
        self._history = GitHistory(project, keys.digest)
        self._detours = Detours(project, contents, keys.line_secret)

    def baseline(self, settings: Settings) -> tuple[Tree, dict[str, str], str | None]:
        """The whole tree, the guards' digests and the reflog's position, to start a ledger from."""
        self.observer.doubt()
        found = self.observer.observe({}, since_ns=0, max_bytes=settings.max_file_bytes).found
        self.observer.rules.trust()
        tree = {path: entry for path, entry in found.items() if entry}
        return (
            tree,
            self._guards.read(self.observer.secrets, thorough=True),
            self._history.position(),
        )

    def digests(
        self, state: RecorderState, settings: Settings
    ) -> tuple[dict[str, str], str | None]:
        """Those of the guards, and the reflog's position. It takes a scan to find the guards."""
        seen = self.observer.observe(state.tree, since_ns=0, max_bytes=settings.max_file_bytes)
        self.observer.revisit_later({*seen.found})
        locations = self.rule_files.locations(state.pin)
        guards = self._guards.read(self.observer.secrets, locations, thorough=True)
        return guards, self._history.position()

    def look(
        self,
        state: RecorderState,
        settings: Settings,
        window: Window,
        postponed: set[str],
        *,
        may_wait: bool,
    ) -> NewFacts:
        """With `may_wait`, a file that is half written is left for a later look too."""
        thorough = not self.observer.watched
        named = (claim.path for call in window.calls for claim in call.intent.edits)
        observation = self.observer.observe(
            state.tree,
            since_ns=int(state.last_time * 1e9),
            max_bytes=settings.max_file_bytes,
            also=named,
        )
        self._sparse.account_for(state.tree, observation, int(state.last_time * 1e9))
        if self.on_stored and _is_long_work(window, observation.found):
            self.on_stored()
        if may_wait:
            postponed = postponed | half_written(
                window, state.tree, observation.found, self._contents
            )
        for path in postponed:
            observation.found.pop(path, None)
        self.observer.revisit_later(postponed)
        if window.is_idle and not _wrote_ignore_rules(state):
            self.observer.rules.trust()
        restored = {
            path: cause
            for path, (restore, cause) in state.restoring.items()
            if _same_content(observation.found.get(path, restore.before), restore.after)
        }
        window = replace(window, known={**restored, **window.known})
        found: NewFacts = {}
        steps = self._follow_git(state, window, found, changed=bool(observation.found))
        for call in (call for call in window.calls if call.intent.adds_ignored):
            # A file that is forced into git is the call's work, unless an edit tool wrote it.
            forced = self.observer.rules.forced - state.sessions[call.session].claimed
            observation.revealed |= dict.fromkeys(forced & observation.revealed.keys(), True)
        if observation.found:
            incoming = functools.lru_cache(maxsize=2)(lambda path: self._incoming(steps, path))
            attributor = Attributor(window, self._contents, incoming, self._keys.line_secret())
            with self._contents.expecting(_compared(state.tree, observation.found)):
                found["changes"] = attributor.changes(
                    state.tree, observation.found, observation.revealed
                )
            if attributor.judge.assumed:
                found["unjudged"] = attributor.judge.assumed
        rewound = bool(steps) and all(step.rewinds for step in steps)
        changes = found.get("changes", ())
        if note := self.sources.with_changes(window, state.tree, changes, rewound=rewound):
            found["sources"] = note
        made = [commit.id for commit in found.get("commits", ())]
        if detours := [*self._detours.changes(window, state, observation.found, made, settings)]:
            found["changes"] = [*detours, *changes]
        if guards := self._guard_changes(state, window, thorough):
            found["guards"] = guards
            for guard in guards:
                if guard.path == SETTINGS_FILE:
                    found["pin"] = self.repin(state, guard.after, by_person=not by_agent(guard))
        return found

    def read_settings(self) -> bytes | None:
        try:
            return read_regular(self._project.settings_file, MAX_READ_BYTES)
        except OSError:
            return None

    def repin(
        self, state: RecorderState, digest: str | None, *, by_person: bool, accepted: bool = False
    ) -> Pin:
        pin = state.pin or Pin(settings={})
        return pins.next_pin(
            pin, self.read_settings(), digest, by_person=by_person, accepted=accepted
        )

    def with_rule_files(self, state: RecorderState, found: NewFacts) -> NewFacts:
        """The facts, with the pin that they lead to. Files are guards while they are included."""
        if not any(map(found.get, ("guards", "pin", "review", "amendments"))):
            return found
        pin, guards = self.rule_files.pin_after(state, found), list(found.get("guards", ()))
        old, new = self.rule_files.locations(state.pin), self.rule_files.locations(pin)
        digests = state.guards | {guard.path: guard.after for guard in guards}
        # A ledger file that starts from a new baseline knows none of them yet.
        known = old.keys() & state.guards.keys() if found.get("opening") else old.keys()
        for name in sorted(known ^ new.keys()):
            after = self._guards.digest_of(name, new[name]) if name in new else None
            if after != (before := digests.get(name)):
                cause = Cause(origin=Origin.HUMAN)
                guards.append(GuardChange(path=name, before=before, after=after, cause=cause))
        is_news = found.get("pin") or pin != state.pin or any(g.path in old for g in guards)
        return found | {"guards": guards, "pin": pin if is_news else None}

    def hook_settings_changed(self, state: RecorderState) -> bool:
        """Cheap enough to ask while a call runs. Without its hooks, a call would never close."""
        now = self._guards.read((), thorough=False)
        return any(now.get(path) != state.guards.get(path) for path in self._hook_settings)

    def close(self) -> None:
        self.observer.close()
        self._history.close()

    def _follow_git(
        self, state: RecorderState, window: Window, found: NewFacts, *, changed: bool
    ) -> list[ReflogStep]:
        position = self._history.position()
        if position != state.reflog:
            found["reflog"] = position
        if window.is_idle:
            return []
        at_work = {*window.turns, *(call.session for call in (*window.calls, *window.jobs))}
        own: list[Commit] = [c for name in at_work for c in state.sessions[name].commits]
        taken = [source for call in window.calls for source in call.intent.git_sources]
        earlier = filter(None, (state.sessions[name].earlier for name in at_work))
        stashes = [stash for work in earlier for stash in work.stashes]
        folders = (f for call in window.calls if call.closing for f in call.intent.commits_in)
        made = [c for folder in folders for c in self._history.made_in(folder, state.last_time)]
        steps: list[ReflogStep] = []
        if position != state.reflog or (taken and changed):
            movement = self._history.since(state.reflog, [*own, *made], taken, stashes)
            made, steps = [*made, *movement.made], movement.steps
        if made:
            found["commits"] = list({commit.id: commit for commit in made}.values())
        # A conflict can stay open for long, so it only explains what git's own call changed.
        if changed and any(call.intent.may_conflict for call in window.calls):
            steps += self._history.unfinished(own)
        return steps

    def _incoming(self, steps: Iterable[ReflogStep], path: str) -> Incoming | None:
        touching = [step for step in steps if path in step.diff]
        # Leaving the session's own commits and coming back to them brings nothing in.
        leaving = {step.diff[path][::-1] for step in touching if not step.brings_in(path)}
        touching = [s for s in touching if s.brings_in(path) and s.diff[path] not in leaving]
        incoming = Incoming()
        for step in touching:
            own = (self._texts(diff, path) for diff in step.own if path in diff)
            texts = self._texts(step.diff, path)
            if path in step.bases:
                incoming.settle(self._history.read_blob(step.bases[path]), *texts)
            else:
                incoming.allow(texts, own)
        return incoming if touching else None

    def _texts(self, diff: BlobDiff, path: str) -> IncomingTexts:
        old, new = diff[path]
        return self._history.read_blob(old), self._history.read_blob(new)

    def _guard_changes(
        self, state: RecorderState, window: Window, thorough: bool
    ) -> list[GuardChange]:
        now = self._guards.read(
            self.observer.secrets, self.rule_files.locations(state.pin), thorough=thorough
        )
        if now == state.guards:
            return []
        guards = []
        for path in sorted(now.keys() | state.guards.keys()):
            before, after = state.guards.get(path), now.get(path)
            if before != after:
                cause = cause_for(path, window.guard_cause(path))
                installs = any(call.intent.installs_hooks for call in window.calls)
                manager = self._guards.manager_of(path) if installs else None
                guards.append(
                    GuardChange(path=path, before=before, after=after, cause=cause, manager=manager)
                )
        digests = functools.partial(self._guards.read, (), thorough=False)
        checked_out = state.tree if self._history.position() != state.reflog else {}
        restored = restore_hooks.restore(self._project, state.agents, guards, digests, checked_out)
        return [*guards, *restored]


def _is_long_work(window: Window, found: Mapping[str, Entry | None]) -> bool:
    """New settings are news for the hook's reply, and a job must be found while it still runs."""
    detaches = any(call.closing and call.intent.detaches for call in window.calls)
    return len(found) >= _MANY_FILES and SETTINGS_FILE not in found and not detaches


def _compared(tree: Tree, found: Mapping[str, Entry | None]) -> list[str]:
    """The blobs before and after, path by path."""
    entries = (entry for path in sorted(found) for entry in (tree.get(path), found[path]))
    return [entry.id for entry in entries if entry and entry.stored]


def _wrote_ignore_rules(state: RecorderState) -> bool:
    """A session's own rule stays new for as long as it runs, not just for that turn."""
    edited = (path for session in state.running().values() for path in session.edited)
    return any(path.endswith(".gitignore") for path in edited)


def _same_content(entry: Entry | None, other: Entry | None) -> bool:
    return (entry and (entry.kind, entry.id)) == (other and (other.kind, other.id))
