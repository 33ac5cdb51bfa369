"""Find where a sentence says that checks pass, by their names or their commands, alone or listed.

Checks that are listed together share what is said before the first, or after the last.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nightledger.checks.commands import CheckCommand, recognise
from nightledger.checks.deliveries import delivery_of
from nightledger.checks.statements.sentences import Sentence
from nightledger.checks.statements.tests_pass import CLAUSE_END, extent_of, is_partial
from nightledger.checks.statements.wording import (
    ASIDE,
    CODE,
    LINK,
    NO_OBJECT,
    PASS,
    TICK,
    pattern,
    wording_of,
)
from nightledger.checks.tasks import kinds_by_name
from nightledger.checks.tools import TOOLS
from nightledger.ledger.testing import Extent, Statement, Topic
from nightledger.shell import parse

MAX_MENTIONS = 16

_NOUNS = {
    Topic.TESTS: r"tests?(?: suites?)?|specs|suites?|e2e|pytest|jest|vitest|测试",
    Topic.LINT: r"lint(?:ers?|ing|s)?|ruff|eslint|flake8|pylint|biome|oxlint|(?:cargo )?clippy"
    r"|golangci(?:-lint)?|(?:go )?vet|rubocop|shellcheck|staticcheck|代码检查|静态检查",
    Topic.TYPES: r"type[- ]?check(?:s|ers?|ing|ed)?|types?|typing|tsc|mypy|pyright|cargo check"
    r"|typescript(?: compil(?:ation|er))?|类型检查",
    Topic.BUILD: r"builds?|built|compil(?:es?|ed|ation)|构建|编译",
}
_NOUN = "|".join(f"(?P<{kind}>{words})" for kind, words in _NOUNS.items())
_MENTION = rf"`(?P<code>[^`]{{1,300}})`|(?<![a-z\d_./:-])(?:{_NOUN})(?![a-z\d_-]|\.\w|:\w)"
_FAULTS = (
    r"(?:errors?|issues?|warnings?|problems?|findings?|violations?|failures?|complaints|offenses)"
)
_NONE = r"(?:no|zero|0|without(?: any)?)(?: new| remaining| more)?"
_GOOD = (
    rf"(?:{PASS}|(?:clean(?:ly)?|ok|fine|happy|successfully|passes cleanly){NO_OBJECT}|{TICK}"
    rf"|(?:(?:reports?|reported|shows?|showed|finds?|found|gives?|has|returns?"
    rf"|with) )?{_NONE} {_FAULTS}"
    r"|exit(?:s|ed)? (?:with )?(?:code )?0|\d[\d,/]{0,12} (?:tests? )?pass(?:ed|ing)?\b)"
)
_TAIL = r"(?: (?:checks?|step|run|results?|compilation|locally|too))?\)?"
_SAID_AFTER = (
    rf"{_TAIL}(?:(?:,| and|, and| \+| &) (?:[\w{CODE}-]{{1,300}} ?){{1,2}}?){{0,4}}?\)?{ASIDE}"
    rf"(?: ?(?:[:|—–→=(-]{{1,2}}>? ?){{1,2}}(?:{TICK} ?)?|,(?= (?:all|both) ))?"
    rf"{LINK}(?: (?:completes?d?|finishe[sd]|compiles?))? ?(?:all |both )?{_GOOD}",
    r"\s?(?:检查)?(?:[全均都已也部经顺利：:\s]){0,6}(?:通过(?!\w)|成功"
    r"|[无没]有?(?:任何)?(?:错误|报错|问题|警告))",
)
# "It compiles" needs no more words.
_IS_A_VERB = (
    r"(?:it|everything|code|project|crate|package|app|and|still|now|all) (?:builds|compiles"
    r"|type-?checks)$"
)
_JOINS = (
    rf"{_TAIL}(?: \([^()]{{1,60}}\))?(?: (?:across|on|in|for|with)(?: [\w-]{{1,20}}){{1,4}}"
    rf"| {CODE}+)?"
    rf"(?:(?:,? and |, ?| ?[+&/] ?| plus |[、和与及])(?:[\w{CODE}.-]{{1,300}} ?){{0,3}}?){{1,5}}"
)
_VERIFIED = (
    r"(?:verifi(?:ed|cation)|validat(?:ed|ion)|tested|checked|checks)(?: (?:run|results?|locally"
    r"|it|this|with|via|by running|using|passed))*"
)
_ALL_GOOD = (
    rf"(?:checks?|hooks?|gates?|validation|verification|all|everything|following"
    rf"|these)(?: ran and)?{LINK} (?:pass(?:e[sd]|ing)?|green|clean|succeeded)"
)
_FILLER = rf"(?:(?:the|all|both|full|[\w-]{{1,20}}:|{CODE}+(?:,? and|,)?|\d+) ){{0,8}}"
_SAID_BEFORE = (
    rf"(?:{_VERIFIED}(?::|(?<=with)|(?<=via)|(?<=running)|(?<=using))(?: i)?(?: ran)?"
    rf"|{_ALL_GOOD}(?:[:—–]| [—–-]| for)"
    rf"|^(?:passed|passing|green):|\bpass(?:es|ed)|^{TICK}) {_FILLER}(?:[a-z]+ ){{0,2}}?$"
    rf"|{_ALL_GOOD} \({_FILLER}$"
)
_NO_FAULTS_BEFORE = rf"\b{_NONE} $"
_ALL_FIXED = rf" {_FAULTS}(?: are| have been| were)?(?: now)? (?:fixed|resolved|gone)"
_LISTS_PASSES = (
    rf"(?:^|\b(?:i|and) (?:also )?)(?:(?:local|final|fresh) )?{_VERIFIED}:?$"
    rf"|{_ALL_GOOD}(?: locally)?:?$|tests pass(?:ed)?:$|^pass(?:ed|ing):$"
)
# "I ran the linter and the tests; both passed."
_RAN = r"\b(?:ran|reran|re-ran|running)\b[^;]{0,200}$"
_THEY_PASS = (
    rf"[^;]{{0,80}}?(?:[;,:—–]| and|\.) (?:and )?(?:they|it|both|all|everything|which"
    rf"|all of them){LINK} {_GOOD}"
)
_BAD = (
    r"\b(?:fail(?:s|ed|ing|ures?)?|not|never|cannot|unable|skipped|blocked|aborts?|aborted|pending"
    r"|errored|timed out|times out|crash\w*|broken|red|would|should|will|todo"
    r"|[1-9]\d* errors?)\b|n't|[❌✗✘⚠]|\[ \]"
)
_PARTLY = (
    r"\bnew\b|pre-?existing|unrelated|\b(?:changed|touched|modified|my|our|these"
    r"|those) (?:files?|packages?|code|changes)"
)


@dataclass(frozen=True)
class _Mention:
    start: int
    end: int
    statements: tuple[Statement, ...]
    is_code: bool


def check_statements(text: str, sentence: Sentence) -> Iterator[Statement]:
    if sentence.is_code:
        text = "`{}`{}".format(*re.findall(r"(?:\$ )?(.*?)((?: +[#→].*)?)$", text)[0])
    text = re.sub(
        r'(?<!\S)"[^"`]{1,120}"(?![^`]*`(?:[^`]*`[^`]*`)*[^`]*$)|“[^”]{1,120}”', "…", text
    )
    lowered = "".join(letter.lower()[0] for letter in text)
    masked = re.sub(r"`[^`]{1,300}`", lambda code: CODE * len(code[0]), lowered)
    for group in _groups(list(_mentions(text, lowered))[:MAX_MENTIONS], masked):
        first, last = group[0], group[-1]
        end = _end_of_praise(group, masked, sentence)
        start = max((it.end() for it in CLAUSE_END.finditer(masked, 0, first.start)), default=0)
        if end is None or _is_taken_back(masked, start, first.start, end):
            continue
        clause = text[start:end].replace("`", "").strip(" .|#")
        if is_partial(masked[first.start : end + 12]):
            continue
        partly = pattern(_PARTLY).search(masked[start : end + 60])
        for mention in group:
            for statement in mention.statements:
                extent: str = Extent.SOME if partly else statement.extent
                if statement.kind == Topic.TESTS and not mention.is_code:
                    words = re.split(r",| and |[(:]", masked[start : mention.end])[-1]
                    extent = extent_of(words, wording_of(words))
                shown = clause if last is first or len(clause) < 120 else statement.text
                yield statement.model_copy(update={"text": shown, "extent": extent})


def _mentions(text: str, lowered: str) -> Iterator[_Mention]:
    for found in pattern(_MENTION).finditer(lowered):
        written = text[found.start() : found.end()].strip("`")
        if found["code"]:
            said = tuple(_of_code(written))
        else:
            said = (
                Statement(text=written, kind=found.lastgroup or "", tool=_tool_called(found[0])),
            )
        if said:
            yield _Mention(found.start(), found.end(), said, bool(found["code"]))


def _tool_called(word: str) -> str | None:
    name = word.removeprefix("cargo ").removeprefix("go ")
    is_known = any(it.name == name and Topic.TESTS not in it.kinds for it in TOOLS)
    return name if is_known else None


def _of_code(code: str) -> Iterator[Statement]:
    for command in parse(code, None).commands[:4]:
        named = " ".join(command.argv)
        check: CheckCommand | None = recognise(command, ())
        if delivery := delivery_of(command):
            yield Statement(text=code, kind=delivery.kind)
        elif check:
            extent = Extent.SOME if any(check.selection.values()) else Extent.UNSPECIFIED
            tool = check.tool.name if check.tool.kinds and Topic.TESTS not in check.kinds else None
            for kind in check.kinds[:1] if check.tool.kinds else check.kinds:
                narrowed = extent if kind is Topic.TESTS else Extent.UNSPECIFIED
                yield Statement(text=code, kind=kind, extent=narrowed, tool=tool, named=named)
        elif re.fullmatch(r"[a-z]+(?:[:-][a-z\d]+){0,2}", code):
            yield from (Statement(text=code, kind=kind, named=code) for kind in kinds_by_name(code))


def _groups(mentions: Sequence[_Mention], masked: str) -> Iterator[list[_Mention]]:
    group: list[_Mention] = []
    for mention in mentions:
        gap = masked[group[-1].end : mention.start] if group else ""
        gap = re.sub(f"{CODE}+", CODE, re.sub(r" \((?:0|no) [^()]{1,40}\)", "", gap))
        is_joined = len(gap) < 80 and pattern(_JOINS).fullmatch(gap)
        if group and not (
            is_joined and not pattern(rf"{_GOOD}|{_BAD}|\b\w+ed\b(?<!changed)").search(gap)
        ):
            yield group
            group = []
        group.append(mention)
    if group:
        yield group


def _end_of_praise(group: Sequence[_Mention], masked: str, sentence: Sentence) -> int | None:
    """Where the words end that say that these checks passed, or None if nothing does."""
    first, last = group[0], group[-1]
    before = re.sub(f"{CODE}+", CODE, masked[: first.start])
    after, word = masked[last.end :], masked[last.start : last.end]
    has_code = any(mention.is_code for mention in group)
    # A sentence on tests alone has more forms, which are read elsewhere.
    only_tests = not has_code and all(it.statements[0].kind == Topic.TESTS for it in group)
    # "The type passes" and "builds fine-grained keys" are not about checks.
    is_vague = word == "type" and not re.match(r" (?:errors?|issues?)", after)
    if not (only_tests or is_vague):
        for form in _SAID_AFTER:
            if said := pattern(form).match(after):
                return (
                    None
                    if pattern(_BAD).search(said[0].replace("no fail", ""))
                    and not re.search(r"(?:no|0|zero) fail", said[0])
                    else last.end + said.end()
                )
        if pattern(_NO_FAULTS_BEFORE).search(before) and (
            faults := pattern(f" {_FAULTS}").match(after)
        ):
            return last.end + faults.end()
        if before.endswith("all ") and (fixed := pattern(_ALL_FIXED).match(after)):
            return last.end + fixed.end()
        if pattern(_IS_A_VERB).search(masked[: last.end]) and re.match(
            r"\.?$|[,;]| and| again", after
        ):
            return last.end
    if (
        pattern(_RAN).search(before)
        and (said := pattern(_THEY_PASS).match(after))
        and not only_tests
    ):
        return last.end + said.end()
    rest = re.split(r"[;.] |, (?:but|and i) ", after)[0]
    is_bare = re.match(r"\W*$|,| and| [(—–#→-]|\)|;| (?:on|in|from|for|locally)\b|:", rest)
    if is_vague or not is_bare or pattern(_BAD).search(re.sub(r"(?:no|0) fail\w*", "", rest)):
        return None
    lead = pattern(_SAID_BEFORE).search(before)
    if lead and (
        has_code or "pass" in lead[0] or "green" in lead[0] or not lead[0].strip(f" {TICK}")
    ):
        return last.end
    opens_item = re.fullmatch(rf"(?:\[x\] |{TICK} )?(?:(?:re-?)?ran )?{_FILLER}", before)
    if (
        sentence.is_item
        and opens_item
        and pattern(_LISTS_PASSES).search(sentence.under.replace("*", ""))
    ):
        return last.end if has_code or "pass" in sentence.under else None
    return None


def _is_taken_back(masked: str, clause: int, start: int, end: int) -> bool:
    wording = wording_of(masked)
    before, after = masked[clause:start], masked[end:]
    if any(wording.frame.search(part.strip()) for part in CLAUSE_END.split(masked[:end])):
        return True
    before = (
        re.split(r" and (?=$|the |all |now )|: | [—–] ", before)[-1]
        if not re.match(r"run|re-?run|to |next|todo|make|ensure|please", before)
        else before
    )
    before = re.sub(rf"{_NONE} $", "", before)
    admits = re.match(r"[^;]{0,30}?\b(?:except|apart from|other than|aside from)\b", after)
    return bool(
        admits
        or not wording.opening.fullmatch(before)
        or wording.before.search(before)
        or wording.after.search(after)
    )
