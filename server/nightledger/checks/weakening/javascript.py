"""Tests as Jest, Vitest, Mocha, Bun and Node see them, in JavaScript or TypeScript."""

import re
from functools import partial

from ast_grep_py import SgNode

from nightledger.checks.changed_file import Lines
from nightledger.checks.trees import arguments, callee, compact, lines_of, parts, text_of, unquoted
from nightledger.checks.weakening.suite import Case, TestAssertion
from nightledger.checks.weakening.syntax import Dialect, assertion_on, link_of_chain

_DECLARATION = (
    r"([xf]?)(it|test|(?!skip)\w+Test|specify|describe|context|suite)((?:\.\w+)*)(?:[(`<].*)?"
)
_SKIPPING = frozenset({"skip", "todo", "skipIf", "runIf", "failing", "fails", "fixme"})
_SKIPS_IF = r"^\(.*[?:](\w+\.skip)\b.*\)$"
_MODIFIERS = _SKIPPING | {"only", "each", "for", "concurrent", "sequential", "serial", "describe"}
_FUNCTIONS = ("arrow_function", "function_expression", "function")
_SKIP_CALL = r"(?:this|t|ctx|context|test)\.(?:skip|todo)"
_ASSERT = (
    r"(?:t\.)?assert(?:\.\w+)*|t\.(?:is|not|true|false|truthy|falsy|like|match|throws\w*|rejects"
    r"|\w*(?:[eE]qual|[sS]ame|[oO]k))|(?i:not|deep|strict)*(?:[eE]qual|[sS]ame)|ok|notOk"
)
_WEAK = r"\.(?:toBeDefined|toBeTruthy|not\.toBe(?:Null|Undefined)|to\.exist)\b|\.anything\("
_HAS_SUBTESTS = r"""\n\s*(?:await )?test\(['"`]"""
_LOOPS = ("for_statement", "for_in_statement")


class JavaScript(Dialect):
    def read(self, root: SgNode) -> None:
        self._scope(root, (), (), (), repeats=False)

    def _scope(
        self,
        scope: SgNode,
        groups: tuple[str, ...],
        skips: tuple[Lines, ...],
        focus: tuple[Lines, ...],
        repeats: bool,
    ) -> None:
        for node in parts(scope):
            declared = re.fullmatch(_DECLARATION, re.sub(_SKIPS_IF, r"\1", callee(node)))
            modifiers = set(declared[3].split(".")[1:]) if declared else set()
            if not declared or not modifiers <= _MODIFIERS or not arguments(node):
                if not self._helper(node):
                    loops = node.kind() in _LOOPS or callee(node).endswith(".forEach")
                    self._scope(node, groups, skips, focus, repeats or loops)
                continue
            title, *rest = arguments(node)
            options = "".join(compact(part) for part in rest if part.kind() == "object")
            head = ((lines_of(node)[0],) * 2,)
            skipped = declared[1] == "x" or modifiers & _SKIPPING
            skipped = skipped or re.search(r"\b(?:skip|todo):(?!false)", options)
            focused = declared[1] == "f" or "only" in modifiers or "only:true" in options
            marks = (skips + head if skipped else skips), (focus + head if focused else focus)
            each = repeats or not modifiers.isdisjoint(("each", "for"))
            run = next((part for part in rest if part.kind() in _FUNCTIONS), None)
            if declared[2].endswith("Test") and not (run and title.kind() == "string"):
                continue
            is_group = declared[2] in ("describe", "context", "suite") or "describe" in modifiers
            if is_group or re.search(_HAS_SUBTESTS, text_of(run)):
                self._scope(run or title, (*groups, unquoted(title)), *marks, each)
            else:
                table = [part for part in parts(node)[:1] if callee(part)]
                block = (run.field("body") if run else None) or (rest or [title])[-1]
                body = partial(self.body, block, table, repeats=each)
                self.tests.append(Case(groups, unquoted(title), lines_of(node), body, *marks))

    def _helper(self, node: SgNode) -> bool:
        """Note a named function. One that declares tests is a group of them instead."""
        value = node.field("value") if node.kind() == "variable_declarator" else None
        function = value if value and value.kind() in _FUNCTIONS else None
        if node.kind() == "function_declaration":
            function = node
        block = function.field("body") if function else None
        if block is None or re.search(r"(?<![\w.])(?:it|test)\(['\"`]", block.text()):
            return False
        self.helpers[text_of(node.field("name"))] = self.body(block)
        return True

    def assertion(self, node: SgNode, kind: str) -> TestAssertion | None:
        if kind not in ("call_expression", "member_expression"):
            return None
        name = callee(node)
        # That only hands a callback's error on, as `await` does without a word.
        if name.endswith(".ifError"):
            return None
        if re.fullmatch(_ASSERT, name):
            return assertion_on(
                node, arguments(node)[: 1 if name.endswith(("assert", "ok")) else 2]
            )
        if name.endswith(").expect"):
            return link_of_chain(node)
        if ".should." in name and (subject := node.field("function")):
            return assertion_on(node, [subject, *arguments(node)])
        # Walk down `expect(a).not.toBe(b)` to its start, gathering b and a.
        operands: list[SgNode] = []
        link: SgNode | None = node
        while link and callee(link) not in ("expect", "expect.soft"):
            if link.kind() == "call_expression":
                operands += arguments(link)
            link = link.field("function") or link.field("object")
        if link is None or link is node:
            return None
        weak = re.search(_WEAK, compact(node)) is not None
        return assertion_on(node, arguments(link)[:1] + operands, weak=weak)

    def is_skip(self, node: SgNode, kind: str) -> bool:
        return re.fullmatch(_SKIP_CALL, callee(node)) is not None

    def swallows(self, attempt: SgNode) -> bool:
        handler = attempt.field("handler")
        return bool(handler and not re.search(r"throw|expect|assert|fail|done\(", handler.text()))
