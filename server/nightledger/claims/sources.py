"""Read what was done and said on one day: in sessions, commits, notes and the decision log."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

from nightledger.checks.statements import find_statements
from nightledger.claims.agenda import agenda
from nightledger.claims.decisions import LOG_FILE, DecisionCheck
from nightledger.claims.entries import Claimant
from nightledger.claims.find_candidates import Work
from nightledger.claims.notes import notes_of
from nightledger.claims.outline import MAX_MB, markdown_text
from nightledger.claims.session_day import Said, SessionDay, Spot, sessions_on
from nightledger.claims.worktrees import records_between, stores_of
from nightledger.evidence import files
from nightledger.facts.assertions import Sentence, sentences_in
from nightledger.ledger.keys import load_keys
from nightledger.policy.globs import matches
from nightledger.policy.settings import ClaimSettings, Settings
from nightledger.store.store import Store
from nightledger.worktree.commits import commits_on, size_of_commit
from nightledger.worktree.history import commit_mark
from nightledger.worktree.project import Project

_NO_NOTES_IN = frozenset({".git", ".venv", "node_modules"})


@dataclass
class Day:
    """`works` has only consequential work, and `warnings` what could not be read."""

    sources: list[str] = field(default_factory=list)
    works: list[Work] = field(default_factory=list)
    said: list[Said] = field(default_factory=list)
    checks: list[DecisionCheck] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def claim_settings(store: Store) -> ClaimSettings:
    """Those in force, which an agent's edit of the file does not change."""
    return Settings.from_pin(store.pin_in_force().settings).claims


def read_day(project: Project, day: date, settings: ClaimSettings) -> Day:
    found, sessions, margin = Day(["sessions"]), [], timedelta(days=1)
    for store in stores_of(project):
        records = records_between(store, day - margin, day + margin)
        sessions += sessions_on(day, records, store.project.name)
    if project.repository:
        _read_commits(found, project, day, sessions, settings)
    if settings.notes:
        _read_notes(found, project.root, day, sessions, settings.notes)
    for session in sessions:
        found.said += session.said
        if settings.is_consequential(*session.size):
            name, title = f"{session.ref()} {day}", f"session {session.id[:8]}"
            found.works.append(Work(name, title, session.claimant, session.ref(), *session.size))
    if os.path.lexists(project.root / LOG_FILE):
        _read_decisions(found, project.root, day)
    return found


def _read_commits(
    found: Day, project: Project, day: date, sessions: Sequence[SessionDay], settings: ClaimSettings
) -> None:
    found.sources.append("commits")
    git, keys = project.git(), load_keys()
    spots = {
        name: spot
        for session in sessions
        for made, spot in session.commits.items()
        for name in (made.id, made.mark)
    }
    for commit in commits_on(git, day):
        mark = commit_mark(keys.digest, [str(int(commit.time.timestamp())), commit.subject])
        spot, ref = spots.get(commit.id) or spots.get(mark), f"commit:{commit.id}"
        claimant = spot.claimant if spot else Claimant(name=commit.authors[0])
        found.said += _said(commit.message, "", claimant, ref, spot)
        # A session's consequential work is one candidate, however it was committed.
        if spot and settings.is_consequential(*spot.session.size):
            continue
        if settings.is_consequential(*(size := size_of_commit(git, commit.id))):
            title = f"the commit “{commit.subject}”"
            found.works.append(Work(f"commit:{commit.mark}", title, claimant, ref, *size))


def _read_notes(
    found: Day, root: Path, day: date, sessions: Sequence[SessionDay], globs: Sequence[str]
) -> None:
    found.sources.append("notes")
    paths = sorted(path for path in _markdown_files(root) if matches(globs, path))
    if not paths:
        found.warnings.append("No Markdown file matches `claims.notes` in the settings.")
    for path in paths:
        try:
            text = markdown_text(files.read_bytes(root, path, MAX_MB), path)
        except files.UnreadableError as error:
            found.warnings.append(f"Left out: {error}")
            continue
        writers = [session.wrote[path] for session in sessions if path in session.wrote]
        spot = writers[0] if len(writers) == 1 else None
        claimant = spot.claimant if spot else Claimant(name=path)
        for note in notes_of(day, path, text):
            found.said += _said(note.text, note.heading, claimant, f"file:{path}:{note.line}", spot)


def _read_decisions(found: Day, root: Path, day: date) -> None:
    try:
        listed = agenda(root, day)
    except files.UnreadableError as error:
        found.warnings.append(f"Left out: {error}")
        return
    found.sources.append("decisions")
    found.checks += listed.due
    found.warnings += listed.warnings


def _said(text: str, heading: str, claimant: Claimant, ref: str, spot: Spot | None) -> list[Said]:
    of_tests = (Sentence(statement.text, ()) for statement in find_statements(text, str))
    return [Said(it, claimant, ref, spot) for it in (*sentences_in(text, heading), *of_tests)]


def _markdown_files(root: Path) -> Iterator[str]:
    """Also those that git ignores, as private notes often are."""
    for folder, folders, names in os.walk(root):
        # A nested repository or worktree has its own notes, or copies of these.
        folders[:] = [
            name
            for name in folders
            if name not in _NO_NOTES_IN and not os.path.lexists(f"{folder}/{name}/.git")
        ]
        for name in names:
            if name.lower().endswith((".md", ".markdown")):
                yield Path(folder, name).relative_to(root).as_posix()
