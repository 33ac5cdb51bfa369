"""Who wrote a range of commits or a pull request, and the loop's notes and sweep."""

import contextlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from nightledger.errors import NightledgerError
from nightledger.ledger.commits import Logged
from nightledger.policy.settings import Settings
from nightledger.policy.settings_text import MAX_SETTINGS_BYTES, parse_settings
from nightledger.provenance.backing import recorded_commits, squashes_of_agents
from nightledger.provenance.github_api import Api, GitHubError, RateLimitError
from nightledger.provenance.names import ProvenanceStanding
from nightledger.provenance.notes import MAX_TEXT_CHARS, LoopNote
from nightledger.provenance.pulls import Pull, Pulls, repository_name
from nightledger.provenance.reports import Checked, checked_json
from nightledger.provenance.squashes import swept_markers
from nightledger.provenance.stamping import calling_session
from nightledger.provenance.trailers import as_round, is_run
from nightledger.provenance.verdict import Provenance, judge, standing_of
from nightledger.recorder.own_output import save_output
from nightledger.store.store import Store
from nightledger.system.files import read_regular
from nightledger.system.project_root import find_root
from nightledger.worktree.commits import commits_in, is_cut_short
from nightledger.worktree.git import Git
from nightledger.worktree.project import Project

SWEEP_FILE = ".nightledger-provenance.jsonl"
_SWEEP_VERSION = 1
_MAX_SWEEP_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Checkouts:
    """Where the command runs. That may be a clone that was never set up, or no clone at all."""

    project: Project
    settings: Settings
    named_repository: str | None

    @classmethod
    def around(cls, folder: Path, repository: str | None = None) -> "Checkouts":
        top = Git(folder).ask("rev-parse", "--show-toplevel")
        project = Project.at(find_root(folder) or Path(top or folder).resolve())
        text = read_regular(project.settings_file, MAX_SETTINGS_BYTES)
        return cls(project, Settings() if text is None else parse_settings(text), repository)

    def repository(self) -> str | None:
        url = Git(self.project.root).ask("config", "--get", "remote.origin.url")
        return repository_name(self.named_repository, url)

    @contextmanager
    def pulls(self) -> Iterator[Pulls]:
        name = self.repository()
        if name is None:
            raise GitHubError("The remote origin is not on GitHub. Give --repo OWNER/NAME.")
        with contextlib.closing(Api()) as api:
            yield Pulls(api, name)

    def provenance(
        self, subject: str, head: str, commits: Sequence[Logged], notes: Sequence[LoopNote] = ()
    ) -> Provenance:
        recorded = recorded_commits(self.project, self.settings, commits, head)
        swept = swept_markers(read_regular(self.project.root / SWEEP_FILE, _MAX_SWEEP_BYTES) or b"")
        squashes = squashes_of_agents(self.project, self.settings, commits)
        judged = judge(commits, self.settings.provenance.epoch, recorded, swept, squashes)
        return Provenance(subject, head, datetime.now(UTC), judged, tuple(notes))


def of_range(place: Checkouts, revisions: str) -> Provenance:
    if place.project.repository is None:
        raise NightledgerError("A range needs a git repository. Run this in one, or give --pr.")
    git = place.project.git()
    commits = commits_in(git, revisions)
    if not commits:
        raise NightledgerError(f"There is no commit in {revisions}. Write the range as BASE..HEAD.")
    if is_cut_short(git, commits):
        raise NightledgerError(
            f"This clone is shallow, and lacks part of {revisions}. Run `git fetch --unshallow`."
        )
    return place.provenance(revisions, commits[-1].id, commits)


def of_pull(place: Checkouts, pulls: Pulls, pull: Pull) -> Provenance:
    commits, notes = pulls.commits(pull), pulls.notes(pull)
    return place.provenance(f"#{pull.number}", pull.head.sha, commits, notes)


def check_all(
    place: Checkouts, pulls: Pulls, listed: Sequence[Pull]
) -> Iterator[tuple[Pull, Checked]]:
    """One that cannot be checked gets no verdict, and does not keep the others from theirs."""
    limit: RateLimitError | None = None
    for pull in listed:
        checked = Checked(pull.number, pull.title, "merged" if pull.merged_at else pull.state)
        try:
            if limit:
                raise limit
            pull = pulls.get(pull.number)
            checked = replace(checked, provenance=of_pull(place, pulls, pull))
        except GitHubError as error:
            limit = error if isinstance(error, RateLimitError) else None
            checked = replace(checked, error=str(error))
        yield pull, checked


def add_note(
    place: Checkouts, number: int, event: str, ticket: str | None, run: str | None, round_: str
) -> tuple[LoopNote, bool]:
    """Gives the note, and whether it counts: only the pull request's author's do."""
    if not event.strip() or max(len(event), len(ticket or "")) > MAX_TEXT_CHARS:
        raise NightledgerError(f"--event and --ticket take 1 to {MAX_TEXT_CHARS} characters.")
    run = run or calling_session(place.project)
    if not (run and is_run(run)):
        raise NightledgerError(
            "Name the run with --run or NIGHT_LOOP_RUN: up to 128 letters, digits and . _ : @ / + -"
        )
    if as_round(round_) is None:
        raise NightledgerError(f"The round {round_!r} is not a whole number. Check --round.")
    note = LoopNote(run, event, as_round(round_), ticket)
    with place.pulls() as pulls:
        return note, pulls.add_note(pulls.get(number), note)


def sweep(place: Checkouts, file: Path) -> list[Checked]:
    """Judge every open pull request, and append the verdicts to the file."""
    running, swept = _running(place.project), []
    with place.pulls() as pulls:
        for pull, checked in check_all(place, pulls, pulls.open()):
            found = checked.provenance
            standing = standing_of(found, running, pull.mergeable) if found else None
            if found and standing is ProvenanceStanding.MERGEABILITY_UNKNOWN:
                with contextlib.suppress(GitHubError):
                    standing = standing_of(found, running, pulls.mergeable(pull))
            swept.append(replace(checked, standing=standing))
    rows = [{"v": _SWEEP_VERSION} | checked_json(c) for c in swept if c.provenance]
    if rows:
        text = "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        save_output(place.project.root, file, text, append=True)
    return swept


def _running(project: Project) -> set[str]:
    """The runs that are known to be alive: the caller's own, and the sessions in mid-turn here."""
    running = {os.environ.get("NIGHT_LOOP_RUN", "")}
    with contextlib.closing(Store(project)) as store:
        answer = store.catch_up()
    return running | {*(answer.turns if answer else ())}
