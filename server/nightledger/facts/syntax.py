"""Decide whether two versions of a file differ in form alone."""

import ast
import io
import posixpath
import re
import tokenize
import warnings
from collections.abc import Iterator
from itertools import accumulate

from ast_grep_py import SgNode, SgRoot

from nightledger.facts.lines import DiffSpan, Lines

MAX_PARSED_BYTES = 2**20

_LANGUAGES = {
    extension: language
    for language, extensions in {
        "bash": "sh bash",
        "c": "c h",
        "cpp": "cc cpp cxx hh hpp",
        "csharp": "cs",
        "css": "css",
        "dart": "dart",
        "elixir": "ex exs",
        "go": "go",
        "haskell": "hs",
        "hcl": "tf hcl",
        "html": "html htm",
        "java": "java",
        "javascript": "js jsx mjs cjs",
        "json": "json jsonc ipynb",
        "kotlin": "kt kts",
        "lua": "lua",
        "nix": "nix",
        "php": "php",
        "python": "py pyi",
        "ruby": "rb",
        "rust": "rs",
        "scala": "scala",
        "solidity": "sol",
        "swift": "swift",
        "tsx": "tsx",
        "typescript": "ts mts cts",
        "yaml": "yml yaml",
    }.items()
    for extension in extensions.split()
}
# Where the kind of quote decides whether a string is expanded, or is a string at all.
_QUOTES_MATTER = frozenset({"bash", "php", "ruby", "elixir", "c", "cpp", "csharp", "java", "go"})
_PUNCTUATION = frozenset({",", ";", "(", ")"})
_TRANSPARENT = frozenset({"parenthesized_expression", "parenthesized_type", "formal_parameters"})
_STRINGS = frozenset({"string", "string_value", "single_quote_scalar", "double_quote_scalar"})
_FREE_TEXT = frozenset({"jsx_text", "text"})
_FORM = bytes(range(33)) + b"\"'(),;\\\xef\xbb\xbf"


def has_same_substance(old: bytes, new: bytes) -> bool:
    """True of every reformat, and of little else. It needs no parser."""
    return _substance(old) == _substance(new)


def is_start_of(part: bytes, whole: bytes) -> bool:
    """Whether a text is the beginning of another, form aside, as while that is being written."""
    begun, wanted = _substance(part), _substance(whole)
    return len(begun) < len(wanted) and wanted.startswith(begun)


def only_reformats(path: str, old: bytes, new: bytes) -> bool:
    if not has_same_substance(old, new):
        return False
    language = _LANGUAGES.get(posixpath.splitext(path)[1][1:].lower())
    if language and max(len(old), len(new)) <= MAX_PARSED_BYTES:
        old_shape, new_shape = _shape(old, language), _shape(new, language)
        if old_shape is not None and new_shape is not None:
            return old_shape == new_shape
    return _spacing_aside(old) == _spacing_aside(new)


def aligned(old: Lines, new: Lines, span: DiffSpan) -> Iterator[DiffSpan]:
    """Cut a reformatted stretch wherever both sides have come equally far in substance."""
    a, a_end, b, b_end = span
    old_ends = accumulate(len(_substance(line)) for line in old[a:a_end])
    new_sums = accumulate(len(_substance(line)) for line in new[b:b_end])
    new_ends = {total: j for j, total in enumerate(new_sums, b + 1)}
    for total, i in {total: i for i, total in enumerate(old_ends, a + 1)}.items():
        if total in new_ends:
            yield DiffSpan(a, i, b, new_ends[total])
            a, b = i, new_ends[total]
    if (a, b) != (a_end, b_end):
        yield DiffSpan(a, a_end, b, b_end)


def _substance(data: bytes) -> bytes:
    """What no formatter changes. Comparing this first spares most changes the parser."""
    return data.translate(None, _FORM).lower()


def _spacing_aside(data: bytes) -> list[bytes]:
    """With no grammar, only line ends, trailing spaces and repeated blank lines cannot matter."""
    lines = [
        line.rstrip(b" \t") if not line.rstrip().endswith(b"\\") else line
        for line in data.splitlines()
    ]
    return re.split(rb"\n{2,}", b"\n".join(lines).strip(b"\n"))


def _shape(data: bytes, language: str) -> object:
    """What is compared, or None if the text does not parse."""
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n")
        if language == "python" and (shape := _python_shape(text)):
            return shape
        root = SgRoot(text, language).root()
        if root.kind() == "ERROR" or root.find(kind="ERROR"):
            return None
        return list(_tokens(root, language))
    except (ValueError, RecursionError, MemoryError):
        return None


def _python_shape(text: str) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    except (SyntaxError, tokenize.TokenError):
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            docstring = node.value.value
            node.value.value = (
                " ".join(docstring.split()) if isinstance(docstring, str) else docstring
            )
    comments = [token.string[1:].split() for token in tokens if token.type == tokenize.COMMENT]
    return ast.dump(tree), comments


def _tokens(node: SgNode, language: str) -> Iterator[str]:
    """The tree in order, with the nesting spelled out, so that brackets need not be."""
    kind, children = node.kind(), node.children()
    if "comment" in kind or kind in _FREE_TEXT:
        yield from node.text().split()
    elif kind in _STRINGS and language not in _QUOTES_MATTER:
        yield "string:" + re.sub(r"\\(['\"])", r"\1", node.text()[1:-1])
    elif not children or any(word in kind for word in ("string", "scalar", "heredoc")):
        if node.is_named() or kind not in _PUNCTUATION:
            yield node.text()
    else:
        # Around one parameter, `(x) => x` has two nodes that `x => x` lacks.
        bare = kind in _TRANSPARENT or (kind == "required_parameter" and len(children) == 1)
        if not bare:
            yield f"<{kind}"
        for child in children:
            yield from _tokens(child, language)
        if not bare:
            yield ">"
