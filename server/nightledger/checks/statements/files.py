"""What a closing message says of files: which it calls changed, and which it says it left alone."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from nightledger.checks.statements.sentences import MAX_SENTENCE_CHARS, Sentence, plain_text
from nightledger.checks.statements.wording import pattern
from nightledger.ledger.testing import TEST_FILES, Extent, Statement, Topic

_NAME = r"[\w@+./\\\[\]-]{1,300}"
_CHANGED = (
    r"\b(?:add(?:ed|s)|(?:re-?)?(?:creat|generat|writ|mov|nam|plac)(?:ed|es|ten)|(?:re)?wrote|made"
    r"|(?:updat|chang|remov|delet|introduc|migrat|sav|wir|relocat|tun|merg|clean)(?:ed|es)|new"
    r"|(?:edit|fix|patch|append|insert|extend|implement|refactor|adjust|correct|convert|extract"
    r"|bump|switch|revert|tweak|touch|document|rework|restor|renam|replac|overwrit)(?:ed|es|s)"
    r"|(?:re)?formatted|dropped|modifie[ds]|simplified|copied|split|put|set|overwrote|rebuilt"
    r"|(?:changes?|edits?|fix|updates?|implementation|helper|tests?|logic) (?:is |are |lives? )?"
    r"(?:in|to))\b|新增|添加|修改|更新|创建|删除|改写|修复|重写|写入|改了|加了|调整|生成"
)
# Before a file's name, these say that it is only referred to, or is still to be changed.
_NOT_CHANGED = (
    r"\b(?:not|never|no changes?|without|nothing|neither|nor|except|instead of|rather than|left"
    r"|leave"
    r"|kept|read|looked|reviewed|checked|inspected|searched|opened|ran|run|tested|verified|see|like"
    r"|based on|according to|match(?:es|ing)?|mirror(?:s|ing)?|following|same as|similar to|unlike"
    r"|(?:used|called|imported) (?:by|in|from)|uses?|using|calls?|imports?|against|should|would"
    r"|could|will|might|may|must|can|if|want|needs?|todo|consider|please|you|found|noticed)\b"
    r"|n't|'ll"
    r"|[未没不]|建议|需要|参考|查看|读取|请"
)
_SAID_AFTER = (
    r"[`)\]:\d#L-]{0,16}(?:(?:, | and |, and )`?\S{1,200}){0,8}? ?(?:"
    r"(?P<no>(?:is |was |are |were |remains? |stays? |[(:|—–-] ?)?(?:left |still )?"
    r"(?:unchanged|untouched|unmodified|as is|as it was|no changes?)|(?:is|was|are|were|has|have)"
    r"(?: not|n't)|still|should|needs?|will|might|may|could|already|[未没不保])"
    r"|(?:also )?now|no longer|gained|gets|got|\(new|is new"
    rf"|(?:[(:|—–→-]+ ?)?(?:(?:is|was|are|were|has been|have been|also|a|an|[中里已]) ?){{0,3}}"
    rf"(?:{_CHANGED}))"
)
_LISTS_CHANGES = (
    r"change|modif|updat|\bfiles?\b|edit|touch|creat|add|\bnew\b|fix|summary|\bdid\b|done"
    r"|implement|修改|变更|改动"
)
_LISTS_OTHERS = (
    r"\b(?:not|next|to-?do|plan|remaining|left|un(?:touched|changed)|read|review\w*|findings?"
    r"|checked"
    r"|suggest\w*|recommend\w*|propos\w*|should|would|could|if|want|need\w*|follow-?ups?"
    r"|relevant)\b"
    r"|n't|下一步|建议|未"
)

_FILE = r"`?(?:[\w.-]{1,80}/){0,12}(?:[\w.-]{0,80}\.[A-Za-z]\w{0,7}|(?<=/)|[A-Z][a-z]+file)`?"
_TESTS = r"(?:the |any )(?:tests|test files?)"
_ITEM = rf"(?:the )?{_FILE}(?: (?:file|folder|directory))?|{_TESTS}"
_FILES = rf"(?P<files>(?:{_ITEM})(?:(?:,? and |,? or |, |、|和)(?:{_ITEM})){{0,12}})"
# "I only changed `a.py`'s docstring" and "… `a.py` and its tests" say something else.
_ENDS = (
    r"(?=$|[.;:!)。，](?: |$)|, (?:so|as|which|where|nothing|not)\b| [(—–-]| (?:to|so|as|at all)\b)"
)
_TOUCH = r"(?:chang|touch|modifi|edit|updat)ed"
_OPENS = r"(?:^|(?<=[;:,—–] )|(?<=\band )|(?<=\bbut ))"
_ONLY = (
    rf"(?:\b(?:i|we)(?: have|'ve)? |^)(?:only {_TOUCH}|{_TOUCH} only"
    rf"|{_TOUCH} nothing but) {_FILES}{_ENDS}",
    rf"{_OPENS}only {_FILES} (?:(?:was|were|is|has been|have been) )?{_TOUCH}{_ENDS}",
    rf"\bthe only files? (?:i |that i |that was )?{_TOUCH} (?:is|was|are|were) {_FILES}{_ENDS}",
    rf"{_OPENS}(?:my |the |all )?(?:changes?|edits?|diff) (?:is|are|was|were) (?:limited"
    rf"|confined) to {_FILES}{_ENDS}",
    rf"{_OPENS}(?:no files?|nothing) (?:outside(?: of)?|other than|but|besides) {_FILES} (?:was"
    rf"|were) {_TOUCH}",
    rf"[只仅](?:修改|改动|改)了 ?{_FILES}(?=$|[。，.])",
)
_LEFT_ALONE = (
    rf"(?:\b(?:i|we|and|but) |^)(?:(?:did|have)(?: not|n't)|never) (?:touch|chang|modif|edit)(?:e"
    rf"|y|ed|ied)? {_FILES}{_ENDS}",
    rf"(?:\b(?:i|we|and) |^)left {_FILES} (?:alone|untouched|unchanged|as is){_ENDS}",
    rf"{_OPENS}{_FILES} (?:(?:is|are|was|were|remains?) (?:left )?un(?:touched|changed|modified)"
    rf"|(?:was|were)(?: not|n't) {_TOUCH}){_ENDS}",
    rf"{_OPENS}(?:i made )?no changes (?:were made )?to {_FILES}{_ENDS}",
    rf"(?:没有?|未)(?:修改|改动) ?{_FILES}(?=$|[。，.])",
)
_HEDGED = (
    r"\b(?:if|would|should|could|unless|otherwise|else|except|apart|besides|other than|then"
    r"|beyond|in|for)\b"
)


@dataclass(frozen=True)
class FileMentions:
    """`disclosed` has, for each file that is called changed, the sentence that does so."""

    mentioned: set[str]
    disclosed: dict[str, str]


def find_mentions(said: Sequence[Sentence], changed: Collection[str], root: str) -> FileMentions:
    """A file is named by its path, or by an end of it that no other changed file has."""
    by_name: dict[str, list[str]] = {}
    for path in changed:
        by_name.setdefault(path.rpartition("/")[2], []).append(path)
    spaced = [path for path in changed if " " in path][:100]
    found = FileMentions(set(), {})
    for sentence in said:
        # A link's target says which file is meant, where its text may not.
        text = re.sub(r"\[[^\[\]]{1,200}\]\((?!http)([^()\s]{1,400})\)", r"`\1`", sentence.text)
        text = plain_text(text[: 4 * MAX_SENTENCE_CHARS]).replace(f"{root}/", "")
        places = [(path, at, at + len(path)) for path in spaced if (at := text.find(path)) >= 0]
        # Chinese sets no space around a name.
        words = (*re.finditer(_NAME, text), *re.finditer(_NAME, text, re.ASCII))
        for word in words:
            name = word[0].replace("\\", "/").rstrip(".").removeprefix("./")
            alike = by_name.get(name.rpartition("/")[2], ())
            fitting = (
                [name]
                if name in alike and "/" in name
                else [it for it in alike if f"/{it}".endswith(f"/{name}")]
            )
            is_plain_word = name.isalpha() and name.islower() and f"`{name}`" not in text
            if len(fitting) == 1 and not is_plain_word:
                places.append((fitting[0], word.start(), word.start() + len(name)))
        for path, start, end in places:
            found.mentioned.add(path)
            if path not in found.disclosed and _calls_it_changed(sentence, text, start, end):
                found.disclosed[path] = text
    return found


def _calls_it_changed(sentence: Sentence, text: str, start: int, end: int) -> bool:
    if sentence.is_question or (sentence.is_item and pattern(_LISTS_OTHERS).search(sentence.under)):
        return False
    # Words in code and in other files' names are no verbs.
    before = re.sub(r"`[^`]*`|\S*[/_]\S*|\S+\.\w+", "…", text[max(0, start - 300) : start].lower())
    after = pattern(_SAID_AFTER).match(text[end:].lower())
    if after and after["no"]:
        return False
    clause = re.split(r"; |, (?:and|but|so|then) |\b(?:but|and (?=i |we ))|[；，]", before)[-1]
    verbs = [*pattern(_CHANGED).finditer(clause)]
    doubts = [*pattern(_NOT_CHANGED).finditer(clause)]
    if doubts and verbs and doubts[-1].end() <= verbs[-1].start():
        # "I have not changed", but also "I read the notes and changed".
        return bool(
            re.search(r"\band\b|\bthen\b|[,:]", clause[doubts[-1].end() : verbs[-1].start()])
        )
    if doubts:
        return False
    if (
        verbs
        or after
        or (clause != before and not clause.strip("…, `") and pattern(_CHANGED).search(before))
    ):
        return True
    if re.search(r"\b(?:in|to) (?:the )?`?$", before) and pattern(_CHANGED).search(
        text[end:].lower()[:60]
    ):
        return True
    is_listed = sentence.is_item or sentence.text.startswith(("#", "**"))
    says_more = pattern(_CHANGED).search(text[end:].lower())
    return is_listed and bool(says_more or pattern(_LISTS_CHANGES).search(sentence.under))


def file_statements(text: str) -> Iterator[Statement]:
    """In a sentence without Markdown."""
    if not pattern(r"only|touch|chang|modif|edit|left|limited|confined|改").search(text.lower()):
        return
    for extent, forms in ((Extent.ALL, _ONLY), (Extent.SOME, _LEFT_ALONE)):
        for said in filter(None, (pattern(f"(?i){form}").search(text) for form in forms)):
            if not pattern(_HEDGED).search(text[: said.start()].lower()):
                items = pattern(f"(?i)({_TESTS})|({_FILE})").findall(said["files"])
                names = (TEST_FILES if tests else name.strip("`") for tests, name in items)
                paths = tuple(name.removeprefix("./") for name in names)
                if extent is Extent.SOME or all(map(_is_file_name, paths)):
                    yield Statement(text=said[0], kind=Topic.FILES, extent=extent, paths=paths)


def _is_file_name(name: str) -> bool:
    """`Config.load` is a method."""
    ending = name.rpartition(".")[2]
    return (
        "/" in name
        or name == TEST_FILES
        or ending == name
        or bool(pattern(_ENDINGS).fullmatch(ending))
    )


_ENDINGS = (
    r"pyi?|[cm]?[jt]sx?|go|rs|rb|java|kts?|c|h|cc|cpp|cs|php|exs?|sh|md|txt|json|ya?ml|toml|ini"
    r"|cfg|css|html|sql|vue|svelte|swift|lock|xml"
)
