"""Syntax trees of source files, and what is alike in all five languages."""

import re
from functools import lru_cache
from typing import NamedTuple

from ast_grep_py import SgNode, SgRoot

from nightledger.checks.changed_file import MAX_PARSED_CHARS, ChangedFile, Lines, UnparsedError
from nightledger.checks.places import grammar_of

_FUNCTIONS = {
    "python": ("function_definition",),
    "javascript": (
        "function_declaration",
        "generator_function_declaration",
        "function_expression",
        "arrow_function",
        "method_definition",
    ),
    "go": ("function_declaration", "method_declaration", "func_literal"),
    "rust": ("function_item",),
}
FUNCTIONS = frozenset(kind for kinds in _FUNCTIONS.values() for kind in kinds)
CALLS = frozenset({"call", "call_expression"})
_BLOCKS = ("block", "statement_block", "statement_list")
# Values that say nothing, as a placeholder or a silent handler gives back.
EMPTY_VALUE = (
    r"None|null|nil|undefined|void0|[Ff]alse|[Tt]rue|-?[01](?:\.0)?|\"\"|''|\[\]|\(?\{\}\)?|\(\)"
    r"|Ok\(\(\)\)|(?:\w+::)+(?:new|default)\(\)|vec!\[\]|[\w.\[\]]+\{\}"
)


class SourceTree(NamedTuple):
    """`family` is the language, with TypeScript counted as JavaScript."""

    root: SgNode
    family: str
    is_broken: bool

    def all(self, *kinds: str) -> list[SgNode]:
        return self.root.find_all(any=[{"kind": kind} for kind in kinds])

    def functions(self) -> list[SgNode]:
        return self.all(*_FUNCTIONS[self.family])

    def comments(self) -> list[SgNode]:
        is_rust = self.family == "rust"
        return self.all("line_comment", "block_comment") if is_rust else self.all("comment")


@lru_cache(maxsize=64)
def tree_of(text: str, grammar: str) -> SourceTree:
    if len(text) > MAX_PARSED_CHARS:
        raise UnparsedError
    root = SgRoot(text, grammar).root()
    family = "javascript" if grammar in ("typescript", "tsx") else grammar
    return SourceTree(root, family, root.kind() == "ERROR" or root.find(kind="ERROR") is not None)


def old_tree(file: ChangedFile) -> SourceTree:
    return tree_of(file.old or "", grammar_of(file.path) or "")


def new_tree(file: ChangedFile) -> SourceTree:
    """A file that had errors before too has syntax that the grammar lacks, and is still read."""
    tree = tree_of(file.new or "", grammar_of(file.path) or "")
    if tree.is_broken and not old_tree(file).is_broken:
        raise UnparsedError
    return tree


def lines_of(node: SgNode) -> Lines:
    span = node.range()
    return span.start.line + 1, span.end.line + 1


def parts(node: SgNode | None) -> list[SgNode]:
    """The named children, less comments."""
    children = node.children() if node else []
    return [child for child in children if child.is_named() and "comment" not in child.kind()]


def text_of(node: SgNode | None) -> str:
    return node.text() if node else ""


def compact(node: SgNode | None) -> str:
    return "".join(text_of(node).split())


def callee(node: SgNode) -> str:
    """What a call calls, without spacing. It is empty for any other node."""
    return compact(node.field("function")) if node.kind() in CALLS else ""


def arguments(call: SgNode) -> list[SgNode]:
    return parts(call.field("arguments"))


def unquoted(node: SgNode) -> str:
    return node.text().strip("\"'`")


def name_of(function: SgNode) -> str:
    """A function without a name goes by what it is assigned to."""
    if name := function.field("name"):
        return name.text()
    holder = function.parent()
    if holder is None or not re.search("declarator|definition|assignment|pair", holder.kind()):
        return ""
    target = (holder.field(field) for field in ("name", "left", "key", "property"))
    return text_of(next(filter(None, target), None)).rpartition(".")[2]


def enclosing_name(node: SgNode) -> str:
    """The name of the nearest function around a node that has one."""
    names = (name_of(outer) for outer in node.ancestors() if outer.kind() in FUNCTIONS)
    return next(filter(None, names), "")


def statements_of(body: SgNode | None) -> list[SgNode]:
    """Less comments and docstrings. A body that is one expression is its own statement."""
    if body is None or body.kind() not in _BLOCKS:
        return [body] if body else []
    found = parts(body)
    if len(found) == 1 and found[0].kind() == "statement_list":
        found = parts(found[0])
    return [node for node in found if not _is_docstring(node) and node.kind() != "empty_statement"]


def _is_docstring(node: SgNode) -> bool:
    return node.kind() == "expression_statement" and [p.kind() for p in parts(node)] == ["string"]
