"""The credentials in a text, as the `secrets` pack knows them."""

import functools
from typing import NamedTuple

from nightledger.policy import patterns
from nightledger.policy.packs import pack
from nightledger.policy.rules import Rule, RuleFile


class Credential(NamedTuple):
    """`kind` is the id of the rule that knows it, and `start` and `end` count characters."""

    kind: str
    start: int
    end: int


def credentials_in(text: str) -> list[Credential]:
    """In the order of the text. Where two rules match one credential, the first names it."""
    rules, sieve = _rules()
    passing = sieve.passing(text)
    matches = (
        Credential(rule.id, *span)
        for rule in rules
        if rule.detect.regex in passing
        for span in patterns.candidates(rule.detect, text)
        if span
    )
    found: list[Credential] = []
    for match in sorted(matches, key=lambda match: match.start):
        if not found or match.start >= found[-1].end:
            found.append(match)
    return found


@functools.cache
def _rules() -> tuple[tuple[Rule, ...], patterns.Sieve]:
    rules = RuleFile.model_validate(pack("secrets")).rules
    return rules, patterns.Sieve([rule.detect.regex for rule in rules if rule.detect.regex])
