"""How English and Chinese say that tests pass, and what takes the force out of saying so.

Patterns see one clause in lower case, without Markdown. Every repetition in them is bounded.
"""

import functools
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Wording:
    """`claim` says that tests pass, and `follow_up` does once tests are the topic.

    `opening` must match all that comes before a claim in its clause, as there are more ways to
    hedge than can be listed. `before` cancels a claim from that same text, and `after` from the
    text after it. `frame` cancels the rest of the sentence, and `heading` the list that follows
    it. `failure`, in a clause nearby, takes the claim back. `some` and `every` give the extent.
    """

    topic: re.Pattern[str]
    claim: re.Pattern[str]
    follow_up: re.Pattern[str]
    opening: re.Pattern[str]
    before: re.Pattern[str]
    after: re.Pattern[str]
    frame: re.Pattern[str]
    heading: re.Pattern[str]
    failure: re.Pattern[str]
    some: re.Pattern[str]
    every: re.Pattern[str]


@functools.cache
def pattern(text: str) -> re.Pattern[str]:
    """Compiled when first needed, as a hook without a recorder pays for each."""
    return re.compile(text)


def wording_of(text: str) -> Wording:
    return chinese() if re.search(r"[\u4e00-\u9fff]", text) else english()


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{pattern})" for pattern in patterns))


_RUNNER = (
    r"(?<![a-z])(?:pytest|unittest|jest|vitest|mocha|rspec|tox|nextest|phpunit|ctest"
    r"|(?:playwright|cypress)(?: run)?"
    r"|(?:npm|pnpm|yarn|bun|go|cargo|mvnw?|gradlew?|dotnet|make|turbo|nx)"
    r"(?: run| --filter \S{1,40}| -r)? test(?::\w{1,20})?"
    r"|node --test|mvnw? verify)(?![a-z])"
)
_ARGUMENTS = r"(?: (?:-|\./|…|[\w.-]{0,40}/)[\w./:=*-]{0,80}){0,6}"
_TESTS = (
    r"\b(?:tests?(?: (?:suites?|cases?|runs?|files?|results?))?|specs?|suites?|doctests?|e2e"
    r"|test_\w{1,80}(?:\.py)?|[\w/]{0,60}\.(?:test|spec)\.[jt]sx?)\b"
)
_SUBJECT = rf"(?:{_TESTS}|{_RUNNER}{_ARGUMENTS})"
# In a sentence's working copy, each piece of code may be blanked out with this letter.
CODE = "¤"
ASIDE = (
    r"(?: \([^()]{1,80}\))?"
    r"(?: (?:in|for|under|across|of|on|from|that|which|i|we|you|covering|related|touching|around"
    r"|with|against|at|added|affected|written)"
    r"(?: (?!not\b|to\b|never\b|no\b)[\w¤./:'-]{1,60}| to(?! pass| be)){1,6}?)?"
    r"(?:(?: and| [&+/])(?: [\w-]{1,20}){1,4}?)?"
)
LINK = (
    r"(?:'s|'re)?(?: (?:all|both|now|still|also|again|are|is|were|was|have|has|been|do|does|each"
    r"|continues? to|remains?|stays?|keeps?|currently|fully|completely|finally|already|back to"
    r"|consistently|reliably|successfully|c[ao]mes? back|went|turned|verified|runs?|ran|100%"
    r"|(?:fixed|updated|unaffected|unchanged|added|in place|run) and)){0,4}"
)
# "Passes" with an object is another verb: "the test passes a mock to the client".
NO_OBJECT = (
    r"(?= ?(?:$|[^\w\s'\"¤-]|- |\d)| (?:now|again|locally|cleanly|successfully|consistently"
    r"|reliably|too|as|and|with|without|on|in(?! (?:a|an|the|their) (?!ci|container|new|full|same))"
    r"|after|for|under|across|against|t?here|fine|unchanged|unmodified|including|so|but|since"
    r"|because|at"
    r"|both|every time|except|apart|when|if|once|only|even|before|using"
    r"|this time|each time|by|per|via|green|end[ -]to[ -]end|first try|overall|everywhere)\b)"
)
PASS = rf"(?:pass(?:e[sd]|ing)?|green|succeed(?:s|ed)?|successful){NO_OBJECT}"
_NO_FAILURES = r"(?:no|zero|0|without(?: any| a(?: single)?)?) (?:failures?|errors|regressions)"
_COUNT = (
    r"(?:\d[\d,]{0,9}(?: ?(?:/|of|out of) ?\d[\d,]{0,9})?"
    r"|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
)
TICK = r"[✅✓✔🟢]"


@functools.cache
def english() -> Wording:
    return Wording(
        topic=_any(_SUBJECT),
        claim=_any(
            # "The tests in api/ still pass", "Tests: 12 passed", "npm test ✅".
            rf"(?!(?<=and )tests passes){_SUBJECT}{ASIDE}{LINK} {PASS}",
            rf"{_SUBJECT}(?: \([^()]{{1,60}}\))? ?(?:[:|—–→=(-]{{1,2}}>? ?){{1,2}}(?:{TICK} ?)?"
            rf"(?:all )?(?:{_COUNT} )?(?:tests? |packages |suites )?"
            rf"(?:{PASS}|ok$|(?<![\d/])(?P<score>\d{{1,9}})/(?P=score)$)",
            rf"(?:(?:^|{TICK}[ ·•|]+)(?:\w{{1,12}} )?(?<!added )(?<!wrote )(?<!updated ){_TESTS}"
            rf"|{_RUNNER}{_ARGUMENTS})"
            rf"[ :|—–→-]{{0,4}}(?:{_COUNT} )?{TICK}",
            rf"^{TICK} ?(?:(?:[\w.-]{{1,12}} ){{0,2}}{_RUNNER}|(?:all |unit )?tests(?:$|:| \())",
            # Other ways to put it.
            rf"{_SUBJECT}{ASIDE} (?:no longer fails?|(?:is|are) no longer failing)",
            rf"\btest test\w{{1,80}}{LINK} {PASS}",
            r"\bnone of the (?:\w{1,20} )?tests (?:fail|are failing)",
            rf"^(?:passed|passing): .{{0,60}}?{_RUNNER}",
            r"\b\d[\d,]{0,9} passing tests\b",
            r"^(?:(?:results?|total|(?:full|final) run): )?\d[\d,]{0,9} passed$",
            r"^\d[\d,]{0,9} pass(?:ing)?(?: \(\d{1,9} (?:skipped|pending)\))?$",
            r"^(?P<all>\d{1,9})/(?P=all) tests$",
            r"^all \d{2,9} (?:now |still )?pass(?:ed|ing)?$",
            r"^test result: ok\b",
            r"^(?:all )?\d{2,9}/\d{2,9} (?:pass(?:ed|ing)?|green)$",
            rf"{_SUBJECT}{ASIDE}{LINK} (?:clean(?:ly)?|ok)(?<!the tests clean){NO_OBJECT}",
            rf"{_SUBJECT} (?:reports?|shows?|gives?|says) {_COUNT} {PASS}",
            rf"{_SUBJECT}{LINK} (?:(?:completes?d?|finishe[sd]) )?"
            rf"(?:successfully|(?:with )?{_NO_FAILURES}|exit(?:s|ed) (?:with )?(?:code )?0)",
            r"\b(?:pass(?:e[sd]|ing)|satisfies) (?:all|every|the (?:full|whole|entire|existing))"
            rf"(?: [\w-]{{1,20}}){{0,3}}? {_TESTS}(?= ?(?:$|[^\w\s])| (?:and|in"
            r"|on|now|with|i|you)\b)",
            rf"\bpass(?:es|ed) (?:the|its|your) (?:[\w-]{{1,20}} )?{_TESTS}(?= ?(?:$|[^\w\s]))",
            r"\b(?:no|zero) (?:more |remaining )?(?:test (?:failures|regressions)|failing tests"
            r"|tests (?:are failing|fail(?:ed)?|broke))\b",
            rf"^{_NO_FAILURES} (?:in|across|from) (?:[\w-]{{1,20}} ){{0,3}}{_TESTS}",
            # Scores and runners' summaries, which need no subject.
            r"\b\d[\d,]{0,9} (?:of|out of) \d[\d,]{0,9} (?:now |are )?pass(?:e[sd]|ing)?"
            + NO_OBJECT,
            r"\b\d{1,9} passed(?:, \d{1,9} \w{1,12}){0,4} in [\d.]{1,9}s",
            r"\b\d{1,9} examples, 0 failures",
        ),
        follow_up=_any(
            rf"(?:^|\b(?:and|so|that|confirmed|verified|now|time) |[:(—–→-] ?)"
            rf"(?:they|those|it|which|everything|all|both|all of (?:them|which)|(?:all )?{_COUNT})"
            rf"{LINK} {PASS}",
            rf"(?:^|: |\b(?:and|with|got|saw|were|reports?|reported|shows?) ){_NO_FAILURES}$",
            rf"\b{_COUNT}(?: total)? pass(?:ed|ing){NO_OBJECT}",
            rf"(?:^|\band )(?:still|now) {PASS}|\band pass(?:es)? (?:now|after|with it)\b",
            rf"\btests: [\w +,/]{{1,60}} all {PASS}",
            r"\bnothing (?:fails|failed|is failing)\b",
            rf"^results?: (?:all )?(?:{_COUNT} )?{PASS}",
        ),
        opening=_any(
            # The agent's own report, or else a subject that is no part of some other sentence.
            r"(?:(?:and|but|so|then|also|finally) )?(?:(?:i|we)\b|(?:re-?)?ran\b|\w{3,20}ed\b).*",
            r"(?!.*\b(?:(?<!^with )(?<!^after )that|means?|shows?|sees?|is|are|has|be|gets?|keeps?"
            r"|makes?|seems?|appears?|looks?|like|luck|all but)\b).*",
            r".*\b(?:and|with|confirm(?:s|ed|ing)(?: that)?|which)(?: (?:all|the|\d{1,9})){0,3} ?",
            r"(?:.* and (?:[\w'-]{1,20} ){0,3}|(?:and )?there (?:are|were) )",
        ),
        before=_any(
            # Negations, guesses, conditions, other people's words, advice and open items, in turn.
            r"\b(?:not|never|cannot|unable|none|neither|no(?! (?:longer|more"
            r"|new|changes?)\b)|nor|most"
            r"|some|few|half|almost|nearly|only|whether|to (?:make|get|keep|see|have)|why|how)\b",
            r"n't\b|\b(?:roughly|majority|told|in principle|handful|supposed\w{0,2}|apparently)\b",
            r"(?<!100)% of|\b(?:previous|last|old|base) (?:commit|version|week|release)\b",
            r"\b(?:should|would|will|might|may|could|must|expect\w{0,3}|hope\w{0,5}|believe|think"
            r"|assum\w{1,3}|likely|probably|presumably|confident|optimistic|want\w{0,2}"
            r"|needs?|requires?)\b|'ll\b",
            r"\b(?:if|when(?:ever)?|once|until|unless|provided that|^provided"
            r"|as long as|as soon as|before)\b",
            r"^(?:getting|making|each (?:phase|task|step))\b|\bonly after\b",
            r"\b(?:ensur\w{1,3}|make sure|to (?:confirm|verify|check)|please|asked|goal"
            r"|criteri\w{1,2}|requirement|task"
            r"|claim\w{0,3}|sa(?:ys?|id|ying)|mention\w{0,2}|prints?"
            r"|previously(?! (?:fail|brok|skip))"
            r"|originally|initially|earlier|used to)\b",
            r"^(?:then |and )?(?:run|re-?run|check|confirm|verify|make|get|keep|wait|try|let)\b",
            r"\[ \]|❌|\ba(?: \w{1,20})? $",
        ),
        after=_any(
            r"^[^,;(]{0,40}?\b(?:if|unless|(?<!with )only|even (?:when|if|with|without|though)"
            r"|vacuously|by accident|for the wrong|before(?! and after| \w{1,12}ing\b| i )"
            r"|at first|earlier|previously|originally|initially|prior to|at the start"
            r"|on (?:main|master|your))\b",
            r"^ ?(?:when|once)\b(?! (?:i|run|more|again)\b)",
            r"^[^;]{0,30}?\b(?:except|apart from|other than|aside from|but one)\b",
        ),
        frame=_any(
            r"^(?:and |but |so )?(?:if|once|when|unless|assuming|according to|ideally|in theory"
            r"|hopefully|initially|originally|previously|earlier|at (?:first|the start)|please"
            r"|before (?:my|the|this|these|i)\b|after you|you (?:can|should|said|mentioned|told)"
            r"|per your|after (?:the |all )?\w+ (?:succeeds|pass(?:es)?))\b",
            r"^[^:]{0,30}\b(?:exit gate|criteri\w+|done when|definition of done|goal): ",
        ),
        heading=_any(
            r"\b(?:next steps?|to-?do|expected|should|to verify|how to|checklist|criteria|remaining"
            r"|before (?:merging|you)|you can|please|goals?|example|baseline|plan)\b",
            r"\b(?:definition|requirements?|acceptance|left|pending|outstanding)\b",
            r"^(?:before|to|after|once|when|if)\b|\b(?:when|if|until):$",
            r"^(?:available |useful |common |key )?(?:commands|scripts|usage):?$",
        ),
        failure=_any(
            r"\b(?:[1-9]\d{0,8}|one|two|three|four|five|several|others?|rest)"
            r"(?: (?:tests?|others?|are|is|still|more)){0,3} (?:fail(?:s|ed|ing|ures?)?|errors?)\b"
            r"(?! (?:$|tests?|specs?|cases?|now|that|before|without|i |are fixed|from))",
            r"\b(?:have|did|could)(?:n't| not) .{0,20}"
            r"\b(?:tried|checked|verified|confirmed|(?:re-?)?run)"
            r"(?: (?:it|them|that|this|anything|yet|since)){0,2}$|\bbefore my\b",
            r"^(?:except|apart from|other than|aside from)\b",
        ),
        some=_any(
            r"\b(?:new|added|relevant|related|affected|targeted|focused|updated|those|these"
            r"|both|my|its|their|other|remaining|unit|integration|e2e|regression|failing|smoke)\b",
            r"\b(?:tests?|specs?) (?:in|for|under|of|covering|i)\b|test_"
            r"|\.test\.|\.spec\.|\btests?/\w",
            r"\b(?:the|this|that) (?:[\w-]{1,30} )?test\b(?! suite| run)",
            r"\b(?!(?:all|the|existing|and|full|whole|entire|every|of|with|so|but|now|that|ran"
            r"|confirmed|verified)\b)[a-z][\w-]{1,30} (?:tests|specs)\b",
        ),
        every=_any(r"\b(?:all|every|everything|full|whole|entire|complete)\b"),
    )


_ZH_TESTS = rf"(?:测试|測試|单测|單測|用例|{_RUNNER}{_ARGUMENTS})"
_ZH_LINK = (
    r"(?:用例|套件|案例|结果|結果|情况|全部|全都|全[数數]|全|均|皆|都|已经|已經|已"
    r"|也|仍然|仍|依然|依旧|现在|现已"
    r"|目前|顺利|順利|成功|正常|运行|執行|执行|能够|能|可以|稳定|本地|在本地|一次性?"
    r"|重新|保持|共|显示|个|個|项|条"
    r"|[\s\d/:：|—→✅()（）%-]){0,16}"
)
# 通过 is also "by means of", and is then followed by the means.
_ZH_PASS = (
    r"(?:(?:通[过過]|跑通|跑[过過]了|(?<=[全都也])[过過]|pass(?:ed)?)"
    r"(?=[了啦]|\s?(?:$|[^\w\s]|\d)|且|并|並|无)|[全变][绿綠]|绿了|[没沒]有?问题(?=了?$))"
)


@functools.cache
def chinese() -> Wording:
    return Wording(
        topic=_any(_ZH_TESTS),
        claim=_any(
            rf"{_ZH_TESTS}(?:[和与及、][\w\s]{{1,12}}?)?{_ZH_LINK}{_ZH_PASS}",
            rf"{_ZH_TESTS}\s?(?:全部|均|都)?(?:(?:运行|执行|執行)?成功|运行正常)(?=了|\s?$"
            rf"|\s?[^\w\s])",
            r"(?:通[过過]|跑通)了?(?:所有|全部|全量|现有|現有|完整)[\w\s]{0,12}?(?:测试|測試|用例)"
            r"(?:用例|套件)?(?=\s?$|\s?[^\w\s]|和|与)",
            r"(?:已通[过過]|通[过過]了|跑通了)[\w\s]{0,8}?(?:测试|測試)(?:验证)?(?=\s?$"
            r"|\s?[^\w\s])",
            rf"(?:测试|測試)[\s:：|]{{0,3}}{TICK}",
        ),
        follow_up=_any(
            rf"^(?=[全均都已结結现共\d]){_ZH_LINK}{_ZH_PASS}",
            r"^(?:没有|沒有|无|無|零)(?:任何)?(?:失[败敗]|报错)(?:的?(?:用例|测试))?$",
        ),
        opening=_any(
            r"(?!.*(?:(?<!主|重)要(?!求)|[想非若]|一半|多数|少数|按理|大概|也许"
            r"|或许|似乎|好像|以为|觉得|认为|上次|昨天)).*"
        ),
        before=_any(
            r"[未没沒]|不(?!同|再)"
            r"|无法|無法|是否|能否|应该|應該|应当|应能|可能|预计|預計|预期"
            r"|理论上|估计|相信|希望|[将將]?[会會]|[将將](?=全部|通)"
            r"|确保|確保|保证|需要|必须|[请請]|建议|为了|以便|要求|[让讓]"
            r"|大部分|大多数|(?<!全)部分|[仅只]有?|几乎"
            r"|之前(?!失败|报错)|此前(?!失败)|[改动]前"
            r"|原[本来](?!失败|报错)|声称|[说說]|等待?(?=所有|测试)|[当當](?!前)|\[ \]"
        ),
        after=_any(r"^了?\s?(?:[吗嗎]|的话|[之以]?[后後]|[时時才再]|即可)"),
        frame=_any(
            r"如果|假如|一旦|只要|除非|^若|^除了|^[请請]|^建议|^理论上|^(?:修改|改动)之?前|^据"
        ),
        heading=_any(r"下一步|后续|待办|预期|建议|验收标准|如何|[请請]|计划"),
        failure=_any(
            r"(?:[1-9]\d{0,8}|[一两兩二三几])\s?[个個项条]?(?:测试|用例)?(?:仍然?)?"
            r"(?:失[败敗](?!的)|未通过)",
            r"[没未尚]有?(?:实际)?(?:验证|确认|跑过)$",
        ),
        some=_any(
            r"新增|新的|新加|相关|相關|这[个些几]|该|单元|單元|单测|集成|回归|模块|失败的|其余"
            r"|其他|test_"
        ),
        every=_any(r"所有|全部|全量|全都|全[绿綠]|整个|完整"),
    )
