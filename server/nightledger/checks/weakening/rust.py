"""Tests as `cargo test` sees them, in their own files or in modules beside the code."""

import re
from functools import partial

from ast_grep_py import SgNode

from nightledger.checks.changed_file import Lines
from nightledger.checks.trees import callee, compact, lines_of, parts, text_of
from nightledger.checks.weakening.suite import Body, Case, Strength, TestAssertion
from nightledger.checks.weakening.syntax import Dialect, link_of_chain, tokens_of

_TEST = (
    r"#\[(?:cfg_attr\(\w+,)?(?:\w+::)*"
    r"(?:test|rstest|apply|test_case|quickcheck|wasm_bindgen_test)\b"
)
# Under Miri or without unwinding, it still runs in a plain `cargo test`.
_SKIP = (
    r"#\[(?:ignore|cfg_attr\((?!miri,|not\(panic=).*,ignore"
    r"|cfg\((?:any\(\)|false|FALSE|not\(test\))\))"
)
_ASSERT = r"(?:\w+::)*(?:(?:debug_|prop_)?assert\w*|panic|unreachable)"
_ON_A_COMMAND = r"\.assert\(\).*\.(?:success|failure|code|stdout|stderr)$"


class Rust(Dialect):
    def read(self, root: SgNode) -> None:
        self._scope(root, (), ())

    def _scope(self, scope: SgNode, groups: tuple[str, ...], skips: tuple[Lines, ...]) -> None:
        attributes: list[SgNode] = []
        for node in parts(scope):
            if node.kind() == "attribute_item":
                attributes.append(node)
                continue
            name, block = text_of(node.field("name")), node.field("body")
            marks = skips + tuple(lines_of(a) for a in attributes if re.match(_SKIP, compact(a)))
            if block and node.kind() == "mod_item":
                self._scope(block, (*groups, name), marks)
            elif block and any(re.match(_TEST, compact(attribute)) for attribute in attributes):
                body = partial(self._test_body, block, attributes)
                lines = lines_of(attributes[0])[0], lines_of(node)[1]
                self.tests.append(Case(groups, name, lines, body, marks))
            # The code under test has assertions too, which are not the tests' own.
            elif block and (self.in_test_folder or any("test" in group for group in groups)):
                self.helpers[name] = self.body(block)
            attributes = []

    def _test_body(self, block: SgNode, attributes: list[SgNode]) -> Body:
        cases = [a for a in attributes if re.match(r"#\[(?:test_)?case", a.text())]
        body = self.body(block, cases, repeats=bool(cases))
        panics = tuple(
            TestAssertion(lines_of(a), tokens_of([a]), Strength.FULL)
            for a in attributes
            if a.text().startswith("#[should_panic")
        )
        return body._replace(assertions=panics + body.assertions)

    def assertion(self, node: SgNode, kind: str) -> TestAssertion | None:
        if kind == "call_expression" and re.search(_ON_A_COMMAND, callee(node)):
            return link_of_chain(node)
        if kind != "macro_invocation" or not re.fullmatch(
            _ASSERT, name := compact(node.field("macro"))
        ):
            return None
        # A macro's arguments are bare tokens, so split them at the commas.
        operands: list[list[SgNode]] = [[]]
        for token in parts(node)[-1].children()[1:-1]:
            if token.kind() == ",":
                operands.append([])
            else:
                operands[-1].append(token)
        operands = operands[: 2 if name.endswith(("_eq", "_ne", "_matches")) else 1]
        texts = ["".join(map(compact, operand)) for operand in operands]
        tokens = tokens_of(token for operand in operands for token in operand)
        same = len(texts) == 2 and texts[0] == texts[1] and "(" not in texts[0]
        if "assert" in name and (same or not tokens.names or texts[0].endswith("||true")):
            return TestAssertion(lines_of(node), tokens, Strength.NONE)
        weak = texts[0].endswith((".is_ok()", ".is_some()"))
        return TestAssertion(lines_of(node), tokens, Strength.WEAK if weak else Strength.FULL)
