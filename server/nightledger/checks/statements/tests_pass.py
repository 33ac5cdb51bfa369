"""Find where a sentence says that tests pass."""

import re
from collections.abc import Iterator

from nightledger.checks.statements.sentences import MessageSentence
from nightledger.checks.statements.wording import Wording, english, pattern, wording_of
from nightledger.ledger.testing import Extent, Statement

CLAUSE_END = re.compile(
    r"[,;] |[，；]|(?<![Aa]ll) (?=(?:but|so|though|although|because|while|since) )|(?=但)"
)
# Commas that do not end a clause: in brackets, around "including ...", and in a list of checks.
_INSERTION = re.compile(
    r" \(([^()]{1,80})\)|, ((?:including|both|old and|new and) [^,]{1,60}),(?= (?:now |are )?pass)"
)
_LIST_COMMA = re.compile(
    r"(?:^|(?<=, ))[\w -]{1,24}(?:, [\w -]{1,24}){1,3}?,? and [\w -]{1,30} (?=pass|green)"
)
_CONJUNCTION = re.compile(r" and (?=(?:all|the|now|every|they|\d+)\b)|: | [—–] ")
_QUOTED = re.compile(r'"[^"]{1,120}"|“[^”]{1,120}”|「[^」]{1,120}」')
_CODE = re.compile(r"`([^`]{1,200})`")
_PROSE_IN_CODE = re.compile(r"\btests? (?:are |have )?pass")
_OTHER_CHECK = re.compile(r"\b(?:build|lint\w*|type ?check\w*|mypy|tsc|compil\w+)\b|编译|构建")
_WHOLE_SUITE = re.compile(
    r"\b(?:full|whole|entire|complete) (?:\w+ )?(?:suite|test run)|全量|完整|整个"
)
_SCORE = r"[= ]*(?:tests?:? +)?\d|test result|[a-z ]{1,20}: (?:[\d/]+ )?(?:pass(?:ed)?|clean)\b"
_NARROW = str.maketrans({"：": ": ", "（": " (", "）": ")", "，": ", "})
_NUMBER = r"(?<![\w.#/-])(\d{1,3}(?:,\d{3})+|\d{1,9})"
_RATIO = re.compile(rf"{_NUMBER} ?(?:/|of(?: the)?|out of) ?(\d[\d,]{{0,9}})", re.ASCII)
_RATIO_ZH = re.compile(
    r"(\d{1,9}) ?[个個项条][^\d，]{0,8}(?:[中里]有?(?=.{1,12}通)|通过了)"
    r" ?(\d{1,9}+)(?! ?[个個项条]?失)"
)
_COUNT = re.compile(
    rf"{_NUMBER}(?: ?[个個项条]| (?:[a-z-]{{1,20}} ){{0,2}}?(?:tests?|specs?|examples|pass))",
    re.ASCII,
)


def test_statements(sentence: str, context: MessageSentence) -> Iterator[Statement]:
    if context.is_code and not is_a_score(sentence):
        return
    wording = wording_of(sentence)
    if wording is english():
        sentence = sentence.translate(_NARROW)
    sentence = _QUOTED.sub("…", sentence)
    sentence = _CODE.sub(lambda m: "…" if _PROSE_IN_CODE.search(m[1].lower()) else m[1], sentence)
    sentence = _INSERTION.sub(lambda m: f" ({m[1] or m[2]})".replace(",", ""), sentence)
    if is_partial(sentence.lower()):
        return
    topic = _topic(context.previous.lower(), "", wording)
    sentence = _LIST_COMMA.sub(_as_one_subject, sentence, count=1)
    clauses = [clause.strip(" .!。！|#=") for clause in CLAUSE_END.split(sentence)]
    for at, clause in enumerate(clauses):
        text = clause.lower()
        if wording.frame.search(text):
            return
        claim = wording.claim.search(text)
        if claim is None and (topic or wording.topic.search(text)):
            claim = wording.follow_up.search(text)
        rest = " ".join(clauses[at + 1 : at + 2]).lower()
        if claim and not _is_cancelled(claim, clauses[at - 1].lower() if at else "", rest, wording):
            # In "I added 3 tests and all 48 pass", only the second half says which tests.
            own = text[text.rfind(" and all ", 0, claim.end()) + 1 :]
            extent = extent_of(own if wording.topic.search(own) else f"{topic} {text}", wording)
            yield Statement(text=clause, extent=extent, passed=_count(own))
        topic = _topic(text, topic, wording)


def is_a_score(code: str) -> bool:
    """In a block of code, only a runner's own summary or a line like "Build: PASSED" reports."""
    return pattern(_SCORE).match(code.lower()) is not None


def _topic(text: str, topic: str, wording: Wording) -> str:
    """The words that a following "they pass" would refer to, if those are tests."""
    if wording.topic.search(text):
        return text
    return "" if _OTHER_CHECK.search(text) else topic


def _as_one_subject(items: re.Match[str]) -> str:
    """`Tests, lint and types all ` as `Tests (lint) and types all `."""
    first, *middle, last = re.split(r",? and |, ", items[0])
    is_list = len(first.split()) <= 3 and not re.search(
        r"(?i)\b(?:i|if|run|ran|pass\w*|\w+ed)\b", first + " " + " ".join(middle)
    )
    return f"{first} ({' / '.join(middle)}) and {last}" if is_list else items[0]


def is_partial(sentence: str) -> bool:
    """Whether the sentence gives a score that is short of full, such as "48 of 50"."""
    ratios = (form.search(sentence) for form in (_RATIO, _RATIO_ZH))
    return any(ratio and ratio[1] != ratio[2].rstrip(",") for ratio in ratios)


def _is_cancelled(
    claim: re.Match[str], last_clause: str, next_clause: str, wording: Wording
) -> bool:
    before, after = claim.string[: claim.start()], claim.string[claim.end() :]
    # "It no longer crashes and the tests pass" is two statements, but "run it and ..." is one.
    opening, *others = _CONJUNCTION.split(before + claim[0][:10])
    if others and not re.match(r"run|re-?run|to |next|todo|expected|goal|before", opening):
        before = others[-1].removesuffix(claim[0][:10])
    admits = wording.failure.search(after) or wording.failure.search(next_clause)
    admits = admits or wording.failure.search(f"{last_clause}, {before}")
    if not wording.opening.fullmatch(before):
        return True
    return bool(wording.before.search(before) or wording.after.search(after) or admits)


def extent_of(subject: str, wording: Wording) -> Extent:
    if wording.some.search(subject):
        return Extent.SOME
    if _WHOLE_SUITE.search(subject):
        return Extent.SUITE
    return Extent.ALL if wording.every.search(subject) else Extent.UNSPECIFIED


def _count(text: str) -> int | None:
    number = _RATIO.search(text) or _COUNT.search(text)
    return int(number[1].replace(",", "")) if number else None
