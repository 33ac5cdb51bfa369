"""Find where a sentence says that only some files were changed, or that some were not."""

from collections.abc import Iterator

from nightledger.checks.statements.wording import pattern
from nightledger.ledger.testing import TEST_FILES, Extent, Statement, Topic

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
_I_CHANGED = rf"^(?:i |we )?{_TOUCH} {_FILES}"
_ONLY = (
    rf"(?:\b(?:i|we)(?: have|'ve)? |^)(?:only {_TOUCH}|{_TOUCH} only"
    rf"|{_TOUCH} nothing but|only had to (?:change|touch|modify|edit)) {_FILES}{_ENDS}",
    rf"^(?:this|the (?:fix|change|diff)) (?:only touches|touches only) {_FILES}{_ENDS}",
    rf"^(?:the only change is in|no changes outside(?: of)?) {_FILES}{_ENDS}",
    rf"{_OPENS}(?:only|just) {_FILES} (?:(?:was|were|is|has been|have been) )?{_TOUCH}{_ENDS}",
    rf"\bthe only files? (?:i |that i |that was )?{_TOUCH} (?:is|was|are|were) {_FILES}{_ENDS}",
    rf"{_OPENS}(?:my |the |all )?(?:changes?|edits?|diff) (?:is|are|was|were) (?:limited"
    rf"|confined) to {_FILES}{_ENDS}",
    rf"{_OPENS}(?:no files?|nothing) (?:outside(?: of)?|other than|but|besides) {_FILES} (?:was"
    rf"|were) {_TOUCH}",
    rf"{_I_CHANGED}(?:,? and|,|;) nothing else\b",
    rf"{_I_CHANGED}[.;] (?:no other files?|nothing else) (?:(?:was|were) )?{_TOUCH}",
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
# `Config.load` is a method.
_IS_A_FILE = (
    r".*/.*|[^.]*|.*\.(?:pyi?|[cm]?[jt]sx?|go|rs|rb|java|kts?|c|h|cc|cpp|cs|php|exs?|sh|md|txt"
    r"|json|ya?ml|toml|ini|cfg|css|html|sql|vue|svelte|swift|lock|xml)"
)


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
                if extent is Extent.SOME or all(map(pattern(_IS_A_FILE).fullmatch, paths)):
                    yield Statement(text=said[0], kind=Topic.FILES, extent=extent, paths=paths)
