"""Tables of cases: the lists that a test is parametrized with, or loops over."""

import re
from collections.abc import Iterator

from ast_grep_py import SgNode

from nightledger.checks.trees import arguments, callee, compact, lines_of, parts, text_of
from nightledger.checks.weakening.suite import CaseRow
from nightledger.checks.weakening.syntax import tokens_of

_SCRIPT = ("for_in_statement", "call_expression"), ("variable_declarator",)
# For each language, the nodes that may use a table, and those that give one a name.
_KINDS = {
    "python": (("for_statement", "call"), ("assignment",)),
    "go": (("range_clause",), ("short_var_declaration", "var_spec")),
    "rust": (("for_expression",), ("let_declaration", "const_item", "static_item")),
}
_LISTS = ("list", "tuple", "dictionary", "array", "object", "literal_value", "array_expression")
_WRAPPERS = r"expression_list|composite_literal|reference_expression|as_expression|macro_invocation"
_CHECKS = r"assert|expect|require|check|verify|\bt\.|\b(?:it|test|describe)\b"
_TAKES_ROWS = r"(?:parametrize|\.each|\.for|parameterized\.expand)$"


def rows_in(root: SgNode, language: str) -> Iterator[CaseRow]:
    users, namers = (
        root.find_all(any=[{"kind": kind} for kind in kinds])
        for kinds in _KINDS.get(language, _SCRIPT)
    )
    named: dict[str, list[SgNode]] = {}
    for node in namers:
        name = text_of(node.field("left") or node.field("name") or node.field("pattern"))
        if value := node.field("right") or node.field("value"):
            named.setdefault(name, []).append(value)
    for node in users:
        source, user = _source(node)
        if source is not None:
            for row in _rows(_resolved(source, named)):
                yield CaseRow(lines_of(row), lines_of(user), compact(row), tokens_of([row]))
    if language == "rust":
        for row in root.find_all(kind="attribute_item", regex=r"^#\[(test_)?case[:(]"):
            yield CaseRow(lines_of(row), lines_of(row), compact(row), tokens_of([row]))


def _source(node: SgNode) -> tuple[SgNode | None, SgNode]:
    """What a node takes its cases from, if it runs any, and the code that they are run with."""
    if "call" not in node.kind():
        loop = (node.parent() or node) if node.kind() == "range_clause" else node
        source = node.field("right") or node.field("value")
        return source if re.search(_CHECKS, text_of(loop.field("body"))) else None, loop
    name, function = callee(node), node.field("function")
    if re.search(_TAKES_ROWS, name):
        return next(iter(arguments(node)[name.endswith("parametrize") :]), None), node
    if (
        function
        and name.endswith(".forEach")
        and re.search(_CHECKS, text_of(node.field("arguments")))
    ):
        return function.field("object"), node
    return None, node


def _resolved(source: SgNode, named: dict[str, list[SgNode]]) -> SgNode:
    """A name stands for the last value that it was given above its use, or else its first."""
    name = re.sub(r"^&|\.(?:items|iter|into_iter)\(\)$", "", source.text())
    values = named.get(name, [source])
    above = [value for value in values if lines_of(value) <= lines_of(source)]
    return above[-1] if above else values[0]


def _rows(table: SgNode) -> list[SgNode]:
    while re.fullmatch(_WRAPPERS, table.kind()) and (inner := parts(table)):
        table = inner[0 if table.kind() == "as_expression" else -1]
    return parts(table) if table.kind() in (*_LISTS, "token_tree") else []
