"""See through a squash merge, which leaves one commit, by a person, in place of an agent's."""

import contextlib
import json
import re
import textwrap
from collections.abc import Iterator

from nightledger.provenance.trailers import Marker, as_round, is_run, marker_of

_PULL_NUMBER = re.compile(r"\(#([0-9]{1,9})\)\s*$")
_BY_GIT = "Squashed commit of the following:"
# What GitHub puts after the messages that it has joined.
_CLOSING = re.compile(r"-{3,}|(?:(?:co-authored|signed-off)-by:[^\n]*\n?)+", re.IGNORECASE)


def pull_number(subject: str) -> int | None:
    match = _PULL_NUMBER.search(subject)
    return int(match[1]) if match else None


def squashed_markers(message: str) -> tuple[Marker, ...]:
    """The marker of each commit whose message is within this one. Empty if it is no squash."""
    message = message.replace("\r\n", "\n").strip()
    if _BY_GIT in message.split("\n"):
        commits = re.split(r"^commit [0-9a-f]{40,64}\n", message, flags=re.MULTILINE)[1:]
        return tuple(marker_of(textwrap.dedent(it.partition("\n\n")[2])) for it in commits)
    subject, *paragraphs = re.split(r"\n\s*\n", message)
    if pull_number(subject) is None:
        return ()
    while paragraphs and _CLOSING.fullmatch(paragraphs[-1]):
        paragraphs.pop()
    # Several commits are listed, each with its subject after a star. A single one stands as it is.
    messages: list[list[str]] = [] if paragraphs and _is_listed(paragraphs[0]) else [[subject]]
    is_list = not messages
    for paragraph in paragraphs:
        if is_list and _is_listed(paragraph):
            messages.append([])
        messages[-1].append(paragraph)
    return tuple(marker_of("\n\n".join(parts)) for parts in messages)


def swept_markers(data: bytes) -> dict[int, tuple[Marker, ...]]:
    """By a pull request's number, the markers of its commits when `sweep` last saw it."""
    return dict(_rows(data))


def _rows(data: bytes) -> Iterator[tuple[int, tuple[Marker, ...]]]:
    for line in data.splitlines():
        # The file is merged by git, so a line may be a conflict's.
        with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):
            row = json.loads(line)
            pairs = ((commit["run"], str(commit["round"])) for commit in row["commits"])
            markers = (Marker(r, as_round(n)) if r and is_run(r) else Marker() for r, n in pairs)
            yield int(row["pr"]), tuple(markers)


def _is_listed(paragraph: str) -> bool:
    return paragraph.startswith("* ") and "\n" not in paragraph
