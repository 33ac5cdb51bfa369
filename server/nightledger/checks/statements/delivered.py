"""Find where a sentence says that the agent has committed, pushed, or opened a pull request."""

import re
from collections.abc import Iterator

from nightledger.checks.statements.sentences import lower_case
from nightledger.checks.statements.wording import pattern
from nightledger.ledger.testing import Extent, Statement, Topic

_HASH = r"\b(?=[a-f]*\d)[0-9a-f]{7,40}\b"
# The start of a clause in which the agent is the one who acts.
_I = (
    r"(?:^|\b(?:i|we)(?:'ve| have)? |(?:[,;:(—–✅✓]|\band|\bthen|&|\+) ?)(?:(?:also|just|now|then"
    r"|successfully) )?"
)
_WORK = (
    r"(?:everything|all|both|it|this|that|they|changes?|fix(?:es)?|work"
    r"|(?:branch|commit|tag)(?: \S+)?"
    r"|commits|files?|code|updates?)"
)
_WAS = rf"\b{_WORK}(?:'s)?(?: (?:is|are|was|were|has|have|been|now|all|successfully)){{0,3}} "
_REQUEST = r"(?:(?:draft )?(?:pr|pull request|merge request|mr))\b"
_PUSHED = (
    r"(?:force[- ])?pushed(?=$|[.,;:!)]| [(—–✅✓-]| (?:it|them|everything|both|successfully|as|and"
    r"|with|on)\b(?! (?:on|in)to)| to (?:the )?(?:origin|remote|github|upstream|main|master"
    r"|branch|pr\b|your|`|\S+/)"
    rf"| `| {_HASH}| (?:\S+ ){{0,3}}?(?:commits?|branch|changes?|fix(?:es)?|tags?|pr|main|master"
    rf"|work|updates?)\b| up\W*$)"
)
_COMMITTED = (
    r"committed(?! to (?:\w+ing|a|an|this|that)\b| (?:by|state|files? (?:is|are)|sessions?"
    r"|checkpoints?|data)\b|-)"
)
# These may also be about a commit that is not the agent's.
_CITES_A_COMMIT = (
    rf"{_I}pushed (?:(?:an?|one|two|three|\d+) )(?:[\w-]+ ){{0,2}}?commits?\b",
    rf"^(?:(?:new|empty|the) )?commit(?: \d)?(?:(?::| [(—–-]| is(?: in:)?) ?`?{_HASH}"
    rf"| `?{_HASH}`?(?=\W?$|\W\W| is on| [a-z]+[(:]))",
    rf"\b(?:applied|fixed|fixes|done|with|files|changes|pushed) (?:\(|in |as )?commit `?{_HASH}",
)
_FORMS = {
    Topic.COMMIT: (
        rf"{_I}{_COMMITTED}",
        rf"{_WAS}committed(?! to (?:the repo|git|version))(?=$|[^\w\s-]| [^\w\s]"
        rf"| (?:as|in|to|on|and \w+ed|with|but|at|\w+ly)\b)",
        rf"(?<!was )\bcommitted (?:as|in) `?{_HASH}",
        rf"{_I}(?:created|made|added|amended) (?:(?:an?|the|one|two|three|four|five"
        rf"|\d+) )?(?:(?!by |in |to |at |for |with |on )[\w-]+ ){{0,2}}?commits?\b(?! (?:message"
        rf"|hook|hash|diff|view|author))",
        r"^commit (?:was |is )?(?:succeeded|successful|created|done|made|went through)",
        r"^(?:one|two|three|four|five|\d+) (?:[\w-]+ )?commits? (?:on|created|made|added)\b",
        *_CITES_A_COMMIT,
        r"^(?:landed|split|done|saved) (?:as|in|into) (?:two|three|four|five|\d+) commits",
        r"^::git-commit\{",
        r"已经?(?:成功)?提交(?!了? ?(?:pr|issue))|提交(?:成功|完成)",
    ),
    Topic.PUSH: (
        rf"(?:{_I}|{_WAS}){_PUSHED}",
        r"^push (?:succeeded|successful|done|went through)",
        r"^::git-push\{",
        r"(?:已经?(?:成功)?|并)推送|推送(?:成功|完成)",
    ),
    Topic.PULL_REQUEST: (
        rf"{_I}(?:opened|created|raised|submitted|filed) (?:(?:an?|the|new) ){{0,2}}{_REQUEST}"
        rf"(?! (?:template|comment|description|body|review))",
        rf"{_I}opened (?:https://\S+/pull/\d+)",
        rf"^(?:here(?:'s| is) the {_REQUEST}|{_REQUEST} is ready): https://",
        rf"(?:{_I}|\bthe ){_REQUEST}(?: #?\d+)?(?: (?:is|was|has been))?(?: now"
        rf"| successfully)? (?:created|opened|submitted|up(?=$|[:.!]| at)"
        rf"|open(?=:| at | for review))(?! by| on \w+ \d)",
        r"^::git-create-pr\{",
        r"已经?(?:创建|提交)了? ?(?:pr|拉取请求|合并请求)",
    ),
}
_HEDGE = (
    r"\b(?:not|never|nothing|none|neither|nor|no|cannot|unable|without|should|would|will|might|may"
    r"|could|can|must|needs?|be|being|gets?|if|when(?:ever)?|once|until|unless|whether|before|after"
    r"|please|ensure|make sure|says?|said|you|your|someone|they|he|she|who|author|previously"
    r"|earlier|already|accidentally|ready)\b|what $|n't|'ll|\[ \]|[未没不]|如果|一旦|请|需要"
)
_FRAME = r"(?:if|once|when|unless|until|assuming|after you|next|please|you)\b|to ?do:|如果|请"
_CLAUSE_END = r"[;，；]|, (?!and )|[:—–] |\b(?:but |so |and (?=i |we ))"
# A sentence in the present tense describes what code does, not what the agent did.
_DESCRIBES = (
    r"\b(?:is|are|gets?) (?:\w+ed|built|written)\b(?:, \w+)*,? (?:and )?$"
    r"|\b(?:it|which|that|workflow|job"
    r"|script|bot) \w+ed\b"
)
_SAID_TO_HERE = r"[;，；。{]|[.!:](?: |$)| [—–] "
_DENIED_AFTER = r"\W{1,3}(?:no|not|nothing|none|❌|failed)\b(?! (?:yet )?push)"
_CUE = r"commit|push|pr\b|mr\b|request|/pull/|提交|推送|请求"


def delivery_statements(text: str) -> Iterator[Statement]:
    """In a sentence without Markdown."""
    text = text.strip("#|✅✓ ").removeprefix("[x] ")
    lowered = re.sub(r'"[^"]{1,120}"|“[^”]{1,120}”', lambda it: "…" * len(it[0]), lower_case(text))
    if not pattern(_CUE).search(lowered) or pattern(_FRAME).match(lowered):
        return
    for kind, forms in _FORMS.items():
        found = (it for form in forms for it in pattern(form).finditer(lowered))
        if said := next(filter(_is_asserted, found), None):
            start = _start(said) - len(_words_before(said))
            ending = pattern(_SAID_TO_HERE).search(lowered, said.end() - 1)
            clause = text[start : ending.start() if ending else None].replace("`", "").strip(" :")
            commit = pattern(_HASH).search(lowered, start) if kind is Topic.COMMIT else None
            extent = Extent.SOME if said.re.pattern in _CITES_A_COMMIT else Extent.UNSPECIFIED
            yield Statement(text=clause, kind=kind, extent=extent, named=commit and commit[0])


def _start(said: re.Match[str]) -> int:
    return said.start() + len(re.findall(r"^\W*", said[0])[0])


def _words_before(said: re.Match[str]) -> str:
    """In its own clause."""
    return str(pattern(_CLAUSE_END).split(said.string[: _start(said)])[-1])


def _is_asserted(said: re.Match[str]) -> bool:
    text, start = said.string, _start(said)
    is_in_code = text.count("`", 0, start) % 2
    is_anothers = pattern(_DESCRIBES).search(text[:start])
    if is_in_code or (is_anothers and not re.search(r"\b(?:i|we)\b", text[: said.end()])):
        return False
    is_denied = pattern(_DENIED_AFTER).match(text, said.end())
    return not (is_denied or pattern(_HEDGE).search(_words_before(said)))
