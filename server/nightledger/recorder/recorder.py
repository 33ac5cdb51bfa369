"""The one writer of a project's ledger, in a resident process or in a command's own."""

import contextlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nightledger.errors import NightledgerError, RefusedError, describe
from nightledger.ledger.files import ledger_files
from nightledger.ledger.keys import load_keys, signing_path
from nightledger.ledger.writer import is_written_elsewhere
from nightledger.recorder import sessions
from nightledger.recorder.chores import Judge, SizeKeeper
from nightledger.recorder.commands import carry_out
from nightledger.recorder.journal import Journal, Remembered
from nightledger.recorder.log import log_failure
from nightledger.recorder.new_worktree import Inheritance
from nightledger.recorder.requests import Answer, RecorderCommand
from nightledger.recorder.spool import Spool
from nightledger.system.files import signature_of
from nightledger.system.locks import BusyError, locked
from nightledger.system.project_root import tip_path
from nightledger.worktree import garbage
from nightledger.worktree.git import GitError
from nightledger.worktree.project import Project

_COMMAND_LOCK_SECONDS = 60
_LOCK_ROUNDS = 3
# For so long at a time, work that can wait keeps a hook from being heard.
_IDLE_SLICE_SECONDS, _COMMAND_SLICE_SECONDS = 0.01, 0.1


class Recorder:
    def __init__(self, root: Path, *, watch: bool = False) -> None:
        self.project = Project.at(root)
        self.journal: Journal | None = None
        self.progress: Callable[[int], None] | None = None
        self.inheritance: Inheritance | None = None
        self._watch = watch
        self._has_begun = False
        self._remembered: Remembered | None = None
        self._judge, self._sizes = Judge(), SizeKeeper()
        self._spool = Spool(self.project)
        self._key_path, self._git_path = str(signing_path()), str(root / ".git")
        self._tip_path = tip_path(root)
        self._surroundings = self._look_around()

    def command(self, command: RecorderCommand, pid: int) -> Answer:
        try:
            with self.writing() as journal:
                is_from_editor = command.saving or command.saved or command.files
                if not is_from_editor:
                    self._judge.work(journal, _COMMAND_SLICE_SECONDS)
                    if journal.state.unjudged:
                        return Answer(judging=True)
                answer = carry_out(journal, command, pid)
                only_looks = not (is_from_editor or command.draft)
                return answer.model_copy(
                    update={"judging": only_looks and bool(journal.state.unjudged)}
                )
        except (NightledgerError, OSError) as error:
            return Answer(error=describe(error), refused=isinstance(error, RefusedError))

    def catch_up(self) -> bool:
        """Record what has happened with no event to announce it. False if that must wait."""
        is_at_work = self.journal and not self.journal.window().is_idle
        # The project may be about to go, or be a new checkout. Only an event can tell.
        if not (is_at_work or ledger_files(self.project.ledger)):
            return True
        try:
            # A recorder in a container may be at work on it. Only an event takes the ledger over.
            is_current = self.journal and self.journal.writer.is_current()
            if not is_current and is_written_elsewhere(self.project.ledger):
                return True
            with self.writing(0) as journal:
                sessions.reap(journal)
                window = journal.window()
                if not window.calls or journal.finder.hook_settings_changed(journal.state):
                    journal.observe(window, wait_for_edits=True)
        except BusyError:
            return False
        except Exception as error:
            log_failure(self.project, error)
        return True

    @property
    def has_chores(self) -> bool:
        journal = self.journal
        return bool(journal and (journal.state.unjudged or self._sizes.is_due(journal)))

    def do_chores(self, seconds: float = _IDLE_SLICE_SECONDS) -> None:
        """A little of the work that no hook should wait for."""
        try:
            with self.writing(_IDLE_SLICE_SECONDS) as journal:
                self._judge.work(journal, seconds)
                has_thinned = self._sizes.is_due(journal) and self._sizes.work(journal)
            if has_thinned:
                store, contents = self.project.store, journal.contents
                garbage.collect(store, contents, garbage.Liveness(store, contents))
        except BusyError:
            return
        except Exception as error:
            log_failure(self.project, error)

    @contextmanager
    def writing(self, patience: float = _COMMAND_LOCK_SECONDS) -> Iterator[Journal]:
        """Hold the store's lock, with the journal up to date."""
        surroundings = self._look_around()
        if surroundings != self._surroundings or not (
            self.journal and self.journal.writer.is_current()
        ):
            self._drop_journal()
            self._surroundings = surroundings
            self.project = Project.at(self.project.root) if self._remembered else self.project
        with self._lock(patience):
            try:
                journal = self._current_journal()
                self._fold_spool(journal)
                yield journal
            except RefusedError:
                raise
            except BaseException as error:
                # The observer may have seen what the ledger has not.
                self._drop_journal(keep_state=isinstance(error, OSError | GitError))
                raise

    def close(self) -> None:
        if self.journal and self.project.folder.is_dir():
            self.journal.finder.observer.save_memo()
        self._drop_journal()

    def _lock(self, patience: float) -> contextlib.ExitStack:
        """While other hooks are taking their turns with it, it is worth waiting for longer."""
        held = contextlib.ExitStack()
        for rounds_left in reversed(range(_LOCK_ROUNDS)):
            before = signature_of(self._tip_path)
            try:
                held.enter_context(locked(self.project.lock, patience))
                break
            except BusyError:
                if not rounds_left or signature_of(self._tip_path) == before:
                    raise
        return held

    def _current_journal(self) -> Journal:
        if self.journal is None or not self.journal.writer.is_current():
            self._drop_journal()
            self.journal = Journal(
                self.project, load_keys(), watch=self._watch, remembered=self._remembered
            )
            self._has_begun = False
            self.journal.begin(self.progress, self.inheritance)
            self._has_begun, self._surroundings = True, self._look_around()
        return self.journal

    def _drop_journal(self, *, keep_state: bool = False) -> None:
        """With `keep_state`, the next one need not replay the ledger unless that has changed."""
        journal, self.journal = self.journal, None
        if journal:
            head = journal.writer.head if keep_state and self._has_begun else None
            self._remembered = Remembered(journal.state, head)
            with contextlib.suppress(OSError):
                journal.close()

    def _fold_spool(self, journal: Journal) -> None:
        spilled, paths = self._spool.read()
        if missing := [event for event in spilled if event.event not in journal.state.events]:
            # It loads all that hooks need, which a command is quicker without.
            from nightledger.recorder.replay_spool import fold_spool

            fold_spool(journal, missing)
        self._spool.clear(paths)

    def _look_around(self) -> object:
        """What makes the journal out of date when it changes: the key, and having a repository."""
        return signature_of(self._key_path), os.path.exists(self._git_path)
