"""Requests to GitHub's REST API: its token, its pages and its rate limits."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

import httpx

from nightledger import __version__
from nightledger.errors import NightledgerError
from nightledger.policy.redaction import preview
from nightledger.system.programs import find_program

PUBLIC_API = "https://api.github.com"
MAX_PAGES = 100

_MAX_WAIT_SECONDS = 60
_ATTEMPTS = 3
_NEXT_STEPS = {
    401: "Set GITHUB_TOKEN to a valid token, or run `gh auth login`.",
    403: "Give the token access to this repository's pull requests.",
    404: "Check the number and --repo. A private repository needs GITHUB_TOKEN or `gh auth login`.",
}


class GitHubError(NightledgerError):
    pass


class RateLimitError(GitHubError):
    """Every further request would fail too, and could get the token banned."""


def api_url() -> str:
    return (os.environ.get("GITHUB_API_URL") or PUBLIC_API).rstrip("/")


class Api:
    def __init__(self) -> None:
        self._url = api_url()
        if not re.fullmatch(r"https?://[\w.:\[\]-]+(/\S*)?", self._url):
            raise GitHubError(f"GITHUB_API_URL must be an address like {PUBLIC_API}.")
        headers = {
            "Accept": "application/vnd.github+json",
            "X-GitHub-Api-Version": "2022-11-28",
            "User-Agent": f"nightledger/{__version__}",
        }
        if token := _token(self._url):
            headers["Authorization"] = f"Bearer {token}"
        self._client = httpx.Client(headers=headers, timeout=30)

    def close(self) -> None:
        self._client.close()

    def get(self, path: str) -> Any:
        return _json(self._send("GET", self._url + path))

    def post(self, path: str, body: dict[str, str]) -> Any:
        return _json(self._send("POST", self._url + path, body))

    def pages(self, path: str) -> Iterator[Any]:
        url = f"{self._url}{path}{'&' if '?' in path else '?'}per_page=100"
        for _ in range(MAX_PAGES):
            response = self._send("GET", url)
            yield _json(response)
            if not (url := response.links.get("next", {}).get("url", "")):
                return
        raise GitHubError(f"{path} has more than {MAX_PAGES} pages, which is the limit.")

    def _send(self, method: str, url: str, body: dict[str, str] | None = None) -> httpx.Response:
        """Only a redirect or a rate limit leads to a second try, so no comment is posted twice."""
        for attempt in range(1, _ATTEMPTS + 1):
            if not url.startswith(f"{self._url}/"):
                raise GitHubError("GitHub led to another server. Check GITHUB_API_URL.")
            try:
                response = self._client.request(method, url, json=body)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                raise GitHubError(
                    f"{self._url} cannot be reached ({type(error).__name__}). "
                    "Check the network and GITHUB_API_URL."
                ) from None
            if response.next_request:
                url = str(response.next_request.url)
            elif (wait := _rate_limit_wait(response, attempt)) is None:
                break
            elif wait > _MAX_WAIT_SECONDS or attempt == _ATTEMPTS:
                then = datetime.fromtimestamp(time.time() + min(wait, 86_400), UTC)
                raise RateLimitError(
                    f"GitHub's rate limit is used up. Try again after {then:%H:%M} UTC. "
                    "With GITHUB_TOKEN set, the limit is higher."
                )
            else:
                time.sleep(wait)
        if not response.is_success:
            other = "Try again later." if response.is_server_error else _reason(response)
            step = _NEXT_STEPS.get(response.status_code, other)
            raise GitHubError(
                f"GitHub answered {response.status_code} for {_path(response)}. {step}"
            )
        return response


def _rate_limit_wait(response: httpx.Response, attempt: int) -> float | None:
    """The seconds that GitHub asks for, or None if this is no rate limit."""
    if response.status_code not in (403, 429):
        return None
    headers = response.headers
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    # A secondary limit may name no time. Then it is a minute, and longer with each try.
    is_limit = response.status_code == 429 or "rate limit" in response.text.lower()
    return 60 * attempt if is_limit else None


def _reason(response: httpx.Response) -> str:
    """Sending the same again would not help, so GitHub's own words are passed on."""
    try:
        return f"It says: {preview(str(response.json()['message']))}"
    except (ValueError, KeyError, TypeError, RecursionError):
        return "Check GITHUB_API_URL."


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except (ValueError, RecursionError):
        raise GitHubError(
            f"The answer for {_path(response)} is not JSON. Check GITHUB_API_URL."
        ) from None


def _path(response: httpx.Response) -> str:
    return preview(response.request.url.path)


def _token(url: str) -> str | None:
    token = os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or _token_of_gh(url)
    if not re.fullmatch(r"[!-~]*", token.strip()):
        raise GitHubError("GITHUB_TOKEN has characters that no token has. Set it again.")
    return token.strip()


def _token_of_gh(url: str) -> str:
    """For this very host, so that one server's token never goes to another."""
    host = (urlsplit(url).hostname or "").removeprefix("api.")
    program = find_program("gh")
    if program is None:
        return ""
    try:
        command = [program, "auth", "token", "--hostname", host]
        done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, timeout=20)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace") if done.returncode == 0 else ""
