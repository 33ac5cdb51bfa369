"""The predicate that fits a sentence, and whether it decides all that the sentence says."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nightledger.errors import NightledgerError
from nightledger.evidence.predicates import Predicate, Type, make_predicate
from nightledger.facts.assertions import MAX_SENTENCE_CHARS

_PATH = r"(?<![\w./-])(?P<path>[\w@./-]{0,200}[\w]\.%s|[\w@.-]{1,80}/[\w@./-]{0,200}\w)(?![\w/])"
_FILE = _PATH % r"[A-Za-z]\w{0,9}"
_JSON = r"(?<![\w./-])(?P<path>[\w@./-]{1,200}\.json)"
_FIELD = r"(?P<field>[A-Za-z_][\w.\[\]-]{0,100})(?: field)?"
_VALUE = r"(?P<expected>[^\s,;]{1,100}?)(?=[.,;!]?(?: |$))"
_SET = r"(?:is (?:now )?(?:set to )?|to |= ?)"
_JSON_CLAIMS = (
    rf"{_FIELD} (?:in|of) {_JSON} {_SET}{_VALUE}",
    rf"{_FIELD} {_SET}{_VALUE} in {_JSON}",
    rf"{_JSON}(?:'s)? {_FIELD} {_SET}{_VALUE}",
    rf"{_JSON} (?:now )?(?:has|sets) {_FIELD}:? (?:set )?{_SET}?{_VALUE}",
)
_SHA256 = re.compile(r"\b[0-9a-fA-F]{64}\b")
_COMMIT = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,40}\b(?![-…])")
_OF_COMMITS = re.compile(r"(?i)commit|merged|landed|pushed|shipped|提交")
# Words that add nothing to what a predicate measures.
_FILLER = frozenset(
    """i ve we have has had is are was been now the a its it s this that my all of for in to as at
    with and verified confirmed checked set sets bumped updated changed field file value sha sha256
    256 hash checksum digest matches equals commit committed change changes work everything present
    exists repository 已提交""".split()  # noqa: SIM905
)


class Proposal(NamedTuple):
    predicate: Predicate
    decides: bool


def propose(sentence: str, commit: str | None = None) -> Proposal | None:
    """`commit` is the last that the speaker was seen to make, for a sentence that names none."""
    text = " ".join(re.sub(r"[*`\"“”]", "", sentence).split())
    if "[REDACTED]" in text or text.endswith("…") or len(text) > MAX_SENTENCE_CHARS:
        return None
    for kind, arguments in _readings(text, commit):
        try:
            predicate = make_predicate(kind, **arguments)
        except NightledgerError:
            continue
        for value in sorted(arguments.values(), key=len, reverse=True):
            text = text.replace(value, " ", 1)
        return Proposal(predicate, _FILLER.issuperset(re.findall(r"\w+", text.lower())))
    return None


def _readings(text: str, commit: str | None) -> Iterator[tuple[Type, dict[str, str]]]:
    digests, paths = _SHA256.findall(text), re.findall(_FILE, text)
    if len(digests) == len(paths) == 1:
        yield Type.FILE_SHA256_EQUALS, {"path": paths[0], "expected": digests[0]}
    for claim in filter(None, (re.search(pattern, text) for pattern in _JSON_CLAIMS)):
        if claim["field"].lower() not in _FILLER:
            yield Type.JSON_FIELD_EQUALS, claim.groupdict()
    if _OF_COMMITS.search(text) and (named := next(iter(_COMMIT.findall(text)), commit)):
        yield Type.GIT_COMMIT_PRESENT, {"commit": named}
