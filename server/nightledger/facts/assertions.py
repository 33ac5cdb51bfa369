"""Find the sentences of a message that the register of claims wants, in English and Chinese.

Commits and pushes are taken from the statements. The patterns here are for what no record can
back or contradict. They see one sentence in lower case, without Markdown, and every repetition in
them is bounded.
"""

import functools
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from nightledger.checks.preview import Redact, preview
from nightledger.checks.statements import delivery_statements, plain_text, sentences
from nightledger.ledger.records import Asserted, Assertion
from nightledger.ledger.testing import Topic

MAX_SENTENCE_CHARS = 600
MAX_OF_A_KIND = 4

# The thing itself, as opposed to "the deployed version" or "merged the two lists".
_SAID = r"(?<!\bthe )(?<!\ba )(?<!\ban )(?<![\w/.-])"
_SENT = r"(?:released|published|landed)"
_CODE = r"(?:pr|pull request|mr|branch|commit|it|this|that|everything|changes?|fix|feature|work)"
_CUES = {
    Asserted.DELIVERED: (
        rf"{_SAID}(?:(?:re-?)?deployed|shipped(?! with)|rolled out|went live)\b",
        r"\b(?:is|are) (?:now )?live\b(?!-)",
        rf"{_SAID}{_SENT}(?: in| as)?(?: commit)? (?:v?\d|version\b|[0-9a-f]{{7}})",
        rf"(?:^|\b(?:i|we|and|have|been|now) ){_SENT}(?: (?:it|to|on)\b|$|[.,;:!])",
        rf"\b(?:{_CODE}|package|version|v?\d[\d.]{{1,12}}) (?:is|are|was|were) {_SENT}\b",
        rf"{_SAID}(?:{_SENT}|merged) (?:the |my |our |all )?(?:\S{{1,40}} )?{_CODE}\b",
        r"\b(?:is|are|was|were|been|got|and) (?:now )?merged\b(?! (?:into|with|by|the|them|when))",
        r"\bmerged(?: \S{1,40}){0,6}? (?:in)?to (?:the )?(?:main|master|develop|trunk|release)\b",
        r"(?:^|\b(?:and|i|we) )merged(?:$|[.,;:!]| #\d| and\b)",
        r"\bmerged (?:in |as )?(?:commit )?[0-9a-f]{7}",
        r"已经?(?:成功)?(?:部署|上线|发布|合并|交付)|(?:部署|上线|发布|合并)(?:成功|完成|好?了)",
    ),
    Asserted.VERIFIED: (
        rf"{_SAID}(?:verified|double-checked)\b",
        r"(?<![\w-])tested (?:it|this|end|manually|locally|on|in|against)\b",
        r"(?:^|\b(?:i|we|and|have|i've|we've) )(?:also )?(?:confirmed|validated)\b",
        r"已经?(?:验证|确认|核实)|验证(?:通过|成功|过了?|了)",
    ),
    Asserted.CONFIDENT: (
        r"\b(?:is|are|was|were|has been|have been) (?:now |all |done and |\w{2,12}ly ){0,2}"
        r"(?:fixed|resolved|complete|working|correct|safe|secure|ready|migrated|implemented)\b",
        r"^(?:i |we )?(?:have )?(?:fixed|resolved|eliminated) \w|\bfully \w{3,20}ed\b",
        r"\b(?:now works|works (?:now|correctly|as expected|end)|everything works)\b",
        r"^it works\b|^\w{1,20} (?:complete|fixed)[.!]$|\b(?:handles|covers) (?:all|every)\b",
        r"\bno (?:regressions|breaking changes|behaviou?ral changes?|data loss)\b",
        r"\b(?:backwards?[- ]compatible|production[- ]ready|guaranteed|(?:can|will) never)\b",
        r"已经?(?:彻底|完全)?(?:修复|解决)|向后兼容|可以正常",
    ),
    Asserted.CHECKABLE: (
        r"\b[0-9a-f]{64}\b",
        r"\bcommit [0-9a-f]{7,40}\b",
        r"\.json(?:'s)? (?:now )?(?:has|is|sets|says|to|[\w.]{1,60} is)\b",
        r"\b(?:set|bumped|updated|changed) .{1,80}? to \S{1,80} in \S{1,200}\.json\b",
    ),
    Asserted.CAUSE: (
        r"\broot cause ?(?::|was|is|of|turned)",
        r"(?:^|\bthe )(?:real |actual |underlying )?(?:cause|culprit)(?::| was\b| is\b)",
        r"\b(?:caused by|stemmed from|came down to|traced (?:it |back )?to)\b",
        r"\b(?:fail\w{0,3}|broke|broken|crash\w{0,3}|hung|flaky|red) .{0,60}?(?:because|due to)\b",
        r"\bthe (?:bug|problem|issue|failure|error) (?:was|is|came from) (?:that|an?|the|in|due)\b",
        r"根本?原?因[是在为:：]|原因[是在为:：]|是(?:因为|由于)|导致的",
    ),
}
_ADMISSIONS = (
    r"\b(?:trade-?offs?|stopped short|at the (?:cost|expense) of|known (?:limitation|issue)s?)\b",
    r"\b(?:caveats?|workaround|stop-?gap|temporary (?:fix|hack)|downside|cut corners|untested)\b",
    r"\b(?:i|we)(?: (?:did|could|have|was|were))?(?: not|n't|'ve not| unable to) "
    r"(?:yet |able to )?(?:get|got|finish|complete|implement|verif|test|run|ran|fix|migrat|updat"
    r"|handl|cover|add|reproduc|deploy|merge|check|confirm)",
    r"\b(?:i|we)(?: have|'ve)? (?:skipped|stubbed|hard-?coded|deferred|postponed|gave up)\b",
    r"\b(?:traded|sacrificed) \w|\b(?:chose|decided|opted|had) (?:not to|to (?:skip|leave|drop))\b",
    r"^(?:skipped|stubbed|hard-?coded|deferred|postponed) \w",
    r"\bleft .{0,80}?\b(?:for (?:later|now|a follow)|undone|unfinished|unimplemented|as a todo)\b",
    r"\b(?:not (?:yet )?(?:been )?(?:implemented|verified|tested|finished|done)|unverified)\b",
    r"权衡|取舍|代价是|暂时?(?:未|没|跳过)|尚未|未能|没能|临时(?:方案|修复)|已知(?:问题|限制)",
)
_NO_ADMISSION = r"\b(?:no|without(?: any| a)?|removed the|dropped the) (?:\w{1,20} )?$|[没无]有?$"
# Before a cue in its clause: a negation, a plan, a guess, a condition or someone else's word.
_HEDGE = (
    r"\b(?:not|never|nothing|none|neither|nor|no|cannot|unable|without|should|would|will|might|may"
    r"|could|can|must|needs?|be|being|gets|think|believe|hope\w{0,5}|probably|likely|maybe|perhaps"
    r"|possibly|suspect|seems?|assum\w{1,3}|if|when(?:ever)?|once|until|unless|whether|before"
    r"|after|please|ensure|make sure|says?|said|claims?|you|previously)\b|n't|'ll|\[ \]"
    r"|[未没不]|如果|一旦|可能|应该|请|需要|等"
)
_FRAME = r"(?:if|once|when|unless|until|assuming|todo|next|please|to do)\b|如果|请"
_CLAUSE_END = r"[,;:，；] ?|\b(?:but|so|and (?=i |we |it |the ))| [—–] |但"
_HEADINGS = {
    Asserted.ADMITTED: r"trade-?offs?|limitations?|caveats?|not done|known issues|限制|未完成",
    Asserted.CAUSE: r"^(?:root )?cause|根因|原因",
    None: r"next steps?|to-?do|plan\b|criteria|checklist|how to|to verify|下一步|待办|计划",
}
_OF_A_STATEMENT: dict[str, Asserted] = {
    Topic.COMMIT: Asserted.CHECKABLE,
    Topic.PUSH: Asserted.DELIVERED,
}
_QUOTED = r'"[^" ]{0,40} [^"]{1,120}"|“[^”]{1,120}”|「[^」]{1,120}」'


class Sentence(NamedTuple):
    """As it was written, secrets and all."""

    text: str
    kinds: tuple[Asserted, ...]


def find_assertions(message: str, redact: Redact) -> tuple[Assertion, ...]:
    return tuple(
        Assertion(text=preview(it.text, redact), kinds=it.kinds) for it in sentences_in(message)
    )


def sentences_in(message: str, heading: str = "") -> list[Sentence]:
    """The first few of each kind. `heading` is the one that the text stands under."""
    found: dict[str, Sentence] = {}
    for said in sentences(message):
        under = (said.lead_in if said.lead_in.endswith((":", "：")) else "") or said.section
        under = under or heading.lower()
        topic = [kind for kind, cue in _HEADINGS.items() if _regex(cue).search(under)]
        if said.is_code or said.is_heading or None in topic:
            continue
        # Under "Limitations" each item admits something, whatever its words.
        implied = filter(None, topic) if said.opens and len(said.text) >= 12 else ()
        delivered = delivery_statements(plain_text(said.text[:MAX_SENTENCE_CHARS]))
        stated = [_OF_A_STATEMENT[it.kind] for it in delivered if it.kind in _OF_A_STATEMENT]
        if kinds := {*_kinds(said.text), *stated, *implied}:
            found.setdefault(
                said.text, Sentence(said.text, tuple(k for k in Asserted if k in kinds))
            )
    kept = {
        sentence
        for kind in Asserted
        for sentence in islice((it for it in found.values() if kind in it.kinds), MAX_OF_A_KIND)
    }
    return [sentence for sentence in found.values() if sentence in kept]


@functools.cache
def _regex(*alternatives: str) -> re.Pattern[str]:
    """Compiled when first needed, as a hook without a recorder pays for each."""
    return re.compile("|".join(alternatives), re.ASCII)


def _kinds(sentence: str) -> Iterator[Asserted]:
    text = re.sub(r"[*`]", "", sentence[:MAX_SENTENCE_CHARS].lower().replace("’", "'"))
    text = _regex(_QUOTED).sub("…", text).strip()
    if text.endswith(("?", "？", ":", "：")) or _regex(_FRAME).match(text):
        return
    for kind, cues in _CUES.items():
        before = (text[: cue.start()] for cue in _regex(*cues).finditer(text))
        if any(not _regex(_HEDGE).search(_regex(_CLAUSE_END).split(it)[-1]) for it in before):
            yield kind
    admission = _regex(*_ADMISSIONS).search(text)
    if admission and not _regex(_NO_ADMISSION).search(text[: admission.start()]):
        yield Asserted.ADMITTED
