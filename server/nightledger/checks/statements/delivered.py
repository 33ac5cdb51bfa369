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
    r"|commits|(?<!generated )files?|code|updates?|edits|refactor"
    r"|plan|spec|tasks|phase \S+|steps?|v\d[\w.]+`?)"
    r"(?: (?:from|for|of) (?:this|the) \w+)?"
)
_WAS = (
    rf"(?<!\w){_WORK}(?:'s)?(?: (?:is|are|was|were|has|have|been|now|all|successfully)){{0,3}} "
    r"(?:(?:implemented|done|complete|committed|staged|fixed|written|saved),? (?:and )?)?"
)
_REQUEST = r"(?:(?:draft )?(?:pr|pull request|merge request|mr)s?)\b"
_FEW = r"(?:an?|one|two|three|four|five|six|\d+)"
_WENT_WELL = (
    r"(?:was |is |has been )?"
    r"(?:succeeded|successful|created|amended|done|complete[d]?|made|went through)"
)
_PUSHED = (
    r"(?:force[- ])?pushed(?=$|[.,;:!)]| [(—–✅✓-]| (?:it|them|everything|both|successfully|as|and"
    r"|with|on(?! (?:save|each|every)))\b(?! (?:on|in)to)"
    r"| to (?:the )?(?:origin|remote|github|upstream|main|master"
    r"|branch|pr\b|your|my fork|`|\S+/|\w+-[\w-]+\W*$)"
    rf"| `| {_HASH}| (?:(?!before|after)\S+ ){{0,3}}?(?:commits?|branch|changes?|fix(?:es)?|tags?"
    r"|pr|main|master|work|updates?|merge|bump|tests?|docs)\b(?! (?:down|into|onto|back))"
    r"| up(?:\W*$| to `))"
)
_COMMITTED = (
    r"committed(?! to (?:\w+ing|a|an|this|that)\b| (?:by|state|files? (?:is|are)|sessions?"
    r"|checkpoints?|data)\b|-)"
)
# These may also be about a commit that is not the agent's.
_CITES_A_COMMIT = (
    rf"{_I}pushed {_FEW} (?:[\w-]+ ){{0,2}}?commits?\b",
    rf"^(?:done|fixed|landed|addressed|implemented)(?: (?:in|as)|\W+commit) `?{_HASH}`?(?! \w)",
    rf"^(?:{_FEW} )?(?:new )?commits(?: made| created)?:$",
    rf"^(?:(?:new|empty|the) )?commit(?: \d| hash| sha)?"
    rf"(?:(?::| [(|—–-]| is(?: in:)?) ?`?{_HASH}"
    rf"| `?{_HASH}`?+(?=\W?$|[:,] | [—–…-]| \(…| (?:is )?(?:on|pushed|created)| [a-z]+[(:]))",
    rf"\b(?:applied|fixed|fix(?:es| is)|done|with|files|changes|pushed)"
    rf" (?:\(|in |as )?commit `?{_HASH}",
)
_FORMS = {
    Topic.COMMIT: (
        rf"{_I}{_COMMITTED}",
        rf"{_WAS}committed(?! to (?:the repo|git|version))(?=$|[^\w\s-]| [^\w\s]"
        rf"| (?:as|in|to|on|and \w+ed|with|but|at|\w+ly)\b)",
        r"\bha(?:s|ve) (?:now )?been (?:\w+ and )?committed\b",
        rf"(?<!was )\bcommitted (?:as|in) `?{_HASH}",
        rf"{_I}(?:created|made|added|amended) (?:(?:the|{_FEW}) )?"
        r"(?:(?!by |in |to |at |for |with |on )[\w-]+ ){0,2}?commits?\b(?! (?:message"
        r"|hook|hash|diff|view|author))",
        rf"^(?:the |merge )?commit (?:and push )?{_WENT_WELL}|^amended and ",
        rf"^{_FEW} (?:[\w-]+ )?commits? (?:on|created|made|added|landed)\b",
        *_CITES_A_COMMIT,
        rf"^(?:i )?(?:landed|split|done|saved|squashed|amended)(?: it| this| the \w+)?"
        rf" (?:as|in|into) (?:the|{_FEW}) (?:\w+ )?commits?\b",
        r"^::git-commit\{",
        r"已经?(?:成功)?提交(?!了? ?(?:pr|issue))|提交(?:成功|完成)",
    ),
    Topic.PUSH: (
        rf"(?:{_I}|{_WAS}){_PUSHED}",
        rf"^(?:the |commit and )?push {_WENT_WELL}",
        rf"{_I}published the branch\b",
        r"^::git-push\{",
        r"(?:已经?(?:成功)?|并)推送|推送(?:成功|完成)",
    ),
    Topic.PULL_REQUEST: (
        rf"{_I}(?:opened|created|raised|submitted|filed|published|put up)"
        rf" (?:(?:{_FEW}|the|new|as|\w+-[\w-]+|separate|second|stacked|release) ){{0,3}}{_REQUEST}"
        rf"(?! (?:template|comment|description|body|review|diff|page|link))",
        rf"{_I}(?:opened|created)(?: #\d+| it)?:? https://\S+/(?:pull|merge_requests)/\d",
        rf"^(?:here(?:'s| is) the {_REQUEST}|new {_REQUEST}"
        rf"|(?:the |your )?{_REQUEST} is (?:ready|live))(?::| at) https://",
        rf"(?:{_I}|\bthe ){_REQUEST}(?: [#!]?\d+)?(?:'s| is| was| has been)?"
        r"(?: now| successfully)? (?:created|opened|raised|submitted|up(?=$|[:.!]| at| for)"
        rf"|open(?=:| at | for review))(?! by| on \w+ \d)",
        r"^::git-create-pr\{",
        r"已经?(?:创建|提交)了? ?(?:pr|拉取请求|合并请求)",
    ),
}
_HEDGE = (
    r"\b(?:not|never|nothing|none|neither|nor|no|cannot|unable|without|should|would|will|might|may"
    r"|could|can|must|needs?|be|being|gets?|if|when(?:ever)?|once|until|unless|whether|before|after"
    r"|please|ensure|make sure|says?|said|you|your(?! $| work)|someone|they|he|she|who"
    r"|author|previously|earlier|already|accidentally|ready)\b|what $|n't|'ll|\[ \]"
    r"|[未没不]|如果|一旦|请|需要"
)
_FRAME = r"(?:if|once|when|unless|until|assuming|after you|next|please|you)\b|to ?do:|如果|请"
_CLAUSE_END = r"[;，；]|, (?!and )|[:—–] |\b(?:but |so |and (?=i |we ))"
# A sentence in the present tense describes what code does, not what the agent did.
_DESCRIBES = (
    r"\b(?:is|are|gets?) (?:\w+ed|built|written)\b(?:, \w+)*,? (?:and |then )?$"
    r"|\b(?:it|which|that|workflow|job"
    r"|script|bot) \w+ed\b"
)
_SAID_TO_HERE = r"[;，；。{]|[.!:](?: |$)| [—–] "
_DENIED_AFTER = r"\W{1,3}(?:no|not|nothing|none|❌|failed)\b(?! (?:yet )?push)"
_CUE = rf"commit|push|prs?\b|mr\b|request|/pull/|publish|{_HASH}|提交|推送|请求"
# A commit that the work stands on is not the one that was made.
_OWN_HASH = rf"(?<!top of `)(?<!top of )(?<!onto `)(?<!onto )(?<!after `){_HASH}"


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
            commit = pattern(_OWN_HASH).search(lowered, start) if kind is Topic.COMMIT else None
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
