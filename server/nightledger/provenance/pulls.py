"""A repository's pull requests on GitHub."""

import os
import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from nightledger.ledger.commits import Logged
from nightledger.provenance.github_api import PUBLIC_API, Api, GitHubError, api_url
from nightledger.provenance.notes import LoopNote, comment_for, note_in

# GitHub lists no more of a pull request's commits than this.
_LISTED_COMMITS = 250
_MERGEABLE_WAITS = (0.5, 1.5, 3)
_NAME = r"[A-Za-z0-9_-]+/(?!\.+$)[A-Za-z0-9._-]+"
_REMOTE = re.compile(rf"(?:\w+://)?(?:[^@/]+@)?([^/:]+)(?::\d+)?[:/]({_NAME}?)(?:\.git)?/?")

_Sha = Annotated[str, Field(pattern=r"^\w{1,64}$")]
_Model = TypeVar("_Model", bound=BaseModel)


class _User(BaseModel):
    login: str


class _End(BaseModel):
    sha: _Sha


class Pull(BaseModel):
    """A listing leaves out `commits` and `mergeable`. A deleted account has no `user`."""

    number: int
    title: str = ""
    state: str = "open"
    user: _User | None = None
    head: _End
    base: _End
    updated_at: AwareDatetime | None = None
    merged_at: AwareDatetime | None = None
    commits: int = 0
    mergeable: bool | None = None


class _Comment(BaseModel):
    user: _User | None = None
    body: str | None = None
    created_at: AwareDatetime
    updated_at: AwareDatetime


class _Signature(BaseModel):
    date: AwareDatetime | None = None


class _Details(BaseModel):
    message: str
    author: _Signature | None = None
    committer: _Signature | None = None

    @property
    def time(self) -> datetime:
        """GitHub may leave out either person, or their date."""
        dates = (it.date for it in (self.author, self.committer) if it and it.date)
        return next(dates, datetime.fromtimestamp(0, UTC))


class _Commit(BaseModel):
    sha: _Sha
    commit: _Details


class _CommitComparison(BaseModel):
    commits: list[_Commit]


class _CheckRun(BaseModel):
    name: str
    conclusion: str | None = None


class _CheckRuns(BaseModel):
    check_runs: list[_CheckRun]


def repository_name(named: str | None, remote_url: str | None) -> str | None:
    """A remote counts only if it is on GitHub, or if GITHUB_API_URL names a server of one's own."""
    if name := named or os.environ.get("GITHUB_REPOSITORY"):
        if not re.fullmatch(_NAME, name):
            raise GitHubError(f"{name!r} is not a repository. Write it as OWNER/NAME.")
        return name
    match = _REMOTE.fullmatch(remote_url or "")
    is_ours = match and (f".{match[1]}".endswith(".github.com") or api_url() != PUBLIC_API)
    return match[2] if match and is_ours else None


class Pulls:
    def __init__(self, api: Api, repository: str) -> None:
        self._api, self._path = api, f"/repos/{repository}"

    def get(self, number: int) -> Pull:
        return _parsed(Pull, self._api.get(f"{self._path}/pulls/{number}"))

    def open(self) -> list[Pull]:
        return list(self._each_once("/pulls?state=open"))

    def updated_since(self, cutoff: datetime) -> Iterator[Pull]:
        for pull in self._each_once("/pulls?state=all&sort=updated&direction=desc"):
            if pull.updated_at and pull.updated_at < cutoff:
                return
            yield pull

    def commits(self, pull: Pull) -> list[Logged]:
        """All of them or an error: a verdict on some would be a guess."""
        if pull.commits > _LISTED_COMMITS:
            pages = self._api.pages(f"{self._path}/compare/{pull.base.sha}...{pull.head.sha}")
            found = [
                commit for page in pages for commit in _parsed(_CommitComparison, page).commits
            ]
        else:
            found = list(self._listed(_Commit, f"/pulls/{pull.number}/commits"))
        if len(found) < pull.commits or pull.head.sha not in {commit.sha for commit in found}:
            raise GitHubError(
                f"GitHub listed {len(found)} of the {pull.commits} commits of #{pull.number}, or "
                "its head has moved. Try again, or fetch it and give `provenance` a range."
            )
        return [Logged(c.sha, c.commit.time, c.commit.message) for c in found]

    def notes(self, pull: Pull) -> list[LoopNote]:
        """Anyone can comment, so only those by the pull request's author count."""
        comments = self._listed(_Comment, f"/issues/{pull.number}/comments")
        own = (comment for comment in comments if pull.user and comment.user == pull.user)
        return list(filter(None, (note_in(c.body or "", c.created_at, c.updated_at) for c in own)))

    def add_note(self, pull: Pull, note: LoopNote) -> bool:
        """Whether it will count."""
        path = f"{self._path}/issues/{pull.number}/comments"
        return (
            _parsed(_Comment, self._api.post(path, {"body": comment_for(note)})).user == pull.user
        )

    def mergeable(self, pull: Pull) -> bool | None:
        """GitHub answers null while it works that out, so it is asked again."""
        for wait in _MERGEABLE_WAITS:
            if pull.mergeable is None:
                time.sleep(wait)
                pull = self.get(pull.number)
        return pull.mergeable

    def gate_results(self, pull: Pull) -> list[str | None]:
        """How the checks with `attest` in their name ended on the head; None while one runs."""
        pages = self._api.pages(f"{self._path}/commits/{pull.head.sha}/check-runs")
        runs = (run for page in pages for run in _parsed(_CheckRuns, page).check_runs)
        return [run.conclusion for run in runs if "attest" in run.name.lower()]

    def _each_once(self, path: str) -> Iterator[Pull]:
        """One that is opened or updated meanwhile pushes another onto the next page as well."""
        seen = set()
        for pull in self._listed(Pull, path):
            if pull.number not in seen:
                seen.add(pull.number)
                yield pull

    def _listed(self, model: type[_Model], path: str) -> Iterator[_Model]:
        for page in self._api.pages(self._path + path):
            yield from (_parsed(model, item) for item in (page if isinstance(page, list) else [0]))


def _parsed(model: type[_Model], data: Any) -> _Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"])) or "the answer"
        raise GitHubError(f"GitHub's API gave no valid {field}. Check GITHUB_API_URL.") from None
