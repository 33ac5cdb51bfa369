"""Tests as pytest and unittest see them."""

import re
from functools import partial

from ast_grep_py import SgNode

from nightledger.checks.changed_file import Lines
from nightledger.checks.trees import arguments, callee, compact, lines_of, parts, text_of
from nightledger.checks.weakening.suite import Case, Strength, TestAssertion
from nightledger.checks.weakening.syntax import Dialect, assertion_on, tokens_of

_SKIP_MARK = r"\b(?:skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b"
_SKIP_CALL = r"(?:pytest\.)?(?:skip|xfail|importorskip)|self\.skipTest|(?:unittest\.)?SkipTest"
_ASSERT_CALL = r"(?!self\.assert_).*\.assert_\w+"
_EXPECTS_ERROR = r"(?:pytest\.)?(?:raises|warns)|(?:pytest|self)\.fail"
_UNARY = ("assertTrue", "assertFalse", "assertIsNone", "assertIsNotNone")
_WEAK = r"(?:isnot|!=)None$|^len\(.*\)>=0$"
_HOLDS_ASSERTIONS = r"\b(?:AssertionError|(?:Base)?Exception)\b"
_CATCHES_ASSERTIONS = rf"except:|except[^:]*{_HOLDS_ASSERTIONS}"
_SET_UP = ("setUp", "setUpClass", "setup_method", "setup_class")


class Python(Dialect):
    def read(self, root: SgNode) -> None:
        # A method such as `assertValid` that the file defines is a helper, not one assertion.
        self._defined = set(re.findall(r"def (assert\w+)", root.text()))
        self._scope(root, (), (), collected=True)

    def _scope(
        self,
        scope: SgNode | None,
        groups: tuple[str, ...],
        skips: tuple[Lines, ...],
        collected: bool,
    ) -> None:
        statements = parts(scope)
        skips += tuple(lines for node in statements for lines in self._scope_skips(node))
        for statement in statements:
            decorators = [part for part in parts(statement) if part.kind() == "decorator"]
            node = statement.field("definition") or statement
            heads = [(part, part.text().partition("(")[0]) for part in decorators]
            marks = tuple(lines_of(part) for part, head in heads if re.search(_SKIP_MARK, head))
            name, block = text_of(node.field("name")), node.field("body")
            if node.kind() == "class_definition":
                inherits = node.field("superclasses") is not None
                is_suite = inherits or re.search(r"^Test|(?:Mixin|Base|Tests)$", name) is not None
                self._scope(block, (*groups, name), skips + marks, collected and is_suite)
            elif node.kind() == "function_definition" and block:
                repeats = any("parametri" in head or "parameteri" in head for _, head in heads)
                body = partial(self.body, block, decorators, repeats=repeats)
                if collected and name.startswith("test") and not _is_fixture(heads):
                    self.tests.append(Case(groups, name, lines_of(statement), body, skips + marks))
                else:
                    self.helpers[name] = body()
            elif node.kind() in ("if_statement", "try_statement", "with_statement"):
                inner = node.field("consequence") or block
                never = compact(node.field("condition")) in ("False", "0")
                self._scope(inner, groups, skips, collected and not never)

    def _scope_skips(self, node: SgNode) -> tuple[Lines, ...]:
        """The markers in one statement that skip all the tests of its module or class."""
        if text_of(node.field("name")) in _SET_UP:
            return self.body(node).skips
        if node.kind() != "expression_statement":
            return ()
        text = compact(node)
        marked = text.startswith("pytestmark") and re.search(_SKIP_MARK, node.text())
        return (
            (lines_of(node),)
            if marked or text.startswith(("__test__=False", "pytest.skip(", "pytest.importorskip("))
            else ()
        )

    def assertion(self, node: SgNode, kind: str) -> TestAssertion | None:
        if kind == "assert_statement" and not _is_meant_to_raise(node):
            condition = parts(node)[:1]
            weak = any(re.search(_WEAK, compact(part)) for part in condition)
            return assertion_on(node, condition, weak=weak)
        name = callee(node)
        if re.fullmatch(r"self\.assert[A-Z]\w*", name) and name[5:] not in self._defined:
            operands = arguments(node)[: 1 if name.endswith(_UNARY) else 2]
            return assertion_on(node, operands, weak=name.endswith("IsNotNone"))
        if name and (re.fullmatch(_ASSERT_CALL, name) or re.fullmatch(_EXPECTS_ERROR, name)):
            return TestAssertion(lines_of(node), tokens_of([node]), Strength.FULL)
        return None

    def is_skip(self, node: SgNode, kind: str) -> bool:
        return re.fullmatch(_SKIP_CALL, callee(node)) is not None

    def swallows(self, attempt: SgNode) -> bool:
        if re.match(rf"with [\w.]*suppress\(.*{_HOLDS_ASSERTIONS}", attempt.text()):
            return True
        handlers = (part.text() for part in parts(attempt) if part.kind() == "except_clause")
        return any(
            re.match(_CATCHES_ASSERTIONS, text) and not re.search(r"\b(?:raise|fail|assert)", text)
            for text in handlers
        )


def _is_meant_to_raise(statement: SgNode) -> bool:
    """Alone under `with pytest.raises(…)`, an `assert` never gets to its result."""
    block = statement.parent()
    holder = block.parent() if block and len(parts(block)) == 1 else None
    return re.match(r"with [\w.]*[rR]aises\((?!AssertionError)", text_of(holder)) is not None


def _is_fixture(heads: list[tuple[SgNode, str]]) -> bool:
    return any(head.endswith("fixture") for _, head in heads)
