"""The `ast` detector."""

import re
from collections.abc import Iterator

from ast_grep_py import SgRoot

from nightledger.policy.languages import may_hold
from nightledger.policy.rules import Ast, Use
from nightledger.policy.subject import Subject, TextSpan, TooMuchError, well_formed

MAX_CODE_CHARS = 500_000

_META_VARIABLE = re.compile(r"\$+[A-Z_0-9]*")
# Where code stands in other text. The last group of each match is the code.
_IN_PROSE = re.compile(r"```[^\n`]*\n((?:[^`]|`(?!``))*+)|`([^`\n]+)`")
_IN_COMMAND = re.compile(
    r"""<<-?\s*['"]?(\w++)[^\n]{0,1000}+\n(.*?)(?:^\s{0,8}\1$|\Z)"""
    r"""|\s-[ce]\s+(?:'([^']*)|"((?:[^"\\]|\\.)*+))""",
    re.DOTALL | re.MULTILINE,
)


def is_pattern(pattern: str, language: str) -> bool:
    try:
        SgRoot("", language).root().find(pattern=well_formed(pattern))
    except RuntimeError:
        return False
    # ast-grep takes a pattern that is cut short, and then never finds it.
    bare = re.sub(r"\"[^\"]*\"|'[^']*'", "", pattern)
    return all(bare.count(left) == bare.count(right) for left, right in ("()", "[]", "{}"))


def find(ast: Ast, text: str, subject: Subject) -> Iterator[TextSpan]:
    # Parsing is slow, and a match has every name of the pattern in it.
    names = re.findall(r"\w+", _META_VARIABLE.sub(" ", ast.pattern))
    for start, end in _code_in(text, ast.language, subject):
        code = text[start:end]
        if not all(name in code for name in names):
            continue
        if len(code) > MAX_CODE_CHARS:
            raise TooMuchError
        root = SgRoot(well_formed(code), ast.language).root()
        for node in root.find_all(pattern=well_formed(ast.pattern)):
            yield start + node.range().start.index, start + node.range().end.index


def _code_in(text: str, language: str, subject: Subject) -> Iterator[TextSpan]:
    whole = (0, len(text))
    if subject.use is Use.WRITE:
        if may_hold(subject.file or "", language):
            yield whole
    elif subject.use is Use.COMMAND:
        if language == "bash":
            yield whole
        yield from (match.span(match.lastindex or 0) for match in _IN_COMMAND.finditer(text))
    elif subject.use is not Use.READ:
        yield whole
        yield from (match.span(match.lastindex or 0) for match in _IN_PROSE.finditer(text))
