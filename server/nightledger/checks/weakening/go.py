"""Tests as `go test` sees them. A subtest counts as part of its test."""

import re
from functools import partial

from ast_grep_py import SgNode

from nightledger.checks.trees import arguments, callee, compact, lines_of, parts, text_of
from nightledger.checks.weakening.suite import Case, Strength, TestAssertion
from nightledger.checks.weakening.syntax import Dialect, assertion_on, tokens_of

_TEST = r"(?!TestMain$)(?:Test|Fuzz|Example)(?![a-z])"
_OUTPUT = r"(?i)//\s*(?:unordered )?output:"
_CONSTRAINT = r"//(?:go:| \+)build (?!go1|!)"
_FAIL = r"(?:t|tb|tt|f|\w+\.T\(\))\.(?:Errorf?|Fatalf?|Fail|FailNow)"
_SKIP = r"(?:t|tb|tt|f|\w+\.T\(\))\.Skip(?:f|Now)?"
_TESTIFY = (
    r"(?:assert|require|(?:s|suite)\.Require\(\))\.(?!New$)\w+"
    r"|(?:[ars]|is|suite)\.(?:Equal|NoError|NoErr|True|False|Contains|ErrorContains)"
)


class Go(Dialect):
    def read(self, root: SgNode) -> None:
        # A build constraint takes the file out of a plain `go test`.
        comments = (node for node in root.children() if node.kind() == "comment")
        skips = tuple(lines_of(it) for it in comments if re.match(_CONSTRAINT, it.text()))[:1]
        for node in parts(root):
            name, block = text_of(node.field("name")), node.field("body")
            # An example that names no output is compiled, and not run.
            is_run = not name.startswith("Example") or re.search(_OUTPUT, text_of(block))
            if block and re.match(_TEST, name) and is_run:
                body = partial(self.body, block)
                self.tests.append(Case((), name, lines_of(node), body, skips))
            elif block:
                self.helpers[name] = self.body(block)

    def assertion(self, node: SgNode, kind: str) -> TestAssertion | None:
        name = callee(node)
        if re.fullmatch(_TESTIFY, name):
            operands = [part for part in arguments(node) if compact(part) not in ("t", "s.T()")]
            count = 1 if name.endswith(("True", "False", "Nil", ".Error", "NoError")) else 2
            return assertion_on(node, operands[:count], weak=name.endswith("NotNil"))
        if not re.fullmatch(_FAIL, name):
            return None
        # What is asserted is the condition under which the test fails, not the message.
        guard = next((outer for outer in node.ancestors() if outer.kind() == "if_statement"), None)
        if guard is None:
            return TestAssertion(lines_of(node), tokens_of([]), Strength.FULL)
        condition = guard.field("condition")
        left, unequal, right = compact(condition).partition("!=")
        never = (unequal and left == right) or re.search(r"^false&&|&&false$", compact(condition))
        tokens = tokens_of(part for part in (guard.field("initializer"), condition) if part)
        strength = Strength.NONE if never else Strength.FULL
        return TestAssertion(lines_of(guard), tokens, strength, f"if {text_of(condition)}")

    def is_skip(self, node: SgNode, kind: str) -> bool:
        return re.fullmatch(_SKIP, callee(node)) is not None
