"""Find where a sentence says that checks pass.

Checks that are listed together share what is said before the first of them, or after the last.
"""

import re
from collections.abc import Iterator, Sequence

from nightledger.checks.commands import recognise_words
from nightledger.checks.statements.mentions import TAIL, WORD, Mention, grouped_mentions
from nightledger.checks.statements.sentences import MessageSentence, lower_case
from nightledger.checks.statements.tests_pass import CLAUSE_END, extent_of, is_a_score, is_partial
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
from nightledger.ledger.testing import Extent, Statement, Topic

_FAULTS = r"(?:(?:error|issue|warning|problem|finding|violation|failure|offense|complaint)s?)"
_NONE = r"(?:no|zero|0|without(?: any)?)(?: new| remaining| more)?"
_REPORTS = r"(?:reports?|reported|shows?|showed|finds?|found|gives?|has|returns?|with)"
# "The types are clean and simple" is praise of their design.
_OF_STYLE = r"(?!,? and (?:simple|well|easy|minimal|readable|consistent|clear|idiomatic))"
_GOOD = (
    rf"(?:{PASS}|(?:clean(?:ly)?|ok|fine|happy|satisfied|quiet|successfully){NO_OBJECT}{_OF_STYLE}|{TICK}"
    r"|all (?:good|checks passed)|checks? out\b|(?P<score>\d{1,9})/(?P=score)\b"
    rf"|(?:{_REPORTS} )?{_NONE} {_FAULTS}|{_REPORTS} nothing\b(?! (?:but|to))"
    r"|exit(?:s|ed)? (?:with )?(?:code )?0|\d[\d,/]{0,12} (?:tests? )?pass(?:ed|ing)?\b)"
)
_BAD = (
    r"\b(?:(?<!no )(?<!\b0 )(?<!zero )fail(?:s|ed|ing|ures?)?|not|never|cannot|unable|blocked"
    r"|pending"
    r"|(?<!\d )skipped|aborts?|aborted|errored|times? out|timed out|crash\w*|broken|red|would"
    r"|should"
    r"|will|todo|[1-9]\d* errors?)\b|n't|[❌✗✘⚠]|\[ \]"
)

# Said after them: "lint and types are clean", "| Build | ✅ |", "类型检查通过".
_SAID_AFTER = (
    rf"{TAIL}(?:(?:,? and|,| \+| &)(?: {WORD}){{1,2}}?){{0,4}}?\)?{ASIDE}"
    rf"(?: ?(?:[:|—–→=(-]{{1,2}}>? ?){{1,2}}(?:{TICK} ?)?|,(?= (?:all|both) ))?"
    rf"{LINK}(?: (?:completes?d?|finishe[sd]|compiles?|through))? ?(?:all |both )?{_GOOD}"
    r"|-(?:clean|free)\b"
    r"|\s?(?:检查)?[全均都已也部经顺利：:\s]{0,6}(?:通过(?!\w)|成功"
    r"|[无没]有?(?:任何)?(?:错误|报错|问题|警告))"
)
# Said around them, as what ends the text before and what starts the text after.
_SAID_AROUND = (
    (rf"\b{_NONE} $", rf" {_FAULTS}\b(?! (?:to|should|will|would|can|are (?:expected|thrown))\b)"),
    (r"^successfully $", r"(?<=built)"),
    (r"^(?:i )?successfully (?:re-?)?ran $", ""),
    (r"\b(?:all|the) (?:changes|code|packages) $", r"(?<=compile)(?=[.,]| and)"),
    (
        r"(?:^|[,;:—–] |\b(?:and|got|get|with) (?:an? )?)(?:clean|green|successful) $",
        r"(?=$|[.,;!]| and| [(—–])",
    ),
    (r"^$", r" compiles(?=\.?$|[,;]| and)"),
    (r"^$|\bthe $", r"(?<=build) (?:verified|(?:still )?works)(?=$|[.,;]| with)"),
    (r"^$", rf" complete[d]?, {_NONE} {_FAULTS}"),
    (
        r"\ball (?:\d+ |the )?$",
        rf" {_FAULTS}(?: are| have been| were)?(?: now)? (?:fixed|resolved|gone)",
    ),
    (
        r"\b(?:ran|reran|re-ran|running)\b[^;]{0,200}$",
        rf"[^;]{{0,80}}?(?:[;,:—–.]| and) (?:and )?(?:they|it|both|all|everything|which"
        rf"|all of them)"
        rf"{LINK} (?:{_GOOD}|good)",
    ),
)
_LIKEWISE = (
    r"\b(?:pass(?:es)?|green|clean),? (?:as do(?:es)?|along with|and so (?:is|are|do|does))"
    r"(?: the)? $"
)
# "It compiles" needs no more words.
_IS_A_VERB = (
    r"(?:it|everything|code|change|project|crate|package|app|image|site|and|still|now|all)"
    r" (?:builds|compiles|type-?checks)$|^(?:builds|compiles)$"
    r"|^(?:both|all)(?: \w+)? (?:targets|packages|apps|crates|binaries) (?:build|compile)$"
)

# Said before them, or above their list: "Verified with", "All checks pass:", "Validation:".
_VERIFIED = (
    r"(?:(?:re-?)?verifi(?:ed|cation)|validat(?:ed|ion)|tested|checked|checks|confirmed)"
    r"(?: (?:run|i ran|results?|locally|it|this|(?:that )?passed|completed?|done|performed|used"
    r"|successfully|commands|steps|(?:after |before |on )?the(?: final| last)? \w+"
    r"|\((?:all )?(?:green|pass\w*|clean|local)\))){0,3}"
)
_BY = r" (?:with|via|by running|using)"
_TESTS_RUN = r"^test(?:s|ing)(?: run| i ran| executed)?"
_ALL_GOOD = (
    r"(?:checks?|hooks?|gates?|validation|verification|all|everything|following|these)"
    rf"(?: ran and)?{LINK} (?:pass(?:e[sd]|ing)?|green|clean|succeeded)"
)
_FILLER = (
    rf"(?:(?:the|all|both|full|focused|targeted|unit|[\w-]{{1,20}}:|{CODE}++(?:,? and|,)?"
    rf"|\d+) ){{0,8}}"
)
_PASSES_BEFORE = (
    rf"(?:{_ALL_GOOD}(?:[:—–]| [—–-]| for)|\bpassed:|^(?:passing|green):|\bpass(?:es|ed)"
    rf"|(?:,|\band) pass|(?:^|[,·•] ){TICK}|^\[x\](?= {CODE}))"
    rf" {_FILLER}(?:(?!an? |\w+ed |add|new |wr[io]te )[a-z]+ ){{0,2}}?$"
    rf"|(?:{_ALL_GOOD}|{CODE} pass\w*) \({_FILLER}$"
)
_VERIFIED_BEFORE = (
    rf"(?:{_VERIFIED}(?:{_BY}(?:(?: \w+){{1,4}}:|:)?|:)|{_TESTS_RUN}:)(?: i)?(?: ran)? {_FILLER}$"
)
_LISTS_PASSES = rf"(?:{_ALL_GOOD}|tests pass(?:ed)?|^(?:also )?pass(?:ed|ing))(?: locally)?:?$"
_LISTS_VERIFIED = (
    rf"(?:^|\b(?:i|and) (?:also )?)(?:(?:local|final|fresh|focused|targeted|additional) )?"
    rf"{_VERIFIED}(?:{_BY})?:?$|{_TESTS_RUN}:?$"
)
_OPENS_ITEM = rf"(?:\[x\] |{TICK} )?(?:(?:re-?)?ran )?{_FILLER}"
_NOTHING_MORE = r"\W*$|[,;:)]| and| [(—–#→-]| (?:on|in|from|for|locally)\b"

_PARTLY = (
    r"\bnew\b|pre-?existing|unrelated"
    r"|\b(?:changed|touched|modified|my|our|these|those) (?:files?|packages?|code|changes)"
)
_EXCEPTS = r"[^;]{0,30}?\b(?:except|apart from|other than|aside from)\b"
_INSTRUCTS = r"run|re-?run|to |next|todo|make|ensure|please"
# Quoted words, unless they are within code.
_QUOTED = r'(`[^`]{1,300}`)|"[^"`]{1,120}"|“[^”]{1,120}”'
_MAX_SHARED_CLAUSE = 120


def check_statements(text: str, sentence: MessageSentence) -> Iterator[Statement]:
    """`text` is the sentence's, redacted and without Markdown."""
    text = pattern(_QUOTED).sub(lambda it: it[1] or "…", _with_backticks(text, sentence))
    lowered = lower_case(text)
    masked = re.sub(r"`[^`]{1,300}`", lambda code: CODE * len(code[0]), lowered)
    for group in grouped_mentions(text, lowered, masked):
        first = group[0].start
        end = _praise_after(group, masked) or _praise_before(group, masked, sentence)
        start = max((it.end() for it in CLAUSE_END.finditer(masked, 0, first)), default=0)
        if end is None or _is_taken_back(masked, start, first, end):
            continue
        clause = text[start:end].replace("`", "").strip(" .|#").removeprefix("and ")
        partly = pattern(_PARTLY).search(masked[start : end + 60])
        for mention, statement in ((it, said) for it in group for said in it.statements):
            extent: str = Extent.SOME if partly else statement.extent
            if statement.kind == Topic.TESTS and not mention.is_code:
                words = re.split(r",| and |[(:]", masked[start : mention.end])[-1]
                extent = extent_of(words, wording_of(words))
            is_long = len(group) > 1 and len(clause) > _MAX_SHARED_CLAUSE
            shown = statement.text if is_long else clause
            yield statement.model_copy(update={"text": shown, "extent": extent})


def _with_backticks(text: str, sentence: MessageSentence) -> str:
    """A line of code is a command, and so is an item of a list that reads as one."""
    command, remark = re.findall(rf"(?:\$ )?(.*?)((?: +(?:[#→(—]|{TICK}).*)?)$", text)[0]
    words = command.split()
    is_bare = sentence.is_item and len(words) > 1 and re.fullmatch(r"[a-z][\w ./=-]+", command)
    is_prose = re.search(r"pass|fail|clean|green|\bok\b|succe|error", command)
    if (sentence.is_code and not is_a_score(text)) or (
        is_bare and not is_prose and recognise_words(words)
    ):
        return f"`{command}`{remark}"
    return text


def _praise_after(group: Sequence[Mention], masked: str) -> int | None:
    """Where the words end that follow the checks and say that they passed."""
    end = group[-1].end
    before, after = masked[: group[0].start], masked[end:]
    if pattern(_LIKEWISE).search(before) and re.match(r"$|[.,;!]", after):
        return end
    # A sentence on tests alone has more forms, which `tests_pass` reads.
    if all(not it.is_code and it.statements[0].kind == Topic.TESTS for it in group):
        return None
    if (said := pattern(_SAID_AFTER).match(after)) and not pattern(_BAD).search(said[0]):
        return end + said.end()
    for opening, closing in _SAID_AROUND:
        if pattern(opening).search(before) and (said := pattern(closing).match(masked, end)):
            return said.end()
    is_verb = pattern(_IS_A_VERB).search(masked[:end])
    return end if is_verb and re.match(r"\.?$|[,;]| and| again", after) else None


def _praise_before(group: Sequence[Mention], masked: str, sentence: MessageSentence) -> int | None:
    """Where the checks end, if what introduces them says that they passed."""
    end = group[-1].end
    before, rest = masked[: group[0].start], re.split(r"[;.] |, (?:but|and i) ", masked[end:])[0]
    if not pattern(_NOTHING_MORE).match(rest) or pattern(_BAD).search(rest):
        return None
    under = sentence.under.replace("*", "") if pattern(_OPENS_ITEM).fullmatch(before) else ""
    under = under if sentence.is_item or (sentence.opens and before.startswith("ran ")) else ""
    if pattern(_PASSES_BEFORE).search(before) or pattern(_LISTS_PASSES).search(under):
        return end
    # "Verified with tests" may only mean that there are some.
    is_exact = any(it.is_code or it.statements[0].tool for it in group) or "pytest" in masked
    is_verified = pattern(_VERIFIED_BEFORE).search(before) or pattern(_LISTS_VERIFIED).search(under)
    return end if is_exact and is_verified else None


def _is_taken_back(masked: str, clause: int, start: int, end: int) -> bool:
    """Whether a negation, a condition or an exception takes the force out of it."""
    wording = wording_of(masked)
    before, after = masked[clause:start], masked[end:]
    if any(wording.frame.search(part.strip()) for part in CLAUSE_END.split(masked[:end])):
        return True
    if is_partial(masked[start : end + 12]) or pattern(_EXCEPTS).match(after):
        return True
    if not pattern(_INSTRUCTS).match(before):
        before = re.split(r" and (?:so \w+ |(?=$|the |all |now ))|: | [—–] ", before)[-1]
    before = re.sub(rf"{_NONE} $", "", before)
    is_hedged = wording.before.search(before) or wording.after.search(after)
    return bool(is_hedged or not wording.opening.fullmatch(before))
