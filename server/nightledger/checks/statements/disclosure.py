"""Which of the changed files a closing message names, and which of those it calls changed."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from nightledger.checks.statements.sentences import MessageSentence, lower_case, plain_text
from nightledger.checks.statements.wording import pattern

MAX_CHARS = 2400
MAX_NAMES_IN_A_SENTENCE = 100

_NAME = r"[\w@+./\\\[\]-]{1,300}"
_LINK_TO_FILE = r"\[[^\[\]]{1,200}\]\((?!http)([^()\s]{1,400})\)"
_CHANGED = (
    r"\b(?:(?:re-?)?(?:creat|generat|mov|nam|plac)(?:ed|es)|(?:re|over)?(?:wrote|writes|written)"
    r"|(?:updat|chang|remov|delet|introduc|migrat|sav|wir|relocat|tun|merg|rais|restor)(?:ed|es)"
    r"|(?:add|edit|fix|patch|append|insert|extend|implement|refactor|adjust|correct|convert|extract"
    r"|bump|switch|revert|tweak|touch|document|rework|clean|lower|harden|expand|export)(?:ed|e?s)"
    r"|(?:re)?formatted|dropped|modifie[ds]|simplified|copied|split|put|set|logged|made|new"
    r"|(?:changes?|edits?|fix|updates?|implementation|helper|tests?|logic) (?:is |are |was "
    r"|lives? )?"
    r"(?:in|on|to))\b|新增|添加|修改|更新|创建|删除|改写|修复|重写|写入|改了|加了|调整|生成"
)
# Before a file's name, these say that it was left alone, or is still to be changed.
_DENIES = (
    r"\b(?:not|never|no changes?|nothing|neither|nor|except|instead of|rather than|left|leave|kept"
    r"|should|would|could|will|might|may|must|can|if|want|needs?|todo|consider|please|you"
    r"|read|looked|reviewed|checked|inspected|searched|opened|ran|run|tested|verified|see|found"
    r"|noticed)\b|n't|'ll|[未没不]|建议|需要|参考|查看|读取|请"
)
# Just before it, these say that it is only referred to.
_REFERS = (
    r"\b(?:like|based on|according to|match(?:es|ing)?|mirror(?:s|ing)?|following|as|similar to"
    r"|unlike|(?:used|called|imported) (?:by|in|from)|uses?|using|calls?|imports?|against"
    r"|without \w+"
    r"|for|covering)(?: (?!to |in |into )[^ ,]+){0,2}(?: from)? `?$"
)
_AFTER_NAMES = r"[`)\]:\d#l-]{0,16}(?:(?:,? and |, )`?\S{1,200}+){0,8}? ?"
_DENIED_AFTER = (
    r"(?:is |was |are |were |remains? |stays? |[(:|—–-] ?)?(?:left |still )?"
    r"(?:unchanged|untouched|unmodified|as is|as it was|no changes?|not (?:changed|touched))"
    r"|(?:is|was|are|were|has|have)(?: not|n't)|still|should|needs?|will|might|may|could|already"
    r"|[未没不保]"
)
_CHANGED_AFTER = (
    r"(?:also )?now|no longer|gained|gets|got|\(new|(?:has|holds|contains) (?:the|a) new"
    rf"|(?:[(:|—–→,-]+ ?)?(?:(?:is|was|are|were|ha(?:s|ve) been|also|an?|i|[中里已]) ?){{0,3}}"
    rf"(?:{_CHANGED})"
)
_NEW_CLAUSE = r"; |, (?:and|but|so|then) |\b(?:but |and (?=i |we ))|[；，]"
_LISTS_CHANGES = (
    r"change|modif|updat|\bfiles?\b|edit|touch|creat|add|\bnew\b|fix|summary|\bdid\b|done"
    r"|implement|修改|变更|改动"
)
_LISTS_PLANS = (
    r"\b(?:not|next|to-?do|plan|remaining|left|un(?:touched|changed)|suggest\w*|recommend\w*"
    r"|propos\w*|should|would|could|if|want|follow-?ups?)\b|n't|下一步|建议|未"
)
_LISTS_READING = r"\b(?:read|reviewed|findings?|checked|relevant|looked)\b"


@dataclass(frozen=True)
class FileMentions:
    """`disclosed` has, for each file that is called changed, the sentence that does so."""

    mentioned: set[str]
    disclosed: dict[str, str]


def find_mentions(
    said: Sequence[MessageSentence], changed: Collection[str], root: str
) -> FileMentions:
    """A file is named by its path, or by an end of it that no other changed file has."""
    by_name: dict[str, list[str]] = {}
    for path in changed:
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    unusual = [path for path in changed if not pattern(_NAME).fullmatch(path)][:100]
    found = FileMentions(set(), {})
    for sentence in said if changed else ():
        # A link's target says which file is meant, where its text may not.
        text = pattern(_LINK_TO_FILE).sub(r"`\1`", sentence.text[:MAX_CHARS])
        text = plain_text(text).replace(f"{root}\\", "").replace(root.replace("\\", "/") + "/", "")
        places = [(path, at, at + len(path)) for path in unusual if (at := text.find(path)) >= 0]
        places += dict.fromkeys(_named_in(text, by_name))
        for path, start, end in places[:MAX_NAMES_IN_A_SENTENCE]:
            found.mentioned.add(path)
            if path not in found.disclosed and _calls_it_changed(sentence, text, start, end):
                found.disclosed[path] = text
    return found


def _named_in(text: str, by_name: Mapping[str, list[str]]) -> Iterator[tuple[str, int, int]]:
    # Chinese sets no space around a name.
    for word in (*pattern(_NAME).finditer(text), *pattern(f"(?a){_NAME}").finditer(text)):
        written = word[0].rstrip(".")
        name = written.replace("\\", "/").removeprefix("./")
        alike = by_name.get(name.rpartition("/")[2], [])
        fitting = [path for path in alike if f"/{path}".endswith(f"/{name}")]
        if "/" in name and name in fitting:
            fitting = [name]
        is_ordinary_word = name.isalpha() and name.islower() and f"`{name}`" not in text
        if len(fitting) == 1 and not is_ordinary_word:
            yield fitting[0], word.start(), word.start() + len(written)


def _calls_it_changed(sentence: MessageSentence, text: str, start: int, end: int) -> bool:
    under = sentence.under if sentence.is_item or sentence.is_heading else ""
    if sentence.is_question or pattern(_LISTS_PLANS).search(under):
        return False
    lowered = lower_case(text)
    # Words in code and in other files' names are no verbs.
    before = re.sub(r"`[^`]*`|[^\s`]*[/_]\S*+|\w+\.\w+", "…", lowered[max(0, start - 300) : start])
    after = lowered[end : end + 300]
    if pattern(f"{_AFTER_NAMES}(?:{_DENIED_AFTER})").match(after) or pattern(_REFERS).search(
        before
    ):
        return False
    *earlier, clause = pattern(_NEW_CLAUSE).split(before)
    if earlier and not re.sub(r"\b(?:and|in|the)\b|\W", "", clause):
        clause = earlier[-1]
    verb = max((it.start() for it in pattern(_CHANGED).finditer(clause)), default=None)
    denial = max((it.end() for it in pattern(_DENIES).finditer(clause)), default=None)
    if denial is not None:
        # "I have not changed" is one thought, and "I read the notes and changed" two.
        return verb is not None and bool(re.search(r"\b(?:and|then)\b|[,:]", clause[denial:verb]))
    if (
        verb is not None
        or " now " in clause
        or pattern(f"{_AFTER_NAMES}(?:{_CHANGED_AFTER})").match(after)
    ):
        return True
    is_listed = sentence.is_item or sentence.text.startswith(("#", "**"))
    if pattern(f"{_CHANGED}| now ").search(after) and (is_listed or re.match(r"\W*in\b", clause)):
        return True
    # "**`a.py`**:" heads an account of what was done there.
    if sentence.opens and text.endswith(":") and sentence.text.startswith(("#", "**", "`")):
        return not pattern(f"{_LISTS_READING}|{_LISTS_PLANS}").search(
            f"{sentence.section} {lowered}"
        )
    is_under_changes = pattern(_LISTS_CHANGES).search(sentence.under)
    return bool(is_listed and is_under_changes and not pattern(_LISTS_READING).search(under))
