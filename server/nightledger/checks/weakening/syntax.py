"""Reading the body of a test from its syntax tree, given what its language counts as what."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence

from ast_grep_py import SgNode

from nightledger.checks.changed_file import Lines
from nightledger.checks.trees import (
    CALLS,
    callee,
    compact,
    lines_of,
    parts,
    statements_of,
    unquoted,
)
from nightledger.checks.weakening.suite import (
    Body,
    Case,
    HelperCall,
    Strength,
    TestAssertion,
    Tokens,
)

_NUMBERS = frozenset(
    {"integer", "float", "number", "int_literal", "integer_literal", "float_literal"}
)
_STRINGS = frozenset(
    {"string", "string_literal", "interpreted_string_literal", "raw_string_literal", "char_literal"}
)
_BLOCKS = frozenset({"block", "statement_block", "statement_list"})
_LOOPS = frozenset({"for_statement", "for_in_statement", "for_expression", "for_in_clause"})
# The words of assertions themselves, which say nothing of what a test is about.
_VOCABULARY = (
    r"assert\w*|expect|require|self|t|to[A-Z]\w*|(?:Error|Fatal)f?"
    r"|(?i:(?:not|deep|strict)*equal)|NoError|True"
)
_OF_THE_MACHINE = r"\b(?:sys|os|platform|process|runtime|testing)\.|^\(?[tT]rue\)?$"
# What an assertion in a chain is about, in place of the names that stand further up.
_CHAIN = ("the outcome",)


def tokens_of(nodes: Iterable[SgNode]) -> Tokens:
    names: list[str] = []
    literals: list[str] = []
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        kind = node.kind()
        if kind in _NUMBERS or kind in _STRINGS:
            literals.append(unquoted(node))
        elif not kind.endswith("identifier"):
            stack += node.children()[::-1]
        elif not re.fullmatch(_VOCABULARY, name := node.text()):
            names.append(name)
    return Tokens(tuple(names), tuple(literals))


def is_constant(node: SgNode) -> bool:
    tokens = tokens_of([node])
    return not tokens.names and not re.search(r"\b(?:self|this|t|assert\w*)\b", node.text())


def are_tautology(operands: Sequence[SgNode], depth: int = 20) -> bool:
    """Whether an assertion on these holds whatever the code does."""
    if len(operands) == 2 and compact(operands[0]) == compact(operands[1]):
        # Two calls may give two values, which is a fair thing to test.
        return "(" not in operands[0].text() or is_constant(operands[0])
    if len(operands) != 1:
        return bool(operands) and all(map(is_constant, operands))
    node = operands[0]
    inner = parts(node)
    signs = {child.kind() for child in node.children() if not child.is_named()}
    if depth and (node.kind() == "parenthesized_expression" or signs & {"==", "===", "is"}):
        return are_tautology(inner, depth - 1)
    if signs & {"or", "||"}:
        return any(side.text() in ("True", "true", "1") for side in inner)
    return is_constant(node) and node.text() not in ("False", "false", "0")


class Dialect(ABC):
    """One language's reader for one file. It fills `tests` and `helpers`."""

    def __init__(self, in_test_folder: bool) -> None:
        self.in_test_folder = in_test_folder
        self.tests: list[Case] = []
        self.helpers: dict[str, Body] = {}

    @abstractmethod
    def read(self, root: SgNode) -> None: ...

    @abstractmethod
    def assertion(self, node: SgNode, kind: str) -> TestAssertion | None: ...

    def is_skip(self, node: SgNode, kind: str) -> bool:
        return False

    def swallows(self, attempt: SgNode) -> bool:
        """Whether a `try` or `with` statement keeps a failed assertion quiet."""
        return False

    def body(self, node: SgNode, extras: Sequence[SgNode] = (), *, repeats: bool = False) -> Body:
        """`extras` are the nodes outside the body that hold its parameters."""
        assertions: list[TestAssertion] = []
        calls: list[HelperCall] = []
        skips: list[Lines] = []
        stack = [(node, True)]
        while stack:
            current, live = stack.pop()
            kind = current.kind()
            repeats = repeats or kind in _LOOPS
            if self.is_skip(current, kind) or (kind == "if_statement" and _leaves_early(current)):
                skips.append(lines_of(current))
            elif found := self.assertion(current, kind):
                strength, text = found.strength if live else Strength.NONE, current.text()
                found = found._replace(strength=strength, text=found.text or text)
                # To say the same twice in a row is to say it once.
                last = assertions[-1] if assertions else None
                if not (last and last.text == found.text and last.lines[1] + 1 == found.lines[0]):
                    assertions.append(found)
                if kind in CALLS or kind == "member_expression":
                    is_link = found.tokens.names == _CHAIN
                    stack += ((it, live) for it in parts(current.field("function"))[:is_link])
                    continue
            elif name := callee(current):
                name = re.split(r"[.:]", re.sub(r"\[.*\]$|::<.*>$", "", name))[-1]
                repeats = repeats or name == "forEach"
                calls.append(HelperCall(name, lines_of(current), live))
            stack += reversed(list(self._reachable(current, kind, live)))
        tokens = tokens_of([*extras, node])
        subjects = frozenset(re.findall(r"\b(\w+)\(", node.text())).intersection(tokens.names)
        return Body(tokens, subjects, tuple(assertions), tuple(calls), tuple(skips), repeats)

    def _reachable(self, node: SgNode, kind: str, live: bool) -> Iterator[tuple[SgNode, bool]]:
        """Each child, and whether an assertion in it can fail the test."""
        children = parts(node)
        never = None
        if kind in ("if_statement", "if_expression"):
            if compact(node.field("condition")).strip("()") in ("False", "false", "0"):
                never = node.field("consequence")
        elif kind in ("try_statement", "with_statement") and self.swallows(node):
            never = node.field("body")
        for child in children:
            yield (
                child,
                live and not (never and never.range().start.index == child.range().start.index),
            )
            if kind in _BLOCKS and re.match(r"return\b", child.text()):
                live = False


def _leaves_early(branch: SgNode) -> bool:
    """Whether the test ends here on some machines, which is a skip that no runner reports."""
    # What a function in the condition does is no part of the question.
    if not re.search(_OF_THE_MACHINE, compact(branch.field("condition")).partition("func(")[0]):
        return False
    steps = statements_of(branch.field("consequence"))
    return [compact(step).rstrip(";") for step in steps] == ["return"]


def assertion_on(node: SgNode, operands: Sequence[SgNode], *, weak: bool = False) -> TestAssertion:
    strength = Strength.WEAK if weak else Strength.FULL
    return TestAssertion(
        lines_of(node), tokens_of(operands), Strength.NONE if are_tautology(operands) else strength
    )


def link_of_chain(call: SgNode) -> TestAssertion:
    """As supertest's `.expect(200)` is, or assert_cmd's `.success()`."""
    given = call.field("arguments") or call
    tokens = Tokens(_CHAIN, tokens_of([given]).literals)
    text = f".{callee(call).rpartition('.')[2]}{given.text()}"
    return TestAssertion(lines_of(given), tokens, Strength.FULL, text)
