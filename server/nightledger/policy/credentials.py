"""The credentials in a text, as the `secrets` pack knows them.

Few texts have one, so a rule is compiled only once a text has its clue.
"""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from nightledger.policy import patterns
from nightledger.policy.packs import secrets_by_clue
from nightledger.policy.rules import Detect


class Credential(NamedTuple):
    """`kind` is the id of the rule that knows it, and `start` and `end` count characters."""

    kind: str
    start: int
    end: int


def credentials_in(text: str, *, doubtful: bool = False) -> list[Credential]:
    """In the order of the text. Where two rules match one credential, the first names it.

    With `doubtful`, also those that a rule takes for a sample or a name.
    """
    found: list[Credential] = []
    for match in sorted(_matches(text, doubtful), key=lambda match: match.start):
        if not found or match.start >= found[-1].end:
            found.append(match)
        elif match.end > found[-1].end:
            found[-1] = found[-1]._replace(end=match.end)
    return found


def _matches(text: str, doubtful: bool) -> Iterator[Credential]:
    rules, sieve = _rules()
    clues = sieve.passing(text)
    for clue, rule in rules if clues else ():
        if clue in clues:
            given = {"regex": rule["detect"]["regex"]} if doubtful else rule["detect"]
            spans = patterns.candidates(Detect.model_construct(**given), text)
            yield from (Credential(rule["id"], *span) for span in spans if span)


@functools.cache
def _rules() -> tuple[list[tuple[str, dict[str, Any]]], patterns.Sieve]:
    rules = secrets_by_clue()
    return rules, patterns.Sieve([clue for clue, _ in rules])
